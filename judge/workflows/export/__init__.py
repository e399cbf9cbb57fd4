"""Writes a native problem for a contest system, or as a testing tool for contestants."""
