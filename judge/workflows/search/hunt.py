"""The course of a stress test: build, search, shrink, confirm."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from judge.engine import history
from judge.engine.results import RunResult
from judge.engine.scheduler import Event, judge_all, results_of
from judge.engine.sources import Given, Test
from judge.engine.submission import Submission
from judge.errors import JudgeError, UsageError
from judge.languages.build import build
from judge.languages.program import CompileFailure, Program, Source
from judge.process.pool import Pool
from judge.protocol.verdict import CLEAN, Verdict
from judge.workflows.search import jobs
from judge.workflows.search.answers import TooSlow
from judge.workflows.search.cases import Case, Specimen, schedule
from judge.workflows.search.scanning import scan, settle
from judge.workflows.search.shapes import Shape
from judge.workflows.search.shrinking import shrink

DEFAULT_SECONDS = 15.0
SHRINK_SECONDS = 15.0
_PATIENCE = 0.4
_REPEATS = 3
_TIMED = ("cpu-time", "idle")


class StressOptions(NamedTuple):
    seed: int
    jobs: int | None
    cases: int | None = None
    seconds: float | None = None
    max_size: int | None = None
    against: Source | None = None


@dataclass
class StressState:
    """All that is known so far. It is whole at every moment, so Ctrl-C loses nothing."""

    stage: str = "building"  # then "searching", "shrinking" and "confirming"
    cases: int = 0
    seconds: float = 0.0  # of the search alone
    largest: int | None = None
    closest: Specimen | None = None
    brute_gave_up_at: int | None = None
    unbuilt: RunResult | None = None  # the compile error
    original: Specimen | None = None
    failure: Specimen | None = None
    fully_shrunk: bool = False
    repeats: bool | None = None  # None if it was not run again
    interrupted: bool = False
    unchecked: int = 0  # cases that only ran

    @property
    def verdict(self) -> Verdict:
        if self.unbuilt:
            return Verdict.CE
        if self.failure:
            return self.failure.result.verdict
        return Verdict.RAN if self.unchecked else Verdict.AC


class _OutOfTime(Exception):
    pass


def stress(
    submission: Submission, options: StressOptions, watch: Callable[[StressState], None]
) -> StressState:
    """Records a failure as the solution's latest. `watch` is called many times a second."""
    hunt = _Hunt(submission, options, watch)
    try:
        with Pool(options.jobs) as pool:
            hunt.run(pool)
    except KeyboardInterrupt as interruption:
        if type(interruption) is not KeyboardInterrupt:
            raise  # a request to terminate
        hunt.salvage()
    if (failure := hunt.state.failure) and failure.result.transcript:
        test = _test_of(failure, None if submission.problem.reference else failure.answer)
        history.remember(submission._replace(tests=(test,)), [failure.result])
    return hunt.state


def _test_of(specimen: Specimen, answer: bytes | None) -> Test:
    expected = None if answer is None else Given(answer)
    return Test(jobs.NAME, Given(specimen.input), expected, supplied_as=jobs.NAME)


