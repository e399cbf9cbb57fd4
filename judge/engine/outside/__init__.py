"""Judging by programs that were written for another judge."""
