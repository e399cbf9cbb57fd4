"""Narrows a plan to one shard."""

from collections.abc import Sequence
from typing import NamedTuple

from judge.keys import key
from judge.workflows.check.discovery import Checklist


class Shard(NamedTuple):
    number: int  # from 1
    total: int


def in_shard(plan: Checklist, shard: Shard) -> Checklist:
    """A problem goes with its solutions, or if it has none, to one shard of its own."""
    needed = {entry.problem for entry in plan.entries if not entry.error}
    idle = [path for path in plan.problems if path not in needed]
    names = [f"{entry.problem_name}/{entry.label}" for entry in plan.entries]
    entries = [plan.entries[index] for index in _share(names, shard)]
    return Checklist(
        [idle[index] for index in _share([path.name for path in idle], shard)], entries
    )


def _share(names: Sequence[str], shard: Shard) -> list[int]:
    """Each name goes to the shard that its hash picks, or to the next one that has room.

    So the sizes differ by one at most, and a new name moves few others, which keeps their caches.
    """
    size, spare = divmod(len(names), shard.total)
    shares: list[list[int]] = [[] for _ in range(shard.total)]
    for digest, index in sorted((key(name), index) for index, name in enumerate(names)):
        place = int(digest, 16) % shard.total
        while len(shares[place]) >= size + (spare > 0):
            place = (place + 1) % shard.total
        spare -= len(shares[place]) == size
        shares[place].append(index)
    return sorted(shares[shard.number - 1])
