"""Keeps the frames that lie in the user's own files, and reads their lines."""

import os
from functools import cached_property
from pathlib import Path

from judge.engine.locating.inspectors.base import Stack
from judge.files import to_plain
from judge.languages.program import Program
from judge.protocol.places import Frame, Where
from judge.protocol.text import shorten

_MOST_FRAMES = 8
_NEIGHBOURS = 2
_WIDEST = 200


class OwnCode:
    def __init__(self, program: Program) -> None:
        self._snapshot, self._source = program.snapshot, program.source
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
        """As they were when the solution was built."""
        if file not in self._lines:
            name = self._names.get(os.path.abspath(file))
            try:
                data = to_plain(self._snapshot.read(name)) if name else b""
            except (OSError, UnicodeDecodeError):
                data = b""
            text = data.decode(errors="replace").expandtabs(4)
            self._lines[file] = text.removesuffix("\n").split("\n")
        return self._lines[file]

    @cached_property
    def _names(self) -> dict[str, Path]:
        """Each file's name in the snapshot, by each full path that a runtime may give it."""
        files = self._snapshot.files
        names = {os.path.abspath(file.origin): name for name, file in files.items()}
        return names | {str(name): name for name in files}

    def _find(self, file: str) -> Path | None:
        """The user's name for a file that the runtime has named, if it is the user's.

        The name may be forged, which is harmless, since only the snapshot is read.
        """
        snapshot, source = self._snapshot, self._source
        file = os.path.join(snapshot.home or snapshot.sources[0].parent, file)
        if (
            name := self._names.get(os.path.normpath(file.removeprefix(str(snapshot.root))))
        ) is None:
            return None
        origin = snapshot.files[name].origin
        if given := [it for it in (source.path, *source.others) if it.absolute() == origin]:
            return given[0]
        if self._is_added(origin) or {"site-packages", "node_modules"} & {*origin.parts}:
            return None
        near = os.path.relpath(origin)
        return origin if near.startswith("../../../") else Path(near)

    def _is_added(self, origin: Path) -> bool:
        """As a grader or a package's included file is, which lies elsewhere."""
        source = self._source
        added = source.overlay.files.values() if source.overlay else ()
        home = (source.folder or source.path.parent).resolve()
        return origin in map(Path.absolute, added) and not origin.resolve().is_relative_to(home)
