"""Reads a folder of samples, as contest sites and download tools leave them."""

import os
import re
from pathlib import Path

from judge.errors import UsageError
from judge.formats.native import natural_key
from judge.formats.outside.tree import Tree
from judge.formats.problem import BatchRules, Package, Problem, Test

_ANSWERS = (".ans", ".out", ".a", ".sol")
_NUMBERED = re.compile(r"(.*?)in(put)?([-_.]?\d+\.txt)")


def read_samples(folder: Path) -> Problem | None:
    """None if neither the folder nor one directly in it holds an input."""
    tree = Tree(folder)
    top = tree.entries(tree.root)
    subfolders = (path for path in top if tree.holds(path) and os.access(path, os.R_OK))
    paths = [*top, *(path for each in subfolders for path in tree.entries(each))]
    tests, lonely = [], []
    for path in paths:
        if not (candidates := _answers_to(path)) or path.is_dir():
            continue
        if answer := next(filter(None, map(tree.optional, candidates)), None):
            name = path.relative_to(tree.root).with_suffix("").as_posix()
            tests.append(Test(name, tree.checked(path), answer))
        else:
            lonely.append((path, f"there is no answer such as {candidates[0].name} beside it"))
    if lonely and not tests:
        raise UsageError(": ".join(map(str, lonely[0])))
    if not tests:
        return None
    for path, cause in lonely:
        tree.warn(path, f"not a test: {cause}")
    tests.sort(key=lambda test: natural_key(test.name))
    # The solution and its headers often lie among the samples, so only these are hidden.
    secrets = tuple(test.answer for test in tests if isinstance(test.answer, Path))
    package = Package("samples", tree.root, secrets=secrets, warnings=tuple(tree.warnings))
    return Problem(folder.name, folder, BatchRules(), tuple(tests), package=package)


def _answers_to(path: Path) -> list[Path]:
    if path.suffix == ".in":
        return [path.with_suffix(suffix) for suffix in _ANSWERS]
    if found := _NUMBERED.fullmatch(path.name):
        names = (f"{found[1]}out{found[2] or ''}{found[3]}", f"{found[1]}ans{found[3]}")
        return [path.with_name(name) for name in names]
    return []
