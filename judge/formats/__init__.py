"""Readers: a path in, a `Problem` out. Nothing above them knows which one it came from."""
