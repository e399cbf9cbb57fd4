"""What a worker does with a batch of cases: generate, answer and judge each in turn."""

import hashlib
import time
from collections.abc import Sequence
from typing import NamedTuple

from judge.engine.authored import load_generators
from judge.engine.faults import Fault, guarded
from judge.engine.judging import fault_result, judge_test
from judge.engine.limits import NEAR_MISS, Limits
from judge.engine.problem import Problem
from judge.engine.results import TestResult
from judge.engine.sources import Given, Test
from judge.engine.trial import Trial
from judge.errors import JudgeError, UsageError
from judge.languages.program import Program
from judge.process import cores
from judge.protocol.budget import closeness
from judge.protocol.generators import Generator
from judge.protocol.rejections import InvalidData
from judge.protocol.verdict import CLEAN, Verdict
from judge.workflows.search.answers import TooSlow, brute_answer, reference_answer
from judge.workflows.search.cases import Case, Choices, Specimen
from judge.workflows.search.shapes import Shape
from judge.workflows.search.shrinking import complexity

NAME = "stress"  # of the test that a failure becomes
_SMALL = 20  # the size up to which a case gets only `patience`

_dismissed: set[bytes] = set()  # digests of the inputs that did not help this worker to shrink


class Setup(NamedTuple):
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
    unchecked: int = 0  # of those that passed


class _Drawn(Given):
    """A case's input, whose faults are its generator's."""

    def __init__(self, data: bytes, generator: Generator, size: int) -> None:
        super().__init__(data)
        self._cause = f"{generator.place} made an invalid test of size {size}"

    def blame(self, error: InvalidData) -> JudgeError:
        return Fault("generator", f"{self._cause}: {error}")


def shapes_of(problem: Problem) -> list[Shape]:
    return [Shape(g.name, g.min_size, g.max_size) for g in _generators(problem).values()]


def search(setup: Setup, cases: Sequence[Case]) -> Batch:
    """Stops at the first failure."""
    began, generators = time.monotonic(), _generators(setup.problem)
    passes: list[Specimen] = []
    hit: Specimen | TooSlow | None = None
    with cores.claim():
        for case in cases:
            choices, data = Choices(case), b""
            try:
                source = _generate(setup.problem, generators[case.generator], case, choices)
                data = source.data
                specimen = _judge(setup, case, choices, source, explain=True)
            except Fault as fault:
                result = fault_result(NAME, fault)
                specimen = Specimen(case.generator, case.size, (), data, None, result)
            except TooSlow as error:
                hit = error
                break
            if specimen.result.verdict not in CLEAN:
                hit = specimen
                break
            passes.append(specimen)
    limited = (each for each in passes if each.result.query_limit is not None)
    closest = max(limited, key=nearness, default=None)
    unchecked = sum(each.result.verdict == Verdict.RAN for each in passes)
    return Batch(len(passes), time.monotonic() - began, hit, closest, unchecked)


def simplify(setup: Setup, best: Specimen, cases: Sequence[Case]) -> Batch:
    """Stops at the first case that is simpler than `best` and fails the same way."""
    began, generators = time.monotonic(), _generators(setup.problem)
    with cores.claim():
        for place, case in enumerate(cases):
            choices = Choices(case)
            try:
                source = _generate(setup.problem, generators[case.generator], case, choices)
                data = source.data
                if not _is_worth_a_run(setup, best, case, choices, data):
                    continue
                specimen = _judge(setup, case, choices, source, explain=False)
            except (Fault, UsageError):
                continue  # it says nothing about the solution
            if _fails_alike(setup, specimen, best.result):
                return Batch(place, time.monotonic() - began, specimen)
            _dismissed.add(_digest(setup, data))
    return Batch(len(cases), time.monotonic() - began)


def explained(setup: Setup, specimen: Specimen) -> Specimen:
    """Judged again, this time with evidence and a transcript."""
    result = _run(setup, specimen.size, Given(specimen.input, NAME), specimen.answer, explain=True)
    return specimen._replace(result=result)


def nearness(specimen: Specimen) -> float:
    return closeness((specimen.result.queries or 0, specimen.result.query_limit))[0]


def same_failure(one: TestResult, other: TestResult) -> bool:
    return (one.verdict, one.reason) == (other.verdict, other.reason)


def _generators(problem: Problem) -> dict[str, Generator]:
    with guarded("generator", problem.judge_time):
        return load_generators(problem.generators) if problem.generators else {}


def _generate(problem: Problem, generator: Generator, case: Case, choices: Choices) -> Given:
    with guarded("generator", problem.judge_time):
        return _Drawn(generator.generate(choices, case.size, {}), generator, case.size)


def _judge(setup: Setup, case: Case, choices: Choices, source: Given, *, explain: bool) -> Specimen:
    problem, data, answer = setup.problem, source.data, None
    if problem.validator:
        problem.validator.validate(Test(NAME, source), data)
    if setup.brute is not None:
        answer = brute_answer(setup.brute, data, problem.solution_files or problem.files)
    elif problem.referee.reads_answer and problem.reference:
        answer = reference_answer(problem, data, doubt=False)
    result = _run(setup, case.size, source, answer, explain=explain)
    if result.verdict in (Verdict.WA, Verdict.JE) and setup.brute is None and answer is not None:
        quick, answer = answer, reference_answer(problem, data, doubt=True)
        if answer != quick:
            result = _run(setup, case.size, source, answer, explain=explain)
    return Specimen(case.generator, case.size, tuple(choices.drawn), data, answer, result)


def _run(
    setup: Setup, size: int, source: Given, answer: bytes | None, *, explain: bool
) -> TestResult:
    problem = setup.problem._replace(validator=None, tidy_input=False)
    limits = setup.limits._replace(time=setup.time_for(size))
    test = Test(NAME, source, None if answer is None else Given(answer))
    return judge_test(Trial(problem, test, setup.program, limits, explain=explain))


def _is_worth_a_run(
    setup: Setup, best: Specimen, case: Case, choices: Choices, data: bytes
) -> bool:
    simpler = complexity(case.size, tuple(choices.drawn)) < complexity(best.size, best.choices)
    return simpler and data != best.input and _digest(setup, data) not in _dismissed


def _digest(setup: Setup, data: bytes) -> bytes:
    # Patience grows with each new attempt at shrinking, and may change a verdict.
    return hashlib.blake2b(data, digest_size=16, key=setup.patience.hex().encode()).digest()


def _fails_alike(setup: Setup, specimen: Specimen, wanted: TestResult) -> bool:
    result = specimen.result
    # Shrinking would otherwise end at the very edge of the time limit, where nothing repeats.
    narrow = result.cpu_ms < round(setup.time_for(specimen.size) * NEAR_MISS * 1000)
    return same_failure(result, wanted) and not (result.verdict == Verdict.TLE and narrow)
