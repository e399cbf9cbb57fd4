"""A game in which a person writes the solution's lines.

Each move runs the interactor afresh on all the lines so far, so a typo can simply be left out.
"""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from judge.engine.diagnosis import positions_in, short_input
from judge.engine.faults import guarded
from judge.engine.materials import input_of
from judge.engine.results import Excerpt
from judge.errors import ProblemError, UsageError
from judge.formats.problem import Problem, Test
from judge.process.pool import Pool
from judge.protocol.exchanges import Row
from judge.protocol.rejections import Halted
from judge.protocol.verdict import Ruling, decide
from judge.workflows.hosting import hold, in_full

_TYPOS = ("bad-query", "extra-output")


class Position(NamedTuple):
    """The game after some lines."""

    replies: tuple[Row, ...]  # all that the judge has said
    spent: int | None
    limit: int | None
    commands: tuple[tuple[str, str], ...]
    ruling: Ruling | None  # None while the game goes on
    score: float
    hidden: tuple[Excerpt, ...]


class Typo(Exception):
    """The line was malformed, and has been forgotten."""


class Game:
    def __init__(self, pool: Pool, problem: Problem, test: Test) -> None:
        if not problem.is_interactive:
            raise UsageError(f"{problem.name} is not interactive, so there is nothing to play")
        data = pool.call(input_of, problem, test)
        self.input = short_input(data)
        self._pool = pool
        self._setting = problem._replace(tests=()), test, data, random.getrandbits(64)
        self._lines: list[bytes] = []
        self.position: Position = pool.call(_position, *self._setting, self._lines)

    def move(self, line: bytes) -> Sequence[Row]:
        """The judge's replies. Raises Typo."""
        before = self.position.replies
        after: Position = self._pool.call(_position, *self._setting, [*self._lines, line])
        if after.replies[: len(before)] != before:
            raise ProblemError(
                f"{self._setting[0].path}: the interactor gave other replies to the same lines; "
                "playing needs a deterministic one"
            )
        if after.ruling and after.ruling.reason in _TYPOS:
            raise Typo(re.sub(r'^query \d+ ".*?": ', "", after.ruling.message))
        self._lines.append(line)
        self.position = after
        return after.replies[len(before) :]


class _Keyboard:
    """A channel that has the lines typed so far, and halts when it needs another."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        self.replies: list[Row] = []
        self._lines = iter(lines)
        self._is_over = False

    def exchange(self, data: bytes | bytearray) -> bytes:
        self.hear(data)
        if self._is_over:
            return b""
        if (line := next(self._lines, None)) is None:
            raise Halted
        return line + b"\n"

    def close_input(self) -> None:
        self._is_over = True

    def restart(self) -> None:
        self.replies.append(Row("restart", 0, b""))
        self._is_over = False

    def hear(self, data: bytes | bytearray) -> None:
        self.replies += [Row("judge", 0, line) for line in bytes(data).splitlines()]


def _position(
    problem: Problem, test: Test, data: bytes, seed: int, lines: Sequence[bytes]
) -> Position:
    random.seed(seed)  # for an interactor that uses the module in place of `self.random`
    keyboard = _Keyboard(lines)
    held = hold(problem, test, data, keyboard)
    keyboard.hear(held.unsent)
    ruling = None if held.halted else decide(held.facts)
    with guarded("interactor", problem, test):
        hidden = tuple(in_full(held.reveal(), positions_in(ruling.message if ruling else "", ())))
    replies = tuple(keyboard.replies)
    return Position(replies, held.spent, held.limit, held.commands, ruling, held.score, hidden)
