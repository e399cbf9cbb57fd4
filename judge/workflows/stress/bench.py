"""What a worker does with a batch of cases: generate, answer and judge each in turn."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from judge.engine.faults import Fault, guarded
from judge.engine.judging import fault_result, judge_test
from judge.engine.materials import validate
from judge.engine.results import TestResult
from judge.engine.trial import NEAR_MISS, Trial
from judge.errors import UsageError
from judge.formats.authored import load_generators
from judge.formats.problem import BatchRules, Limits, Problem, Recipe, Test
from judge.languages.program import Program
from judge.process import cores
from judge.protocol.budget import closeness
from judge.protocol.generators import Generator
from judge.protocol.verdict import Verdict
from judge.workflows.stress.answers import TooSlow, brute_answer, reference_answer
from judge.workflows.stress.cases import Case, Choices, Shape, Specimen
from judge.workflows.stress.shrinking import complexity

NAME = "stress"  # of the test that a failure becomes
_SMALL = 20  # the size up to which a case gets only `patience`

_dismissed: set[bytes] = set()  # digests of the inputs that did not help this worker to shrink


class Bench(NamedTuple):
    problem: Problem
    program: Program
    limits: Limits
    brute: Program | None
    patience: float  # CPU seconds after which a small case is suspected of never ending

    def time_for(self, size: int) -> float:
        return min(self.patience * max(size / _SMALL, 1), self.limits.time)


class Batch(NamedTuple):
    """The cases that led nowhere, and the one after them that ended the batch, if any."""

    passed: int
    seconds: float
    hit: Specimen | TooSlow | None = None
    closest: Specimen | None = None  # to its query limit


def shapes_of(problem: Problem) -> list[Shape]:
    return [Shape(g.name, g.min_size, g.max_size) for g in _generators(problem).values()]


def search(bench: Bench, cases: Sequence[Case]) -> Batch:
    """Stops at the first failure."""
    began, generators = time.monotonic(), _generators(bench.problem)
    passes: list[Specimen] = []
    hit: Specimen | TooSlow | None = None
    with cores.claim():
        for case in cases:
            choices, data = Choices(case), b""
            try:
                data = _generate(bench.problem, generators, case, choices)
                specimen = _judge(bench, case, choices, data, explain=True)
            except Fault as fault:
                result = fault_result(NAME, fault)
                specimen = Specimen(case.generator, case.size, (), data, None, result)
            except TooSlow as error:
                hit = error
                break
            if specimen.result.verdict != Verdict.AC:
                hit = _blame_generator(specimen, generators[case.generator])
                break
            passes.append(specimen)
    limited = (each for each in passes if each.result.query_limit is not None)
    closest = max(limited, key=nearness, default=None)
    return Batch(len(passes), time.monotonic() - began, hit, closest)


def simplify(bench: Bench, best: Specimen, cases: Sequence[Case]) -> Batch:
    """Stops at the first case that is simpler than `best` and fails the same way."""
    began, generators = time.monotonic(), _generators(bench.problem)
    with cores.claim():
        for place, case in enumerate(cases):
            choices = Choices(case)
            try:
                data = _generate(bench.problem, generators, case, choices)
                if not _is_worth_a_run(bench, best, case, choices, data):
                    continue
                specimen = _judge(bench, case, choices, data, explain=False)
            except (Fault, UsageError):
                continue  # it says nothing about the solution
            if _fails_alike(bench, specimen, best.result):
                return Batch(place, time.monotonic() - began, specimen)
            _dismissed.add(_digest(bench, data))
    return Batch(len(cases), time.monotonic() - began)


def explained(bench: Bench, specimen: Specimen) -> Specimen:
    """Judged again, this time with evidence and a transcript."""
    result = _run(bench, specimen.size, specimen.input, specimen.answer, explain=True)
    return specimen._replace(result=result)


def nearness(specimen: Specimen) -> float:
    return closeness((specimen.result.queries or 0, specimen.result.query_limit))[0]


def same_failure(one: TestResult, other: TestResult) -> bool:
    return (one.verdict, one.reason) == (other.verdict, other.reason)


def _generators(problem: Problem) -> dict[str, Generator]:
    assert problem.generators is not None
    with guarded("generator", problem, Test(NAME, b"")):
        return load_generators(problem.generators)


def _generate(
    problem: Problem, generators: dict[str, Generator], case: Case, choices: Choices
) -> bytes:
    with guarded("generator", problem, _test_of(case)):
        return generators[case.generator].generate(choices, case.size, {})


def _test_of(case: Case) -> Test:
    return Test(f"{case.generator}/{case.size}", Recipe(case.generator, case.size))


def _judge(bench: Bench, case: Case, choices: Choices, data: bytes, *, explain: bool) -> Specimen:
    problem, answer = bench.problem, None
    if problem.validator is not None:
        validate(problem, _test_of(case), data)
    if bench.brute is not None:
        answer = brute_answer(bench.brute, data)
    elif isinstance(problem.rules, BatchRules):
        answer = reference_answer(problem, problem.rules, data, doubt=False)
    result = _run(bench, case.size, data, answer, explain=explain)
    refused = result.verdict in (Verdict.WA, Verdict.JE)
    if refused and bench.brute is None and isinstance(problem.rules, BatchRules):
        quick, answer = answer, reference_answer(problem, problem.rules, data, doubt=True)
        if answer != quick:
            result = _run(bench, case.size, data, answer, explain=explain)
    return Specimen(case.generator, case.size, tuple(choices.drawn), data, answer, result)


def _run(
    bench: Bench, size: int, data: bytes, answer: bytes | None, *, explain: bool
) -> TestResult:
    problem = bench.problem._replace(validator=None, tidy_input=False)
    limits = bench.limits._replace(time=bench.time_for(size))
    test = Test(NAME, data, answer)
    return judge_test(Trial(problem, test, bench.program, limits, explain=explain))


def _blame_generator(specimen: Specimen, generator: Generator) -> Specimen:
    """An interactor that refuses the test cannot know who made it."""
    result = specimen.result
    if result.reason != "invalid-test" or not result.message.startswith(f"{NAME}:"):
        return specimen
    cause = result.message.removeprefix(f"{NAME}:")
    message = f"{generator.place} made an invalid test of size {specimen.size}: line {cause}"
    return specimen._replace(result=replace(result, reason="generator", message=message))


def _is_worth_a_run(
    bench: Bench, best: Specimen, case: Case, choices: Choices, data: bytes
) -> bool:
    simpler = complexity(case.size, tuple(choices.drawn)) < complexity(best.size, best.choices)
    return simpler and data != best.input and _digest(bench, data) not in _dismissed


def _digest(bench: Bench, data: bytes) -> bytes:
    # Patience grows with each new attempt at shrinking, and may change a verdict.
    return hashlib.blake2b(data, digest_size=16, key=bench.patience.hex().encode()).digest()


def _fails_alike(bench: Bench, specimen: Specimen, wanted: TestResult) -> bool:
    result = specimen.result
    # Shrinking would otherwise end at the very edge of the time limit, where nothing repeats.
    narrow = result.cpu_ms < round(bench.time_for(specimen.size) * NEAR_MISS * 1000)
    return same_failure(result, wanted) and not (result.verdict == Verdict.TLE and narrow)
