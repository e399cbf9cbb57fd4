"""Writes a native problem as a Kattis package."""
