"""The key under which a result is kept."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import judge
from judge import reads
from judge.engine.problem import Problem
from judge.engine.sources import Test
from judge.engine.submission import Submission
from judge.keys import Content, files_under, key
from judge.languages.dependencies import libraries_of
from judge.languages.program import Source
from judge.languages.snapshot import digest
from judge.languages.table import Language
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.workflows.check.inputs import Inputs, files_in, rules_of
from judge.workflows.options import RunOptions

JUDGE_FOLDER = Path(judge.__file__).resolve().parent
_MOST_FILES = 20_000


class CacheKey(NamedTuple):
    """Of all that is known to go into a result. What the work reads besides is noted in `reads`."""

    name: str
    is_current: Callable[[], bool]  # to ask after the work; an edit that was undone counts too


def problem_key(
    problem: Problem, tests: Iterable[Test], options: RunOptions, others: Iterable[Path]
) -> CacheKey | None:
    """None if there are too many files to follow.

    `others` are solutions and reports, which often lie where its programs may read.
    """
    # What a library holds counts for each solution.
    settings = options._replace(libraries=()), list(map(str, options.libraries))
    inputs = Inputs((rules_of(problem), tuple(tests), settings))
    skipped = {os.path.abspath(path) for path in (*others, problem.root / "submissions")}
    paths = inputs.paths | (inputs.reached_code() - skipped)

    def look() -> dict[str, object]:
        files = islice(files_in(paths, skipped), _MOST_FILES + 1)
        return {path: reads.version_of(path) for path in files}

    if len(versions := look()) > _MOST_FILES:
        return None
    # By its bytes, a large test is still the same in a new checkout.
    states = {it: Content(Path(it)) if it in paths else reads.state_of(it) for it in versions}
    name = key(sys.version, code_key(), inputs.values, states, _tools_of(inputs.programs))
    return CacheKey(name, lambda: look() == versions)


def submission_key(submission: Submission, problem: CacheKey, toolchain: str) -> CacheKey:
    """The solution counts by its snapshot, which is the text that runs."""
    source, code = submission.source, digest(submission.source)
    fields = submission._replace(source=source._replace(snapshot=None))._asdict()
    shared = "problem", "tests", "failures_to_locate"
    own = Inputs({name: value for name, value in fields.items() if name not in shared})
    name = key(problem.name, toolchain, code, ascii(own.values))
    return CacheKey(name, lambda: digest(source) == code and problem.is_current())


def _tools_of(programs: Iterable[Source]) -> list[str]:
    tools = []
    for language in {program.language.id: program.language for program in programs}.values():
        with contextlib.suppress(MissingTool):  # whatever needs the program reports it
            tools.append(toolchain_key(language))
    return tools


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
