"""Keeps a solution or a problem from being blamed for a Python package that its worker lacks.

Imports and error messages only suggest names. Each machine's interpreter is asked for those.
"""

import ast
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from judge.engine.results import RunResult
from judge.engine.submission import Submission
from judge.errors import UsageError
from judge.languages.program import Source
from judge.languages.table import Language, load_languages
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.protocol.verdict import CLEAN, Verdict

_NOT_FOUND = re.compile(r"No module named '(\w{1,100})")
_MOST_NAMES = 100  # of one solution
_PROBE = """
import sys
from importlib.util import find_spec
print(*(name for name in sys.argv[1:] if name in sys.modules or find_spec(name)))
"""
_languages = cache(load_languages)


@dataclass(frozen=True)
class Package:
    name: str
    language_id: str = ""  # empty for the Python that runs judge and the problem's code
    language: Language | None = field(default=None, compare=False)


class _Spread(NamedTuple):
    on_workers: set[bool]
    on_caller: bool


class PackageCensus:
    """Which machines have which packages."""

    def __init__(self, on_each: Callable[[Callable[[], object]], list[object]]) -> None:
        self._on_each = on_each
        self._known: dict[Package, _Spread] = {}

    def imported_by(self, submission: Submission) -> tuple[Package, ...]:
        """Those that only some workers have. The solution then goes to one of these."""
        spreads = self._spreads(_imports_of(submission.source))
        return tuple(it for it, spread in spreads.items() if len(spread.on_workers) > 1)

    def missed_in(self, run: RunResult, submission: Submission) -> set[Package]:
        """Those that the run may have failed to import, though some machine has them."""
        failures = [test for test in run.tests if test.verdict not in CLEAN]
        # A solution may have caught the error, and failed in another way for want of the package.
        spreads = self._spreads(_imports_of(submission.source) if failures else ())
        for test in failures:
            text = "\n".join((test.message, test.evidence.stderr, test.evidence.traceback))
            names = _NOT_FOUND.findall(text)
            is_problems = test.verdict == Verdict.JE
            suspects = map(Package, names) if is_problems else _packages(names, submission.source)
            spreads |= self._spreads(suspects)
        return {
            package
            for package, spread in spreads.items()
            if False in spread.on_workers and (True in spread.on_workers or spread.on_caller)
        }

    def _spreads(self, packages: Iterable[Package]) -> dict[Package, _Spread]:
        """All of one language."""
        wanted = list(dict.fromkeys(packages))[:_MOST_NAMES]
        if new := [package for package in wanted if package not in self._known]:
            replies = [it for it in self._on_each(partial(_installed, new)) if isinstance(it, set)]
            here = _installed(new) or set()
            for package in new:
                on_workers = {package.name in reply for reply in replies}
                self._known[package] = _Spread(on_workers, package.name in here)
        return {package: self._known[package] for package in wanted}


def require(packages: Iterable[Package]) -> None:
    """On a worker. Raises UsageError, which leaves the job to another."""
    for package in packages:
        if not _is_installed(package):
            whose = package.language.name if package.language else "the Python that runs judge"
            raise UsageError(f"the package {package.name} is not installed for {whose}")


@cache
def _is_installed(package: Package) -> bool:
    return package.name in (_installed([package]) or ())


def _installed(packages: Sequence[Package]) -> set[str] | None:
    """The names that the interpreter finds, without running any. None if it cannot be asked."""
    program, env = sys.executable, dict(os.environ)
    try:
        if language := packages[0].language:
            toolchain = find_toolchain(language)
            program = toolchain.programs[language.tool]
            env = {"HOME": os.devnull, **toolchain.env, **language.env}
        words = [program, "-c", _PROBE, *(package.name for package in packages)]
        done = subprocess.run(words, env=env, cwd="/", capture_output=True, timeout=60, check=True)
    except (MissingTool, KeyError, OSError, subprocess.SubprocessError):
        return None
    return set(os.fsdecode(done.stdout).split())


def _imports_of(source: Source) -> list[Package]:
    names: list[str] = []
    files = source.snapshot.files if source.snapshot else {}
    for text in (file.data for name, file in files.items() if name.suffix.lower() == ".py"):
        try:
            nodes = list(ast.walk(ast.parse(text)))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        names += (it.name for node in nodes if isinstance(node, ast.Import) for it in node.names)
        names += (it.module or "" for it in nodes if isinstance(it, ast.ImportFrom))
    tops = (name.partition(".")[0] for name in names)
    return _packages((top for top in tops if top and top not in sys.stdlib_module_names), source)


def _packages(names: Iterable[str], source: Source) -> list[Package]:
    """As the language is installed, with none of the folders that were added for this source."""
    language = _languages().get(source.language.id)
    if language is None or language.family != "python":
        return []
    return [Package(name, language.id, language) for name in names]
