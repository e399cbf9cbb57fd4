"""Scores a run by a package's tree of groups."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from judge.engine.outside import tools
from judge.engine.results import GroupScore, Score, TestResult
from judge.formats.problem import Grading, Invocation, Problem, Test
from judge.process.connection import run_to_end
from judge.protocol.text import quote
from judge.protocol.verdict import Verdict

_WORST_FIRST = ("JE", "RTE", "MLE", "TLE", "ILE", "OLE", "WA", "AC")
_FOR_GRADERS = {Verdict.ILE: "TLE", Verdict.MLE: "RTE", Verdict.OLE: "WA"}


class _Grade(NamedTuple):
    verdict: Verdict
    score: float


def pointless_after(root: Grading, failed: str) -> set[str]:
    """The tests that cannot change the score once this one has failed."""
    groups = [(group, group.tests()) for group in root.groups()]
    pointless: set[str] = set()
    for group, tests in reversed([each for each in groups if failed in each[1]]):
        if group.stops:
            pointless.update(tests[tests.index(failed) :])
        if group.accept_any or group.grader or group.verdict == "always_accept":
            break  # it may be accepted all the same
    lost = {group.name for group, tests in groups if failed in tests}
    while more := [
        (group, tests)
        for group, tests in groups
        if group.name not in lost and lost.intersection(group.requires)
    ]:
        for group, tests in more:
            lost.add(group.name)
            pointless.update(tests)
    return pointless


def score(problem: Problem, asked: Sequence[Test], results: Sequence[TestResult]) -> Score:
    """Runs the package's grader, if it has one and there are results."""
    root = problem.grading
    assert root is not None
    asked_names = {test.name for test in asked if not test.supplied_as}
    grader = _Grader(problem, root, {r.name: r for r in results if r.name in asked_names})
    overall = grader.grade(root)
    worths = grader.worths
    shown = {group.name for group in problem.groups}
    parts = []
    for group in (each for each in root.groups() if each.name in shown):
        points, complete = grader.scores.get(group.name, 0.0), asked_names >= {*group.tests()}
        parts.append(GroupScore(group.name, points, _most(group, worths, points), complete))
    most = _most(root, worths, overall.score)
    return Score(overall.score, most, tuple(parts), overall.verdict)


def _most(group: Grading, worths: dict[str, float], reached: float = 0.0) -> float:
    """The stated maximum, or else that of passing every test, or else what was reached."""
    if math.isfinite(group.most):
        return group.most
    items = group.items[-1:] if group.ignore_sample else group.items
    parts = [worths[item] if isinstance(item, str) else _most(item, worths) for item in items]
    most = _aggregate(group, parts)
    return max(most, reached) if math.isfinite(most) else reached


def _aggregate(group: Grading, scores: list[float]) -> float:
    if group.aggregate in ("min", "max"):
        return min(scores) if group.aggregate == "min" else max(scores)
    return sum(scores) / (len(scores) if group.aggregate == "avg" else 1)


class _Grader:
    def __init__(self, problem: Problem, root: Grading, results: dict[str, TestResult]) -> None:
        self.scores: dict[str, float] = {}
        self.worths = {test.name: test.extras.worth for test in problem.tests}
        self._problem, self._results = problem, results
        self._groups = {group.name: group for group in root.groups()}

    def grade(self, group: Grading) -> _Grade:
        if self._is_blocked(group, set()):
            return _Grade(Verdict.WA, 0.0)
        grades = []
        for item in group.items:
            grades.append(self._test(item, group) if isinstance(item, str) else self.grade(item))
            if group.stops and grades[-1].verdict != Verdict.AC:
                break
        if any(each.verdict == Verdict.JE for each in grades):
            grade = _Grade(Verdict.JE, 0.0)
        elif group.grader and self._results:
            grade = self._ask(group.grader, grades)
        else:
            grade = _by_default(group, grades)
        self.scores[group.name] = grade.score
        return grade

    def _test(self, name: str, group: Grading) -> _Grade:
        result = self._results.get(name)
        if result is None:
            return _Grade(Verdict.WA, 0.0)
        if result.verdict != Verdict.AC:
            return _Grade(result.verdict, group.reject_score)
        points = self.worths[name] * result.score if result.points is None else result.points
        return _Grade(Verdict.AC, points)

    def _is_blocked(self, group: Grading, seen: set[str]) -> bool:
        for name in (name for name in group.requires if name in self._groups and name not in seen):
            seen.add(name)
            needed = self._groups[name]
            verdicts = {self._test(test, needed).verdict for test in needed.tests()}
            if verdicts - {Verdict.AC} or self._is_blocked(needed, seen):
                return True
        return False

    def _ask(self, call: Invocation, grades: list[_Grade]) -> _Grade:
        spec = tools.spec_of(self._problem, tools.tool(call.source, "checker"), *call.arguments)
        lines = (f"{_FOR_GRADERS.get(verdict, verdict)} {points}\n" for verdict, points in grades)
        output, ending = run_to_end(spec, "".join(lines).encode())
        if code := tools.require_exit(ending, spec, call.source, "checker"):
            raise tools.failure(call.source, "checker", f"exited with code {code}", ending)
        try:
            verdict, points = output.decode().split()
            if math.isfinite(float(points)) and verdict != Verdict.JE:
                return _Grade(Verdict(verdict), float(points))
        except ValueError:
            pass
        cause = f"printed {quote(output.strip())}; expected a verdict and a score"
        raise tools.failure(call.source, "checker", cause, ending)


def _by_default(group: Grading, grades: list[_Grade]) -> _Grade:
    grades = grades[-1:] if group.ignore_sample else grades
    verdicts = [grade.verdict for grade in grades]
    failures = [verdict for verdict in verdicts if verdict != Verdict.AC]
    if group.verdict == "worst_error":
        failures.sort(key=_WORST_FIRST.index)
    forgiven = group.verdict == "always_accept" or (group.accept_any and Verdict.AC in verdicts)
    verdict = failures[0] if failures and not forgiven else Verdict.AC
    return _Grade(verdict, _aggregate(group, [grade.score for grade in grades]))
