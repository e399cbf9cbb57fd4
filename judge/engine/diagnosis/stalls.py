"""Hints for a dialogue that fell out of step."""

from collections.abc import Iterator

from judge.engine.diagnosis import deadlocks, idioms, probes
from judge.engine.diagnosis.crashes import END_OF_INPUT
from judge.engine.diagnosis.failure import Failure
from judge.protocol.text import quote
from judge.protocol.verdict import Verdict


def hints(failure: Failure) -> Iterator[str]:
    if not failure.trial.problem.referee.interactive:
        return
    if any(copy.jammed for copy in failure.match.solutions.copies):
        yield "The solution keeps writing and never reads the judge's replies, so both are stuck."
        return
    if _outstayed(failure):
        advice = idioms.for_language(idioms.EXIT, failure.family)
        yield f"The dialogue was over, but the solution did not exit. {advice}"
        return
    if failure.result.reason == "deadlock":
        yield deadlocks.explain(failure)
    elif failure.result.reason == "idle" and (stuck := deadlocks.stuck_line(failure)):
        yield stuck  # some systems cannot tell a deadlock from sleep
    if failure.result.verdict in (Verdict.WA, Verdict.RTE, Verdict.ILE):
        yield from _spoke_first(failure)


def _outstayed(failure: Failure) -> bool:
    outcome, verdict = failure.outcome, failure.result.verdict
    if not failure.match.concluded:
        return False
    if verdict == Verdict.WA:
        return outcome.rejection is not None and not outcome.rejection.cut_short
    if verdict == Verdict.RTE:
        return bool(END_OF_INPUT.search(failure.stderr))
    # A solution that was merely slow did exit.
    spun = failure.ending.usage.stopped_for == "cpu"
    return verdict == Verdict.ILE or (verdict == Verdict.TLE and spun)


def _spoke_first(failure: Failure) -> Iterator[str]:
    exchanges = failure.exchanges
    opening = next(exchanges.rows(0, 0), None)
    if opening is None or not exchanges.solution.strip() or failure.match.concluded:
        return
    first = next(exchanges.rows(1, 1)).text.strip()
    if failure.commands and failure.command_of(first) is None:
        return  # stray text, which has its own hint
    if probes.unprompted_output(failure).strip():
        yield (
            f"The solution wrote {quote(first)} before it read the judge's first line, "
            f"{quote(opening.text)}. Read that first, or it will be taken for a reply."
        )
