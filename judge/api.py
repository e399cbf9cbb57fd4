"""Judging from Python: `run` for a real solution, `simulate` for a list of lines."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from judge import cache
from judge.engine.problem import Problem
from judge.engine.results import RunResult
from judge.engine.scheduler import judge_all, results_of
from judge.engine.sources import Given, Test
from judge.engine.submission import select_tests
from judge.errors import UsageError
from judge.files import to_plain
from judge.formats.locate import load_problem
from judge.languages.table import load_languages
from judge.process.pool import Pool
from judge.protocol.interactor import Interactor, Session
from judge.protocol.rejections import InvalidData, WrongAnswer
from judge.protocol.script import Script
from judge.protocol.verdict import Verdict
from judge.units import parse_duration, parse_size
from judge.workflows.prepare import RunOptions, prepare
from judge.workflows.supplied import SUPPLIED
from judge.workflows.timing import timed

_Interactor = TypeVar("_Interactor", bound=Interactor)


@dataclass(frozen=True, kw_only=True)
class Simulation(Generic[_Interactor]):
    """How an interactor dealt with a list of lines."""

    verdict: Verdict  # AC or WA
    reason: str | None
    message: str
    score: float  # from 0 to 1
    queries: int
    query_limit: int | None
    sent: list[str]  # every line that the interactor wrote
    interactor: _Interactor  # as it was left


def run(
    problem: str | os.PathLike[str],
    solution: str | os.PathLike[str],
    *,
    tests: str | Sequence[str] = (),
    input: str | bytes | None = None,
    keep_going: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    time_limit: float | str | None = None,
    memory_limit: int | str | None = None,
    strict_limits: bool = False,
    lang: str | None = None,
    sandbox: bool = True,
) -> RunResult:
    """Judges a solution as `judge run` does. `input` is the text of a test, not a path.

    Every verdict is a result. What would end the command with no verdict raises `JudgeError`.
    """
    try:
        seconds = None if time_limit is None else parse_duration(time_limit)
        memory = None if memory_limit is None else parse_size(memory_limit)
    except ValueError as error:
        raise UsageError(str(error)) from None
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs must be at least 1, got {jobs}")
    languages = load_languages()
    name = problem if isinstance(problem, str) else os.path.abspath(problem)
    loaded = load_problem(name, languages, needs_tests=input is None, solution=Path(solution))
    chosen = _tests(loaded, [tests] if isinstance(tests, str) else tests, input, seed)
    run_options = RunOptions(lang, seconds, memory, strict_limits, no_sandbox=not sandbox)
    loaded = timed(loaded, languages, run_options)
    submission = prepare(loaded, Path(solution), chosen, languages, run_options)
    with Pool(jobs) as pool:
        result = next(results_of(judge_all(pool, [submission._replace(keep_going=keep_going)])))
    cache.prune_if_due()
    return result


def simulate(
    interactor: type[_Interactor],
    test: str | bytes,
    *passes: Iterable[str],
    raw_points: bool = False,
) -> Simulation[_Interactor]:
    """Plays the solution's lines to an interactor, in this process: one list for each pass.

    `raw_points` is for the interactor of a problem with `[score]`.
    An invalid test raises `UsageError`, and the interactor's own exceptions pass through.
    """
    chunks = (_encoded(lines.splitlines() if isinstance(lines, str) else lines) for lines in passes)
    session = Session(interactor, _plain(test), Script(*chunks).start)
    score, rejection = 0.0, None
    try:
        score = 1.0 if (named := session.run(raw_points=raw_points)) is None else named
    except WrongAnswer as error:
        rejection = error
    except InvalidData as error:
        raise UsageError(f"the test is invalid: {error}") from None
    session.take_unsent()
    queries, limit = session.count()
    assert isinstance(session.interactor, interactor)
    return Simulation(
        verdict=Verdict.WA if rejection else Verdict.AC,
        reason=rejection.reason if rejection else None,
        message=str(rejection or ""),
        score=score,
        queries=queries,
        query_limit=limit,
        sent=session.dialogue.recording.judge.read().decode(errors="replace").split("\n")[:-1],
        interactor=session.interactor,
    )


def _tests(
    problem: Problem, globs: Sequence[str], text: str | bytes | None, seed: int | None
) -> tuple[Test, ...]:
    if text is None:
        return select_tests(problem, globs, seed)
    if globs:
        raise UsageError("input replaces the tests, so it cannot go with tests")
    return (Test(SUPPLIED, Given(_plain(text)), supplied_as=SUPPLIED),)


def _plain(text: str | bytes) -> bytes:
    try:
        return to_plain(text.encode() if isinstance(text, str) else text)
    except UnicodeError as error:
        raise UsageError(f"the test is invalid: {error}") from None


def _encoded(lines: Iterable[str]) -> Iterable[bytes]:
    return (line.removesuffix("\n").encode() + b"\n" for line in lines)
