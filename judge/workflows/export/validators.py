"""Makes a package's validators: the problem's own code with a copy of the protocol."""

import ast
import json
import shutil
from pathlib import Path

import judge
from judge.engine.authored import load_module
from judge.engine.problem import Problem

RUNTIME = (
    "__init__.py",
    "errors.py",
    "files.py",
    "keys.py",
    "reads.py",
    "units.py",
    "engine/audit.py",
    "engine/authored.py",
    "protocol/*.py",
)

_ONLY_THE_PROTOCOL = """
# This copy holds only what problems are written with.
__all__ = [name for home in _HOMES if home.startswith("protocol") for name in _HOMES[home]]
"""

# Scripts, since a contest system would otherwise pick its own Python, often an older PyPy.
_FIND_PYTHON = """#!/bin/sh
for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
    [ -n "$python" ] || { echo "this validator needs Python 3.11 or later" >&2; exit 1; }
    "$python" -Sc 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done
"""
_SCRIPTS = {
    "build": _FIND_PYTHON,
    "run": _FIND_PYTHON + 'exec "$python" -B "$(dirname "$0")/adapter.py" "$@"\n',
}


def write_validator(problem: Problem, role: str, folder: Path) -> None:
    """`role` is "input" or "output"."""
    package = Path(judge.__file__).parent
    for source in (path for pattern in RUNTIME for path in package.glob(pattern)):
        _copy(source, folder / "judge" / source.relative_to(package))
    with (folder / "judge" / "__init__.py").open("a") as file:
        file.write(_ONLY_THE_PROTOCOL)
    _copy(Path(__file__).with_name("adapter.py"), folder / "adapter.py")
    home = problem.path if problem.path.is_dir() else problem.path.parent
    for source in _own_files(problem):
        _copy(source, folder / "problem" / source.relative_to(home))
    settings: dict[str, object] = {"role": role}
    referee = problem.referee
    for name, path in (
        ("validator", problem.validator.path if problem.validator else None),
        ("interactor" if referee.interactive else "checker", referee.path),
    ):
        if path is not None:
            settings[name] = f"problem/{path.name}"
    if referee.comparison:
        settings["comparison"] = referee.comparison._asdict()
    (folder / "settings.json").write_text(json.dumps(settings, indent=2) + "\n")
    for name, text in _SCRIPTS.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)


def restarts_the_solution(problem: Problem) -> bool:
    nodes = (node for tree in _trees(problem) for node in ast.walk(tree))
    return any(isinstance(node, ast.Attribute) and node.attr == "restart" for node in nodes)


def gives_partial_scores(problem: Problem) -> bool:
    return any(
        isinstance(node, ast.Return) and node.value and ast.unparse(node.value) != "None"
        for tree in _trees(problem)
        for function in ast.walk(tree)
        if isinstance(function, ast.FunctionDef) and function.name in ("interact", "check")
        for node in _own_nodes(function)
    )


def _own_nodes(parent: ast.AST) -> list[ast.AST]:
    """All that is inside, except in nested functions."""
    children = [
        node for node in ast.iter_child_nodes(parent) if not isinstance(node, ast.FunctionDef)
    ]
    return [*children, *(node for child in children for node in _own_nodes(child))]


def _trees(problem: Problem) -> list[ast.Module]:
    path = problem.referee.path
    return [ast.parse(text.lstrip("\ufeff")) for text in load_module(path).texts] if path else []


def _own_files(problem: Problem) -> list[Path]:
    """The code, and whatever data it may read."""
    if not problem.path.is_dir():
        return [problem.path]
    return [
        path
        for path in sorted(problem.path.rglob("*"))
        if path.is_file()
        and (steps := path.relative_to(problem.path).parts)[0] not in ("tests", "statement.md")
        and not any(step.startswith((".", "__pycache__", "reference.")) for step in steps)
    ]


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
