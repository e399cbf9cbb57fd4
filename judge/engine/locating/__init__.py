"""Finds the line of a failure, by reruns that repeat the recorded dialogue."""
