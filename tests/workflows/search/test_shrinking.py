"""The schedule and the shrinker, with a predicate in place of a solution."""

from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.workflows.search.cases import Case, Choices, Specimen, Style, schedule
from judge.workflows.search.shapes import Shape
from judge.workflows.search.shrinking import complexity, shrink


def shrunk(make, fails, size, seed=0):
    def specimen(case):
        choices = Choices(case)
        value = make(choices, case.size)
        return Specimen("g", case.size, tuple(choices.drawn), value, None, None)

    def attempt(cases, best):
        for place, each in enumerate(map(specimen, cases)):
            simpler = complexity(each) < complexity(best)
            if simpler and each.input != best.input and fails(each.input):
                return place, each
        return None

    tries = (specimen(Case("g", size, Style.FAIR, f"{seed}/{n}")) for n in range(1000))
    start = next(each for each in tries if fails(each.input))
    return shrink(start, [Shape("g", 1, 1000)], attempt).input


def distinct(rng, n):
    values = set()
    while len(values) < n:
        values.add(rng.int(0, 100))
    return sorted(values)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("make", "fails", "size", "expected"),
    [
        (lambda r, n: r.ints(n, 0, 10**9), lambda a: max(a) >= 123_456, 200, [123_456]),
        (lambda r, n: r.ints(n, -99, 99), lambda a: min(a) < -7, 50, [-8]),
        (lambda r, n: r.ints(n, 0, 99), lambda a: {17, 42} <= set(a), 300, [17, 42]),
        (lambda r, n: r.permutation(n), lambda a: a != sorted(a), 500, [1, 2]),
        (lambda r, n: r.ints(n, 0, 1), lambda a: len(a) in (100, 200, 301), 301, [0] * 100),
        (lambda r, n: r.ints(r.int(0, 30), 0, 9), lambda a: 7 in a, 5, [7]),
        (distinct, lambda a: len(a) >= 2, 20, [0, 1]),
    ],
)
def test_it_reaches_the_smallest_failing_input(make, fails, size, expected, seed):
    result = shrunk(make, fails, size, seed)
    assert fails(result) and sorted(result) == expected


@given(st.lists(st.integers(0, 1 << 60)), st.integers(0, 30), st.sampled_from(Style))
def test_any_choices_give_a_permutation_and_replay_to_the_same_one(base, n, style):
    choices = Choices(Case("g", n, style, "seed", tuple(base)))
    values = choices.permutation(n)
    assert sorted(values) == list(range(1, n + 1))
    assert Choices(Case("g", n, base=tuple(choices.drawn))).permutation(n) == values


def test_the_schedule_starts_small_stays_in_range_and_reaches_the_largest_size():
    shapes = {"a": Shape("a", 0, 5000), "b": Shape("b", 5, 40)}
    cases = list(islice(schedule(list(shapes.values()), 1), 1000))
    assert all(shapes[case.generator].allows(case.size) for case in cases)
    assert max(case.size for case in cases[:20]) < 10
    assert {0, 99, 100, 101, 5000} <= {case.size for case in cases}
    assert len({case.seed for case in cases}) == len(cases)
    assert cases != list(islice(schedule(list(shapes.values()), 2), 1000))
