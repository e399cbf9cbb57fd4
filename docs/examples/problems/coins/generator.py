from judge import Lines, Random, generator


@generator(min_size=2, max_size=1000)
def cases(rng: Random, size: int) -> Lines:
    """The first case has `size` coins, and the others have at most that many."""
    counts = [size, *rng.ints(rng.int(0, 19), 2, size)]
    yield len(counts)
    for n in counts:
        yield n, rng.int(1, n)
