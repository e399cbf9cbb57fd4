"""The ways in which reading ends early. Each says who is to blame."""

from typing import NamedTuple, Self


class Difference(NamedTuple):
    """Where a batch output first differs from the answer."""

    line: int
    token: int
    expected: str
    found: str


class WrongAnswer(Exception):
    """Raise this from an interactor or a checker to reject the solution."""

    reason = "wrong-answer"
    cut_short = False  # the output simply stopped here, so a crash may be the real cause
    difference: Difference | None = None


class Malformed(WrongAnswer):
    """A line that breaks the protocol, as a typing mistake would."""

    cause = ""  # the message without its place

    def at(self, place: str) -> Self:
        self.cause = str(self)
        self.args = (f"{place}: {self.cause}",)
        return self


class BadQuery(Malformed):
    reason = "bad-query"


class OutOfRange(BadQuery):
    def __init__(self, message: str, value: float, low: float | None, high: float | None) -> None:
        super().__init__(message)
        self.value = value
        self.low = low
        self.high = high


class UnknownCommand(BadQuery):
    pass


class QueryLimit(WrongAnswer):
    reason = "query-limit"


class EarlyExit(WrongAnswer):
    reason = "early-exit"
    when = ""  # the message without what was expected
    cut_short = True


class ExtraOutput(Malformed):
    reason = "extra-output"


class InvalidData(Exception):
    """A test or an answer is not what the problem's own code expects."""

    def __init__(self, line: int, cause: str, stream: str = "test") -> None:
        super().__init__(f"line {line}: {cause}")
        self.line = line
        self.cause = cause
        self.stream = stream


class Halted(BaseException):
    """The channel gave up on the solution. No `except Exception` in an interactor may catch it."""


class Overrun(BaseException):
    """The problem's own code used up its time."""
