"""Advice drawn from evidence. A hint never changes a verdict."""
