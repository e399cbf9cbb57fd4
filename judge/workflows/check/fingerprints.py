"""Names for the content of all that decides a result."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import judge
from judge import cache
from judge.formats.locate import is_problem
from judge.formats.problem import BatchRules, Problem, Recipe, Test
from judge.languages.table import Language
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.workflows.check.discovery import Entry, files_of
from judge.workflows.check.layout import PROBLEMS
from judge.workflows.prepare import Terms

JUDGE_FOLDER = Path(judge.__file__).resolve().parent


class Fingerprints:
    """Reads the judge's own code and finds each toolchain only once."""

    def __init__(self) -> None:
        code = (path for path in files_under(JUDGE_FOLDER) if path.suffix == ".py")
        self._judge = cache.key(sys.version, _contents(code, JUDGE_FOLDER))
        self._toolchains: dict[str, str] = {}

    def of_problem(self, problem: Problem, tests: Iterable[Test]) -> str:
        files = (file for part in parts_of(problem.path) for file in files_under(part))
        seeds = [(test.name, isinstance(test.input, Recipe) and test.input.seed) for test in tests]
        tools = ""
        if isinstance(problem.rules, BatchRules) and problem.rules.reference:
            with contextlib.suppress(MissingTool):  # whatever needs the reference reports it
                tools = self.of_toolchain(problem.rules.reference.language)
        limits = problem.limits, problem.allowances
        return cache.key(self._judge, _contents(files, problem.path.parent), seeds, limits, tools)

    def of_solution(self, entry: Entry, language: Language, terms: Terms, problem: str) -> str:
        """`problem` is the problem's fingerprint. Raises MissingTool."""
        files = _contents(files_of(entry.path), entry.path.parent)
        expected = entry.expectation.description, entry.expectation.tolerated
        return cache.key(problem, self.of_toolchain(language), terms, files, expected)

    def of_toolchain(self, language: Language) -> str:
        if language.id not in self._toolchains:
            toolchain = find_toolchain(language)
            libraries = list(map(_installed_in, toolchain.readable))
            self._toolchains[language.id] = cache.key(language, toolchain, libraries)
        return self._toolchains[language.id]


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


def files_under(path: Path) -> Iterator[Path]:
    """For trusted folders: links are followed, each folder once."""
    if path.is_file():
        yield path
    seen = set()
    for folder, folders, files in os.walk(path, followlinks=True):
        seen.add(os.path.realpath(folder))
        folders[:] = sorted(
            name
            for name in folders
            if name not in ("__pycache__", ".git")
            and os.path.realpath(os.path.join(folder, name)) not in seen
        )
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(files)))


def _installed_in(folder: str) -> list[str]:
    """A library that is added, removed or upgraded shows here, as in `numpy-2.1.dist-info`."""
    try:
        return sorted(set(os.listdir(folder)) - {"__pycache__"})
    except OSError:
        return []


def _contents(files: Iterable[Path], base: Path) -> list[tuple[str, str]]:
    return [(str(file.relative_to(base)), _digest(file)) for file in files]


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"
