"""What the exit code and the messages of another judge's program mean."""

import re
from typing import NamedTuple

from judge.protocol.rejections import BadQuery, EarlyExit, ExtraOutput, WrongAnswer
from judge.protocol.text import printable

_TESTLIB = re.compile(
    r"(?m)^(?:(wrong answer|wrong output format|unexpected eof|FAIL)"
    r"|points ([0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?)|partially correct \(([0-9]{1,9})\)) ?(.*)"
)
_TESTLIB_CODES = {1: "wrong answer", 2: "wrong output format", 4: "dirt", 8: "unexpected eof"}
_FULL_PARTIAL = 200  # the scale of `_pc`
_CRASH = re.compile(r"(?m)^(?:Traceback \(most recent|Exception in thread|\w*SyntaxError:)")
_TOO_MANY = re.compile(
    r"(?i)too many (?:quer|quest|guess|moves|oper|requ)|quer\w+ limit"
    r"|(?:exceed|more than)\D{0,30}\d* ?(?:quer|quest|guess)|(?:queries|guesses)\D{0,20}exceed"
)
_RAN_DRY = re.compile(
    r"(?i)\beof\b|end of (?:file|input|output|stream)|no (?:more )?(?:input|output)"
    r"|(?:could ?n.t|could not|can ?not|failed to|unable to) read|read.{0,20}fail"
)
_SURPLUS = re.compile(r"(?i)(?:trailing|extra|additional) (?:\w+ )?(?:output|input|inform|data)")
_SENTENCE = re.compile(r"(?!/).{0,200}?[^\W\d]{2}")


class Opinion(NamedTuple):
    kind: str  # "accepts", "rejects", "misreads" (a presentation error) or "fails"
    message: str = ""
    points: float | None = None
    share: float | None = None  # of the test's worth


class OverLimit(WrongAnswer):
    reason = "query-limit"


def of_kattis(code: int, stderr: str, judge_message: str) -> Opinion:
    if code not in (42, 43):
        return Opinion("fails", f"exited with code {code}; a validator must exit with 42 or 43")
    return Opinion("accepts" if code == 42 else "rejects", _last_line(judge_message or stderr))


def of_testlib(code: int, stderr: str) -> Opinion:
    for found in _TESTLIB.finditer(stderr):
        word, points, partial, message = found.groups()
        if partial and code in (int(partial) % 256, (int(partial) + 50) % 256):
            return Opinion("accepts", message, share=min(int(partial) / _FULL_PARTIAL, 1))
        if points and code == 7:
            return Opinion("accepts", message, points=float(points))
        if word == "FAIL" and code:
            return Opinion("fails", f"failed: {message}")
        if word and code:
            return Opinion("rejects" if word == "wrong answer" else "misreads", message or word)
    if code == 0:
        return Opinion("accepts")
    if code not in _TESTLIB_CODES or _CRASH.search(stderr):
        return Opinion("fails", f"exited with code {code}: {_last_line(stderr)}".removesuffix(": "))
    return Opinion("rejects" if code == 1 else "misreads", _last_line(stderr))


def of_codejam(code: int, stderr: str) -> Opinion:
    if code == 0:
        return Opinion("accepts")
    if "JUDGE_ERROR" in stderr or _CRASH.search(stderr):
        return Opinion("fails", f"failed: {_last_line(stderr)}")
    return Opinion("rejects", " ".join(stderr.strip().split("\n")[-3:]))


def rejection(opinion: Opinion, *, interactive: bool, saw_end: bool, mute: bool) -> WrongAnswer:
    """These programs give no reason, so it is read from their words. No verdict rests on it."""
    message, kind = printable(opinion.message), WrongAnswer
    if _SURPLUS.search(message):
        kind = ExtraOutput
    elif (saw_end or not interactive) and (mute or _RAN_DRY.search(message)):
        kind = EarlyExit
    elif interactive and _TOO_MANY.search(message):
        kind = OverLimit
    elif interactive and opinion.kind == "misreads":
        kind = BadQuery
    if interactive and kind is EarlyExit:
        message = f"the solution ended too early: {message}".removesuffix(": ")
    speaker = "interactor" if interactive else "checker"
    error = kind(message or f"the {speaker} rejected the solution without a message")
    error.cut_short = saw_end
    return error


def _last_line(text: str) -> str:
    """The last that reads like a sentence, and not a stray quote or path."""
    lines = [line.strip() for line in text.strip().split("\n")[-10:]]
    return next((line for line in reversed(lines) if _SENTENCE.match(line)), lines[-1])
