"""The course of a stress test: build, search, shrink, confirm."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from judge import cache
from judge.engine import history
from judge.engine.events import Event
from judge.engine.results import RunResult
from judge.engine.scheduler import judge_all, result_of
from judge.engine.submission import Submission
from judge.errors import JudgeError, UsageError
from judge.formats.problem import BatchRules, OutsideRules, Test
from judge.languages.build import build
from judge.languages.program import CompileFailure, Program, Source
from judge.process.pool import Pool
from judge.protocol.verdict import Verdict
from judge.workflows.stress import bench
from judge.workflows.stress.answers import TooSlow
from judge.workflows.stress.cases import Case, Shape, Specimen, schedule
from judge.workflows.stress.scanning import scan, settle
from judge.workflows.stress.shrinking import shrink

DEFAULT_SECONDS = 15.0
SHRINK_SECONDS = 15.0
_PATIENCE = 0.4
_REPEATS = 3
_TIMED = ("cpu-time", "idle")


class Plan(NamedTuple):
    seed: int
    jobs: int
    cases: int | None = None
    seconds: float | None = None
    max_size: int | None = None
    against: Source | None = None


@dataclass
class Findings:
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

    @property
    def verdict(self) -> Verdict:
        if self.unbuilt:
            return Verdict.CE
        return self.failure.result.verdict if self.failure else Verdict.AC


class _OutOfTime(Exception):
    pass


def stress(submission: Submission, plan: Plan, watch: Callable[[Findings], None]) -> Findings:
    """Records a failure as the solution's latest. `watch` is called many times a second."""
    _check(submission, plan)
    cache.root()  # settled before any fork, so that every worker has the same one
    hunt = _Hunt(submission, plan, watch)
    try:
        with Pool(plan.jobs) as pool:
            hunt.run(pool)
    except KeyboardInterrupt as interruption:
        if type(interruption) is not KeyboardInterrupt:
            raise  # a request to terminate
        hunt.salvage()
    if (failure := hunt.findings.failure) and failure.result.transcript:
        run = RunResult(
            problem=submission.problem.name,
            solution=submission.name,
            language=submission.source.language.id,
            verdict=failure.result.verdict,
            tests=(failure.result,),
        )
        history.remember(submission._replace(tests=(_test_of(failure, None),)), run)
    return hunt.findings


def _check(submission: Submission, plan: Plan) -> None:
    problem, rules = submission.problem, submission.problem.rules
    if problem.generators is None:
        raise _no_generator(submission)
    if problem.is_interactive and plan.against:
        raise UsageError(f"--against is for batch problems, and {problem.name} is interactive")
    if not isinstance(rules, BatchRules) or rules.reference or plan.against:
        return
    if not isinstance(rules.checker, Path):  # a checker of the author's may need no answer
        raise UsageError(f"{problem.name} has no reference; name a solution with --against FILE")


def _no_generator(submission: Submission) -> UsageError:
    problem = submission.problem
    advice = "write a function marked @generator"
    if isinstance(problem.rules, OutsideRules) or problem.package:
        advice = "stress needs a problem in judge's own format, with a function marked @generator"
    return UsageError(f"{problem.path}: there is nothing to make cases with; {advice}")


def _test_of(specimen: Specimen, answer: bytes | None) -> Test:
    return Test(bench.NAME, specimen.input, answer, supplied_as=bench.NAME)


