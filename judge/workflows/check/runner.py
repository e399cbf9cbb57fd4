"""Carries out a plan: first the problems, then the solutions, reported in the plan's order."""

import json
import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from judge import cache
from judge.engine.problem import Problem
from judge.engine.results import RunResult
from judge.engine.scheduler import Aborted, Finished, Progress, judge_all
from judge.engine.sources import Test
from judge.engine.submission import Submission, matches, select_tests
from judge.engine.suite import Suite
from judge.errors import JudgeError, ProblemError, UsageError
from judge.formats.locate import read_problem
from judge.languages.program import Source
from judge.languages.sources import source_at
from judge.languages.table import Languages
from judge.languages.toolchain import MissingTool
from judge.process.executor import Executor
from judge.protocol.text import plural
from judge.protocol.verdict import Verdict
from judge.reads import Reads
from judge.workflows.check import records
from judge.workflows.check.discovery import Entry, Plan
from judge.workflows.check.expectations import Declared
from judge.workflows.check.fingerprints import Fingerprints
from judge.workflows.check.outcomes import Flaw, ProblemCheck, SolutionCheck, Status, Working
from judge.workflows.check.problems import find_flaws, flaw_of
from judge.workflows.prepare import RunOptions, prepare_source
from judge.workflows.recorded import Recorded
from judge.workflows.timing import timed

CheckEvent = Working | ProblemCheck | SolutionCheck


class CheckOptions(NamedTuple):
    run: RunOptions = RunOptions()
    globs: tuple[str, ...] = ()
    seed: int | None = None
    use_cache: bool = True
    skip_missing_languages: bool = False


class _Ready(NamedTuple):
    """A problem that has been checked."""

    check: ProblemCheck
    tests: tuple[Test, ...] = ()
    fingerprint: str = ""


def problems_of(plan: Plan) -> list[Path]:
    needed = (entry.problem for entry in plan.entries if entry.problem and not entry.error)
    return list(dict.fromkeys((*plan.problems, *needed)))


def require_matches(plan: Plan, globs: tuple[str, ...], languages: Languages) -> None:
    """A glob may miss some problems, but one that misses them all is a typing mistake."""
    try:
        problems = [read_problem(path, languages) for path in problems_of(plan)] if globs else []
    except JudgeError:
        return  # the check reports it
    for glob in globs:
        if problems and not any(matches(test, glob) for each in problems for test in each.tests):
            raise UsageError(f'no test matches "{glob}"; "judge info" lists the tests')


