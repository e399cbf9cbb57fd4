"""Collects a program's files, following the names in each to the next."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.errors import UsageError
from judge.files import to_plain
from judge.languages.program import LARGEST_SOURCE, Source, SourceFile
from judge.languages.reach.bounds import NOT_SHARED, Bounds, is_within
from judge.languages.saved import read_saved
from judge.process.sandbox import system_paths

_STRING = r"""["']([^"'\0]{0,255})["']"""
_COMPILED = (".so", ".node", ".nbi", ".nbc")  # code in which there is no name to follow


class Place(NamedTuple):
    """A file or a folder. Links can give it another name in the snapshot, and two real paths."""

    name: str
    paths: tuple[str, ...]

    @classmethod
    def of(cls, path: str) -> "Place":
        return cls(real := os.path.realpath(path), (real,))

    def at(self, relative: str) -> "Place":
        name = "/" + os.path.normpath(os.path.join(self.name, relative)).lstrip("/")
        return Place(name, tuple(os.path.join(path, relative) for path in self.paths))

    def is_folder(self) -> bool:
        return any(map(os.path.isdir, self.paths))


class Reached(NamedTuple):
    name: str
    folder: Place
    text: str


class Scanner:
    """This one follows no name. Those of the languages override `follow`."""

    suffixes: tuple[str, ...] = ()  # of source code, besides the language's extensions

    def __init__(self, source: Source, bounds: Bounds, search: Iterable[str]) -> None:
        self.source = source  # a scanner may add to its flags
        self.bounds = bounds
        self.search = [Place.of(folder) for folder in search]
        self.files: dict[str, SourceFile] = {}
        self.sources: list[Reached] = []  # those that the compiler is given, the entry first
        self.refused: dict[str, str] = {}  # with the cause
        self.is_referees: Callable[[str], bool] = lambda path: False
        self.sweeps = True  # brings all the code nearby where a name is computed
        self.suffixes = (*self.suffixes, *source.language.extensions)
        self._pending: list[Reached] = []
        self._listings: dict[tuple[str, ...], list[str]] = {}

    @property
    def home(self) -> Place:
        return self.sources[0].folder

    def follow(self, file: Reached) -> None:
        """Brings the files that this one names."""

    def finish(self) -> None:
        """Called once all have been followed."""

    def is_code(self, path: str) -> bool:
        return path.endswith(self.suffixes)

    def run(self) -> None:
        for file in self._pending:  # it grows meanwhile
            self.follow(file)
        self.finish()

    def add(self, name: str, file: SourceFile, *, is_code: bool = True) -> Reached:
        """Raises UnicodeDecodeError for broken UTF-16, which no compiler would take either."""
        self.files[name] = file
        folders = os.path.dirname(file.origin), os.path.dirname(os.path.realpath(file.origin))
        folder = Place(os.path.dirname(name), tuple(dict.fromkeys(map(os.path.realpath, folders))))
        if not is_code or name.endswith(_COMPILED):
            return Reached(name, folder, "")
        if self._is_transcoded(file.data):
            self.files[name] = file = file._replace(data=to_plain(file.data))
        self._pending.append(reached := Reached(name, folder, os.fsdecode(file.data)))
        return reached

    def bring(self, place: Place) -> bool:
        """Whether the snapshot now has that file."""
        if place.name in self.files:
            return True
        if (path := self.admitted(place)) is None:
            return False
        is_same = os.path.realpath(place.name) == os.path.realpath(path)
        try:
            file = read_saved(Path(place.name if is_same else os.path.realpath(path)))
            self.add(place.name, file, is_code=self.is_code(path))
        except (UsageError, UnicodeDecodeError):
            return False  # the compiler will say so, if it needs the file
        return True

    def admitted(self, place: Place) -> str | None:
        """The real path of a file that the program may have."""
        for path in filter(os.path.isfile, place.paths):
            real = os.path.realpath(path)
            cause = self.bounds.objection(real, is_code=self.is_code(real))
            if not cause and self.is_referees(real):
                cause = NOT_SHARED
            if cause:
                self.refused |= dict.fromkeys((real, place.name), cause)
            elif os.path.getsize(real) <= LARGEST_SOURCE:
                return path
        return None

    def bring_named(self, file: Reached, name: str, ending: str = "") -> bool:
        """By a path that the file holds. An absolute one is made to lead to the copy."""
        if name.startswith("/") and is_system(name):
            return False
        if not self.bring(file.folder.at(name + ending)):
            return False
        if name.startswith("/"):
            way = os.fsencode(f"./{os.path.relpath(name, file.folder.name)}")
            quoted = rb"""["'<]%s["'>]""" % re.escape(os.fsencode(name))
            copy = self.files[file.name]
            data = re.sub(quoted, lambda found: b'"%s"' % way, copy.data)
            self.files[file.name] = copy._replace(data=data)
        return True

    def listing(self, folder: Place) -> list[str]:
        """The names in it, but for hidden ones."""
        if folder.paths not in self._listings:
            found: set[str] = set()
            for path in folder.paths:
                with contextlib.suppress(OSError, ValueError):
                    found.update(os.listdir(path))
            self._listings[folder.paths] = sorted(name for name in found if name[0] != ".")
        return self._listings[folder.paths]

    def bring_all(self, folder: Place, *suffixes: str) -> None:
        for name in self.listing(folder):
            if name.endswith(suffixes):
                self.bring(folder.at(name))

    def _is_transcoded(self, data: bytes) -> bool:
        encoding, family = json.detect_encoding(data), self.source.language.family
        if family in ("executable", "scripts"):
            return False
        return not encoding.startswith("utf-8") or (family == "java" and encoding != "utf-8")


def is_system(path: str) -> bool:
    return any(is_within(path, folder) for folder in system_paths())


def literals(text: str) -> list[str]:
    """The strings in it that could be paths, each once."""
    found = re.findall(r"""(["'`])([^"'`\n\0]{0,255})\1""", text)
    return list(dict.fromkeys(body for _, body in found if body))


def paths_in(text: str) -> Iterator[str]:
    """Each string, and those that follow one another on a line, joined."""
    for line in text.splitlines():
        parts = [re.sub(r"\{[^}]*\}", "", each) for each in re.findall(_STRING, line)][:8]
        for start in range(len(parts)):
            for end in range(start, len(parts)):
                yield "/".join(parts[start : end + 1])


def without_comments(text: str) -> str:
    """For languages that write them as C does."""
    pattern = r"""(?s)("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')|//[^\n]*|/\*.*?\*/"""
    return re.sub(pattern, lambda found: found[1] or " ", text)
