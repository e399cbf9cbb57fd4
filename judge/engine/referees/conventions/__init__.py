"""The registry of conventions. Each is a module here with a `CONVENTION`, imported when used."""

# A source is tried against them in this order.
NAMES = ("cms", "testlib", "kattis", "tool", "codejam")
