"""What a testing tool holds of the problem. Contestants can read all of it."""

import ast
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from judge.engine.problem import Problem
from judge.errors import ProblemError, UsageError
from judge.files import read_bytes
from judge.workflows.export import own_code
from judge.workflows.export.plan import ToolOptions
from judge.workflows.export.pruning.cutting import Cutter, definitions
from judge.workflows.export.pruning.statements import Statement


class ToolContents(NamedTuple):
    files: dict[str, bytes]  # by their paths in the problem's folder
    trees: dict[Path, ast.Module]  # of those that are code
    validator: str  # its file, if it is among them
    notes: list[str]  # for the setter

    def used(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Those that the code names, unless it also looks them up in another way."""
        nodes = [node for tree in self.trees.values() for node in ast.walk(tree)]
        keys = [key for node in nodes if (key := _parameter_key(node)) is not None]
        if sum(map(_is_parameters, nodes)) > len(keys):
            return dict(parameters)
        return {name: value for name, value in parameters.items() if name in keys}


def tool_contents(
    problem: Problem, settings: Mapping[str, Any], options: ToolOptions
) -> ToolContents:
    home, notes = own_code.home_of(problem), list[str]()
    whole = [_own_file(home, name) for name in options.whole]
    entries = {}
    if problem.referee.path:
        entries[problem.referee.path] = (settings.get("interactor") or settings["checker"])[1]
    validator = problem.validator.path if problem.validator and options.validates else None
    scripts = [path for path in whole if path.suffix == ".py"]
    cutter = Cutter([*entries, *filter(None, [validator])], home, scripts)
    kept = _certain(cutter, entries, home)
    if validator:
        try:
            kept = _with_validator(problem, cutter, entries, kept, whole)
        except UsageError as error:
            validator = None
            notes.append(f"the testing tool does not validate its test: {error}")
    elif problem.validator and options.validates:
        notes.append("the testing tool does not validate its test: the validator is a program")
    trees = cutter.trees(kept)
    own = {path: cutter.text(path, tree).encode() for path, tree in trees.items()}
    data = [*_data_files(problem, trees), *(path for path in whole if path not in scripts)]
    own |= {path: read_bytes(path, ProblemError) for path in data}
    files = {path.relative_to(home).as_posix(): content for path, content in own.items()}
    if files:
        listing = ", ".join(_describe(path, home, kept, path in whole) for path in own)
        notes.insert(0, f"contestants can read all that the testing tool holds: {listing}")
    return ToolContents(files, trees, validator.name if validator else "", notes)


def _own_file(home: Path, name: str) -> Path:
    """It may be named from the problem's folder, or from the current one."""
    for path in (home / name, Path(name)):
        if path.is_file() and path.resolve().is_relative_to(home.resolve()):
            return home / path.resolve().relative_to(home.resolve())
    raise UsageError(f"--whole {name}: there is no such file in {home}")


def _certain(cutter: Cutter, entries: Mapping[Path, str], home: Path) -> set[Statement]:
    trees = cutter.trees(kept := cutter.needed_by(entries))
    if found := own_code.foreign_import(trees, home):
        raise UsageError(f"{found}, and a testing tool may depend on nothing")
    for path in (path for path in trees if path.stem == "reference"):
        raise UsageError(f"{path}: the referee imports this, and a testing tool holds no solution")
    return kept


def _with_validator(
    problem: Problem,
    cutter: Cutter,
    entries: Mapping[Path, str],
    kept: set[Statement],
    whole: list[Path],
) -> set[Statement]:
    """A validator may call the jury's solver, so it brings no function or data of another file."""
    assert problem.validator and problem.validator.path
    validator, home = problem.validator.path, own_code.home_of(problem)
    both = _certain(cutter, {**entries, validator: "validate"}, home)
    known = {validator, *whole, *_data_files(problem, cutter.trees(kept))}
    code = (it.path for it in definitions(both - kept) if it.path != validator)
    data = (path for path in _data_files(problem, cutter.trees(both)) if path not in known)
    for name in (path.relative_to(home) for path in (*code, *data)):
        raise UsageError(
            f"its validator needs {name}. If contestants may read it, add --whole {name}"
        )
    return both


def _describe(path: Path, home: Path, kept: set[Statement], is_whole: bool) -> str:
    names = [name for it in definitions(kept) if it.path == path for name in it.binds]
    parts = "whole" if is_whole else ", ".join(names)
    return f"{path.relative_to(home)} ({parts})" if parts else str(path.relative_to(home))


def _data_files(problem: Problem, trees: Mapping[Path, ast.Module]) -> Iterator[Path]:
    """Those of which the code names every step."""
    nodes = (node for tree in trees.values() for node in ast.walk(tree))
    texts = (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    named = {step for text in texts for step in text.split("/")}
    for path in own_code.folder_files(problem):
        code_folders = (it.parent for it in trees if path.is_relative_to(it.parent))
        is_named = any(named.issuperset(path.relative_to(it).parts) for it in code_folders)
        if is_named and path.suffix != ".py":
            yield path


def _is_parameters(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "parameters"


def _parameter_key(node: ast.AST) -> object:
    """The name in `test.parameters["name"]`."""
    if isinstance(node, ast.Subscript) and _is_parameters(node.value):
        return node.slice.value if isinstance(node.slice, ast.Constant) else None
    return None
