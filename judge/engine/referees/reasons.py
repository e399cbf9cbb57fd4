"""A jury's program gives no reason for a rejection, so it is read from the program's words.

No verdict rests on it.
"""

import re

from judge.protocol.rejections import BadQuery, EarlyExit, ExtraOutput, QueryLimit, WrongAnswer
from judge.protocol.text import printable

_TOO_MANY = re.compile(
    r"(?i)too many (?:quer|quest|guess|moves|oper|requ)|quer\w+ limit"
    r"|(?:exceed|more than)\D{0,30}\d* ?(?:quer|quest|guess)|(?:queries|guesses)\D{0,20}exceed"
)
_RAN_DRY = re.compile(
    r"(?i)\beof\b|end of (?:file|input|output|stream)|no (?:more )?(?:input|output)"
    r"|(?:could ?n.t|could not|can ?not|failed to|unable to) read|read.{0,20}fail"
    r"|closed (?:output|stdout)|terminated (?:early|unexpectedly)"
)
_SURPLUS = re.compile(r"(?i)(?:trailing|extra|additional) (?:\w+ )?(?:output|input|inform|data)")


def with_reason(said: WrongAnswer, *, interactive: bool, saw_end: bool, mute: bool) -> WrongAnswer:
    """`saw_end`: it had met the end of the solution's output. `mute`: there was none."""
    message, kind = printable(str(said)), WrongAnswer
    if _SURPLUS.search(message):
        kind = ExtraOutput
    elif (saw_end or not interactive) and (mute or _RAN_DRY.search(message)):
        kind = EarlyExit
    elif interactive and _TOO_MANY.search(message):
        kind = QueryLimit
    elif interactive and isinstance(said, BadQuery):
        kind = BadQuery
    if interactive and kind is EarlyExit:
        message = f"the solution ended too early: {message}".removesuffix(": ")
    speaker = "interactor" if interactive else "checker"
    error = kind(message or f"the {speaker} rejected the solution without a message")
    error.cut_short = saw_end
    return error
