"""Which files are a problem's, where a solution may lie among them."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from judge.engine.problem import Problem
from judge.engine.sources import Generated, Test

_ROLES = ("interactor", "checker", "validator", "generator", "gen", "reference")


def owned_folders(problem: Problem) -> list[Path]:
    """A package's folder is all its own. Samples and loose programs share theirs with the user."""
    is_package = not problem.loose_files and not os.path.isfile(problem.path)
    return [problem.path] if is_package else []


def referee_files(problem: Problem) -> list[Path]:
    """The sources of its interactor, checker and validator."""
    parts = [part for part in (problem.referee, problem.validator) if part]
    programs = (each.source.path for part in parts for each in part.programs)
    return [*(part.path for part in parts if part.path), *programs]


def owned_files(problem: Problem, tests: Iterable[Test] = ()) -> Iterator[Path]:
    """Its tests and its code, wherever they lie. `tests` are those that the user has added."""
    yield from (problem.path, *problem.loose_files, *referee_files(problem))
    yield from filter(None, (problem.generators, problem.reference and problem.reference.path))
    with contextlib.suppress(OSError):
        named = (name for name in os.listdir(problem.root) if name.partition(".")[0] in _ROLES)
        yield from filter(os.path.isfile, (problem.root / name for name in named))
    for test in chain(problem.tests, tests):
        yield from (each.path for each in (test.input, test.answer) if each and each.path)
        if isinstance(test.input, Generated):
            yield test.input.program.source.path
        if test.supplied_as:
            yield Path(test.supplied_as)
