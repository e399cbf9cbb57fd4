"""Tells a program that only Python 2 can run, since old interactors seldom say so."""

import ast
import re
import warnings

_NAMES = {"raw_input", "xrange", "basestring", "unichr"}
_SYNTAX = re.compile(
    rb"(?m)^[ \t]*(?:[^#\n]*:[ \t]*)?"
    rb"(?:print[ \t]+[^\s(=]|except[ \t]+[\w.]+,[ \t]*\w+:|raise[ \t]+\w+,)"
)
_SUSPECT = re.compile(rb"%s|print\s*>>|sys\.maxint" % "|".join(_NAMES).encode())
_WRITTEN_FOR_BOTH = re.compile(rb"NameError|sys\.version|version_info|\bsix\b|import \*")


def needs_python2(source: bytes) -> bool:
    if b"python3" in source.partition(b"\n")[0]:
        return False
    if not (_SYNTAX.search(source) or _SUSPECT.search(source)):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return bool(_SYNTAX.search(source))
    if _WRITTEN_FOR_BOTH.search(source):
        return False
    if b"print_function" not in source and any(map(_is_new, nodes)):
        return False
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    bound |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    bound |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    return bool(_NAMES & {node.id for node in names} - bound) or any(map(_is_old, nodes))


def _is_old(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(ast.Name("print"), ast.RShift()) | ast.Attribute(ast.Name("sys"), "maxint"):
            return True
    return False


def _is_new(node: ast.AST) -> bool:
    match node:
        case ast.JoinedStr() | ast.AnnAssign() | ast.Call(ast.Name("print"), _, [_, *_]):
            return True
    return False
