"""How large each test is, for a chart."""

import math
import re
from collections.abc import Sequence
from functools import partial
from statistics import StatisticsError, correlation
from typing import NamedTuple

from judge.engine.sources import Test
from judge.process.executor import Executor

_FIRST_NUMBER = re.compile(rb"\s*([0-9]{1,18})(?!\S)")


class InputSize(NamedTuple):
    bytes: int
    first_number: int | None


class Axis(NamedTuple):
    title: str
    values: dict[int, int]  # by the place of each test that has one


def measure(executor: Executor, tests: Sequence[Test]) -> list[InputSize | None]:
    """None for a test that cannot be made, which judging reports."""
    sizes = executor.in_order(partial(_size_of, test) for test in tests)
    return [size if isinstance(size, InputSize) else None for size in sizes if size is not None]


def axis_for(sizes: Sequence[InputSize | None], costs: Sequence[float]) -> Axis:
    """The first number is often N, but may count cases or be a seed, so it must fit the costs."""
    known = {place: size for place, size in enumerate(sizes) if size}
    length = Axis("bytes of input", {place: size.bytes for place, size in known.items()})
    numbers = {at: size.first_number for at, size in known.items() if size.first_number is not None}
    first = Axis("first number of the input", numbers)
    is_better = len(numbers) == len(known) and _fit(first, costs) > _fit(length, costs) - 0.05
    return first if is_better else length


def _fit(axis: Axis, costs: Sequence[float]) -> float:
    try:
        sizes = [math.log1p(size) for size in axis.values.values()]
        return correlation(sizes, [math.log1p(costs[place]) for place in axis.values])
    except StatisticsError:
        return -2.0 if len(set(axis.values.values())) < 2 else 0.0


def _size_of(test: Test) -> InputSize:
    data = test.input.read()
    found = _FIRST_NUMBER.match(data)
    return InputSize(len(data), int(found[1]) if found else None)
