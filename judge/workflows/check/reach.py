"""How far a problem's own code can read."""

import ast
import contextlib
import os
from pathlib import Path

from judge.engine.problem import Problem
from judge.errors import ProblemError
from judge.files import read_text
from judge.formats.locate import problem_folders
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.workflows.check.cache_key import JUDGE_FOLDER

# With these alone, no file and no variable can be named.
_CLOSED_MODULES = frozenset({
    "__future__", "abc", "array", "bisect", "cmath", "collections", "contextlib", "copy",
    "dataclasses", "decimal", "enum", "fractions", "functools", "graphlib", "hashlib", "heapq",
    "itertools", "json", "judge", "math", "numbers", "operator", "queue", "random", "re",
    "statistics", "string", "struct", "sys", "textwrap", "threading", "time", "types", "typing",
})  # fmt: skip
_OPEN_NAMES = frozenset({"open", "eval", "exec", "__import__", "__builtins__"})


def may_read_anything(problem: Problem) -> bool:
    """False only if it cannot. A program in the sandbox gets no more than the problem names."""
    roles = problem.referee.path, problem.validator and problem.validator.path, problem.generators
    pending = [path for path in roles if path]
    if (reference := problem.reference) and reference.sandbox is None:
        if reference.language.family != "python":
            return True
        pending.append(reference.path)
    seen = set()
    while pending:
        seen.add(path := pending.pop())
        if (neighbours := _neighbours_if_closed(path)) is None:
            return True
        pending += neighbours - seen
    return False


def _neighbours_if_closed(path: Path) -> set[Path] | None:
    """The files beside it that it imports, or None if it has the means to read more."""
    try:
        nodes = list(ast.walk(ast.parse(read_text(path, ProblemError))))
    except (ProblemError, SyntaxError, ValueError):
        return None
    if any(isinstance(node, ast.Name) and node.id in _OPEN_NAMES for node in nodes):
        return None
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += (node.module or "" for node in nodes if isinstance(node, ast.ImportFrom))
    others = {name.partition(".")[0] for name in names} - _CLOSED_MODULES
    files = {path.parent / f"{name}.py" for name in others}
    return files if all(map(os.path.isfile, files)) else None


def software_of(problem: Problem) -> tuple[str, ...]:
    """How the paths of this machine's tools start, the reference's compiler among them."""
    homes = ["/usr/", "/bin/", str(JUDGE_FOLDER), str(problem_folders()[-1])]
    if problem.reference:
        with contextlib.suppress(MissingTool):
            homes += find_toolchain(problem.reference.language._replace(read=())).readable
    return tuple(homes)
