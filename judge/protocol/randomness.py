"""A seeded random source whose results do not depend on the Python version."""

import random
from builtins import float as Float
from builtins import int as Int
from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_FLOAT_STEPS = 1 << 53


class Random:
    """Every method draws through `_below`, where 0 is the simplest choice.

    That lets `judge stress` record the choices, lower them and run the generator again.
    """

    def __init__(self, seed: Int | str | bytes) -> None:
        # Python keeps seeding and raw bits stable across versions, but not its other methods.
        self._bits = random.Random(seed).getrandbits

    def int(self, low: Int, high: Int) -> Int:
        """An integer from `low` to `high`, both included."""
        if isinstance(low, Float) or isinstance(high, Float):
            raise TypeError("the bounds must be whole numbers: write 10**9, not 1e9")
        if low > high:
            raise ValueError(f"the range {low}..{high} is empty")
        drawn = self._below(high - low + 1)
        if low >= 0:
            return low + drawn
        return drawn if drawn <= high else high - drawn  # so that a case shrinks towards zero

    def ints(self, count: Int, low: Int, high: Int) -> list[Int]:
        return [self.int(low, high) for _ in range(count)]

    def float(self, low: Float = 0.0, high: Float = 1.0) -> Float:
        return low + (high - low) * self._below(_FLOAT_STEPS) / _FLOAT_STEPS

    def chance(self, probability: Float) -> bool:
        return self.float() >= 1 - probability

    def choice(self, items: Sequence[_Item]) -> _Item:
        return items[self.int(0, len(items) - 1)]

    def sample(self, items: Sequence[_Item], count: Int) -> list[_Item]:
        """Items from `count` different places, in random order. A huge `range` costs nothing."""
        if not 0 <= count <= len(items):
            raise ValueError(f"cannot take {count} of {len(items)} items")
        moved: dict[Int, Int] = {}
        taken = []
        for place in range(count):
            other = place + self._below(len(items) - place)
            taken.append(items[moved.get(other, other)])
            moved[other] = moved.get(place, place)
        return taken

    def word(self, length: Int, chars: str) -> str:
        return "".join([self.choice(chars) for _ in range(length)])

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for place in range(len(items) - 1):
            other = place + self._below(len(items) - place)
            items[place], items[other] = items[other], items[place]

    def permutation(self, n: Int) -> list[Int]:
        """The numbers 1..n in random order."""
        values = list(range(1, n + 1))
        self.shuffle(values)
        return values

    def _below(self, bound: Int) -> Int:
        width = (bound - 1).bit_length()
        while (value := self._bits(width)) >= bound:
            pass
        return value
