"""The table `[score]` of problem.toml: raw points to maximise or minimise, with no full marks."""

from collections.abc import Sequence

from judge.engine.grading import Grading
from judge.engine.problem import Problem
from judge.engine.sources import Test
from judge.settings import Table

_GOALS = ("max", "min")
_TOTALS = {"sum": "sum", "mean": "avg"}


def with_open_scores(problem: Problem, settings: Table, samples: str) -> Problem:
    """The group of `samples` counts only where there are no other tests."""
    table = settings.table("score")
    table.allow_only(("goal", "total"))
    if (goal := table.get("goal", str, "")) not in _GOALS:
        table.reject("goal", 'goal must be "max" or "min"' + f', got "{goal}"' * bool(goal))
    if (total := table.get("total", str, "sum")) not in _TOTALS:
        table.reject("total", f'total must be "sum" or "mean", got "{total}"')
    if problem.groups:
        settings.reject("score", "[score] cannot go with [groups], which have full marks")
    if cause := problem.referee.lacks_points:
        settings.reject("score", f"[score] needs raw points, and {cause}")
    problem.referee.raw_points = True
    grading = Grading("", (), _TOTALS[total], minimizes=goal == "min")
    counted = [test for test in problem.tests if test.group != samples] or problem.tests
    return scored_over(problem._replace(grading=grading), counted)


def scored_over(problem: Problem, counted: Sequence[Test]) -> Problem:
    """With the points of these among its tests adding up to its score."""
    assert problem.grading is not None
    return problem._replace(
        tests=tuple(test._replace(worth=0) for test in problem.tests),  # or it has a maximum
        grading=problem.grading._replace(items=tuple(test.name for test in counted)),
    )
