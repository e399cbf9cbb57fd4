"""The method of fenwick.py in whole-array steps, to fit the limits meant for C++.

Customer 0 stands for the end of the queue, so `K` is the same as `P 0`.
"""

from __future__ import annotations

import gc
import os
import sys
from typing import TYPE_CHECKING

# Idle BLAS threads would be charged as CPU time, and they start on import.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.disable()  # collections during the import would find nothing

import numpy as np  # noqa: E402

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Ints = NDArray[np.int32]

BITS = 20  # enough for any customer or position, so two of them pack into one 64-bit word
MASK = (1 << BITS) - 1


def read_targets() -> Ints:
    """For each customer, the one they step in front of."""
    text = sys.stdin.buffer.read().translate(bytes.maketrans(b"KP", b"0 "))
    targets = np.fromstring(text, dtype=np.int32, sep=" ")
    targets[0] = 0  # was N
    return targets


def successors(targets: Ints) -> Ints:
    """Who ends up right behind each customer, in a ring that 0 closes.

    With each target as a parent, the final order is the post-order of the tree: after a
    customer comes the first leaf under their next sibling, or else their parent.
    """
    size = len(targets)
    edges = targets[1:].astype(np.int64) << BITS
    edges |= np.arange(1, size)
    edges.sort()
    child = (edges & MASK).astype(np.int32)
    parent = (edges >> BITS).astype(np.int32)
    has_next = parent[:-1] == parent[1:]

    first_leaf = np.arange(size, dtype=np.int32)
    eldest = np.flatnonzero(np.append(True, ~has_next))
    first_leaf[parent[eldest]] = child[eldest]
    while not np.array_equal(deeper := first_leaf.take(first_leaf), first_leaf):
        first_leaf = deeper

    behind = targets.copy()
    elder = np.flatnonzero(has_next)
    behind[child[elder]] = first_leaf.take(child[elder + 1])
    behind[0] = first_leaf[0]
    return behind


def final_ranks(behind: Ints) -> Ints:
    """Each customer's distance from 0 along the ring.

    Walkers start all over the ring and advance together, each until it meets the start of
    another. That leaves only the short ring of walkers to be followed in Python.
    """
    size = len(behind)
    # A hash picks about 1 in 32, and always 0; a fixed stride could match a pattern in the input.
    is_start = np.arange(size, dtype=np.uint32) * np.uint32(2654435761) < 2**32 // 32
    starts = np.flatnonzero(is_start)
    visits = np.empty(size, dtype=np.int64)  # the walker, and the steps it took to get here
    finishes = np.empty(len(starts), dtype=np.int64)  # the start it met, and the steps to it

    here, walkers, steps = starts, np.arange(len(starts)), 0
    while len(here):
        visits[here] = walkers << BITS | steps
        here = behind.take(here).astype(np.int64)
        steps += 1
        done = is_start.take(here)
        finishes[walkers[done]] = here[done] << BITS | steps
        here, walkers = here[~done], walkers[~done]

    next_walker = (visits.take(finishes >> BITS) >> BITS).tolist()
    length = (finishes & MASK).tolist()
    offsets = [0] * len(starts)
    walker = 0
    while following := next_walker[walker]:
        offsets[following] = offsets[walker] + length[walker]
        walker = following

    ranks = np.array(offsets, dtype=np.int32).take(visits >> BITS)
    ranks += visits & MASK
    return ranks


def count_earlier_smaller(ranks: Ints) -> Ints:
    """For each entry of a permutation of 0..n-1, how many smaller ones come before it.

    Partition stably on each bit from the top. Entries that agree on the higher bits form a
    block in arrival order, in which each 1 is larger than all the 0s before it.
    """
    size = len(ranks)
    keys = ranks.copy()
    counts = np.zeros(size, dtype=np.int32)
    index = np.arange(size, dtype=np.int32)
    for bit in reversed(range(size.bit_length())):
        half = 1 << bit
        # The one short block must stay last, so it sits out when it has no 1s.
        short = size % (2 * half)
        end = size if short > half else size - short
        is_one = (keys[:end] & half) != 0
        zeros, ones = np.flatnonzero(~is_one), np.flatnonzero(is_one)
        for array in (keys, counts):
            array[: len(zeros)], array[len(zeros) : end] = array.take(zeros), array.take(ones)
        # Before the k-th 1 come k other 1s, and `half` 0s for each earlier block.
        k = index[: len(ones)]
        counts[len(zeros) : end] += ones.astype(np.int32) - k - (k & -half)

    by_rank = np.empty_like(counts)
    by_rank[keys] = counts
    return by_rank.take(ranks)


def write_lines(numbers: Ints) -> None:
    """Print positive numbers below a million, with no Python object for each."""
    text = np.empty((len(numbers), 7), dtype=np.uint8)
    text[:, 6] = ord("\n")
    for column in reversed(range(6)):
        rest = numbers // 10
        text[:, column] = (numbers - 10 * rest + ord("0")) * (numbers > 0)
        numbers = rest
    sys.stdout.buffer.write(text.tobytes().translate(None, b"\0"))


def main() -> None:
    # Once it has freed a block this large, glibc reuses its heap for temporary arrays instead of
    # mapping fresh pages for each. The block is never touched, so it takes no memory.
    bytes(16 << 20)
    ranks = final_ranks(successors(read_targets()))
    # Customer 0 is counted as ahead of everyone, which makes the positions 1-based.
    write_lines(count_earlier_smaller(ranks)[1:])
    sys.stdout.flush()
    os._exit(0)  # taking numpy down in order costs time too


if __name__ == "__main__":
    main()
