"""`judge check`: holds problems and solutions to what is expected of them."""
