"""Reads what a program in testlib's convention says, from its exit code and its stderr."""

import re

from judge.protocol.rejections import BadQuery, WrongAnswer

CRASH = re.compile(r"(?m)^(?:Traceback \(most recent|Exception in thread|\w*SyntaxError:)")
REJECTIONS = {1: WrongAnswer, 2: BadQuery, 4: BadQuery, 8: BadQuery}
FULL_PARTIAL = 200  # the scale of `_pc`
_MESSAGE = re.compile(
    r"(?P<word>wrong answer|wrong output format|unexpected eof|FAIL)"
    r"|points (?:(?P<points>-?(?:[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?|nan|inf))|points_info=\S*)"
    r"|partially correct \((?P<partial>[0-9]{1,9})\)"
)
_CODES = {"wrong answer": 1, "wrong output format": 2, "FAIL": 3, "unexpected eof": 8}
_POINTS = 7


def verdict_in(stderr: str, code: int) -> re.Match[str] | None:
    """testlib writes it last, and straight after whatever the program has left on that line."""
    lines = stderr.split("\n")
    starts = [*filter(None, map(_MESSAGE.match, reversed(lines)))]
    inner = (found for line in reversed(lines) for found in _MESSAGE.finditer(line))
    # A traceback may quote the words from the program's source.
    for found in starts if CRASH.search(stderr) else inner:
        if code in _codes_of(found):
            return found
    return next((found for found in starts if found["word"] and code), None)  # codes of its own


def _codes_of(found: re.Match[str]) -> tuple[int, ...]:
    if partial := found["partial"]:
        return int(partial) % 256, (int(partial) + 50) % 256
    return (_CODES.get(found["word"], _POINTS),)
