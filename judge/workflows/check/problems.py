"""Checks problems: valid tests, deterministic generators, and samples that agree."""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from judge import cache
from judge.engine import batch
from judge.engine.faults import Fault
from judge.engine.materials import answer_of, input_of
from judge.errors import JudgeError, ProblemError, UsageError
from judge.formats.problem import BatchRules, InteractorRules, OutsideRules, Problem, Recipe, Test
from judge.process.pool import Pool, describe_loss
from judge.protocol.rejections import WrongAnswer
from judge.workflows.check import determinism
from judge.workflows.check.interactions import rehearse
from judge.workflows.check.outcomes import Flaw, Status, Working

_Job = Callable[[], object]


def find_flaws(
    pool: Pool, problem: Problem, tests: Sequence[Test]
) -> Generator[Working, None, tuple[Flaw, ...]]:
    light = problem._replace(tests=())
    made = [test for test in tests if isinstance(test.input, Recipe)]
    # Backwards too, to expose a generator that keeps something between calls.
    orders = [made, made[::-1]] if made else []
    jobs: list[_Job] = [
        *(partial(determinism.regenerate, light, each, n) for n, each in enumerate(orders, 1)),
        *(partial(_check_test, light, test) for test in tests),
    ]
    results = yield from _run(pool, jobs, problem.name)
    again, digests = results[: len(orders)], results[len(orders) :]
    errors = _errors(digests) or _errors(again)
    if not errors:
        unsteady = {
            test.input.generator: test
            for test, digest in reversed(list(zip(tests, digests, strict=True)))
            if isinstance(test.input, Recipe) and any(each[test.name] != digest for each in again)
        }
        jobs = [partial(determinism.blame, light, test) for test in unsteady.values()]
        errors = _errors((yield from _run(pool, jobs, problem.name)))
    return tuple({flaw.message: flaw for flaw in map(flaw_of, errors)}.values())


def flaw_of(error: JudgeError) -> Flaw:
    if isinstance(error, Fault):
        return Flaw(str(error), Status.FAULT, error.traceback, error.finding.reason)
    return Flaw(str(error), Status.ERROR if isinstance(error, UsageError) else Status.FAULT)


def _errors(results: Iterable[object]) -> list[JudgeError]:
    return [result for result in results if isinstance(result, JudgeError)]


def _run(pool: Pool, jobs: Sequence[_Job], name: str) -> Generator[Working, None, list[Any]]:
    """Each job's result, or its error."""
    results: dict[int, object] = {}
    waiting = list(enumerate(jobs))[::-1]
    while len(results) < len(jobs):
        while waiting and pool.has_room():
            pool.submit(*waiting.pop())
        yield Working(f"checking the problem {name}")
        if (message := pool.wait(0.1)) and message.kind == "lost":
            results[message.key] = JudgeError(describe_loss(message.value))
        elif message and message.kind != "note":
            results[message.key] = message.value
    return [results[index] for index in range(len(jobs))]


def _check_test(problem: Problem, test: Test) -> str:
    """The digest of the test's input. Runs in a worker."""
    data = input_of(problem, test)
    if isinstance(problem.rules, OutsideRules):
        from judge.engine.outside.tools import require_judges

        require_judges(problem)
    elif isinstance(problem.rules, InteractorRules):
        rehearse(problem, problem.rules, test, data)
    elif isinstance(problem.rules, BatchRules):
        _check_answer(problem, problem.rules, test, data)
    return cache.key(data)


def _check_answer(problem: Problem, rules: BatchRules, test: Test, data: bytes) -> None:
    answer = answer_of(problem, rules, test, data)
    if rules.reference is None or not (test.answer or isinstance(rules.checker, Path)):
        return
    output = answer_of(problem, rules, test._replace(answer=None), data) if test.answer else answer
    try:
        batch.check(problem, rules, test, data, output, answer)
    except WrongAnswer as error:
        if isinstance(test.answer, Path):
            cause = f"{test.answer}: {rules.reference.path.name} disagrees with this answer"
        else:
            cause = f'{rules.reference.path}: the checker rejects its answer to "{test.name}"'
        raise ProblemError(f"{cause}: {error}") from None
