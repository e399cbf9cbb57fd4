from judge import Lines, Random, generator


@generator(min_size=2, max_size=20_000)
def planted(rng: Random, n: int) -> Lines:
    values = rng.ints(n, 0, rng.choice([n, 10**9]))
    yield n, sum(rng.sample(values, 2))
    yield values


@generator(min_size=2, max_size=20_000)
def impossible(rng: Random, n: int) -> Lines:
    """Even values and an odd sum."""
    yield n, 2 * rng.int(0, n) + 1
    yield [2 * value for value in rng.ints(n, 0, n)]
