"""Follows names from statement to statement, and through imports from file to file."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from judge.workflows.export.pruning.loaded import Loaded
from judge.workflows.export.pruning.statements import DEFINITIONS, Name, Statement


class Code:
    """The statements of a problem's files, by the names that they bind."""

    def __init__(
        self, statements: list[Statement], loaded: Mapping[Path, Loaded], home: Path
    ) -> None:
        self.statements, self._loaded, self._home = statements, loaded, home
        self.members: dict[Statement, list[Statement]] = defaultdict(list)
        self.modules_as_values: dict[Statement, Path] = {}  # anything may be taken from those
        self._binders: dict[tuple[Path, str], list[Statement]] = defaultdict(list)
        for each in statements:
            if each.owner:
                self.members[each.owner].append(each)
            else:
                for name in each.binds or ["*"] if _is_import(each.node) else each.binds:
                    self._binders[each.path, name].append(each)

    def reached_from(self, roots: Iterable[Statement], *, in_play: bool = False) -> set[Statement]:
        """With `in_play`, less what is needed only while a function or class is being defined."""
        reached: set[Statement] = set()
        attributes: set[str] = set()
        found = set(roots)
        while found:
            reached |= found
            attributes.update(name for each in found for name in each.attributes)
            found = {it for each in found for it in self._used_by(each, in_play=in_play)}
            members = (it for each in reached for it in self.members.get(each, ()))
            found.update(it for it in members if it.binds & attributes or self._is_hook(it))
            found -= reached
        return reached

    def binders_of(self, path: Path, name: Name, by: Statement | None = None) -> set[Statement]:
        """The statements that give the name its meaning, with the imports on the way."""
        return set(self._resolve(path, name, by, set()))

    def forget(self, literal: Statement) -> None:
        """Its variable is then made by the setter's own code."""
        self.statements.remove(literal)
        for name in literal.binds:
            self._binders[literal.path, name].remove(literal)

    def is_generator(self, statement: Statement) -> bool:
        loaded = self._loaded.get(statement.path)
        is_function = isinstance(statement.node, ast.FunctionDef) and not statement.owner
        return bool(is_function and loaded and statement.binds.intersection(loaded.generators))

    def _is_hook(self, member: Statement) -> bool:
        """Of a file that has not run, every member may be one."""
        assert member.owner is not None
        if (loaded := self._loaded.get(member.path)) is None:
            return True
        names = {f"{owner}.{name}" for owner in member.owner.binds for name in member.binds}
        return not names.isdisjoint(loaded.called_from_outside)

    def _used_by(self, statement: Statement, *, in_play: bool) -> Iterator[Statement]:
        names = statement.names
        if in_play:
            is_definition = isinstance(statement.node, (*DEFINITIONS, ast.Assign, ast.AnnAssign))
            names = names - statement.names_at_definition if is_definition else set()
        for name in names:
            yield from self._resolve(statement.path, name, statement, set())
        inner = () if _is_import(statement.node) else filter(_is_import, ast.walk(statement.node))
        for node in inner:
            for name in names:
                yield from self._imported(statement.path, node, name, statement, set())
        for node in ast.walk(statement.node):  # what it imports must exist, used or not
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                name = (alias.asname or alias.name,)
                yield from self._imported(statement.path, node, name, None, set())
        if statement.owner:
            yield statement.owner

    def _resolve(
        self, path: Path, name: Name, by: Statement | None, seen: set[tuple[Path, Name]]
    ) -> Iterator[Statement]:
        if (path, name) in seen:
            return
        seen.add((path, name))
        binders = self._binders.get((path, name[0]), [])
        if literals := [each for each in binders if each.is_literal]:
            yield from literals
            return
        for each in binders:
            yield each
            for node in filter(_is_import, ast.walk(each.node)):
                yield from self._imported(path, node, name, by, seen)
        for each in () if binders else self._binders.get((path, "*"), ()):
            further = list(self._imported(path, each.node, name, by, seen))
            if further or not self._is_own(each):
                yield from (each, *further)

    def _imported(
        self,
        path: Path,
        node: ast.AST,
        name: Name,
        by: Statement | None,
        seen: set[tuple[Path, Name]],
    ) -> Iterator[Statement]:
        for place, steps in self._targets(path, node, name):
            for index, step in enumerate(steps):
                package = place / "__init__.py"
                yield from self._resolve(package, steps[index:], by, seen)
                is_bound = (package, step) in self._binders
                place, rest = place / step, steps[index + 1 :]
                if (file := place.with_name(f"{step}.py")).is_file() or not place.is_dir():
                    if rest:
                        yield from self._resolve(file, rest, by, seen)
                    elif by and file.is_file() and not is_bound:
                        self.modules_as_values[by] = file
                    break

    def _targets(self, path: Path, node: ast.AST, name: Name) -> Iterator[tuple[Path, Name]]:
        """The folder and the full name that this import gives the name."""
        assert isinstance(node, ast.Import | ast.ImportFrom)
        level, module = (node.level, node.module) if isinstance(node, ast.ImportFrom) else (0, "")
        start = tuple(module.split(".")) if module else ()
        for alias in node.names:
            parts = tuple(alias.name.split("."))
            if alias.name == "*" or (not alias.asname and parts[0] == name[0]):
                steps = (*start, *name)
            elif alias.asname == name[0]:
                steps = (*start, *parts, *name[1:])
            else:
                continue
            if level or steps[0] not in (*sys.stdlib_module_names, "judge"):
                yield path.parents[level - 1] if level else self._home, steps

    def _is_own(self, star: Statement) -> bool:
        places = (place / steps[0] for place, steps in self._targets(star.path, star.node, ("*",)))
        return any(it.is_dir() or it.with_name(f"{it.name}.py").is_file() for it in places)


def _is_import(node: ast.AST) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)
