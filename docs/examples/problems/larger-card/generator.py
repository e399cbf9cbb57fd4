from judge import Lines, Random, generator


@generator(max_size=30)
def cards(rng: Random, bits: int, differing: int = 30) -> Lines:
    """Only the lowest `differing` bits of the two cards may differ."""
    card = rng.int(0, 2**bits - 1)
    yield bits
    yield card, card ^ rng.int(1, 2 ** min(bits, differing) - 1)
