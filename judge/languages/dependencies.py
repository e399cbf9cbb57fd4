"""Which paths had a say in a build: those that it read, and those where it found nothing."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from judge import reads
from judge.errors import UsageError
from judge.files import read_plain
from judge.languages.program import Source
from judge.languages.table import Language

_INCLUDE = re.compile(
    rb'(?:#\s*(?:include|embed)\w*|__has_include\w*\s*\(|\.incbin)\s*\\?["<]([^">\\\n\0]+)'
)
_GO_NEIGHBOURS = re.compile(rb'//go:embed\s|"\.\.?/')
_SEARCH_OPTION = re.compile(r"(?:-I|-iquote|-isystem|-idirafter|-L|--include-directory=?)(.*)")
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_COMPILERS_OWN = re.compile(r"/usr/(?:lib/|include/(?:c\+\+|[^/]*-linux-[^/]*)/)")
_READS_ONLY_ITS_SOURCES = ("python", "javascript", "java", "kotlin", "rust", "executable")


def dependencies(source: Source, files: Sequence[Path], rules: bytes) -> set[str]:
    """`files` are its sources, and `rules` the Makefile rules that the compiler wrote, if any."""
    language, listed = source.language, _prerequisites(rules)
    variables = {**language.env, **language.build_env}
    words = [*language.build[1:], *language.flags, *source.flags] if language.build else []
    named = set(named_paths(words))
    if language.family in ("c", "cpp"):
        search = ":".join(variables.get(name, "") for name in _SEARCH_VARIABLES)
        words += (f"-I{each}" for each in search.split(":") if each)
        return named | _headers(list(map(str, files)), listed, words)
    found = {*listed, *(reads.tree(path) if os.path.isdir(path) else path for path in named)}
    if language.family == "rust":  # a module in both of its places is an error
        found.update(map(_other_place, listed))
    elif language.family == "go":
        if any(_GO_NEIGHBOURS.search(text_of(str(file))) for file in files):
            found.add(reads.tree(source.folder or files[0].parent))
        found.update(map(reads.tree, configured_paths(language.read)))
    elif language.build and language.family not in _READS_ONLY_ITS_SOURCES:
        # Nothing is known of this compiler, but that it reads no more than the sandbox lets it.
        near = source.folder or (None if source.sandbox else files[0].parent)
        found.update(map(reads.tree, filter(None, (near, *configured_paths(language.read)))))
    return found


def configured_paths(patterns: Iterable[str]) -> list[str]:
    """The paths of a language's `read`."""
    expanded = (os.path.expanduser(os.path.expandvars(each)) for each in patterns)
    return [path for pattern in expanded for path in glob.glob(pattern)]


def libraries_of(language: Language) -> list[str]:
    """Those of its `read` that are not the system's settings."""
    return [path for path in configured_paths(language.read) if not path.startswith("/etc/")]


def _prerequisites(rules: bytes) -> set[str]:
    words = re.findall(r"(?:\\[ #]|[^\s])+", os.fsdecode(rules))
    paths = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    return {path for path in paths if path[0] == "/" and path[-1] != ":"}


def named_paths(words: Iterable[str]) -> Iterator[str]:
    """As in `/a/lib.a`, `-I/a`, `@/a/options` and `-cp /a.jar:/b/*`."""
    for word in words:
        if "\n" not in word:
            for found in re.finditer(r"(?:^(?:@|-\w+)?|[=:,])(/[^=:,]+)", word):
                yield found[1].removesuffix("*").rstrip("/")


def _headers(sources: list[str], listed: set[str], words: list[str]) -> set[str]:
    """Each name is tried in each folder, since a new header there may hide the one in use."""
    folders = [*searched_by(words), "/usr/local/include"]
    names = {f"lib{w[2:]}{end}" for w in words if w.startswith("-l") for end in (".a", ".so")}
    names.update(name for path in listed for name in _endings(path))
    found = {path for path in listed if not _COMPILERS_OWN.match(path)}
    found.update(_first_missing(folder, name) for folder in folders[:-1] for name in names)
    pending = [*sources, *(path for path in found if os.path.isfile(path))]
    scanned = set()
    while pending:
        file = pending.pop()
        if (real := os.path.realpath(file)) in scanned or reads.is_installed(real):
            continue
        scanned.add(real)
        for name in map(os.fsdecode, _INCLUDE.findall(text_of(file))):
            for folder in (os.path.dirname(file), *folders):
                path = _first_missing(folder, name)
                found.update((path, _first_missing(folder, f"{name}.gch")))
                pending += [path] if os.path.isfile(path) else []
    return found


def searched_by(words: list[str]) -> Iterator[str]:
    for word, following in pairwise([*words, ""]):
        if (found := _SEARCH_OPTION.fullmatch(word)) and (found[1] or following).startswith("/"):
            yield found[1] or following


def _endings(path: str) -> tuple[str, str]:
    """The likely names by which a header was included: `vector`, `bits/stl_vector.h`."""
    *_, folder, name = path.split("/")
    return name, f"{folder}/{name}".lstrip("/")


def _first_missing(folder: str, name: str) -> str:
    """The path, or the folder on the way to it that is not there. That one stands for many."""
    path = os.path.join(folder, name)
    while not os.path.exists(parent := os.path.dirname(path)) and parent != path:
        path = parent
    return path


def _other_place(module: str) -> str:
    stem = module.removesuffix(".rs")
    return stem.removesuffix("/mod") + ".rs" if stem.endswith("/mod") else f"{stem}/mod.rs"


def text_of(path: str) -> bytes:
    try:
        return read_plain(Path(path), UsageError, 16 << 20) if os.path.isfile(path) else b""
    except UsageError:
        return b""
