"""Which tests a failure makes pointless, and what a run is worth."""

from collections.abc import Sequence

from judge.engine.results import GroupScore, TestResult
from judge.formats.problem import Problem, Test

FULL_MARKS = 100.0


def rules_out(problem: Problem, failed: Test, later: Test) -> bool:
    return not problem.groups or failed.group == later.group


def score(
    problem: Problem, asked: Sequence[Test], results: Sequence[TestResult]
) -> tuple[float, float, tuple[GroupScore, ...]]:
    """The score, the most that it could be, and each group's part."""
    scores = {result.name: result.score for result in results}
    if not problem.groups:
        return FULL_MARKS * min(scores.values(), default=0.0), FULL_MARKS, ()
    asked_names = {test.name for test in asked if not test.supplied_as}
    parts = []
    for group in problem.groups:
        names = [test.name for test in problem.tests if test.group == group.name]
        complete = asked_names.issuperset(names)
        lowest = min(scores.get(name, 0.0) for name in names) if complete else 0.0
        parts.append(GroupScore(group.name, group.points * lowest, group.points, complete))
    return sum(part.score for part in parts), sum(part.points for part in parts), tuple(parts)
