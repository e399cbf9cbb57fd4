"""Shapes of the hidden array. A test is N, then the N values."""

from judge import Lines, Random, generator

MAX_N = 200_000


@generator(min_size=1, max_size=MAX_N)
def uniform(rng: Random, n: int) -> Lines:
    """Each value is equally likely."""
    yield n
    yield rng.ints(n, 0, 2)


@generator(min_size=1, max_size=MAX_N)
def two_values(rng: Random, n: int, missing: int | None = None) -> Lines:
    """One value is absent; with no 1, the Dutch flag method takes exactly 2N queries."""
    if missing is None:
        missing = rng.int(0, 2)
    present = [value for value in range(3) if value != missing]
    yield n
    yield [present[index] for index in rng.ints(n, 0, 1)]


@generator(min_size=1, max_size=MAX_N)
def blocks(rng: Random, n: int, values: list[int] | None = None) -> Lines:
    """Equal blocks of the given values; 1, 2, 0 needs the most swaps."""
    values = values or rng.ints(3, 0, 2)
    yield n
    yield [values[i * len(values) // n] for i in range(n)]


@generator(min_size=1, max_size=MAX_N)
def long_tail(rng: Random, n: int, values: list[int] | None = None) -> Lines:
    """The given values, with the last one repeated to the end."""
    values = values or rng.ints(3, 0, 2)
    yield n
    yield [values[min(i, len(values) - 1)] for i in range(n)]


@generator(min_size=1, max_size=MAX_N)
def one_changed(
    rng: Random, n: int, values: list[int] | None = None, at: int = 0, repeats: int = 1
) -> Lines:
    """Equal blocks, but for the value at one position. Only reading them all finds it."""
    values = (values or rng.ints(3, 0, 2)) * repeats
    array = [values[i * len(values) // n] for i in range(n)]
    index = (at or rng.int(1, n)) - 1
    array[index] = 1 if array[index] == 0 else array[index] - 1
    yield n
    yield array
