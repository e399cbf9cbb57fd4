"""The one stream that feeds every display."""

from typing import NamedTuple

from judge.engine.results import RunResult, TestResult
from judge.engine.submission import Submission
from judge.errors import JudgeError


class Progress(NamedTuple):
    """Sent when the work under way changes, and ten times a second besides."""

    running: tuple[tuple[Submission, str], ...]  # a test's name, or empty for a build


class Spoken(NamedTuple):
    """A line of a verbose run, as it happens."""

    test: str
    speaker: str  # "solution", "judge", "stderr" or "restart"
    number: int
    text: bytes


class Tested(NamedTuple):
    """Sent in test order, and only for tests that count."""

    submission: Submission
    result: TestResult


class Finished(NamedTuple):
    submission: Submission
    result: RunResult


class Aborted(NamedTuple):
    """The submission cannot be judged: its compiler is missing, say."""

    submission: Submission
    error: JudgeError


Event = Progress | Spoken | Tested | Finished | Aborted
