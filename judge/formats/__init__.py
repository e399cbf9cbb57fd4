"""Readers: a folder or a file in, the same `Problem` out."""
