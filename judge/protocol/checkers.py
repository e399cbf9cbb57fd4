"""The built-in comparisons of a batch output with the answer."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from judge.protocol.reader import parse_float
from judge.protocol.rejections import Difference, EarlyExit, ExtraOutput, WrongAnswer
from judge.protocol.text import quote, shorten

_SPACE = re.compile(rb"\s+|^")
_TOKEN = re.compile(rb"\S+")
_LINE = re.compile(rb"(?m)^(?:.*\S)?")
_BLOCK = 1 << 16
_QUOTED = 1 << 16  # bytes of a token or a line that a rejection keeps
_LONG = 1 << 20  # bytes; no number has as many
_SHAPES = bytes(b" x"[not bytes([byte]).isspace()] for byte in range(256))


class Comparison(NamedTuple):
    """Compares tokens, or with `lines` whole lines less the white space at their ends."""

    lines: bool = False
    ignore_case: bool = False
    absolute_error: float | None = None
    relative_error: float | None = None
    spaces_matter: bool = False
    slack: float = 1e-9  # widens the tolerance, since a decimal bound is not exact in binary

    def check(self, output: bytes, answer: bytes) -> None:
        """Raises WrongAnswer at the first difference."""
        if output == answer:
            return
        start = _shared_start(output, answer)
        if self.lines:
            self._check_lines(output, answer, output.rfind(b"\n", 0, start) + 1)
            return
        tokens = (_TOKEN.finditer(text, start) for text in (output, answer))
        for found, expected in zip_longest(*tokens):
            if not found or not expected or not self._same_at(found, expected):
                raise _token_error(found, expected)
        if self.spaces_matter:
            _check_spaces(output, answer, start)

    def loosened(self, ignore_case: bool, tolerance: float | None) -> "Comparison":
        """The tolerance is absolute or relative, and replaces any other."""
        changed = self._replace(ignore_case=self.ignore_case or ignore_case)
        if tolerance is None:
            return changed
        return changed._replace(absolute_error=tolerance, relative_error=tolerance, slack=1e-9)

    def _same_at(self, found: re.Match[bytes], expected: re.Match[bytes]) -> bool:
        (start, end), (first, last) = found.span(), expected.span()
        if end - start <= _LONG and last - first <= _LONG:
            return self._same(found[0], expected[0])
        # One token or line may be the whole of a large file, so it is not copied at once.
        fold = bytes.lower if self.ignore_case else bytes
        pairs = zip_longest(_blocks(found), _blocks(expected), fillvalue=b"")
        return all(fold(one) == fold(other) for one, other in pairs)

    def _same(self, found: bytes, expected: bytes) -> bool:
        if found == expected or (self.ignore_case and found.lower() == expected.lower()):
            return True
        if self.lines or (self.absolute_error is None and self.relative_error is None):
            return False
        value, wanted = parse_float(found), parse_float(expected)
        if value is None or wanted is None:
            return False
        allowed = max(self.absolute_error or 0, (self.relative_error or 0) * abs(wanted))
        return abs(value - wanted) <= allowed * (1 + self.slack)

    def _check_lines(self, output: bytes, answer: bytes, start: int) -> None:
        pairs = zip_longest(_lines(output, start), _lines(answer, start))
        for line, (found, expected) in enumerate(pairs, output.count(b"\n", 0, start) + 1):
            if found is None or expected is None or not self._same_at(found, expected):
                error = _error(f"line {line}", _start_of(found), _start_of(expected))
                shown = (shorten(_start_of(each) or b"", 70) for each in (expected, found))
                error.difference = Difference(line, 0, *shown)
                raise error


def _blocks(part: re.Match[bytes]) -> Iterator[bytes]:
    start, end = part.span()
    return (part.string[at : min(at + _BLOCK, end)] for at in range(start, end, _BLOCK))


def _start_of(part: re.Match[bytes] | None) -> bytes | None:
    return part and part.string[part.start() : min(part.start() + _QUOTED, part.end())]


def _shared_start(output: bytes, answer: bytes) -> int:
    """The start of a token shortly before the first byte that differs, or else 0."""
    start = 0
    for offset in range(0, len(output), _BLOCK):
        if (block := output[offset : offset + _BLOCK]) != answer[offset : offset + _BLOCK]:
            break
        if len(parts := block.rsplit(None, 1)) == 2:
            start = offset + len(block.rstrip()) - len(parts[1])
    return start


def _count_tokens(text: bytes, start: int, end: int) -> int:
    """How many begin after `start` and up to `end`, inclusive."""
    blocks = (text[at : min(at + _BLOCK, end) + 1] for at in range(start, end, _BLOCK))
    return sum(block.translate(_SHAPES).count(b" x") for block in blocks)


def _check_spaces(output: bytes, answer: bytes, start: int) -> None:
    spaces = (_SPACE.finditer(text, start) for text in (output, answer))
    for found, wanted in zip_longest(*spaces):
        got, expected = (each[0] if each else b"" for each in (found, wanted))
        if got != expected:
            line = output.count(b"\n", 0, found.start() if found else None) + 1
            raise _error(f"line {line}: white space counts here", got, expected)


def _lines(text: bytes, start: int) -> Iterator[re.Match[bytes]]:
    """Without the white space at the end of each, or the blank lines at the end of all."""
    end = len(text)
    while end > start and not (kept := text[max(end - _BLOCK, start) : end].rstrip()):
        end -= _BLOCK
    if end <= start:
        return iter(())
    return _LINE.finditer(text, start, max(end - _BLOCK, start) + len(kept))


def _error(place: str, found: bytes | None, expected: bytes | None) -> WrongAnswer:
    if expected is None:
        return ExtraOutput(f"{place}: expected the end of the output, got {quote(found or b'')}")
    if found is None:
        return EarlyExit(f"{place}: expected {quote(expected)}, but the output ends")
    return WrongAnswer(f"{place}: expected {quote(expected)}, got {quote(found)}")


def _token_error(found: re.Match[bytes] | None, expected: re.Match[bytes] | None) -> WrongAnswer:
    token = found or expected
    assert token is not None
    text, start = token.string, token.start()
    line = text.count(b"\n", 0, start) + 1
    first = text.rfind(b"\n", 0, start) + 1
    column = _count_tokens(text, first, start) + (not text[first : first + 1].isspace())
    place = f"line {line}, token {column}"
    error = _error(place, _start_of(found), _start_of(expected))
    error.difference = Difference(line, column, _surroundings(expected), _surroundings(found))
    return error


def _surroundings(token: re.Match[bytes] | None) -> str:
    """The token's line, cut so that the token shows."""
    if token is None:
        return ""
    text, start = token.string, token.start()
    first = text.rfind(b"\n", 0, start) + 1
    shown = text[max(first, start - 20) : start + 200].partition(b"\n")[0].rstrip()
    return ("…" if start - first > 20 else "") + shorten(shown, 60)
