"""The registry of conventions. Each is a module here with a `CONVENTION`, imported when used."""

NAMES = ("testlib", "kattis", "codejam")  # a source is tried against them in this order
