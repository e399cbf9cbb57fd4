"""Shapes of the arrivals. A test is N, then `K` or `P x` for each customer."""

from collections.abc import Callable

from judge import Lines, Random, generator

MIN_N = 5
MAX_N = 350_000
BACK = 0


def arrivals(n: int, target: Callable[[int], int]) -> Lines:
    """Customer i steps in before `target(i)`. Customer 1 can only join at the back."""
    yield n
    yield "K"
    for customer in range(2, n + 1):
        x = target(customer)
        yield "K" if x == BACK else f"P {x}"


@generator(min_size=MIN_N, max_size=MAX_N)
def uniform(rng: Random, n: int, back: float = 0.1) -> Lines:
    """A share `back` joins at the back, and the rest step in before anyone."""
    yield from arrivals(n, lambda i: BACK if rng.chance(back) else rng.int(1, i - 1))


@generator(min_size=MIN_N, max_size=MAX_N)
def all_back(rng: Random, n: int) -> Lines:
    """Only `K`, which turns an unbalanced tree into a path."""
    yield from arrivals(n, lambda _: BACK)


@generator(min_size=MIN_N, max_size=MAX_N)
def before_first(rng: Random, n: int, back: float = 0.5) -> Lines:
    """A share `back` joins at the back, and the rest step in before customer 1."""
    yield from arrivals(n, lambda _: BACK if rng.chance(back) else 1)


@generator(min_size=MIN_N, max_size=MAX_N)
def chain(rng: Random, n: int) -> Lines:
    """Only `P i-1`, which takes a recursion N calls deep."""
    yield from arrivals(n, lambda i: i - 1)


@generator(min_size=MIN_N, max_size=MAX_N)
def recent(rng: Random, n: int, window: int = 10) -> Lines:
    """Each steps in before one of the last few arrivals, which is both deep and irregular."""
    yield from arrivals(n, lambda i: rng.int(max(1, i - window), i - 1))


@generator(min_size=MIN_N, max_size=MAX_N)
def star(rng: Random, n: int) -> Lines:
    """All step in before customer 2, which no shortcut for `P 1` helps with."""
    yield from arrivals(n, lambda i: 2 if i > 2 else BACK)


@generator(min_size=MIN_N, max_size=MAX_N)
def sweep(rng: Random, n: int) -> Lines:
    """Half join at the back, then one steps in before each in turn: the worst for move-to-root."""
    half = n // 2
    yield from arrivals(n, lambda i: BACK if i <= half else i - half)


@generator(min_size=MIN_N, max_size=MAX_N)
def one_stray(rng: Random, n: int, shape: str = "front", at: int = 0) -> Lines:
    """A shape that has a short formula, but for one customer, whom sampling misses."""
    usual: dict[str, Callable[[int], int]] = {
        "front": lambda _: BACK if rng.chance(0.5) else 1,
        "back": lambda i: 1 if i == n // 4 + 1 else BACK,
        "chain": lambda i: i - 1,
    }
    stray = at or rng.int(max(4, n // 3), n - 1)
    target = 1 if shape == "chain" else rng.int(2, max(2, stray // 4))
    yield from arrivals(n, lambda i: target if i == stray else usual[shape](i))
