"""Other judges' comparisons of lines. They differ in which white space counts."""

from collections.abc import Iterator
from io import BytesIO
from itertools import zip_longest

from judge.protocol.checkers import Comparison
from judge.protocol.rejections import Difference, EarlyExit, ExtraOutput, WrongAnswer
from judge.protocol.text import quote, shorten


class ExactLines(Comparison):
    """Only the way in which lines end may differ."""

    def lines_of(self, text: bytes) -> Iterator[bytes]:
        return (line.removesuffix(b"\n").rstrip(b"\r") for line in BytesIO(text))

    def check(self, output: bytes, answer: bytes) -> None:
        if output == answer:
            return
        pairs = zip_longest(self.lines_of(output), self.lines_of(answer))
        for number, (found, expected) in enumerate(pairs, 1):
            if found is None or expected is None or not self._is_same(found, expected):
                error = _error(f"line {number}", found, expected)
                shown = shorten(expected or b"", 70), shorten(found or b"", 70)
                error.difference = Difference(number, 0, *shown)
                raise error

    def _is_same(self, found: bytes, expected: bytes) -> bool:
        return found == expected or (self.ignore_case and found.lower() == expected.lower())


class FilledLines(ExactLines):
    """Blank lines at the end do not count either."""

    def lines_of(self, text: bytes) -> Iterator[bytes]:
        if not (filled := len(text.rstrip())):
            return iter(())
        return super().lines_of(text[: text.find(b"\n", filled) + 1 or None])


class TrimmedLines(ExactLines):
    """Hydro's default. A last line that holds only spaces still counts as a line."""

    def lines_of(self, text: bytes) -> Iterator[bytes]:
        return (line.rstrip(b" \t\r\n") for line in BytesIO(text.rstrip(b"\r\n")))


class WordsOfLines(ExactLines):
    """CMS's white-diff: each line has the same words."""

    def lines_of(self, text: bytes) -> Iterator[bytes]:
        return (b" ".join(line.split()) for line in BytesIO(text.rstrip()))


class SqueezedLines(ExactLines):
    """As `diff -b`: an indented line differs from one that is not, and every line counts."""

    def lines_of(self, text: bytes) -> Iterator[bytes]:
        for line in BytesIO(text):
            words = b" ".join(line.split())
            yield b" " + words if words and line[:1].isspace() else words


def _error(place: str, found: bytes | None, expected: bytes | None) -> WrongAnswer:
    if (found or b"").split() == (expected or b"").split():
        place += ": white space counts here"
    if expected is None:
        extra = quote(found) if found else "a blank line"
        return ExtraOutput(f"{place}: expected the end of the output, got {extra}")
    if found is None:
        missing = quote(expected) if expected else "a blank line"
        return EarlyExit(f"{place}: expected {missing}, but the output ends")
    return WrongAnswer(f"{place}: expected {quote(expected)}, got {quote(found)}")
