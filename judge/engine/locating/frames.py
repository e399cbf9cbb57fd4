"""Keeps the frames that lie in the user's own files, and reads their lines."""

import os
from functools import cached_property
from pathlib import Path

from judge.engine.locating.inspectors.base import Stack
from judge.errors import UsageError
from judge.files import read_bytes, to_plain
from judge.languages.build import LARGEST_SOURCE
from judge.languages.program import Program
from judge.protocol.places import Frame, Where
from judge.protocol.text import shorten

_MOST_FRAMES = 8
_NEIGHBOURS = 2
_WIDEST = 200


class OwnCode:
    def __init__(self, program: Program) -> None:
        self._program, self._source = program, program.source
        self._files: dict[str, Path | None] = {}
        self._lines: dict[str, list[str]] = {}

    def frames(self, stack: Stack) -> Stack:
        own = []
        for frame in stack:
            if frame.file not in self._files:
                self._files[frame.file] = self._find(frame.file)
            path = self._files[frame.file]
            if path and 0 < frame.line <= len(lines := self.lines(str(path))):
                text = shorten(lines[frame.line - 1].strip(), _WIDEST)
                own.append(Frame(str(path), frame.line, shorten(frame.function, 60), text))
        return tuple(own)

    def where(self, frames: Stack, remark: str) -> Where:
        if not frames:
            return Where()
        lines, line = self.lines(frames[0].file), frames[0].line
        numbers = range(max(line - _NEIGHBOURS, 1), min(line + _NEIGHBOURS, len(lines)) + 1)
        around = tuple((number, shorten(lines[number - 1], _WIDEST)) for number in numbers)
        # A recursion is shown once.
        return Where(tuple(dict.fromkeys(frames))[:_MOST_FRAMES], remark, around)

    def lines(self, file: str) -> list[str]:
        if file not in self._lines:
            try:
                data = to_plain(read_bytes(Path(file), UsageError, LARGEST_SOURCE))
            except (UsageError, UnicodeDecodeError):
                data = b""
            text = data.decode(errors="replace").expandtabs(4)
            self._lines[file] = text.removesuffix("\n").split("\n")
        return self._lines[file]

    @cached_property
    def _folder(self) -> Path:
        return (self._source.folder or self._source.path.parent).resolve()

    def _find(self, name: str) -> Path | None:
        """The user's name for a file that the runtime has named, if it is the user's."""
        source, path = self._source, Path(os.path.normpath(name))
        given = [source.path, *source.others]
        if source.overlay:
            copied = source.overlay.files.items()
            # A grader or a package's included file lies elsewhere.
            own = {key: each for key, each in copied if each.resolve().is_relative_to(self._folder)}
            return next((own[key] for key in own if f"/{path}".endswith(f"/{key}")), None)
        for place, each in enumerate(given):
            staged = path.parts[-3:-1] == ("source", str(place))
            if staged or path in (Path(each.name), Path(os.path.abspath(each)), each.resolve()):
                return each
        return self._beside(path)

    def _beside(self, path: Path) -> Path | None:
        """A header or a module. The name may be forged, so the solution must be able to read it."""
        source, real = self._source, path.resolve()
        hidden = source.sandbox.hidden if source.sandbox else ()
        suffixes = (*source.language.extensions, source.path.suffix, ".h", ".hpp")
        if (
            not (source.folder and path.is_absolute() and real.is_relative_to(self._folder))
            or real.suffix not in suffixes
            or "site-packages" in real.parts
            or any(real.is_relative_to(each) for each in hidden)
        ):
            return None
        return Path(os.path.relpath(real)) if real.is_relative_to(Path.cwd()) else real
