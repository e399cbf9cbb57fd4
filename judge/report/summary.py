"""The last line of `judge run`: the verdict, how many tests passed, and the score."""

import math

from judge.engine.grading import Grading, is_open_ended, with_raw_points
from judge.engine.results import GroupScore, RunResult, plain_number
from judge.engine.submission import Submission
from judge.protocol.scoring import percent
from judge.protocol.text import plural, printable
from judge.protocol.verdict import CLEAN, Verdict
from judge.report.console import PARTIAL_TITLE, verdict_title


def summary(submission: Submission, run: RunResult) -> tuple[tuple[str, str], str]:
    # An input of the user's own never had a score to complete.
    is_subset = not run.complete and not all(test.supplied_as for test in submission.tests)
    title = verdict_title(run.verdict)
    if run.is_partial:
        title = PARTIAL_TITLE
    elif is_subset and run.verdict == Verdict.AC:
        title = "Incomplete", "bold cyan"
    text = ", ".join(filter(None, (_count(submission, run), _score(submission, run))))
    if is_subset and run.verdict != Verdict.RAN:
        text += f"; no total without {plural(run.left_out, 'more test')}"
    return title, f": {text}"


def _count(submission: Submission, run: RunResult) -> str:
    total = len(submission.tests)
    passed = (
        f"{sum(it.verdict == Verdict.AC for it in run.tests)} of {plural(total, 'test')} passed"
    )
    if not (unchecked := sum(test.verdict == Verdict.RAN for test in run.tests)):
        return passed
    ran = f"{plural(unchecked, 'test')} ran with no verdict"
    return ran if unchecked == total else f"{passed}, {ran}"


def _score(submission: Submission, run: RunResult) -> str:
    root, raw = submission.problem.grading, with_raw_points(run.tests)
    if root is None and run.is_partial:
        return f"score {plain_number(run.score)} of {plain_number(run.max_score)}"
    if root is None or any(test.verdict == Verdict.RAN for test in run.tests):
        return _raw_points(run)
    groups = {group.name: group for group in root.groups()}
    parts = ", ".join(_group(it, groups[it.name], root, raw) for it in run.groups if it.complete)
    if math.isnan(run.score):
        own = _raw_points(run) if is_open_ended(root, raw) else _weakest(run)
        return ", ".join(filter(None, (own, parts)))
    total = f"score {plain_number(run.score)}"
    if root.minimizes:
        total += ", lower is better"
    elif _has_maximum(root, run.max_score, raw):
        total += f" of {plain_number(run.max_score)}"
    return f"{total} ({parts})" if parts else total


def _group(score: GroupScore, group: Grading, root: Grading, raw: set[str]) -> str:
    text = f"{printable(score.name)} {plain_number(score.score)}"
    if _has_maximum(group, score.points, raw) and not root.minimizes:
        text += f"/{plain_number(score.points)}"
    if group.by_queries and score.verdict == Verdict.AC:
        text += f" at {score.queries} queries"
    return text


def _has_maximum(group: Grading, most: float, raw: set[str]) -> bool:
    return not is_open_ended(group, raw) and (math.isfinite(group.most) or bool(most))


def _raw_points(run: RunResult) -> str:
    """Of the tests that ran, if each has some. They have no direction."""
    points = [
        test.points
        for test in run.tests
        if test.points is not None and not test.out_of and test.verdict in CLEAN
    ]
    if not points or len(points) < len(run.tests):
        return ""
    total = sum(points)
    if len(points) == 1:
        return f"{plain_number(total)} points"
    return f"{plain_number(total)} points in these tests, mean {plain_number(total / len(points))}"


def _weakest(run: RunResult) -> str:
    passed = (test for test in run.tests if test.verdict == Verdict.AC and test.score < 1)
    if weakest := min(passed, key=lambda test: test.score, default=None):
        return f"test {printable(weakest.name)} earned only {percent(weakest.score)}"
    return ""
