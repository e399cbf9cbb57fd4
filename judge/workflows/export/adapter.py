"""Speaks the Kattis validator protocol for a problem written for judge.

This file is copied into a package, beside the problem's code and the part of judge that it
imports, so it needs only Python 3.11 and may import nothing outside `validators.RUNTIME`.
"""

import json
import os
import select
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from judge.engine.authored import load_function, load_interactor
from judge.protocol.checkers import Comparison
from judge.protocol.interactor import Session, checked_score
from judge.protocol.reader import AnswerReader, OutputReader, Reader
from judge.protocol.rejections import Halted, InvalidData, WrongAnswer
from judge.protocol.script import Script

ACCEPTED, REJECTED = 42, 43
_HERE = Path(__file__).parent
_LATER_PASS = b"judge-later-pass\n"


class _NextPass(BaseException):
    pass


class _StandardStreams:
    """Each pass is a new validator, so earlier passes are replayed before this one is played."""

    def __init__(self, earlier: list[bytes], output_fd: int) -> None:
        self.heard = bytearray()
        self._earlier = [iter([output]) for output in earlier]
        self._output: int | None = output_fd
        self._unsent = bytearray()
        self._ending = False
        os.set_blocking(output_fd, False)  # a solution may write a lot before it reads

    def exchange(self, data: bytes | bytearray) -> bytes:
        if self._earlier:
            return next(self._earlier[0], b"")
        self.deliver(data)
        while self._unsent and self._output and not select.select([0], [self._output], [])[0]:
            self.deliver(b"")
        chunk = os.read(0, 1 << 16)
        self.heard += chunk
        return chunk

    def deliver(self, data: bytes | bytearray) -> None:
        if self._output is None:
            return
        self._unsent += data
        try:
            while self._unsent:
                del self._unsent[: os.write(self._output, self._unsent)]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent.clear()
        if self._ending:
            os.close(self._output)
            self._output = None

    def close_input(self) -> None:
        self._ending = not self._earlier

    def finish(self) -> None:
        if not self._earlier:
            raise _NextPass
        del self._earlier[0]


def _interact(path: Path, test: bytes, feedback: Path, output_fd: int) -> float | None:
    """The score, if this is the last pass and the interactor names one."""
    earlier: list[bytes] = []
    if test.startswith(_LATER_PASS):
        test, *earlier = map(bytes.fromhex, json.loads(test[len(_LATER_PASS) :]))
    channel = _StandardStreams(earlier, output_fd)
    session = Session(load_interactor(path), test, lambda: channel)
    try:
        return session.run()
    except WrongAnswer:
        channel.deliver(session.dialogue.take_outbox())
        raise
    except _NextPass:
        state = [part.hex() for part in (test, *earlier, bytes(channel.heard))]
        (feedback / "nextpass.in").write_bytes(_LATER_PASS + json.dumps(state).encode())
        return None


def _check(settings: dict[str, Any], test: bytes, answer: bytes) -> float | None:
    output = sys.stdin.buffer.read()
    if "comparison" in settings:
        Comparison(**settings["comparison"]).check(output, answer)
        return None
    reader = OutputReader(output)
    check = load_function(_HERE / settings["checker"], "check", "test", "output", "answer")
    score = checked_score(check(Reader(test), reader, AnswerReader(answer)))
    reader.end()
    return score


def _judge_output(settings: dict[str, Any], arguments: list[str]) -> int:
    test, answer, feedback = map(Path, arguments[:3])
    output_fd = os.dup(1)
    os.dup2(2, 1)  # an author's `print` must not reach the solution
    try:
        if "interactor" in settings:
            score = _interact(
                _HERE / settings["interactor"], test.read_bytes(), feedback, output_fd
            )
        else:
            score = _check(settings, test.read_bytes(), answer.read_bytes())
    except WrongAnswer as error:
        (feedback / "judgemessage.txt").write_text(f"{error}\n", "utf-8", "backslashreplace")
        return REJECTED
    if score is not None and score < 1:
        (feedback / "score_multiplier.txt").write_text(f"{score:.9f}\n")
    return ACCEPTED


def _judge_input(settings: dict[str, Any], arguments: list[str]) -> int:
    test = sys.stdin.buffer.read()
    try:
        if "validator" in settings:
            reader = Reader(test)
            validate = load_function(_HERE / settings["validator"], "validate", "test", "group")
            validate(reader, " ".join(arguments))
            reader.end()
        elif "interactor" in settings:
            Session(
                load_interactor(_HERE / settings["interactor"]), test, Script(pause=True).start
            ).run()
    except Halted:
        pass  # it read the test and now waits for a solution
    except InvalidData as error:
        print(error, file=sys.stderr)
        return REJECTED
    return ACCEPTED


_ROLES: dict[str, Callable[[dict[str, Any], list[str]], int]] = {
    "input": _judge_input,
    "output": _judge_output,
}

if __name__ == "__main__":
    _settings = json.loads((_HERE / "settings.json").read_text())
    sys.exit(_ROLES[_settings["role"]](_settings, sys.argv[1:]))
