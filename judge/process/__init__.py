"""Starts, confines and measures programs. Knows no verdicts."""
