"""Lets Python 3.9 and 3.10 run the protocol and the problem's code, which are written for 3.11.

Those are what macOS comes with, and most PyPy packages. The files stay as they were written, and
are changed as they are imported.
"""

import ast
import builtins
import enum
import itertools
import re
import typing
from importlib.machinery import SourceFileLoader
from typing import Any

_EITHER = "__judge_either__"


def install(root: str) -> None:
    """For the files below this folder."""

    def source_to_code(loader: Any, data: Any, path: str, *other: Any, **options: Any) -> Any:
        if path.startswith(root):
            data = ast.fix_missing_locations(_Lowering().visit(ast.parse(data, path)))
        return compile(data, path, "exec", dont_inherit=True)

    setattr(builtins, _EITHER, _either)
    vars(typing).setdefault("Self", Any)
    vars(itertools).setdefault("pairwise", _pairwise)
    vars(enum).setdefault("StrEnum", _StrEnum)
    SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment, method-assign]


class _StrEnum(str, enum.Enum):
    __str__ = str.__str__


def _pairwise(items: Any) -> Any:
    first, second = itertools.tee(items)
    next(second, None)
    return zip(first, second)


def _either(left: Any, right: Any) -> Any:
    try:
        return left | right
    except TypeError:
        return typing.Union[left, right]


class _Unions(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr):
            return node
        return ast.Call(ast.Name(_EITHER, ast.Load()), [node.left, node.right], [])


class _Lowering(ast.NodeTransformer):
    """`A | B` of types, `zip(strict=)` and possessive patterns."""

    def visit_Module(self, node: ast.Module) -> ast.AST:
        for statement in node.body:
            if isinstance(statement, ast.Assign):  # perhaps a name for a type
                _Unions().visit(statement)
        return self.generic_visit(node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for field in ("annotation", "returns"):
            if hint := getattr(node, field, None):
                setattr(node, field, _Unions().visit(hint))
        return super().generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        if called in ("isinstance", "issubclass") and len(node.args) == 2:
            node.args[1] = _as_tuple(node.args[1])
        elif called == "zip":
            node.keywords = []
        elif called == "compile" and node.args and isinstance(node.args[0], ast.Constant):
            node.args[0].value = _without_possessives(node.args[0].value)
        return self.generic_visit(node)


def _as_tuple(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.BinOp):
        return ast.Tuple([_as_tuple(node.left), _as_tuple(node.right)], ast.Load())
    return node


def _without_possessives(pattern: Any) -> Any:
    if isinstance(pattern, bytes):
        return _without_possessives(pattern.decode("latin-1")).encode("latin-1")
    if not isinstance(pattern, str):
        return pattern
    # The look-ahead keeps a long token from taking quadratic time.
    pattern = re.sub(r"(\[[^\]]+\])([*+])\+", r"\1\2(?!\1)", pattern)
    return re.sub(r"(?<!\\)(\)[*+])\+", r"\1", pattern)
