"""Holds one test's dialogue with a solution end that has no limits: a debuggee, or a person.

This is all that `debug` and `play` know of a problem's rules.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from judge.engine.diagnosis import excerpts
from judge.engine.faults import Fault, guarded
from judge.engine.results import Excerpt
from judge.formats.authored import describe_crash, load_interactor
from judge.formats.problem import InteractorRules, Problem, Test
from judge.protocol.commands import commands_of
from judge.protocol.dialogue import Channel
from judge.protocol.rejections import Halted, WrongAnswer
from judge.protocol.session import Session
from judge.protocol.text import shorten
from judge.protocol.verdict import Facts, Finding

State = Mapping[str, object]

_WHOLE_LIST = 1000


class Held(NamedTuple):
    """Where the dialogue stood when it ended, or when the channel halted it."""

    facts: Facts = Facts()  # only a fault, a rejection or an ending
    halted: bool = False
    score: float = 0.0
    unsent: bytes = b""  # the judge's last words, which no exchange has delivered
    spent: int | None = None  # in the current case
    limit: int | None = None
    commands: tuple[tuple[str, str], ...] = ()  # the usage and the summary of each
    reveal: Callable[[], State] = dict


def hold(
    problem: Problem, test: Test, data: bytes, channel: Channel, waits: Callable[[], int] = int
) -> Held:
    """For workers only. `waits` must grow for as long as the channel keeps the judge waiting."""
    rules = problem.rules
    assert isinstance(rules, InteractorRules)
    with guarded("interactor", problem, test):
        session = Session(load_interactor(rules.path), data, channel)
    try:
        with guarded("interactor", problem, test, lambda: (session.dialogue.query_number, waits())):
            held = Held(score=session.run())
    except WrongAnswer as error:
        held = Held(rejected(error))
    except Fault as fault:
        held = Held(Facts(fault=fault.finding))
    except Halted:
        held = Held(halted=True)
    commands = commands_of(type(session.interactor))
    return held._replace(
        unsent=session.dialogue.take_outbox(),
        spent=session.budget.spent,
        limit=session.budget.limit,
        commands=tuple((command.usage, command.summary) for command in commands),
        reveal=lambda: revealed(session),
    )


def rejected(error: WrongAnswer) -> Facts:
    finding = Finding(error.reason, shorten(str(error), 500) or "the answer is wrong")
    return Facts(ending=finding) if error.cut_short else Facts(rejection=finding)


def revealed(session: Session) -> State:
    try:
        return dict(session.interactor.reveal())
    except Exception as error:  # the state may be half made at this moment
        return {"reveal()": describe_crash(error)[0]}


def in_full(state: State, positions: list[int]) -> Iterator[Excerpt]:
    """More than the failure panel has room for: each list whole, or around every position."""
    for name, value in state.items():
        (brief,) = excerpts({name: value}, positions)
        if not isinstance(value, list | tuple):
            yield brief
        elif len(value) <= _WHOLE_LIST:
            yield brief._replace(first=1, items=tuple(shorten(str(item), 20) for item in value))
        else:
            for position in dict.fromkeys(brief.marked or (1,)):
                yield from excerpts({name: value}, [position, *brief.marked])
