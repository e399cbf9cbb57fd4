"""The shapes of trees and graphs. Vertices count from 0, and `below(k)` draws from 0..k-1."""

import math
from collections.abc import Callable, Iterator

Below = Callable[[int], int]
Edge = tuple[int, int]

TREE_SHAPES = (
    "random", "path", "star", "deep", "binary", "balanced", "caterpillar", "broom", "spider",
)  # fmt: skip


def parents(n: int, shape: str, below: Below) -> Iterator[int]:
    """Those of the vertices 1..n-1. Each is lower than its child."""
    k = 1 + below(n) if shape in ("caterpillar", "broom") else 1
    legs = 2 + below(math.isqrt(n)) if shape == "spider" else 1
    free = [0, 0]  # the places for a child in a binary tree

    def binary(vertex: int) -> int:
        place = below(len(free))
        parent, free[place] = free[place], vertex
        free.append(vertex)
        return parent

    rules: dict[str, Callable[[int], int]] = {
        "random": below,
        "path": lambda vertex: vertex - 1,
        "star": lambda vertex: 0,
        "deep": lambda vertex: vertex - 1 - below(min(vertex, 3)),
        "binary": binary,
        "balanced": lambda vertex: (vertex - 1) // 2,
        "caterpillar": lambda vertex: vertex - 1 if vertex < k else below(k),
        "broom": lambda vertex: min(vertex, k) - 1,
        "spider": lambda vertex: max(vertex - legs, 0),
    }
    return map(rules[shape], range(1, n))


def edge_source(n: int, m: int, below: Below) -> Callable[[], Edge]:
    """Proposes the edges of one kind of graph. They may repeat, or be loops."""
    width = 2 * m // n + 2  # so that the kind has room for m edges
    core, half = min(math.isqrt(2 * m) + 2, n), (n + 1) // 2

    def band() -> Edge:
        first = below(n)
        return first, (first + 1 + below(width)) % n

    def clusters() -> Edge:
        first = below(n)
        return first, min(first - first % (width + 1) + below(width + 1), n - 1)

    kinds: list[Callable[[], Edge]] = [
        lambda: (below(n), below(n)),
        lambda: (below(n), below(n)),
        band,
        clusters,
        lambda: (below(min(width // 2, n)), below(n)),  # a few hubs
        lambda: (below(core), below(core)),  # nearly a clique
        lambda: (below(half), half + below(max(n - half, 1))),  # bipartite
    ]
    return kinds[below(len(kinds))]


def number_of(edge: Edge) -> int:
    """Its place among all pairs, of which those of low vertices come first."""
    low, high = sorted(edge)
    return high * (high - 1) // 2 + low


def edge_at(number: int) -> Edge:
    high = (1 + math.isqrt(1 + 8 * number)) // 2
    return number - high * (high - 1) // 2, high


class Pairs:
    """Hands out each number below `count` once."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.taken: dict[int, int] = {}  # each with a later one to try in its place

    def take(self, wanted: int) -> int:
        """That one, or else the next that is free."""
        passed = []
        while wanted in self.taken:
            passed.append(wanted)
            wanted = self.taken[wanted]
        for number in (*passed, wanted):
            self.taken[number] = (wanted + 1) % self._count
        return wanted
