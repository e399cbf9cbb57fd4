"""Which tests a failure makes pointless, and what a run is worth."""

from collections.abc import Sequence

from judge.engine.results import GroupScore, Score, TestResult
from judge.formats.problem import Problem, Test

FULL_MARKS = 100.0


def ruled_out(problem: Problem, failed: Test, later: Sequence[Test]) -> list[bool]:
    if problem.grading:
        from judge.engine.outside.grading import pointless_after

        pointless = pointless_after(problem.grading, failed.name)
        return [test.name in pointless for test in later]
    return [not problem.groups or failed.group == test.group for test in later]


def score(problem: Problem, asked: Sequence[Test], results: Sequence[TestResult]) -> Score:
    if problem.grading:
        from judge.engine.outside import grading

        return grading.score(problem, asked, results)
    scores = {result.name: result.score for result in results}
    if not problem.groups:
        return Score(FULL_MARKS * min(scores.values(), default=0.0), FULL_MARKS)
    asked_names = {test.name for test in asked if not test.supplied_as}
    parts = []
    for group in problem.groups:
        names = [test.name for test in problem.tests if test.group == group.name]
        complete = asked_names.issuperset(names)
        lowest = min(scores.get(name, 0.0) for name in names) if complete else 0.0
        parts.append(GroupScore(group.name, group.points * lowest, group.points, complete))
    return Score(sum(p.score for p in parts), sum(p.points for p in parts), tuple(parts))
