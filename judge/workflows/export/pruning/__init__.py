"""Cuts a problem's Python files down to what its referee can reach, for contestants to be given."""
