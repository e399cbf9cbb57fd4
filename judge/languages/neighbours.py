"""Finds the libraries that a solution would reach if its author built it by hand.

A solution that uses none is left as it is, so its build does not depend on its neighbours.
"""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from judge.languages import libraries
from judge.languages.dependencies import search_path, text_of
from judge.languages.program import Source

_INCLUDE = re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*([<"])([^">\n\0]+)')
_CODE = (".h", ".hh", ".hpp", ".hxx", ".h++", ".c", ".cc", ".cpp", ".cxx", ".inc", ".ipp", ".tcc")
_COMMENTS = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_DECLARED = {
    "java": rb"\b(?:class|interface|enum|record)\s+(\w+)",
    "go": rb"(?m)^(?:func|type|var|const)\s+(\w+)",
    "kotlin": rb"(?m)^(?:\w+ +)*?(?:fun|class|object|interface|val|var|typealias)\s+"
    rb"(?:<[^>\n]*>\s*)?(?:[\w<>?]+\.)?(\w+)",
}


def with_neighbours(source: Source, is_secret: Callable[[Path], bool]) -> Source:
    """`is_secret` tells the files that no `#include` may open the sandbox to."""
    language = source.language
    if language.family in ("c", "cpp"):
        return _with_headers(source, is_secret)
    variables = (value for name, value in language.env.items() if name.endswith("PATH"))
    configured = ":".join((*variables, libraries.class_path(language.flags))).split(":")
    paths = (path.removesuffix("*") for path in configured if path.startswith("/"))
    source = libraries.with_readable(source, paths)
    if source.overlay:
        return source
    if language.family == "java":
        return _with_classes(source)
    if language.family in ("go", "kotlin") and not source.others:
        source = source._replace(others=tuple(_companions(source)))
    return _with_go_packages(source) if language.family == "go" else source


def _with_headers(source: Source, is_secret: Callable[[Path], bool]) -> Source:
    language, flags = source.language, list(source.flags)
    own = "C_INCLUDE_PATH" if "c" in (language.id, language.family) else "CPLUS_INCLUDE_PATH"
    for name, option in (("CPATH", "-I"), (own, "-isystem")):
        for folder in filter(os.path.isdir, os.environ.get(name, "").split(":")):
            flags += option, os.path.abspath(folder)
    home = source.path.absolute().parent
    folders = [Path(each) for each in search_path([*language.flags, *flags])]
    pending, seen = [path.absolute() for path in (source.path, *source.others)], set[Path]()
    outside, searches_home = [], False
    while pending:
        file = pending.pop()
        for mark, name in _INCLUDE.findall(text_of(str(file))):
            places = [*[file.parent] * (mark == b'"'), *folders, home]
            paths = [folder / os.fsdecode(name) for folder in places]
            if (path := next(filter(os.path.isfile, paths), None)) is None:
                continue
            searches_home |= paths.index(path) == len(paths) - 1
            if (real := path.resolve()) not in seen and not is_secret(real):
                seen.add(real)
                pending.append(path)
                if real.suffix in _CODE and not real.is_relative_to(home):
                    outside.append(real)
    if searches_home:  # last, or a program called `queue` would pass for the header
        flags += "-idirafter", str(home)
    return libraries.with_readable(source._replace(flags=tuple(flags)), [*folders, *outside])


def _with_classes(source: Source) -> Source:
    text, root = _code(source.path), source.path.absolute().parent
    folders = [root]
    if package := re.search(rb"(?m)^\s*package\s+([\w.]+)", text):
        parts = tuple(package[1].decode().split("."))
        root = root.parents[len(parts) - 1] if root.parts[-len(parts) :] == parts else root
    declared = {name for path in (source.path, *source.others) for name in _declared(path, "java")}
    names = _words(text) - declared
    packages = {os.fsdecode(each) for each in re.findall(rb"\b([a-z_]\w*)\.\w*[\w*]", text)}
    folders += (root / name for name in packages)
    for place, folder in enumerate(folders):
        for path in folder.rglob("*") if place else folder.glob("*"):
            if path.suffix in (".java", ".class") and os.fsencode(path.stem) in names:
                return libraries.with_class_path(
                    libraries.with_readable(source, [root]), [str(root)]
                )
    return source


def _companions(source: Source) -> Iterator[Path]:
    """The files beside it that have no `main`, and declare what it uses but lacks."""
    family = source.language.family
    used, declared = _words(_code(source.path)), _declared(source.path, family)
    near = sorted(source.path.parent.glob(f"*{source.path.suffix}")) if source.path.suffix else []
    left = {path: _declared(path, family) for path in near if not path.name.endswith("_test.go")}
    while path := next(
        (p for p, names in left.items() if names & used and not (names - {b"init"}) & declared),
        None,
    ):
        if b"main" not in (names := left.pop(path)) and path.name != source.path.name:
            used |= _words(_code(path))
            declared |= names
            yield path


def _with_go_packages(source: Source) -> Source:
    home = source.path.absolute().parent
    text = b"".join(map(_code, (source.path, *source.others)))
    for root in (home, *home.parents):
        module = re.search(rb'(?m)^module\s+"?([^\s"]+)', text_of(str(root / "go.mod")))
        if module and re.search(rb'"%s["/]' % re.escape(module[1]), text):
            language = source.language
            settings = {"GO111MODULE": "on", "GOPROXY": "off", "GOFLAGS": "-buildvcs=false"}
            language = language._replace(build_env={**language.build_env, **settings})
            return libraries.with_readable(
                source._replace(language=language, build_in=root), [root]
            )
    imports = re.findall(rb'(?m)^\s*(?:import\s+)?(?:[\w.]+\s+)?"(\.\./[^"\n\0]+)"\s*$', text)
    folders = ((home / os.fsdecode(name)).resolve() for name in imports)
    return libraries.with_readable(source, (each for each in folders if any(each.glob("*.go"))))


def _code(path: Path) -> bytes:
    return _COMMENTS.sub(b" ", text_of(str(path)))


def _words(text: bytes) -> set[bytes]:
    return set(re.findall(rb"\w+", text))


def _declared(path: Path, family: str) -> set[bytes]:
    return set(re.findall(_DECLARED[family], _code(path)))
