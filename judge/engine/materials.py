"""A test's input and answer: read or generated, validated, and cached when they are costly."""

import time
from collections.abc import Callable
from pathlib import Path

from judge import cache
from judge.engine.faults import Fault, guarded
from judge.engine.findings import describe_failure
from judge.errors import ProblemError, did_you_mean
from judge.files import read_plain, tidy, to_plain
from judge.formats.authored import load_function, load_generators, load_module
from judge.formats.problem import BatchRules, Invocation, OutsideRules, Problem, Recipe, Test
from judge.languages.build import build
from judge.languages.program import CompileFailure, Program, Source
from judge.process.connection import run_to_end
from judge.protocol.commands import AuthorMistake
from judge.protocol.randomness import Random
from judge.protocol.reader import Reader
from judge.protocol.text import printable
from judge.units import GIB

_WORTH_CACHING = 0.01  # seconds

_references: dict[str, Program] = {}


def input_of(problem: Problem, test: Test) -> bytes:
    """Raises Fault, or UsageError for an invalid input of the user's own."""
    recipe = test.input
    if isinstance(recipe, Recipe):
        assert problem.generators is not None
        with guarded("generator", problem, test):
            code = load_module(problem.generators).texts
        name = cache.key(code, test.name, recipe._replace(place=""))
        data = cached(name, lambda: generate(problem, test, recipe))
    elif isinstance(recipe, Path):
        with guarded("validator", problem, test):
            data = read_plain(recipe, ProblemError)
    elif isinstance(recipe, Invocation):
        data = _generated_by_package(problem, recipe)
    else:
        data = recipe
    if test.supplied_as and isinstance(problem.rules, OutsideRules):
        from judge.engine.outside.tools import validate_supplied

        validate_supplied(problem, test, data)
    if problem.validator is not None:
        with guarded("validator", problem, test):
            code = load_module(problem.validator).texts
        cached(cache.key(code, test.group, data), lambda: validate(problem, test, data))
    return tidy(data) if problem.tidy_input and not isinstance(recipe, Recipe) else data


def generate(problem: Problem, test: Test, recipe: Recipe) -> bytes:
    assert problem.generators is not None
    with guarded("generator", problem, test):
        generators = load_generators(problem.generators)
        if recipe.generator not in generators:
            advice = did_you_mean(recipe.generator, generators)
            raise ProblemError(
                f"{recipe.place}: {problem.generators.name} has no @generator called "
                f'"{recipe.generator}"{advice}'
            )
        rng = Random(f"{recipe.seed}/{test.name}")
        return generators[recipe.generator].generate(rng, recipe.size, recipe.arguments)


def _generated_by_package(problem: Problem, call: Invocation) -> bytes:
    from judge.engine.outside import tools

    name = cache.key(tools.tool(call.source, "generator").fingerprint, call.arguments, call.file)
    return cached(name, lambda: to_plain(tools.generate(problem, call)))


def validate(problem: Problem, test: Test, data: bytes) -> bytes:
    assert problem.validator is not None
    with guarded("validator", problem, test):
        reader = Reader(data)
        function = load_function(problem.validator, "validate", "test", "group")
        if (returned := function(reader, test.group)) is not None:
            raise AuthorMistake(function, f"returned {returned!r:.40}; call test.reject to refuse")
        reader.end()
    return b"valid"


def answer_of(problem: Problem, rules: BatchRules, test: Test, data: bytes) -> bytes:
    if isinstance(test.answer, bytes):
        return test.answer
    if test.answer is not None:
        with guarded("validator", problem, test):
            return read_plain(test.answer, ProblemError)
    if rules.reference is None:
        if isinstance(rules.checker, Path):
            return b""  # a checker of the author's may need none
        raise Fault("reference", f'{problem.path}: no answer to "{test.name}", and no reference.py')
    program = _reference(rules.reference)
    return cached(cache.key(program.fingerprint, data), lambda: _solve(problem, program, data))


def _reference(source: Source) -> Program:
    name = repr(source)
    if name not in _references:
        program = build(source)
        if isinstance(program, CompileFailure):
            raise Fault("reference", f"{source.path} does not compile", program.output)
        _references[name] = program
    return _references[name]


def _solve(problem: Problem, program: Program, data: bytes) -> bytes:
    spec = program.spec(problem.judge_time, max(2 * GIB, problem.limits.memory))
    output, ending = run_to_end(spec._replace(output=problem.limits.output), data)
    if cause := describe_failure(ending, spec):
        trace = printable(ending.stderr, multiline=True)
        raise Fault("reference", f"{program.source.path} {cause}", trace)
    return output


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    data = cache.load("tests", name)
    if data is None:
        began = time.monotonic()
        data = make()
        if time.monotonic() - began > _WORTH_CACHING:
            cache.store("tests", name, data)
    return data
