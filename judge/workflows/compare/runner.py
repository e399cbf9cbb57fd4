"""Judges every solution on every test."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from judge.engine.limits import NEAR_MISS, Limits
from judge.engine.problem import Problem
from judge.engine.results import RunResult
from judge.engine.sources import Test
from judge.engine.submission import Submission, limits_for
from judge.errors import JudgeError
from judge.formats.open_scores import scored_over
from judge.keys import Content, key
from judge.languages.libraries import with_defines
from judge.languages.program import Source
from judge.languages.table import Languages
from judge.protocol.verdict import Verdict
from judge.workflows.check.discovery import Entry, source_of
from judge.workflows.check.judging_queue import JudgingQueue, Ticket
from judge.workflows.check.outcomes import SolutionCheck, Status, Working
from judge.workflows.check.problems import flaw_of
from judge.workflows.check.venue import Venue
from judge.workflows.compare.fingerprint import comparison_key
from judge.workflows.compare.matrix import Contender
from judge.workflows.options import RunOptions
from judge.workflows.overrides import Overrides
from judge.workflows.prepare import prepare_source

_OVERTIME = 3  # times the limit
_LONGEST_OVERTIME = 50.0  # seconds, since a jury's program waits for a minute
_CLOSE = 1.25  # within this factor of a limit, a busier or quieter machine may rule otherwise


def overtime_for(limit: float) -> float:
    return max(min(limit * _OVERTIME, _LONGEST_OVERTIME), limit * NEAR_MISS)


def with_tests(problem: Problem, tests: Sequence[Test]) -> Problem:
    """For tests that are not the problem's own, which only open-ended scores can add up."""
    if not problem.referee.raw_points:
        return problem._replace(grading=None, groups=())
    # Its own stay known, since they are to be hidden from solutions.
    return scored_over(problem._replace(tests=(*problem.tests, *tests)), tests)


class Contest(JudgingQueue):
    def __init__(
        self,
        problem: Problem,
        tests: Sequence[Test],
        entries: Sequence[Entry],
        venue: Venue,
        languages: Languages,
        options: RunOptions,
    ) -> None:
        super().__init__(entries, venue)
        overrides = Overrides(options)
        problem = overrides.problem(problem, entries[0].path, languages)
        self._problem = problem._replace(
            read_jury=None, generator_programs=None, spare_checkers=None
        )
        self._tests = tuple(overrides.test(test, problem) for test in tests)
        self._languages, self._options = languages, options
        self._fingerprint = ""
        self._limits: dict[Path, Limits] = {}

    def use_cache(self, outputs: Sequence[Path]) -> None:
        """Without the sandbox, any file on the machine may have a say, so nothing is kept."""
        if not self._options.no_sandbox:
            others = (*outputs, *(entry.path for entry in self._entries))
            self._fingerprint = comparison_key(self._problem, self._tests, self._options, others)

    def events(self) -> Generator[Working | Contender, None, None]:
        for event in self._solutions():
            if isinstance(event, Working):
                yield event
            else:
                limits = self._limits.get(event.entry.path, self._problem.limits)
                yield Contender(event, limits, overtime_for(limits.time))

    def _admit(self, entry: Entry) -> Ticket:
        options = self._options
        source = source_of(entry, self._languages, options.lang)
        self._limits[entry.path] = limits_for(
            self._problem,
            source.language,
            strict=options.strict_limits,
            time=options.time_limit,
            memory=options.memory_limit,
            output=options.output_limit,
        )
        fingerprint = self._fingerprint and key(
            self._fingerprint, self._venue.toolchain(source.language), source, Content(entry.path)
        )
        return Ticket(fingerprint, partial(self._prepare, entry, source))

    def _prepare(self, entry: Entry, source: Source) -> Submission:
        source = with_defines(source, self._options.defines)
        submission = prepare_source(self._problem, source, entry.path, self._tests, self._options)
        # Explaining each failure would take longer than judging.
        return submission._replace(
            keep_going=True,
            explain=False,
            failures_to_locate=_none,
            overtime=overtime_for(submission.limits.time),
        )

    def _assess(self, entry: Entry, run: RunResult) -> SolutionCheck:
        run = replace(run, tests=tuple(replace(test, feedback="") for test in run.tests))
        if fault := next((test for test in run.tests if test.verdict == Verdict.JE), None):
            return SolutionCheck(entry, Status.FAULT, fault.message, self._problem, run)
        return SolutionCheck(entry, Status.OK, "", self._problem, run)

    def _refusal(self, entry: Entry, error: JudgeError) -> SolutionCheck:
        return SolutionCheck(entry, flaw_of(error).status, str(error), self._problem)

    def _may_keep(self, run: RunResult, limits: Limits) -> bool:
        """Unlike in a check, a clear time-out is kept: those are what a comparison waits for."""
        return run.verdict != Verdict.CE and not any(
            test.reason in ("process-limit", "idle")
            or 1 / _CLOSE < test.cpu_ms / 1000 / limits.time < _CLOSE
            for test in run.tests
        )


def _none(run: RunResult) -> int:
    return 0