class _Hunt:
    _pool: Pool
    _bench: bench.Bench
    _shapes: list[Shape]

    def __init__(self, submission: Submission, plan: Plan, watch: Callable[[Findings], None]):
        self.findings = Findings()
        self._submission = submission
        self._plan = plan
        self._tick = partial(watch, self.findings)

    def run(self, pool: Pool) -> None:
        self._pool, findings = pool, self.findings
        if not self._set_up():
            return
        while (found := self._search()) is not None:
            findings.original = findings.failure = found
            findings.cases += 1
            if found.result.verdict == Verdict.JE:
                return
            self._shrink(found)
            if self._confirm():
                return
            findings.original = findings.failure = findings.repeats = None

    def salvage(self) -> None:
        """After Ctrl-C: gives the best input so far its evidence, which shrinking does without."""
        findings = self.findings
        findings.interrupted = True
        if (
            (best := findings.failure)
            and best is not findings.original
            and not best.result.transcript
        ):
            with contextlib.suppress(KeyboardInterrupt), Pool(1) as pool:
                again = pool.call(bench.explained, self._bench, best)
                alike = bench.same_failure(again.result, best.result)
                findings.failure = again if alike else findings.original

    def _set_up(self) -> bool:
        submission, plan = self._submission, self._plan
        problem = submission.problem._replace(tests=())  # lighter to send with each batch
        self._shapes = self._narrowed(self._pool.call(bench.shapes_of, problem))
        program = self._build(submission.source)
        if isinstance(program, CompileFailure):
            self.findings.unbuilt = self._judge(Test(bench.NAME, b""))  # words it as `run` does
            return False
        brute = self._build(plan.against) if plan.against else None
        if isinstance(brute, CompileFailure):
            raise UsageError(f"the solution after --against does not compile:\n{brute.output}")
        self._bench = bench.Bench(problem, program, submission.limits, brute, _PATIENCE)
        return True

    def _narrowed(self, shapes: list[Shape]) -> list[Shape]:
        if not shapes:
            raise _no_generator(self._submission)
        most, least = self._plan.max_size, min(shape.min_size for shape in shapes)
        if most is None:
            return shapes
        if most < least:
            raise UsageError(f"--max-size {most} is below the smallest size, which is {least}")
        return [s._replace(max_size=min(s.max_size, most)) for s in shapes if s.min_size <= most]

    def _build(self, source: Source) -> Program | CompileFailure:
        self._tick()
        built: Program | CompileFailure = self._pool.call(build, source)
        return built

    def _search(self) -> Specimen | None:
        """Carries on from the cases already passed."""
        findings, plan = self.findings, self._plan
        findings.stage = "searching"
        began = time.monotonic() - findings.seconds
        while True:
            hit, job = None, partial(bench.search, self._bench)
            cases = islice(schedule(self._shapes, plan.seed), findings.cases, plan.cases)
            for sent, batch in scan(self._pool, job, self._in_time(cases, began), self._tick):
                findings.seconds = time.monotonic() - began
                self._count(sent[: batch.passed], batch.closest)
                hit = batch.hit
            settle(self._pool)
            if not isinstance(hit, TooSlow):
                return hit
            self._stay_below(sent[batch.passed].size, hit)

    def _in_time(self, cases: Iterator[Case], began: float) -> Iterator[Case]:
        """Cases under way at the end are let finish, or an endless loop would pass unseen."""
        for case in cases:
            yield case
            if self._plan.seconds and time.monotonic() - began >= self._plan.seconds:
                return

    def _count(self, passed: Iterable[Case], closest: Specimen | None) -> None:
        findings = self.findings
        for case in passed:
            findings.cases += 1
            findings.largest = max(case.size, findings.largest or 0)
        rivals = filter(None, (findings.closest, closest))
        findings.closest = max(rivals, key=bench.nearness, default=None)

    def _stay_below(self, size: int, error: TooSlow) -> None:
        if size <= (least := min(shape.min_size for shape in self._shapes)):
            raise error
        self.findings.brute_gave_up_at = size
        self._plan = self._plan._replace(max_size=max(size * 2 // 3, least))
        self._shapes = self._narrowed(self._shapes)

    def _shrink(self, found: Specimen) -> None:
        findings = self.findings
        findings.stage, findings.fully_shrunk = "shrinking", False
        deadline = time.monotonic() + SHRINK_SECONDS

        def tick() -> None:
            self._tick()
            if time.monotonic() > deadline:
                raise _OutOfTime

        def attempt(cases: Iterable[Case], best: Specimen) -> tuple[int, Specimen] | None:
            place, job = 0, partial(bench.simplify, self._bench, best)
            for _, batch in scan(self._pool, job, cases, tick):
                place += batch.passed
                if isinstance(batch.hit, Specimen):
                    findings.failure = batch.hit
                    settle(self._pool)
                    return place, batch.hit
            return None

        # A candidate that kills its worker must not cost the failure in hand.
        with contextlib.suppress(_OutOfTime, JudgeError):
            shrink(found, self._shapes, attempt)
            findings.fully_shrunk = True
        settle(self._pool)

    def _confirm(self) -> bool:
        """Runs the failure again as `judge run` would. False if the solution was merely slow."""
        findings = self.findings
        best, original = findings.failure, findings.original
        assert best is not None and original is not None
        findings.stage = "confirming"
        timed = best.result.reason in _TIMED
        runs = [self._again(best) for _ in range(1 if timed else _REPEATS)]
        alike = [each for each in runs if bench.same_failure(each.result, best.result)]
        if timed and not alike:
            return self._reconsider(original, runs[0])
        findings.failure = alike[0] if alike else original
        findings.repeats = len(alike) == len(runs)
        return True

    def _reconsider(self, original: Specimen, rerun: Specimen) -> bool:
        """A time-out did not repeat under the full limit."""
        findings, hurried = self.findings, self._bench
        if hurried.time_for(rerun.size) < hurried.limits.time:
            needed = 3 * max(rerun.result.cpu_ms, rerun.result.wall_ms) / 1000
            self._bench = hurried._replace(patience=max(2 * hurried.patience, needed))
            findings.cases -= 1  # it is tried again, with more time
            return False
        if rerun.input != original.input:
            rerun = self._again(original)
        findings.failure, findings.repeats, findings.fully_shrunk = rerun, True, False
        return rerun.result.verdict != Verdict.AC  # as in `run`, the best of several times counts

    def _again(self, specimen: Specimen) -> Specimen:
        run = self._judge(_test_of(specimen, specimen.answer if self._plan.against else None))
        return specimen._replace(result=run.tests[0])

    def _judge(self, test: Test) -> RunResult:
        def watched(events: Iterator[Event]) -> Iterator[Event]:
            for event in events:
                self._tick()
                yield event

        return result_of(watched(judge_all(self._pool, [self._submission._replace(tests=(test,))])))
