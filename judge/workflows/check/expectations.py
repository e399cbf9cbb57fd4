"""What a solution is meant to get, and the comment that says so."""

import math
import re
from pathlib import Path
from typing import NamedTuple, Protocol

from judge.engine.results import RunResult, deciding_test, plain_number
from judge.errors import UsageError, did_you_mean
from judge.files import read_plain
from judge.languages.build import LARGEST_SOURCE
from judge.protocol.text import quote
from judge.protocol.verdict import REASONS, Verdict

WRONG = "wrong"  # the folder of solutions that must fail

_COMMENT = re.compile(rb"(?i)judge:[ \t]*expect\b(.*)")
_COMMENT_START = re.compile(rb"^\W*$|\s(?:#|//|/\*)[ \t]*$")
_SCORE = re.compile(r"score=([0-9]{1,12}(?:\.[0-9]{1,12})?)")
_EXAMPLE = '"judge: expect WA query-limit"'


class Expectation(Protocol):
    @property
    def description(self) -> str:
        """As reports show it: `WA query-limit`."""

    @property
    def tolerated(self) -> frozenset[Verdict]:
        """The failures after which judging must go on."""

    def mismatch(self, run: RunResult, *, partial: bool = False) -> str:
        """What is not as expected, or nothing. A `partial` run has no score worth comparing."""


class Declared(NamedTuple):
    """A verdict, and perhaps its reason and the score."""

    verdict: Verdict = Verdict.AC
    reason: str | None = None
    score: float | None = None
    must_lose_points: bool = False

    @property
    def description(self) -> str:
        return _describe(self.verdict, self.reason, self.score)

    @property
    def tolerated(self) -> frozenset[Verdict]:
        return frozenset()  # what a failure rules out cannot change the score

    def mismatch(self, run: RunResult, *, partial: bool = False) -> str:
        same_ruling = run.verdict == self.verdict and self.reason in (None, run.reason)
        if same_ruling and self == Declared():
            return _shortfall(run, partial)
        if same_ruling and partial:
            return ""
        if same_ruling and (self.score is None or abs(self.score - run.score) < 0.005):
            full_marks = run.verdict == Verdict.AC and run.score == run.max_score
            misplaced = self.must_lose_points and full_marks
            return f"it gets full marks, so it does not belong in {WRONG}/" if misplaced else ""
        scored = self.score is not None and not partial
        got = _describe(run.verdict, run.reason, run.score if scored else None)
        test = deciding_test(run)
        place = f" on {test.name}" if test and not same_ruling else ""
        return f"expected {self.description}, got {got}{place}"


def _shortfall(run: RunResult, partial: bool) -> str:
    """An accepted solution whose comment names no score must get all of it."""
    weak = next((f" on {test.name}" for test in run.tests if test.score < 1), "")
    if partial:
        return f"expected full marks, got less{weak}" if weak else ""
    if not math.isfinite(run.max_score) or abs(run.max_score - run.score) < 0.005:
        return ""
    got, best = plain_number(run.score), plain_number(run.max_score)
    return (
        f"expected the full score of {best}, got AC with {got}; "
        f'if that is meant, add the comment "judge: expect AC score={got}"'
    )


def declared_in(path: Path, *, wrong: bool) -> Declared:
    """`wrong` says whether the file is in `wrong/`. Raises UsageError."""
    comments = _comments(path)
    if not comments:
        if wrong:
            raise UsageError(f"{path}: a solution in {WRONG}/ needs a comment such as {_EXAMPLE}")
        return Declared()
    line, words = comments[0]
    if len(comments) > 1:
        raise UsageError(f"{path}:{comments[1][0]}: line {line} already says what to expect")
    try:
        declared = _parse(words)
    except ValueError as error:
        raise UsageError(f"{path}:{line}: {error}") from None
    if declared.verdict != Verdict.AC and not wrong:
        raise UsageError(f"{path}:{line}: a solution that is expected to fail belongs in {WRONG}/")
    if wrong and declared == Declared():
        raise UsageError(f"{path}:{line}: a solution in {WRONG}/ must fail or lose points")
    return declared._replace(must_lose_points=wrong)


def _comments(path: Path) -> list[tuple[int, list[str]]]:
    """The line and the words of the first two `judge: expect` comments."""
    text = read_plain(path, UsageError, LARGEST_SOURCE)
    comments: list[tuple[int, list[str]]] = []
    for found in _COMMENT.finditer(text):
        start = text.rfind(b"\n", 0, found.start()) + 1
        if _COMMENT_START.search(text[start : found.start()][-200:]):
            words = found[1][:200].decode(errors="replace").partition("*/")[0]
            words = re.sub(r"\s*=\s*", "=", words).rstrip(" \t\"'*)-}")
            comments.append((text.count(b"\n", 0, start) + 1, words.split()))
            if len(comments) == 2:
                break
    return comments


def _parse(words: list[str]) -> Declared:
    verdicts = [verdict.value for verdict in Verdict if verdict not in (Verdict.JE, Verdict.RAN)]
    first, *rest = words or [""]
    if first.upper() == Verdict.JE:
        raise ValueError("JE is a fault of the problem, so no solution can expect it")
    if first.upper() == Verdict.RAN:
        raise ValueError("RAN means that nothing was checked, so no solution can expect it")
    if first.upper() not in verdicts:
        raise ValueError(f"expected a verdict ({', '.join(verdicts)}), got {quote(first)}")
    declared = Declared(Verdict(first.upper()))
    reasons = REASONS[declared.verdict]
    for word in rest:
        if (score := _SCORE.fullmatch(word)) and declared.score is None:
            declared = declared._replace(score=float(score[1]))
        elif word in reasons and declared.reason is None:
            declared = declared._replace(reason=word)
        else:
            options = f"one reason ({', '.join(reasons)}) or " if reasons else ""
            advice = "" if word in reasons else did_you_mean(word, reasons)
            raise ValueError(
                f"after {declared.verdict}, expected {options}one score=N, "
                f"got {quote(word)}{advice}"
            )
    return declared


def _describe(verdict: Verdict, reason: str | None, score: float | None) -> str:
    points = None if score is None else f"score={plain_number(score)}"
    return " ".join(filter(None, (verdict.value, reason, points)))
