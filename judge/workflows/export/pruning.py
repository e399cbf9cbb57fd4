"""Cuts a problem's Python files down to what its referee uses, for contestants to be given."""

import ast
import re
import symtable
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from judge.errors import UsageError
from judge.workflows.export.own_code import imported_files, modules_of, parse

_GENERATOR = re.compile(r"(?:\w+\.)?generator\(")


class _Statement(NamedTuple):
    """One at the top level of a file. An import of several names is one for each."""

    path: Path
    node: ast.stmt
    text: str
    binds: frozenset[str]  # empty if it is there for its effect
    uses: frozenset[str]
    is_generator: bool


def pruned(entry: Path, name: str, home: Path, generators: set[str]) -> dict[Path, str]:
    """What `name` in the entry needs, by file. Across files, names go by their spelling."""
    texts = modules_of([entry], home)
    left = [each for path in texts for each in _statements(path, texts[path], generators)]
    order = list(left)
    files, wanted = {entry}, {name}
    while found := [each for each in left if each.path in files and _is_needed(each, wanted)]:
        for each in found:
            if each.is_generator:
                cause = f"{name} uses this generator, and a testing tool may hold none"
                raise UsageError(f"{each.path}:{each.node.lineno}: {cause}")
            left.remove(each)
            wanted |= each.uses
            files.update(imported_files(each.node, each.path, home))
    kept = [each for each in order if each not in left]
    return {path: _joined([it for it in kept if it.path == path]) for path in sorted(files)}


def _is_needed(statement: _Statement, wanted: set[str]) -> bool:
    if not statement.binds or statement.binds & wanted:
        return True
    looks_up_names = wanted & {"globals", "vars", "eval", "exec", "__subclasses__"}
    return bool(looks_up_names) and not statement.is_generator


def _joined(statements: list[_Statement]) -> str:
    gaps = ("\n\n" * isinstance(it.node, ast.FunctionDef | ast.ClassDef) for it in statements)
    return "".join(f"{gap}{it.text}\n" for gap, it in zip(gaps, statements, strict=True)).lstrip()


def _statements(path: Path, text: str, generators: set[str]) -> Iterator[_Statement]:
    tree = parse(path, text)
    for node in tree.body[ast.get_docstring(tree) is not None :]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from _imports(path, node)
        elif not (isinstance(node, ast.If) and "__name__ == '__main__'" in ast.unparse(node.test)):
            source = ast.get_source_segment(text, node) or ""
            marks = getattr(node, "decorator_list", [])
            source = "".join(f"@{ast.get_source_segment(text, it)}\n" for it in marks) + source
            is_generator = any(_GENERATOR.match(ast.unparse(it)) for it in marks) or (
                isinstance(node, ast.FunctionDef) and node.name in generators
            )
            # Another decorator may put it in a table.
            binds = frozenset() if _is_registered(marks) and not is_generator else _binds(node)
            yield _Statement(path, node, source, binds, _uses(node, source), is_generator)


def _is_registered(marks: list[ast.expr]) -> bool:
    return any("cache" not in it and "dataclass" not in it for it in map(ast.unparse, marks))


def _imports(path: Path, node: ast.Import | ast.ImportFrom) -> Iterator[_Statement]:
    for alias in list(node.names):
        one: ast.stmt = ast.Import([alias])
        binds = {alias.asname or alias.name.partition(".")[0]} - {"*"}
        if isinstance(node, ast.ImportFrom):
            one = ast.ImportFrom(node.module, [alias], node.level)
            binds = set() if node.module == "__future__" else binds
        ast.copy_location(one, node)
        yield _Statement(
            path, one, ast.unparse(one), frozenset(binds), frozenset({alias.name}), False
        )


def _binds(node: ast.stmt) -> frozenset[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return frozenset({node.name})
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return frozenset(
            it.id for target in targets for it in ast.walk(target) if isinstance(it, ast.Name)
        )
    return frozenset()


def _uses(node: ast.stmt, source: str) -> frozenset[str]:
    """Its global names, with their attributes, since those may be modules."""
    names: set[str] = set()
    for table in (tables := [symtable.symtable(source, "", "exec")]):
        tables += table.get_children()
        is_open = table.get_type() != "function"  # a class may read a global before it binds it
        symbols = (it for it in table.get_symbols() if is_open or it.is_global())
        names.update(it.get_name() for it in symbols if it.is_referenced())
    attributes: set[str] = set()
    for each in ast.walk(node):
        if isinstance(each, ast.Attribute) and ast.unparse(each).partition(".")[0] in names:
            attributes.add(each.attr)
        elif isinstance(each, ast.ImportFrom):
            attributes.update(alias.name for alias in each.names)
        elif isinstance(hint := getattr(each, "annotation", None), ast.Constant):
            attributes.update(re.findall(r"\w+", str(hint.value)))
    return frozenset(names | attributes)
