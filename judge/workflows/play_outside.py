"""A game against an outside interactor. It may be random, so it runs once and stays running."""

import os
import socket
from collections.abc import Sequence

from judge.engine.diagnosis import short_input
from judge.engine.materials import input_of
from judge.errors import JudgeError
from judge.formats.problem import Problem, Test
from judge.process import pool, wire
from judge.protocol.exchanges import Row
from judge.protocol.verdict import Ruling, decide
from judge.workflows.hosting_outside import hold_outside
from judge.workflows.play import Position, Typo


class LiveGame:
    """The pool must not have started a worker yet, since the worker inherits the way to it."""

    def __init__(self, workers: pool.Pool, problem: Problem, test: Test) -> None:
        self._workers = workers
        self._keys, theirs = socket.socketpair()
        with theirs:
            data = workers.call(input_of, problem, test)
            workers.submit("game", _host, problem._replace(tests=()), test, data, theirs.fileno())
        self.input = short_input(data)
        self.position = Position((), None, None, (), None, 0.0, ())
        self._follow()

    def move(self, line: bytes) -> Sequence[Row]:
        if line in (b"quit", b"exit", b"help"):
            raise Typo("")
        self.position = self.position._replace(spent=(self.position.spent or 0) + 1)
        wire.send(self._keys, line + b"\n")
        return self._follow()

    def end_output(self) -> Sequence[Row]:
        """Many interactors decide only once the solution has ended."""
        wire.send(self._keys, b"\0")
        return self._follow()

    def _follow(self) -> Sequence[Row]:
        """What the judge says until it is the player's turn again, or the game is over."""
        while (message := self._workers.wait(60)) is None:
            pass
        if message.kind == "lost":
            raise JudgeError(pool.describe_loss(message.value))
        if message.kind == "failed":
            raise message.value
        rows: tuple[Row, ...] = message.value[0]
        ruling, score = message.value[1:]
        replies = self.position.replies + rows
        self.position = self.position._replace(replies=replies, ruling=ruling, score=score)
        if ruling:
            self._keys.close()
        return rows


class _Keyboard:
    def __init__(self, keys: socket.socket) -> None:
        self._keys = keys
        self._rows: list[Row] = []

    def exchange(self, data: bytes | bytearray) -> bytes:
        pool.note((self.news(data), None, 0.0))
        line = wire.receive(self._keys)[0]
        return b"" if line == b"\0" else line

    def close_input(self) -> None:
        """The judge has no more to say, but it may still be listening."""

    def restart(self) -> None:
        self._rows.append(Row("restart", 0, b""))

    def finish(self, data: bytes) -> None:
        self._rows = list(self.news(data))

    def news(self, data: bytes | bytearray) -> tuple[Row, ...]:
        rows, self._rows = self._rows, []
        return (*rows, *(Row("judge", 0, line) for line in bytes(data).splitlines()))


def _host(
    problem: Problem, test: Test, data: bytes, keys: int
) -> tuple[tuple[Row, ...], Ruling, float]:
    with socket.socket(fileno=os.dup(keys)) as connection:
        keyboard = _Keyboard(connection)
        held = hold_outside(problem, test, data, keyboard)
    return keyboard.news(held.unsent), decide(held.facts), held.score
