"""Reads a folder of samples, as contest sites and download tools leave them."""

import os
from pathlib import Path

from judge.engine.problem import Problem
from judge.engine.referees.checker import Comparer
from judge.engine.sources import Stored, Test
from judge.errors import UsageError
from judge.formats.answers import answers_to
from judge.formats.native import natural_key
from judge.formats.packages.folder import PackageFolder
from judge.protocol.checkers import Comparison


def read_samples(folder: Path) -> Problem | None:
    """None if neither the folder nor one directly in it holds an input."""
    package = PackageFolder(folder)
    top = package.entries(package.root)
    subfolders = (path for path in top if package.holds(path) and os.access(path, os.R_OK))
    paths = [*top, *(path for each in subfolders for path in package.entries(each))]
    tests, answers, lonely = [], [], []
    for path in paths:
        if not (candidates := answers_to(path)) or path.is_dir():
            continue
        if answer := next(filter(None, map(package.optional, candidates)), None):
            name = path.relative_to(package.root).with_suffix("").as_posix()
            tests.append(Test(name, Stored(package.checked(path)), Stored(answer)))
            answers.append(answer)
        else:
            lonely.append((path, f"there is no answer such as {candidates[0].name} beside it"))
    if lonely and not tests:
        raise UsageError(": ".join(map(str, lonely[0])))
    if not tests:
        return None
    for path, cause in lonely:
        package.warn(path, f"not a test: {cause}")
    tests.sort(key=lambda test: natural_key(test.name))
    return Problem(
        folder.name,
        folder,
        package.root,
        Comparer(Comparison()),
        tuple(tests),
        secrets=tuple(answers),  # only these, since the solution often lies among the samples
        format="samples",
        warnings=tuple(package.warnings),
    )
