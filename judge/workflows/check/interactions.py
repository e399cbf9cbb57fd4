"""Plays a sample's `.interaction` file against the interactor."""

import contextlib
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from judge.engine.faults import guarded
from judge.errors import ProblemError
from judge.files import read_plain
from judge.formats.authored import load_interactor
from judge.formats.problem import InteractorRules, Problem, Test
from judge.protocol.rejections import Halted, WrongAnswer
from judge.protocol.script import Script
from judge.protocol.session import Session
from judge.protocol.text import quote


class _Reply(NamedTuple):
    text: bytes
    after: int  # queries
    line: int = 0


def rehearse(problem: Problem, rules: InteractorRules, test: Test, data: bytes) -> None:
    """Lets the interactor read the test, and plays the test's dialogue if it has one."""
    file = test.input.with_suffix(".interaction") if isinstance(test.input, Path) else None
    if file and file.is_file():
        _replay(problem, rules, test, data, file)
        return
    with contextlib.suppress(Halted, WrongAnswer), guarded("interactor", problem, test):
        Session(load_interactor(rules.path), data, Script(pause=True)).run()


def _replay(problem: Problem, rules: InteractorRules, test: Test, data: bytes, file: Path) -> None:
    passes, shown, query_lines = _parse(file)
    sent: list[_Reply] = []

    def listen(speaker: str, number: int, text: bytes) -> None:
        if speaker == "judge" and text.strip():
            sent.append(_Reply(text, number))

    try:
        with guarded("interactor", problem, test):
            session = Session(load_interactor(rules.path), data, Script(*passes), None, listen)
            session.run()
    except WrongAnswer as error:
        # A wrong reply before the rejection is the likelier mistake.
        count = min(len(shown), len(sent) - (session.interactor.error_reply is not None))
        _compare(file, shown[:count], sent[:count])
        line = query_lines[session.dialogue.query_number]
        raise ProblemError(f"{file}:{line}: the interactor rejects this sample: {error}") from None
    _compare(file, shown, sent)
    if unread := query_lines[session.dialogue.query_number + 1 :]:
        raise ProblemError(f"{file}:{unread[0]}: the interactor has finished before this line")


def _parse(file: Path) -> tuple[list[list[bytes]], list[_Reply], list[int]]:
    """The solution's lines pass by pass, the judge's lines, and the line of each query."""
    passes: list[list[bytes]] = [[]]
    replies, query_lines = [], [1]
    for number, line in enumerate(read_plain(file, ProblemError).split(b"\n"), 1):
        mark, text = line.lstrip()[:1], line.lstrip()[1:]
        if line.strip() == b"---":
            passes.append([])
        elif mark not in (b"", b"<", b">"):
            raise ProblemError(
                f'{file}:{number}: expected "<" before a line of the judge '
                f'or ">" before one of the solution, got {quote(line)}'
            )
        elif text.strip() and mark == b"<":
            replies.append(_Reply(text, len(query_lines) - 1, number))
        elif text.strip():
            passes[-1].append(text + b"\n")
            query_lines.append(number)
    return passes, replies, query_lines


def _compare(file: Path, shown: list[_Reply], sent: list[_Reply]) -> None:
    for written, real in zip_longest(shown, sent):
        if written is None:
            raise ProblemError(f"{file}: the interactor also sends {quote(real.text)} at the end")
        if real is None or real.text.split() != written.text.split():
            cause = f"sends {quote(real.text) if real else 'nothing more'}"
        elif written.after < real.after:
            cause = f"sends that only after query {real.after}"
        else:
            continue
        text = quote(written.text.strip())
        raise ProblemError(f"{file}:{written.line}: the sample has {text}; the interactor {cause}")
