"""Finds the source code that a program reaches. Each language has a module with a `SCANNER`.

A scanner may guess generously, since `Bounds` decides what is really copied.
"""
