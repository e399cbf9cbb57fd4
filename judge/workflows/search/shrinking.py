"""Proposes simpler cases. Each goes through the generator again, so each is a valid test.

Hypothesis shrinks the same way, but it tries one candidate at a time and gives up on a test of
more than a few thousand choices.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from judge.workflows.search.cases import Case, Specimen, Style, landmarks
from judge.workflows.search.shapes import Shape

# A pass gives groups of candidates. After a success it resumes at the same group.
_Pass = Callable[[Specimen], Iterator[list[Case]]]
# Returns the first candidate that fails the same way and is simpler, with its place.
Attempt = Callable[[Iterable[Case], Specimen], tuple[int, Specimen] | None]

_TINY = 16  # sizes at which a run costs no more than its start


def complexity(size: int, choices: tuple[int, ...]) -> tuple[int, int, tuple[int, ...]]:
    return size, len(choices), choices


def shrink(best: Specimen, shapes: Sequence[Shape], attempt: Attempt) -> Specimen:
    """Runs until no pass finds anything simpler."""
    lowest = {shape.name: shape.min_size for shape in shapes}
    passes: list[_Pass] = [
        partial(_resized, shapes=shapes),
        _zeroed,
        partial(_shortened, lowest=lowest),
    ]
    reshaped_at = None
    while True:
        before = best
        for each in passes:
            best = _exhaust(each, best, attempt)
        if best.size != reshaped_at:  # its candidates depend on the size alone
            best = _exhaust(partial(_reshaped, shapes=shapes), best, attempt)
            reshaped_at = best.size
        best = _exhaust(_lowered, best, attempt)
        if best is before:
            return best


def _exhaust(groups: _Pass, best: Specimen, attempt: Attempt) -> Specimen:
    first = 0
    while True:
        owners: list[int] = []
        found = attempt(_flatten(groups(best), first, owners), best)
        if found is None:
            return best
        first, best = owners[found[0]], found[1]


def _flatten(groups: Iterator[list[Case]], first: int, owners: list[int]) -> Iterator[Case]:
    for number, group in islice(enumerate(groups), first, None):
        owners += [number] * len(group)
        yield from group


def _smaller_sizes(size: int, shapes: Sequence[Shape]) -> list[int]:
    """Ascending, and no bisection: a fault at 100 need not show at 99, 101 or 150."""
    least = min(shape.min_size for shape in shapes)
    sizes = {*range(least, least + _TINY), *landmarks(shapes), size // 3}
    sizes |= {size - step for step in _halvings(size // 2)}
    return sorted(each for each in sizes if least <= each < size)


def _resized(best: Specimen, shapes: Sequence[Shape]) -> Iterator[list[Case]]:
    """The same choices, as far as they go, at a smaller size."""
    own = [shape for shape in shapes if shape.name == best.generator]
    yield [Case(best.generator, size, base=best.choices) for size in _smaller_sizes(best.size, own)]


def _reshaped(best: Specimen, shapes: Sequence[Shape]) -> Iterator[list[Case]]:
    """Fresh cases of every shape, for when this shape cannot fail at a smaller size."""
    sizes, styles = _smaller_sizes(best.size, shapes), [Style.RUNS]
    if best.size <= _TINY:
        styles += [Style.LOWEST, Style.HIGHEST, Style.ENDS, Style.FAIR]
    else:
        kept = {*landmarks(shapes), best.size // 2, best.size - 1}
        sizes = [size for size in sizes if size in kept]
    yield [
        Case(shape.name, size, style, f"{size}/{number}")
        for size in sizes
        for shape in shapes
        if shape.allows(size)
        for number, style in enumerate(styles)
    ]


def _zeroed(best: Specimen) -> Iterator[list[Case]]:
    for width in _halvings(len(best.choices)):
        for start in range(0, len(best.choices), width):
            block = best.choices[start : start + width]
            yield [_edit(best, start, width, (0,) * len(block))] if any(block) else []


def _shortened(best: Specimen, lowest: dict[str, int]) -> Iterator[list[Case]]:
    """Takes a stretch of choices out, with the share of the size that they stand for."""
    count, spare = len(best.choices), best.size - lowest[best.generator]
    share = count / max(best.size, 1)
    shares = sorted({math.floor(share), math.ceil(share)} - {0})
    for items in _halvings(min(spare, best.size // 2 + 1)):
        for start in range(0, count, items):
            widths = (items * each for each in shares)
            yield [_edit(best, start, width)._replace(size=best.size - items) for width in widths]
    # A generator may also draw a length of its own, just before the items.
    for width in _halvings(count // 2):
        for start in range(0, count, width):
            group = [_edit(best, start, width)]
            if width <= 2 and best.choices[start]:
                group.append(_edit(best, start, width + 1, (best.choices[start] - 1,)))
            yield group


def _lowered(best: Specimen) -> Iterator[list[Case]]:
    for place, value in enumerate(best.choices):
        lower = {0, 1, 2, *(value - step for step in _halvings(value))}
        yield [_edit(best, place, 1, (each,)) for each in sorted(lower) if each < value]


def _edit(best: Specimen, start: int, width: int, replacement: tuple[int, ...] = ()) -> Case:
    case = Case(best.generator, best.size, base=best.choices)
    return case._replace(start=start, stop=start + width, replacement=replacement)


def _halvings(number: int) -> Iterator[int]:
    while number > 0:
        yield number
        number //= 2