class Checks:
    def __init__(
        self, executor: Executor, plan: Plan, languages: Languages, options: CheckOptions
    ) -> None:
        self._executor, self._plan, self._languages, self._options = (
            executor,
            plan,
            languages,
            options,
        )
        self._fingerprints = Fingerprints()
        self._problems: dict[Path | None, _Ready] = {}
        # By submission: its place, its fingerprint, and what its jobs have read.
        self._running: dict[int, tuple[int, str, Reads]] = {}
        # By place. A cached result stays packed until its turn, which keeps memory flat.
        self._settled: dict[int, Callable[[], SolutionCheck]] = {}
        self._reported = 0

    def events(self) -> Iterator[CheckEvent]:
        for path in problems_of(self._plan):
            self._problems[path] = yield from self._check_problem(path)
            yield self._problems[path].check
        for event in judge_all(Recorded(self._executor, self._note), self._submissions()):
            if isinstance(event, Finished | Aborted):
                self._take(event)
            yield from self._release()
            if isinstance(event, Progress):
                names = dict.fromkeys(each.source.path.name for each, _ in event.running)
                yield Working(f"{self._reported}/{len(self._plan.entries)}  {', '.join(names)}")
        yield from self._release()

    def _note(self, job: tuple[Suite, int], found: Reads) -> None:
        self._running[id(job[0].submission)][2].update(found)

    def _check_problem(self, path: Path) -> Generator[Working, None, _Ready]:
        try:
            problem = read_problem(path, self._languages)
            tests = self._tests(problem)
            if not (problem.is_native or problem.read_jury):
                raise UsageError(f"{path}: not a problem: it has samples, but no problem.toml")
            problem.jury(self._languages)  # raises if what it expects cannot be read
            # Another judge's programs may be random, so no result of theirs is cached.
            is_kept = self._options.use_cache and problem.is_native
            fingerprint = self._fingerprints.of_problem(problem, tests) if is_kept else ""
            record = records.load(fingerprint) if is_kept else None
            found: Reads = {}
            executor = Recorded(self._executor, lambda job, more: found.update(more))
            flaws: tuple[Flaw, ...] = ()
            if record is None:
                flaws, unread = yield from find_flaws(executor, problem, tests)
            else:
                unread = json.loads(record)
            if not flaws and problem.timing:
                yield Working(f"settling the time limit of {problem.name}")
                problem = timed(problem, self._languages, self._options.run)
        except JudgeError as error:
            return _Ready(ProblemCheck(path, None, flaws=(flaw_of(error),)))
        if is_kept and not flaws and record is None:
            cache.keep(records.AREA, fingerprint, found, json.dumps(unread).encode())
        warnings = () if problem.validator or self._plays_through(path) else _doubts(unread)
        check = ProblemCheck(path, problem, len(tests), flaws, record is not None, warnings)
        return _Ready(check, tests, fingerprint)

    def _plays_through(self, problem: Path) -> bool:
        """Whether a solution is to finish every test, which shows any data that is left over."""
        return any(
            entry.problem == problem and not entry.error and entry.expectation == Declared()
            for entry in self._plan.entries
        )

    def _tests(self, problem: Problem) -> tuple[Test, ...]:
        if not problem.tests:
            raise ProblemError(f"{problem.path}: the problem has no tests")
        given = self._options.globs
        globs = [glob for glob in given if any(matches(test, glob) for test in problem.tests)]
        return select_tests(problem, globs, self._options.seed) if globs or not given else ()

    def _submissions(self) -> Iterator[Submission]:
        """Those that must run. The others are settled on the way."""
        for place, entry in enumerate(self._plan.entries):
            try:
                if submission := self._admit(place, entry):
                    yield submission
            except JudgeError as error:
                self._settle(place, self._refusal(entry, error))

    def _admit(self, place: int, entry: Entry) -> Submission | None:
        if entry.error:
            raise UsageError(entry.error)
        ready, options = self._problems[entry.problem], self._options.run
        problem = ready.check.problem
        if problem is None or ready.check.flaws or not ready.tests:
            self._settle(place, _held_back(entry, ready.check, self._languages))
            return None
        if entry.jury and not entry.jury.demands:
            cause = f'the package expects nothing of "{entry.jury.label}"'
            self._settle(place, SolutionCheck(entry, Status.SKIPPED, cause, problem))
            return None
        fingerprint = ""
        # Without the sandbox, any file on the machine may have a say in the result.
        if ready.fingerprint and not options.no_sandbox:
            language = source_at(entry.path, self._languages, options.lang).language
            fingerprint = self._fingerprints.of_solution(
                entry, language, options, ready.fingerprint
            )
            if record := records.load(fingerprint):
                self._settled[place] = partial(self._recall, entry, record)
                return None
        source = _source_of(entry, self._languages)
        submission = prepare_source(problem, source, entry.path, ready.tests, options)._replace(
            tolerated=entry.expectation.tolerated,
            failures_to_locate=lambda run: _assess(entry, ready, run).status != Status.OK,
        )
        self._running[id(submission)] = place, fingerprint, {}
        return submission

    def _recall(self, entry: Entry, record: bytes) -> SolutionCheck:
        run = records.restore(record, str(entry.path))
        return _assess(entry, self._problems[entry.problem], run)._replace(cached=True)

    def _take(self, event: Finished | Aborted) -> None:
        place, fingerprint, found = self._running.pop(id(event.submission))
        entry, limits = self._plan.entries[place], event.submission.limits
        if isinstance(event, Aborted):
            self._settle(place, self._refusal(entry, event.error))
            return
        check = _assess(entry, self._problems[entry.problem], event.result)
        if check.status == Status.OK and event.result.verdict == Verdict.AC:
            check = check._replace(
                warnings=(*records.close_calls(event.result, limits), *check.warnings)
            )
        # A surprise is never kept: it is judged again, and so has its transcript.
        if check.status == Status.OK and fingerprint and records.is_steady(event.result, limits):
            records.store(fingerprint, found, event.result)
        for test in event.result.tests:
            if test.transcript and check.status == Status.OK:
                cache.remove(test.transcript)
        self._settle(place, check)

    def _refusal(self, entry: Entry, error: JudgeError) -> SolutionCheck:
        skip = isinstance(error, MissingTool) and self._options.skip_missing_languages
        ready = self._problems.get(entry.problem)
        status = Status.SKIPPED if skip else flaw_of(error).status
        return SolutionCheck(entry, status, str(error), ready.check.problem if ready else None)

    def _settle(self, place: int, check: SolutionCheck) -> None:
        self._settled[place] = lambda: check

    def _release(self) -> Iterator[SolutionCheck]:
        while self._reported in self._settled:
            yield self._settled.pop(self._reported)()
            self._reported += 1


