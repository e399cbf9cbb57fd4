"""Runs a problem's `validate` on one test."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from judge.protocol.commands import AuthorMistake
from judge.protocol.reader import TestReader
from judge.protocol.rejections import InvalidData
from judge.protocol.text import quote

_STRAY_SPACE = re.compile(rb"\A[^\S\n]|(?<= ) | \n|[^\S \n]")


def validate(
    function: Callable[..., object],
    data: bytes,
    group: str,
    parameters: Mapping[str, Any],
    *,
    exact: bool = True,
) -> None:
    """Raises InvalidData. Unless `exact`, `end_line` does not mind the layout."""
    reader = (_ExactReader if exact else TestReader)(data, parameters)
    if (returned := function(reader, group)) is not None:
        raise AuthorMistake(function, f"returned {returned!r:.40}; call test.reject to refuse")
    reader.end()


class _ExactReader(TestReader):
    """Once `end_line` has been called, the whole test must be laid out exactly."""

    _ended = 0  # the number of the last line that was
    _blank_by_then = 0

    def end_line(self) -> None:
        number = self._ended + 1
        if self._line_number < number:  # nothing was read, as of an empty list
            self._line, self._line_number = next(self._lines, b""), number
            if self._line != b"\n":
                found = (
                    quote(self._line.removesuffix(b"\n")) if self._line else "the end of the file"
                )
                self.reject(f"expected an empty line, got {found}")
        elif self._line_number > number:
            is_blank = self._blank_lines - self._blank_by_then == self._line_number - number
            raise InvalidData(number, "a blank line" if is_blank else "the line ends too early")
        super().end_line()
        if stray := _STRAY_SPACE.search(self._line):
            what = "a space" if stray[0][:1] == b" " else quote(stray[0])
            self.reject(f"column {stray.start() + 1}: {what} that does not belong there")
        if not self._line.endswith(b"\n"):
            self.reject("the line has no line feed")
        self._ended, self._blank_by_then = number, self._blank_lines

    def end(self) -> None:
        if self._ended and not self._is_past():
            self.end_line()  # the last call may be left out
        super().end()
        if self._ended and self._line_number > self._ended:
            raise InvalidData(self._ended + 1, "a blank line at the end of the file")

    def _is_past(self) -> bool:
        """Only blank lines have followed the last one that was ended."""
        return self._blank_lines - self._blank_by_then == self._line_number - self._ended
