"""Judges one test, and suites of them on workers."""
