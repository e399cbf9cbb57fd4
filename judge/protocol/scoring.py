"""Points that depend on the number of queries."""

from collections.abc import Sequence
from itertools import pairwise


def points_for(table: Sequence[tuple[int, float]], queries: int) -> float:
    """`table` has queries and their points, fewest first. Between two entries they are linear."""
    if queries <= table[0][0]:
        return table[0][1]
    for (fewer, higher), (more, lower) in pairwise(table):
        if queries <= more:
            return lower + (higher - lower) * (more - queries) / (more - fewer)
    return 0.0
