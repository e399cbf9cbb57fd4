"""Shapes of the hidden permutation. A test is n, then the permutation."""

from judge import Lines, Random, generator

MAX_N = 16_384


@generator(min_size=1, max_size=MAX_N)
def uniform(rng: Random, n: int) -> Lines:
    """Each permutation is equally likely."""
    yield n
    yield rng.permutation(n)


@generator(min_size=1, max_size=MAX_N)
def ascending(rng: Random, n: int) -> Lines:
    """Already sorted, which still takes one swap."""
    yield n
    yield list(range(1, n + 1))


@generator(min_size=1, max_size=MAX_N)
def descending(rng: Random, n: int) -> Lines:
    """Reversed, so each tie between neighbours hides a wrong order."""
    yield n
    yield list(range(n, 0, -1))


@generator(min_size=1, max_size=MAX_N)
def nearly_sorted(rng: Random, n: int, first: int = 1) -> Lines:
    """Sorted but for a few swaps of neighbours from `first` on. From 99 on, neighbours tie."""
    values = list(range(1, n + 1))
    if n > first:
        for i in rng.ints(n // 20 + 1, first, n - 1):
            values[i - 1], values[i] = values[i], values[i - 1]
    yield n
    yield values


@generator(min_size=1, max_size=MAX_N)
def one_swap(rng: Random, n: int, reverse: bool = False) -> Lines:
    """Sorted or reversed, but for one swap of neighbours. Sampling does not find it."""
    values = list(range(1, n + 1))
    if n > 1:
        i = rng.int(n // 2, n - 1)
        values[i - 1], values[i] = values[i], values[i - 1]
    yield n
    yield values[::-1] if reverse else values


@generator(min_size=1, max_size=MAX_N)
def shuffled_blocks(rng: Random, n: int, width: int = 500) -> Lines:
    """Sorted from afar, but each value is too far from its place for an insertion sort."""
    starts = range(0, n, width)
    yield n
    yield [start + value for start in starts for value in rng.permutation(min(width, n - start))]


@generator(min_size=1, max_size=MAX_N)
def mountain(rng: Random, n: int) -> Lines:
    """Rises and then falls, so the median of the two ends and the middle is a poor pivot."""
    yield n
    yield [*range(1, n + 1, 2), *range(n - n % 2, 0, -2)]


@generator(min_size=1, max_size=MAX_N)
def twins(rng: Random, n: int, flips: int | None = None) -> Lines:
    """Reversed, with the last two pairs (100k - 1, 100k) flipped by the two bits of `flips`."""
    if flips is None:
        flips = rng.int(0, 3)
    # Nothing else is random: where no comparison orders these pairs, the tests of one size look
    # the same to a solution, so no lucky guess passes them all.
    values = list(range(1, n + 1))
    for bit in range(2):
        upper = 100 * (n // 100 - bit)
        if upper > 0 and flips >> bit & 1:
            values[upper - 2], values[upper - 1] = upper, upper - 1
    yield n
    yield values[::-1]
