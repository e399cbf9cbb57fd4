"""`judge stress`: generate cases until one fails, then shrink it."""