def _doubts(unread: list[str]) -> tuple[str, ...]:
    if not unread:
        return ()
    others = f" (and so in {plural(len(unread) - 1, 'more test')})" if unread[1:] else ""
    return (
        f"{unread[0]}{others}. If it is never read, the test is invalid. To settle that, "
        "call test.end() after the last read, or check an accepted solution too",
    )


def _source_of(entry: Entry, languages: Languages) -> Source:
    source = entry.jury.source if entry.jury else source_at(entry.path, languages)
    if isinstance(source, JudgeError):
        raise source
    return source


def _held_back(entry: Entry, owner: ProblemCheck, languages: Languages) -> SolutionCheck:
    if owner.status != Status.FAULT:
        cause = "cannot be checked" if owner.flaws else "has no test that matches --test"
        return SolutionCheck(entry, Status.SKIPPED, f"{owner.name} {cause}", owner.problem)
    message = f"not judged, because the problem {owner.name} is at fault"
    run = RunResult(
        problem=owner.name,
        solution=str(entry.path),
        language=_source_of(entry, languages).language.id,
        verdict=Verdict.JE,
        reason=owner.flaws[0].reason,
        message=owner.flaws[0].message,
    )
    return SolutionCheck(entry, Status.FAULT, message, owner.problem, run, held_back=True)


def _assess(entry: Entry, ready: _Ready, run: RunResult) -> SolutionCheck:
    problem = ready.check.problem
    assert problem is not None
    if fault := next((test for test in run.tests if test.verdict == Verdict.JE), None):
        return SolutionCheck(entry, Status.FAULT, fault.message, problem, run)
    narrowed = len(ready.tests) < len(problem.tests)
    # Where a lower score is better, the maximum is no goal.
    compared = run
    if problem.grading and problem.grading.minimizes and not entry.jury:
        compared = replace(run, max_score=math.inf)
    if mismatch := entry.expectation.mismatch(compared, partial=narrowed):
        mismatch += " (--test left some tests out)" * (narrowed and run.verdict == Verdict.AC)
        return SolutionCheck(entry, Status.FAILED, mismatch, problem, run)
    if narrowed and entry.expectation != Declared() and entry.expectation.mismatch(run):
        what = "not all that is expected was" if entry.jury else "its score was not"
        warning = f"{what} compared, because --test left some tests out"
        return SolutionCheck(entry, Status.OK, "", problem, run, (warning,))
    return SolutionCheck(entry, Status.OK, "", problem, run)
