"""The key under which a result is kept."""

import contextlib
import os
import sys
from collections.abc import Collection, Iterable
from functools import cache
from itertools import islice
from pathlib import Path

import judge
from judge import reads
from judge.engine.problem import Problem
from judge.engine.sources import Test
from judge.engine.submission import Submission
from judge.keys import Content, files_under, key
from judge.languages.dependencies import libraries_of
from judge.languages.table import Language
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.workflows.check.inputs import Inputs, files_in, rules_of
from judge.workflows.options import RunOptions

JUDGE_FOLDER = Path(judge.__file__).resolve().parent
_MOST_FILES = 20_000


class CacheKey:
    """Names a value and the files that it names, as they are now.

    Make one before the work, and ask `is_current` after it. What the work turns out to read besides
    is noted in `judge.reads`.
    """

    def __init__(
        self, inputs: Inputs, skipped: Collection[str] = (), parent: "CacheKey | None" = None
    ) -> None:
        self._paths, self._skipped, self._parent = inputs.paths, skipped, parent
        self._versions = self._look()
        self.name = ""  # if there are too many files to follow
        if len(self._versions) <= _MOST_FILES and (parent is None or parent.name):
            states = {path: self._state_of(path) for path in self._versions}
            base = parent.name if parent else (sys.version, code_key())
            self.name = key(base, inputs.values, states)

    def is_current(self) -> bool:
        """False once any of its files has been saved, even if that has been undone."""
        return self._versions == self._look() and (not self._parent or self._parent.is_current())

    def _look(self) -> dict[str, object]:
        files = islice(files_in(self._paths, self._skipped), _MOST_FILES + 1)
        return {path: reads.version_of(path) for path in files}

    def _state_of(self, path: str) -> object:
        # By its bytes, a large test is still the same in a new checkout.
        return Content(Path(path)) if path in self._paths else reads.state_of(path)


def problem_key(
    problem: Problem, tests: Iterable[Test], options: RunOptions, others: Iterable[Path]
) -> CacheKey:
    """`others` are solutions and reports, which often lie where its programs may read."""
    # A library counts only for the solutions.
    settings = options._replace(libraries=()), list(map(str, options.libraries))
    inputs = Inputs((rules_of(problem), tuple(tests), settings))
    languages = {each.language.id: each.language for each in inputs.programs}
    for language in languages.values():
        with contextlib.suppress(MissingTool):  # whatever needs the program reports it
            inputs.values.append(toolchain_key(language))
    skipped = {os.path.abspath(path) for path in (*others, problem.root / "submissions")}
    return CacheKey(inputs, skipped)


def submission_key(submission: Submission, problem: CacheKey, toolchain: str) -> CacheKey:
    shared = "problem", "tests", "failures_to_locate"
    own = {name: value for name, value in submission._asdict().items() if name not in shared}
    return CacheKey(Inputs((own, toolchain)), parent=problem)


@cache
def code_key() -> str:
    """Of the judge itself."""
    return key([Content(it) for it in files_under(JUDGE_FOLDER) if it.suffix in (".py", ".c")])


def toolchain_key(language: Language) -> str:
    """Raises MissingTool."""
    toolchain = find_toolchain(language)
    libraries = list(map(_installed_in, toolchain.readable))
    # A program may read these as it runs. One too large to follow lets nothing be kept.
    states = [reads.state_of(reads.tree(each)) for each in libraries_of(language)]
    chance = os.urandom(8) if reads.UNKNOWN in states else None
    return key(language, toolchain, libraries, states, chance)


def _installed_in(folder: str) -> list[object]:
    """A library that is added, removed or upgraded shows here, as in `numpy-2.1.dist-info`."""
    try:
        names = sorted(set(os.listdir(folder)) - {"__pycache__"})
    except OSError:
        return []
    modules = (name for name in names if name.endswith(".py") and folder.endswith("-packages"))
    return [names, *(Content(Path(folder, name)) for name in modules)]
