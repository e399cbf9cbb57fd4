"""Plays a transcript to the problem's interactor again, to see the hidden state on the way."""

import contextlib
from collections.abc import Callable
from itertools import zip_longest
from typing import Any, TypeVar

from judge.engine.diagnosis import positions_in
from judge.engine.faults import Fault, guarded
from judge.engine.results import Excerpt
from judge.errors import UsageError
from judge.formats.authored import load_interactor
from judge.formats.problem import InteractorRules, Problem, Test
from judge.process.pool import Pool
from judge.protocol.budget import Budget
from judge.protocol.exchanges import Exchanges, Row
from judge.protocol.rejections import Halted, InvalidData, WrongAnswer
from judge.protocol.script import Script
from judge.protocol.session import Session
from judge.protocol.text import quote
from judge.protocol.transcript import Transcript
from judge.protocol.verdict import Verdict
from judge.workflows.hosting import State, in_full, revealed

_Result = TypeVar("_Result")

# Sees the state after a query, and returns the next query to see. None ends the replay.
Observer = Callable[[int, State, Budget], int | None]


def hidden_at(problem: Problem, transcript: Transcript, query: int) -> tuple[Excerpt, ...]:
    """The state once the query has been handled, with very long lists cut to what it names."""
    return in_worker(_hidden_at, problem, transcript, query)


def in_worker(job: Callable[..., _Result], *arguments: Any) -> _Result:
    """The problem's code runs only in workers, where it can be timed and cannot print."""
    with Pool(1) as pool:
        result: _Result = pool.call(job, *arguments)
    return result


def replay(problem: Problem, transcript: Transcript, first: int, observe: Observer) -> None:
    """Raises UsageError if the problem no longer holds this dialogue. For workers only."""
    if not isinstance(problem.rules, InteractorRules):
        raise UsageError(f"{problem.name} has no Python interactor, so its state cannot be shown")
    test = Test(transcript.header.test, transcript.input)
    channel = _Observed(transcript.exchanges, first, observe)
    with guarded("interactor", problem, test):
        session = Session(load_interactor(problem.rules.path), transcript.input, channel)
    channel.session = session
    ending = "the interactor ends the dialogue"
    try:
        with guarded("interactor", problem, test, lambda: session.dialogue.query_number):
            try:
                session.run()
            except WrongAnswer as error:
                ending = str(error)
            except InvalidData as error:
                raise _diverged(problem, f"it refuses the test's input: {error}") from None
            channel.look()
    except Halted:
        ending = ""
    except Fault:
        if transcript.header.verdict != Verdict.JE:
            raise
        with guarded("interactor", problem, test), contextlib.suppress(Halted):
            channel.look()
    session.dialogue.take_outbox()
    if cause := _difference(transcript, session, ending):
        raise _diverged(problem, cause)


class _Observed(Script):
    """Gives one line at a time, so that each wait for a line is a moment between two queries."""

    session: Session

    def __init__(self, exchanges: Exchanges, first: int, observe: Observer) -> None:
        super().__init__(*exchanges.passes())
        self._due = first
        self._observe = observe

    def exchange(self, data: bytes | bytearray) -> bytes:
        if self.session.dialogue.query_number >= self._due:
            self.look()
        return super().exchange(data)

    def look(self) -> None:
        session = self.session
        due = self._observe(session.dialogue.query_number, revealed(session), session.budget)
        if due is None:
            raise Halted
        self._due = due


def _hidden_at(problem: Problem, transcript: Transcript, query: int) -> tuple[Excerpt, ...]:
    header = transcript.header
    message = header.message if query == header.marked_query else ""
    named = positions_in(message, tuple(transcript.exchanges.rows(query, query)))
    found: list[Excerpt] = []

    def observe(number: int, state: State, budget: Budget) -> int | None:
        found[:] = in_full(state, named)
        return None if number >= query else query

    replay(problem, transcript, query, observe)
    return tuple(found)


def _difference(transcript: Transcript, session: Session, ending: str) -> str:
    """How the replay left the stored dialogue, if it did. `ending` is empty if it was halted."""
    header, stored = transcript.header, transcript.exchanges
    reached = session.dialogue.query_number
    said = session.dialogue.recording.judge.read()
    # Neither is cut at the same byte: a stopped run misses the last replies, and so does a halt.
    if not said.startswith(stored.judge) and not (
        stored.judge.startswith(said) and said.count(b"\n") >= stored.replies_by(reached)
    ):
        again = Exchanges.of(session.dialogue.recording)
        for old, new in zip_longest(stored.rows(0, reached), again.rows(0, reached)):
            if old != new:
                number = min(row.number for row in (old, new) if row)
                place = f"after query {number}" if number else "at the start"
                return f"{place} the judge sent {_reply(old)}, and now it sends {_reply(new)}"
    # With any other verdict, the interactor may have given up on lines that are stored.
    was_all_read = header.verdict in (Verdict.AC, Verdict.WA)
    if ending and was_all_read and reached < (header.marked_query or stored.count):
        return f"it now stops at query {reached}: {ending}"
    return ""


def _reply(row: Row | None) -> str:
    return quote(row.text) if row and row.speaker == "judge" else "nothing"


def _diverged(problem: Problem, cause: str) -> UsageError:
    return UsageError(
        f"{problem.path} no longer replays to this transcript's dialogue: {cause}. "
        "The problem has changed, or its interactor is not deterministic"
    )
