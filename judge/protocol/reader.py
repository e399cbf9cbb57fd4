"""One strict token reader for tests, answers and solutions. Blame follows the stream."""

import math
import re
from builtins import float as Float
from builtins import int as Int
from collections.abc import Iterator, Mapping
from copy import deepcopy
from io import BytesIO
from types import MappingProxyType
from typing import Any, NoReturn

from judge.protocol.rejections import EarlyExit, ExtraOutput, InvalidData, WrongAnswer
from judge.protocol.text import quote, shorten

# As strict as testlib, so that what passes here passes in the contest: no "+5", "05" or "-0".
_INTEGER = re.compile(rb"0|-?[1-9][0-9]{0,3999}")
_INTEGERS = re.compile(rb"(?:(?:0|-?[1-9][0-9]{0,3999}) )*+")
_FLOAT = re.compile(rb"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_SPACE = re.compile(rb"\s")
_WINDOW = 1 << 18  # bytes split at a time, so that a huge line costs little memory


def parse_float(token: bytes) -> float | None:
    """The finite decimal number that the token spells, if any."""
    if _FLOAT.fullmatch(token) and math.isfinite(value := float(token)):
        return value
    return None


def describe_range(low: float | None, high: float | None) -> str:
    if low is None:
        return f"at most {high}"
    if high is None:
        return f"at least {low}"
    return str(low) if low == high else f"in {low}..{high}"


class Reader:
    """Reads tokens separated by any white space, and checks each one.

    `name` is what an error message calls the value.
    """

    parameters: Mapping[str, Any] = MappingProxyType({})
    """Of a test: what `problem.toml` sets for its group."""

    def __init__(self, text: str | bytes = b"") -> None:
        self._lines: Iterator[bytes] = BytesIO(text.encode() if isinstance(text, str) else text)
        self._line = b""
        self._line_number = 0
        self._blank_lines = 0
        self._tokens: list[bytes] = []  # of the current line, the next one last
        self._unsplit: bytes | memoryview = b""

    def int(self, low: Int | None = None, high: Int | None = None, name: str = "") -> Int:
        """The next token as an integer from `low` to `high`, both included."""
        token = self._take(name or "an integer")
        if not _INTEGER.fullmatch(token):
            plain = " with no plus sign or leading zero" if token.lstrip(b"+-").isdigit() else ""
            self._malformed(f"{name or 'the value'} must be an integer{plain}", token)
        value = Int(token)
        if (low is not None and value < low) or (high is not None and value > high):
            self._outside(name, value, low, high)
        return value

    def ints(
        self, count: Int, low: Int | None = None, high: Int | None = None, name: str = ""
    ) -> list[Int]:
        """The next `count` integers."""
        values: list[Int] = []
        while len(values) < count:
            tokens = self._tokens[: -(count - len(values)) - 1 : -1]
            if len(tokens) > 8 and _INTEGERS.fullmatch(b" ".join(tokens) + b" "):
                batch = list(map(Int, tokens))
                if (low is None or min(batch) >= low) and (high is None or max(batch) <= high):
                    del self._tokens[-len(batch) :]
                    values += batch
                    continue
            for _ in range(len(tokens) or 1):
                place = len(values) + 1
                label = f"{name}[{place}]" if name else f"value {place} of {count}"
                values.append(self.int(low, high, label))
        return values

    def float(self, low: Float | None = None, high: Float | None = None, name: str = "") -> Float:
        """The next token as a finite decimal number."""
        token = self._take(name or "a number")
        value = parse_float(token)
        if value is None:
            self._malformed(f"{name or 'the value'} must be a finite number", token)
        if (low is not None and value < low) or (high is not None and value > high):
            self._outside(name, value, low, high)
        return value

    def word(
        self,
        *options: str,
        chars: str | None = None,
        length: Int | tuple[Int, Int] | None = None,
        name: str = "",
    ) -> str:
        """The next token: one of `options`, or any text over `chars` of the given length."""
        allowed = " or ".join(f'"{option}"' for option in options)
        token = self._take(name or allowed or "a word")
        name = name or "the word"
        word = self._decode(token, name)
        if options and word not in options:
            self._malformed(f"{name} must be {allowed}", token)
        if chars is not None and (foreign := word.lstrip(chars)):
            self.reject(f'{name} may only hold the characters "{chars}", got {quote(foreign[0])}')
        if length is not None:
            low, high = length if isinstance(length, tuple) else (length, length)
            if not low <= len(word) <= high:
                cause = f"the length of {name} must be {describe_range(low, high)}, got {len(word)}"
                raise self._error(cause, cut_short=len(word) < low)
        return word

    def line(self) -> str:
        """The rest of the current line, or else the next line that is not blank, stripped."""
        if not self._has_token():
            self._exhausted("a line")
        left = len(self._tokens) + len(bytes(self._unsplit).split())
        before = len(self._line.split()) - left
        self._tokens, self._unsplit = [], b""
        return self._decode(self._line.split(None, before)[-1].strip(), "the line")

    def at_end(self) -> bool:
        """Whether only white space is left. On a solution, this waits for its next line."""
        return not self._has_token()

    def end_line(self) -> None:
        """Requires that the line ends here. In a validator, its layout must also be exact."""
        if self._line_has_token():
            self.reject(f"expected the line to end, got {quote(self._tokens[-1])}")

    def end(self) -> None:
        """Requires that only white space is left."""
        if self._has_token():
            raise self._surplus(f"expected nothing more, got {quote(self._tokens[-1])}")

    def reject(self, cause: str) -> NoReturn:
        """Blames whoever wrote this stream, at the line last read."""
        raise self._error(cause)

    def _take(self, expected: str) -> bytes:
        if not self._tokens and not self._has_token():
            self._exhausted(expected)
        return self._tokens.pop()

    def _has_token(self) -> bool:
        return self._line_has_token() or self._next_line()

    def _line_has_token(self) -> bool:
        if not self._tokens and self._unsplit:
            self._split_on()
        return bool(self._tokens)

    def _next_line(self) -> bool:
        for line in self._lines:
            self._line_number += 1
            self._split(line)
            if self._tokens:
                self._line = line
                return True
            self._blank_lines += 1
        return False

    def _split(self, text: bytes) -> None:
        if len(text) > _WINDOW:
            self._tokens, self._unsplit = [], memoryview(bytes(text))
            self._split_on()
        else:
            self._tokens, self._unsplit = text.split(), b""
            self._tokens.reverse()

    def _split_on(self) -> None:
        while not self._tokens and (rest := self._unsplit):
            end = gap.start() if (gap := _SPACE.search(rest, _WINDOW)) else len(rest)
            self._tokens, self._unsplit = bytes(rest[:end]).split()[::-1], rest[end:]

    def _decode(self, token: bytes, name: str) -> str:
        try:
            return token.decode()
        except UnicodeDecodeError:
            self._malformed(f"{name} must be UTF-8 text", token)

    def _malformed(self, demand: str, token: bytes) -> NoReturn:
        raise self._error(f"{demand}, got {quote(token)}", cut_short=True)

    def _outside(self, name: str, value: Float, low: Float | None, high: Float | None) -> NoReturn:
        cause = f"{name or 'the value'} must be {describe_range(low, high)}"
        raise self._range_error(f"{cause}, got {shorten(str(value))}", value, low, high)

    # The methods below assign the blame. Here it lies with the test.

    def _error(self, cause: str, *, cut_short: bool = False) -> Exception:
        return InvalidData(max(self._line_number, 1), cause)

    def _range_error(
        self, cause: str, value: Float, low: Float | None, high: Float | None
    ) -> Exception:
        return self._error(cause)

    def _surplus(self, cause: str) -> Exception:
        return self._error(cause)

    def _exhausted(self, expected: str) -> NoReturn:
        self.reject(f"expected {expected}, but the file ends")


class TestReader(Reader):
    """A test's input."""

    __test__ = False  # or pytest would try to collect it

    def __init__(self, text: bytes, parameters: Mapping[str, Any]) -> None:
        super().__init__(text)
        self.parameters = MappingProxyType(deepcopy(dict(parameters)))  # each test has its own


class AnswerReader(Reader):
    """The jury's answer to a batch test."""

    def _error(self, cause: str, *, cut_short: bool = False) -> Exception:
        return InvalidData(max(self._line_number, 1), cause, stream="answer")


class OutputReader(Reader):
    """A solution's whole output for a batch test."""

    @property
    def lines_read(self) -> int:
        return self._line_number

    def _error(self, cause: str, *, cut_short: bool = False) -> Exception:
        return WrongAnswer(f"line {self._line_number}: {cause}")

    def _surplus(self, cause: str) -> Exception:
        return ExtraOutput(f"line {self._line_number}: {cause}")

    def _exhausted(self, expected: str) -> NoReturn:
        raise EarlyExit(f"the output ends where {expected} was expected")
