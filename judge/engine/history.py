"""Recent runs in the cache: their transcripts, and which tests each solution last failed."""

import contextlib
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from judge import cache
from judge.engine.problem import Problem
from judge.engine.referees.base import Match
from judge.engine.results import TestResult, outline
from judge.engine.sources import Given, Test
from judge.engine.submission import Submission
from judge.engine.trial import Trial
from judge.errors import UsageError
from judge.files import read_bytes
from judge.keys import key
from judge.protocol import transcript
from judge.protocol.text import printable
from judge.protocol.verdict import CLEAN, Verdict
from judge.units import GIB


def save_transcript(trial: Trial, match: Match, result: TestResult, stderr: bytes) -> Path | None:
    """None if the cache has no room; the verdict stands without it."""
    source, evidence, passed = trial.program.source, result.evidence, result.verdict == Verdict.AC
    header = {
        "problem": trial.problem.name,
        "problem_path": str(trial.problem.path),
        "interactive": trial.problem.referee.interactive,
        "solution": str(source.path),
        "language": source.language.id,
        "test": outline(result),
        "group": trial.test.group,
        "marked_query": evidence.marked_query,
        "difference": evidence.difference._asdict() if evidence.difference else None,
        "stderr": printable(stderr, multiline=True) if passed else evidence.stderr,
        "traceback": evidence.traceback,
        "where_remark": evidence.where.remark,
    }
    try:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.transcript"
        path = cache.area("runs") / name
        cache.write_atomically(
            path, transcript.encode(header, match.input, match.answer, match.recording)
        )
    except OSError:
        return None
    return path


def amend_transcript(result: TestResult) -> None:
    """Adds what the reruns found."""
    where = result.evidence.where
    changes = {
        "test": outline(result),
        "marked_query": result.evidence.marked_query,
        "where": [frame._asdict() for frame in where.frames],
        "where_remark": where.remark,
        "where_around": where.around,
    }
    if result.transcript:
        with contextlib.suppress(OSError):
            amended = transcript.amended(result.transcript.read_bytes(), changes)
            cache.write_atomically(result.transcript, amended)


def load_transcript(path: Path) -> transcript.Transcript:
    try:
        return transcript.decode(read_bytes(path, UsageError, GIB))
    except transcript.DamagedTranscript as error:
        raise UsageError(f"{path}: {error}") from None


def remember(submission: Submission, results: Sequence[TestResult]) -> None:
    """Makes this the last run, and notes its failures beside earlier ones that it did not retry."""
    if not results:
        return
    name = _name(submission.problem, submission.source.path)
    tests = {test.name: test for test in submission.tests}
    judged = {each.name for each in results}
    failures = [_describe(tests[each.name], each) for each in results if each.verdict not in CLEAN]
    failures += [entry for entry in _load(name) if entry["name"] not in judged]
    cache.store("history", name, json.dumps(failures).encode())
    shown = next((each for each in results if each.verdict not in CLEAN), results[-1]).transcript
    cache.store("history", "last", os.fsencode(shown or ""))
    cache.store("history", "last-problem", os.fsencode(submission.problem.path))


def last_transcript() -> Path | None:
    """Of the last run's first failing test, or else of its last test."""
    stored = os.fsdecode(cache.load("history", "last") or b"")
    return Path(stored) if os.path.isfile(stored) else None


def last_problem() -> Path | None:
    """The one that the user named for the last run. A transcript's word is never taken for it."""
    stored = os.fsdecode(cache.load("history", "last-problem") or b"")
    return Path(stored) if os.path.exists(stored) else None


def failed_tests(problem: Problem, solution: Path) -> tuple[Test, ...]:
    """What this solution failed when it was last given them, the latest failure first."""
    known = {test.name: test for test in problem.tests}
    tests = []
    for entry in _load(_name(problem, solution)):
        if entry["supplied"] and os.path.isfile(entry["transcript"]):
            stored = load_transcript(Path(entry["transcript"]))
            # With no reference, the answer came from `judge stress --against`.
            is_given = entry.get("answered") or (stored.answer and not problem.reference)
            answer = Given(stored.answer) if is_given else None
            test = Test(entry["name"], Given(stored.input), answer, supplied_as=entry["supplied"])
            tests.append(test)
        elif not entry["supplied"] and entry["name"] in known:
            tests.append(known[entry["name"]].reseeded(entry["seed"]))
    return tuple(tests)


def _describe(test: Test, result: TestResult) -> dict[str, object]:
    source = {"name": test.name, "seed": test.input.seed, "supplied": test.supplied_as}
    return {**source, "answered": bool(test.answer), "transcript": str(result.transcript or "")}


def _name(problem: Problem, solution: Path) -> str:
    return key(str(problem.path), os.path.realpath(solution))


def _load(name: str) -> list[dict[str, Any]]:
    return list(json.loads(cache.load("history", name) or b"[]"))
