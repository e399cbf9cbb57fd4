"""Names as packages allow them."""

import re
from collections.abc import Sequence

from judge.engine.problem import Problem


def short_name(problem: Problem) -> str:
    """A package's own name may hold only lower-case letters and digits."""
    return re.sub(r"[^a-z0-9]", "", problem.name.lower()) or "problem"


def portable_name(name: str) -> str:
    return re.sub(r"^[.-]|[^A-Za-z0-9_.-]", "_", name.replace("/", "-"))


def numbered(names: Sequence[str]) -> list[str]:
    """They sort as they are given, since a package runs its tests in the order of their names."""
    numbers = (f"{place:0{len(str(len(names)))}}" for place in range(1, len(names) + 1))
    pairs = zip(numbers, map(portable_name, names), strict=True)
    return [number if name in (number, "") else f"{number}-{name[:100]}" for number, name in pairs]
