"""The result cache: which runs may be kept, and how they are stored."""

import json
import zlib
from dataclasses import replace
from typing import Any

from judge import cache
from judge.engine.limits import Limits
from judge.engine.results import Evidence, Excerpt, GroupScore, RunResult, Scene, TestResult
from judge.protocol.budget import KeywordCount
from judge.protocol.exchanges import Row
from judge.protocol.places import Frame, Share, Where
from judge.protocol.rejections import Difference
from judge.protocol.verdict import Verdict
from judge.reads import Reads
from judge.units import KIB, format_duration, format_size

AREA = "results"
_CLOSE_TIME, _CLOSE_MEMORY = 0.5, 0.8  # of the limit
_STEADY_VERDICTS = (Verdict.AC, Verdict.WA, Verdict.RTE)


def close_calls(run: RunResult, limits: Limits) -> tuple[str, ...]:
    """The limits that a slower or busier machine might make the run pass."""
    if not run.tests:
        return ()
    slowest = max(run.tests, key=lambda test: test.cpu_ms)
    largest = max(run.tests, key=lambda test: test.memory_kib)
    time, memory = slowest.cpu_ms / 1000, largest.memory_kib * KIB
    calls = []
    if retried := next((test for test in run.tests if test.attempts > 1), None):
        calls.append(f"close to the time limit: {retried.name} took {retried.attempts} attempts")
    elif time > limits.time * _CLOSE_TIME:
        spent = f"{format_duration(time)} of {format_duration(limits.time)}"
        calls.append(f"close to the time limit: {spent} on {slowest.name}")
    if memory > limits.memory * _CLOSE_MEMORY:
        used = f"{format_size(memory)} of {format_size(limits.memory)}"
        calls.append(f"close to the memory limit: {used} on {largest.name}")
    return tuple(calls)


def is_steady(run: RunResult, limits: Limits) -> bool:
    """Whether timing had no say in the result."""
    return (
        run.verdict in _STEADY_VERDICTS
        and not close_calls(run, limits)
        and all(
            test.verdict in _STEADY_VERDICTS
            and test.reason != "process-limit"
            and test.wall_ms < (limits.time + 1) * 1000  # or it came near the limit on idling
            for test in run.tests
        )
    )


def store(fingerprint: str, found: Reads, run: RunResult) -> None:
    # The fingerprint covers the judge's own code, which makes it the version of this format.
    tests = [
        {**vars(test), "transcript": None, "evidence": _stored(test.evidence)} for test in run.tests
    ]
    record = zlib.compress(json.dumps(vars(run) | {"tests": tests}).encode())
    cache.keep(AREA, fingerprint, found, record)


def load(fingerprint: str) -> bytes | None:
    return cache.load(AREA, cache.current_name(fingerprint))


def restore(record: bytes, solution: str) -> RunResult:
    run = RunResult(**json.loads(zlib.decompress(record), object_hook=_typed))
    groups = tuple(GroupScore(*group) for group in run.groups)
    groups = tuple(each._replace(verdict=each.verdict and Verdict(each.verdict)) for each in groups)
    return replace(run, solution=solution, groups=groups)


def _typed(fields: dict[str, Any]) -> dict[str, Any]:
    fields |= {"verdict": Verdict(fields["verdict"]), "hints": tuple(fields["hints"])}
    if "tests" in fields:
        return fields | {"tests": tuple(TestResult(**test) for test in fields["tests"])}
    counts = tuple(KeywordCount(*each) for each in fields["query_limits"])
    return fields | {"evidence": _restored(Evidence(*fields["evidence"])), "query_limits": counts}


def _stored(evidence: Evidence) -> object:
    """As JSON can hold it. The scene is only for reruns."""
    rows = [
        (row.speaker, row.number, row.text.decode("latin-1"), row.copy) for row in evidence.rows
    ]
    return list((evidence._asdict() | {"rows": rows, "scene": None}).values())


def _restored(raw: Any) -> Evidence:
    frames, remark, around, spenders = raw.where
    evidence: Evidence = raw._replace(
        rows=tuple(
            Row(who, number, text.encode("latin-1"), copy) for who, number, text, copy in raw.rows
        ),
        input=tuple(raw.input),
        hidden=tuple(Excerpt(*each) for each in raw.hidden),
        difference=raw.difference and Difference(*raw.difference),
        scene=Scene(),
        where=Where(
            tuple(Frame(*each) for each in frames),
            remark,
            tuple(around),
            tuple(Share(Frame(*frame), share) for frame, share in spenders),
        ),
    )
    return evidence
