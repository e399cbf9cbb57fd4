"""Names for the content of all that decides a result."""

import contextlib
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import judge
from judge import reads
from judge.engine.problem import Problem
from judge.engine.sources import Test
from judge.formats.locate import is_problem
from judge.keys import Content, files_under, key
from judge.languages.dependencies import libraries_of
from judge.languages.table import Language
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.workflows.check.discovery import Entry, files_of
from judge.workflows.check.layout import PROBLEMS
from judge.workflows.options import RunOptions

JUDGE_FOLDER = Path(judge.__file__).resolve().parent


@cache
def code_key() -> str:
    """Of the judge itself."""
    return key([Content(it) for it in files_under(JUDGE_FOLDER) if it.suffix in (".py", ".c")])


def problem_key(problem: Problem, tests: Iterable[Test]) -> str:
    parts = [(part.name, Content(part)) for part in parts_of(problem.path)]
    seeds = [(test.name, test.input.seed) for test in tests]
    tools = ""
    if problem.reference:
        with contextlib.suppress(MissingTool):  # whatever needs the reference reports it
            tools = toolchain_key(problem.reference.language)
    return key(sys.version, code_key(), parts, seeds, problem.limits, problem.allowances, tools)


def solution_key(entry: Entry, options: RunOptions, problem: str, toolchain: str) -> str:
    """`problem` and `toolchain` are keys."""
    files = [(file.relative_to(entry.path.parent), Content(file)) for file in files_of(entry.path)]
    expected = entry.expectation.description, entry.expectation.tolerated
    return key(problem, toolchain, options, files, expected)


def toolchain_key(language: Language) -> str:
    """Raises MissingTool."""
    toolchain = find_toolchain(language)
    libraries = list(map(_installed_in, toolchain.readable))
    # A program may read these as it runs. One too large to follow lets nothing be kept.
    states = [reads.state_of(reads.tree(each)) for each in libraries_of(language)]
    chance = os.urandom(8) if reads.UNKNOWN in states else None
    return key(language, toolchain, libraries, states, chance)


def parts_of(problem: Path) -> list[Path]:
    """The problem, and what the problems beside it may share: `common.py`, `_lib/`."""
    neighbours = sorted(problem.parent.iterdir()) if problem.parent.name == PROBLEMS else []
    shared = (
        path
        for path in neighbours
        if (path.suffix == ".py" or path.name.startswith("_"))
        and path.name != "__pycache__"
        and not is_problem(path)
    )
    return [problem, *shared]


def _installed_in(folder: str) -> list[object]:
    """A library that is added, removed or upgraded shows here, as in `numpy-2.1.dist-info`."""
    try:
        names = sorted(set(os.listdir(folder)) - {"__pycache__"})
    except OSError:
        return []
    modules = (name for name in names if name.endswith(".py") and folder.endswith("-packages"))
    return [names, *(Content(Path(folder, name)) for name in modules)]
