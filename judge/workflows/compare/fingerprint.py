"""A key for a problem of any format, with the tests and options of one comparison."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from judge import reads
from judge.engine.problem import Problem
from judge.engine.sources import Test
from judge.keys import files_under, key
from judge.workflows.check.fingerprints import code_key
from judge.workflows.options import RunOptions

_MOST_FILES = 20_000


def comparison_key(
    problem: Problem, tests: Sequence[Test], options: RunOptions, others: Sequence[Path]
) -> str:
    """Empty if there are too many files to follow.

    It covers each file that the problem names, and all that its programs may read besides the
    `others`: solutions and reports, which often lie in its folder. What its Python code and its
    compilers read is noted as they run.
    """
    programs = (
        *problem.referee.programs,
        *(problem.validator.programs if problem.validator else ()),
    )
    folders = {folder for each in programs for folder in (each.root, each.source.folder) if folder}
    skipped = {Path(os.path.abspath(path)) for path in (*others, problem.root / "submissions")}
    files = (file.absolute() for folder in sorted(folders) for file in files_under(folder))
    if len(found := list(islice(files, _MOST_FILES + 1))) > _MOST_FILES:
        return ""
    readable = [file for file in found if skipped.isdisjoint((file, *file.parents))]
    settings = problem.without_tests()._replace(warnings=(), notes=(), spare_checkers=None)
    named = settings, problem.grading, [test.name for test in problem.tests], tests, options
    return key(sys.version, code_key(), list(_described((named, readable))))


def _described(value: object) -> Iterator[object]:
    """Plain values that tell apart any two objects that might judge differently."""
    if isinstance(value, Path):
        yield str(value), reads.state_of(str(value))
    elif isinstance(value, Mapping):
        yield from _described(list(value.items()))
    elif isinstance(value, tuple | list):
        yield len(value)
        for item in value:
            yield from _described(item)
    elif hasattr(value, "__dict__") and not (callable(value) or isinstance(value, str)):
        yield from _described((type(value).__name__, vars(value)))
    else:
        yield value
