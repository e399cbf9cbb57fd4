"""Tells from its text whether a file was written for judge, since no other may be imported."""

import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from judge.errors import UsageError
from judge.files import read_plain

_IMPORTS_JUDGE = re.compile(rb"(?m)^\s*(?:from|import)\s+judge\b")


def imports_judge(path: Path) -> bool:
    """Itself, or through the modules beside it."""
    return None in _reached(path)


def modules_beside(path: Path) -> list[Path]:
    """Those that a Python file imports, directly or not."""
    return [each for each in _reached(path) if each]


def _reached(path: Path) -> Iterator[Path | None]:
    """None stands for judge."""
    if path.suffix != ".py" or not os.path.isfile(path):
        return
    files = [path]
    for file in files:
        for level, name in _imports(read_plain(file, UsageError)):
            steps = name.split(".")
            if not level and steps[0] == "judge":
                yield None
            place = file.parent.joinpath(*[".."] * (level - 1)) if level else path.parent
            for step in filter(None, steps):
                place /= step
                for each in (place / "__init__.py", place.with_name(f"{step}.py")):
                    if os.path.isfile(each) and (real := each.resolve()) not in files:
                        files.append(real)
                        yield real


def _imports(text: bytes) -> Iterator[tuple[int, str]]:
    """Each with the number of its leading dots."""
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # None of it can run, and to load it is to report the place of the mistake.
        if _IMPORTS_JUDGE.search(text):
            yield 0, "judge"
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, each.name) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, f"{node.module or ''}.{each.name}") for each in node.names)
