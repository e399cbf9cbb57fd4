"""Keeps what an `@answer` returns from being meant as a verdict and sent as a reply."""

import dis
import inspect
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from judge.protocol.commands import AuthorMistake

_ENDS_ITS_BLOCK = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS")


def may_be_a_verdict(method: Callable[..., object], reply: object, *, passed_on: bool) -> bool:
    """A reply says nothing of the answer if it never varies, or is `passed_on` to another copy."""
    if type(reply) not in (str, bytes, int, list, tuple):
        raise mistaken_reply(method, reply)
    return not (passed_on or _has_one_result(inspect.unwrap(method)))


def mistaken_reply(method: Callable[..., object], reply: object) -> AuthorMistake:
    return AuthorMistake(
        method,
        f"returned {reply!r:.40}, which may be meant as a verdict; raise WrongAnswer to "
        "reject, return a score from interact, and call self.send to reply",
    )


@cache
def _has_one_result(function: Callable[..., object]) -> bool:
    """Whether every way out that is no exception returns the same constant."""
    results = set()
    for before, step in pairwise(_reachable(function)):
        if step.opname == "RETURN_CONST":
            results.add(repr(step.argval))
        elif step.opname == "RETURN_VALUE":
            if step.is_jump_target or before.opname not in ("LOAD_CONST", "LOAD_SMALL_INT"):
                return False
            results.add(repr(before.argval))
    return len(results) == 1


def _reachable(function: Callable[..., object]) -> Iterator[dis.Instruction]:
    """Exports also run on Python 3.9, which leaves a dead `return None` at the end."""
    steps = list(dis.get_instructions(function))
    jumps = (
        step.argval
        for before, step in pairwise(steps)
        if step.opcode in (*dis.hasjrel, *dis.hasjabs)
        and (step.is_jump_target or before.opname not in _ENDS_ITS_BLOCK)
    )
    is_dead = len(steps) > 2 and steps[-3].opname in _ENDS_ITS_BLOCK and steps[-2].argval is None
    return iter(steps[:-2] if is_dead and steps[-2].offset not in jumps else steps)
