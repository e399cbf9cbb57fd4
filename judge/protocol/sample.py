"""Reads a statement's sample dialogue: `<` marks the judge's lines, and `>` the solution's."""

from typing import NamedTuple

from judge.protocol.rejections import InvalidData
from judge.protocol.text import quote


class Turn(NamedTuple):
    is_judge: bool
    text: bytes
    line: int  # in the file


def read_passes(data: bytes) -> list[list[Turn]]:
    """`---` separates passes. Raises InvalidData."""
    lines = [line.lstrip() for line in data.split(b"\n")]
    # A space after the mark is layout only if every line has one: a row of a grid may start so.
    spaced = all(line[1:2] in b" \t" for line in lines if line[:1] in b"<>")
    passes: list[list[Turn]] = [[]]
    for number, line in enumerate(lines, 1):
        mark, text = line[:1], line[1 + spaced :]
        if line.strip() == b"---":
            passes.append([])
        elif mark not in (b"", b"<", b">"):
            raise InvalidData(
                number,
                'expected "<" before a line of the judge or ">" before one of the solution, '
                f"got {quote(line)}",
            )
        elif mark == b"<" or text.strip():
            passes[-1].append(Turn(mark == b"<", text, number))
    return passes
