"""Solutions by tests, and what follows from that at a glance."""

from collections.abc import Sequence
from functools import cached_property

from judge.engine.limits import Limits
from judge.engine.problem import Problem
from judge.engine.results import TestResult
from judge.engine.sources import Test
from judge.protocol.verdict import CLEAN, Verdict
from judge.workflows.check.outcomes import SolutionCheck


class Contender:
    def __init__(self, check: SolutionCheck, limits: Limits, overtime: float) -> None:
        self.check, self.run, self.label = check, check.run, check.entry.label
        self.limits, self.overtime = limits, overtime
        # One for each test of the matrix, or none if it could not be built or judged.
        self.results = check.run.tests if check.run else ()

    @cached_property
    def killers(self) -> list[int]:
        """The places of the tests that it fails."""
        return [place for place, result in enumerate(self.results) if is_kill(result)]

    @property
    def passed(self) -> int:
        return sum(result.verdict == Verdict.AC for result in self.results)

    def most(self, figure: str) -> int | None:
        """The most `queries`, `cpu_ms` or `memory_kib` of any test."""
        values = (getattr(result, figure) for result in self.results)
        return max((value for value in values if value is not None), default=None)


class Matrix:
    def __init__(
        self,
        problem: Problem,
        tests: Sequence[Test],
        contenders: Sequence[Contender],
        *,
        minimizes: bool = False,
        is_seeded: bool = False,
    ) -> None:
        self.problem, self.tests, self.contenders = problem, tests, contenders
        self.minimizes, self.is_seeded = minimizes, is_seeded
        self.ran = [each for each in contenders if each.results]
        results = [result for each in self.ran for result in each.results]
        self.has_points = any(result.points is not None for result in results)
        self.has_queries = any(result.queries is not None for result in results)

    @cached_property
    def victims(self) -> list[list[Contender]]:
        """For each test, the solutions that fail it."""
        victims: list[list[Contender]] = [[] for _ in self.tests]
        for contender in self.ran:
            for place in contender.killers:
                victims[place].append(contender)
        return victims

    @cached_property
    def harmless(self) -> list[int]:
        """The places of the tests that every solution passes."""
        return [
            place
            for place in range(len(self.tests))
            if self.ran and all(each.results[place].verdict == Verdict.AC for each in self.ran)
        ]

    @cached_property
    def has_scores(self) -> bool:
        """Whether a total says more than the verdict, and all its tests have run."""
        grading = self.problem.grading
        if grading is None:
            return any(each.run and 0 < each.run.score < each.run.max_score for each in self.ran)
        scored = grading._replace(items=grading.items[-1:]) if grading.ignore_sample else grading
        is_whole = {test.name for test in self.tests}.issuperset(scored.tests())
        return is_whole and (self.has_points or bool(self.problem.groups))

    def score(self, contender: Contender) -> float | None:
        run = contender.run
        if run is None or not self.has_scores or run.verdict in (Verdict.RAN, Verdict.JE):
            return None
        # The 0 of a failure would read as the best.
        return None if self.minimizes and run.graded_verdict != Verdict.AC else run.score


def is_kill(result: TestResult) -> bool:
    return result.verdict not in (*CLEAN, Verdict.JE)


def points_of(result: TestResult) -> float | None:
    """Of a test that passed: its raw points, or else its share of full marks."""
    if result.verdict not in CLEAN:
        return None
    if result.points is None:
        return result.score if result.verdict == Verdict.AC else None
    return result.score if result.out_of and result.verdict == Verdict.AC else result.points