class _Hunt:
    _pool: Pool
    _setup: jobs.Setup
    _shapes: list[Shape]

    def __init__(
        self, submission: Submission, options: StressOptions, watch: Callable[[StressState], None]
    ):
        self.state = StressState()
        self._submission = submission
        self._options = options
        self._tick = partial(watch, self.state)

    def run(self, pool: Pool) -> None:
        self._pool, state = pool, self.state
        if not self._set_up():
            return
        while (found := self._search()) is not None:
            state.original = state.failure = found
            state.cases += 1
            if found.result.verdict == Verdict.JE:
                return
            self._shrink(found)
            if self._confirm():
                return
            state.original = state.failure = state.repeats = None

    def salvage(self) -> None:
        """After Ctrl-C: gives the best input so far its evidence, which shrinking does without."""
        state = self.state
        state.interrupted = True
        if (best := state.failure) and best is not state.original and not best.result.transcript:
            with contextlib.suppress(KeyboardInterrupt), Pool(1) as pool:
                again = pool.call(jobs.explained, self._setup, best)
                alike = jobs.same_failure(again.result, best.result)
                state.failure = again if alike else state.original

    def _set_up(self) -> bool:
        submission, options = self._submission, self._options
        problem = submission.problem.without_tests()  # lighter to send with each batch
        if problem.referee.interactive and options.against:
            raise UsageError(f"--against is for batch problems, and {problem.name} is interactive")
        self._shapes = self._narrowed(self._pool.call(jobs.shapes_of, problem))
        if problem.referee.needs_answer and not (problem.reference or options.against):
            advice = "name a solution with --against FILE"
            raise UsageError(f"{problem.name} has no reference; {advice}")
        program = self._build(submission.source)
        if isinstance(program, CompileFailure):
            self.state.unbuilt = self._judge(
                submission._replace(tests=(Test(jobs.NAME, Given(b"")),))
            )  # words it as `run` does
            return False
        brute = self._build(options.against) if options.against else None
        if isinstance(brute, CompileFailure):
            raise UsageError(f"the solution after --against does not compile:\n{brute.output}")
        self._setup = jobs.Setup(problem, program, submission.limits, brute, _PATIENCE)
        return True

    def _narrowed(self, shapes: list[Shape]) -> list[Shape]:
        if not shapes:
            advice = "stress needs a native problem with a function marked @generator"
            path = self._submission.problem.path
            raise UsageError(f"{path}: there is nothing to make cases with; {advice}")
        most, least = self._options.max_size, min(shape.min_size for shape in shapes)
        if most is None:
            return shapes
        if most < least:
            raise UsageError(f"--max-size {most} is below the smallest size, which is {least}")
        return [s._replace(max_size=min(s.max_size, most)) for s in shapes if s.min_size <= most]

    def _build(self, source: Source) -> Program | CompileFailure:
        self._tick()
        return self._pool.call(build, source)

    def _search(self) -> Specimen | None:
        """Carries on from the cases already passed."""
        state, options = self.state, self._options
        state.stage = "searching"
        began = time.monotonic() - state.seconds
        while True:
            hit, job = None, partial(jobs.search, self._setup)
            cases = islice(schedule(self._shapes, options.seed), state.cases, options.cases)
            for sent, batch in scan(self._pool, job, self._in_time(cases, began), self._tick):
                state.seconds = time.monotonic() - began
                self._count(sent[: batch.passed], batch.closest)
                state.unchecked += batch.unchecked
                hit = batch.hit
            settle(self._pool)
            if not isinstance(hit, TooSlow):
                return hit
            self._stay_below(sent[batch.passed].size, hit)

    def _in_time(self, cases: Iterator[Case], began: float) -> Iterator[Case]:
        """Cases under way at the end are let finish, or an endless loop would pass unseen."""
        for case in cases:
            yield case
            if self._options.seconds and time.monotonic() - began >= self._options.seconds:
                return

    def _count(self, passed: Iterable[Case], closest: Specimen | None) -> None:
        state = self.state
        for case in passed:
            state.cases += 1
            state.largest = max(case.size, state.largest or 0)
        rivals = filter(None, (state.closest, closest))
        state.closest = max(rivals, key=jobs.nearness, default=None)

    def _stay_below(self, size: int, error: TooSlow) -> None:
        if size <= (least := min(shape.min_size for shape in self._shapes)):
            raise error
        self.state.brute_gave_up_at = size
        self._options = self._options._replace(max_size=max(size * 2 // 3, least))
        self._shapes = self._narrowed(self._shapes)

    def _shrink(self, found: Specimen) -> None:
        state = self.state
        state.stage, state.fully_shrunk = "shrinking", False
        deadline = time.monotonic() + SHRINK_SECONDS

        def tick() -> None:
            self._tick()
            if time.monotonic() > deadline:
                raise _OutOfTime

        def attempt(cases: Iterable[Case], best: Specimen) -> tuple[int, Specimen] | None:
            place, job = 0, partial(jobs.simplify, self._setup, best)
            for _, batch in scan(self._pool, job, cases, tick):
                place += batch.passed
                if isinstance(batch.hit, Specimen):
                    state.failure = batch.hit
                    settle(self._pool)
                    return place, batch.hit
            return None

        # A candidate that kills its worker must not cost the failure in hand.
        with contextlib.suppress(_OutOfTime, JudgeError):
            shrink(found, self._shapes, attempt)
            state.fully_shrunk = True
        settle(self._pool)

    def _confirm(self) -> bool:
        """Runs the failure again as `judge run` would. False if the solution was merely slow."""
        state = self.state
        best, original = state.failure, state.original
        assert best is not None and original is not None
        state.stage = "confirming"
        timed = best.result.reason in _TIMED
        runs = [self._again(best, locate=not turn) for turn in range(1 if timed else _REPEATS)]
        alike = [each for each in runs if jobs.same_failure(each.result, best.result)]
        if timed and not alike:
            return self._reconsider(original, runs[0])
        state.failure = alike[0] if alike else original
        state.repeats = len(alike) == len(runs)
        return True

    def _reconsider(self, original: Specimen, rerun: Specimen) -> bool:
        """A time-out did not repeat under the full limit."""
        state, hurried = self.state, self._setup
        if hurried.time_for(rerun.size) < hurried.limits.time:
            needed = 3 * max(rerun.result.cpu_ms, rerun.result.wall_ms) / 1000
            self._setup = hurried._replace(patience=max(2 * hurried.patience, needed))
            state.cases -= 1  # it is tried again, with more time
            return False
        if rerun.input != original.input:
            rerun = self._again(original)
        state.failure, state.repeats, state.fully_shrunk = rerun, True, False
        return rerun.result.verdict not in CLEAN  # as in `run`, the best of several times counts

    def _again(self, specimen: Specimen, *, locate: bool = True) -> Specimen:
        test = _test_of(specimen, specimen.answer if self._options.against else None)
        submission = self._submission._replace(tests=(test,), failures_to_locate=lambda _: locate)
        return specimen._replace(result=self._judge(submission).tests[0])

    def _judge(self, submission: Submission) -> RunResult:
        def watched(events: Iterator[Event]) -> Iterator[Event]:
            for event in events:
                self._tick()
                yield event

        return next(results_of(watched(judge_all(self._pool, [submission]))))
