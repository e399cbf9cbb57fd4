"""Reads a statement's sample dialogue: `<` marks the judge's lines, and `>` the solution's."""

import re
from typing import NamedTuple

from judge.protocol.rejections import InvalidData
from judge.protocol.text import quote


class Turn(NamedTuple):
    is_judge: bool
    text: bytes
    line: int  # in the file
    copy: int = 0


def read_passes(data: bytes) -> list[list[Turn]]:
    """`---` separates passes, and `--- copy K` turns to that copy. Raises InvalidData."""
    lines = [line.lstrip() for line in data.split(b"\n")]
    # A space after the mark is layout only if every line has one: a row of a grid may start so.
    spaced = all(line[1:2] in b" \t" for line in lines if line[:1] in b"<>")
    passes: list[list[Turn]] = [[]]
    copy = 0
    for number, line in enumerate(lines, 1):
        mark, text = line[:1], line[1 + spaced :]
        if line.strip() == b"---":
            passes.append([])
            copy = 0
        elif turn := re.fullmatch(rb"---\s*copy\s+([0-9]{1,2})\s*", line):
            copy = int(turn[1])
        elif mark not in (b"", b"<", b">"):
            raise InvalidData(
                number,
                'expected "<" before a line of the judge or ">" before one of the solution, '
                f"got {quote(line)}",
            )
        elif mark == b"<" or text.strip():
            passes[-1].append(Turn(mark == b"<", text, number, copy))
    return passes


def copies_in(turns: list[Turn]) -> range:
    return range(1 + max((turn.copy for turn in turns), default=0))
