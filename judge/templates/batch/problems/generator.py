"""Shapes of test. Draw only from `rng`, so that tests repeat and `judge stress` can shrink them."""

from judge import Lines, Random, generator


@generator(max_size=100_000)
def uniform(rng: Random, n: int, high: int = 1000) -> Lines:
    yield n
    yield rng.ints(n, -1000, high)
