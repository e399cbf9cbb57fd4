"""Hints for a dialogue that fell out of step."""

from collections.abc import Iterator

from judge.engine.hints import deadlocks, idioms, probes
from judge.engine.hints.case import Case
from judge.engine.hints.crashes import END_OF_INPUT
from judge.protocol.text import quote
from judge.protocol.verdict import Verdict


def hints(case: Case) -> Iterator[str]:
    if not case.trial.problem.is_interactive:
        return
    if case.outcome.jammed:
        yield "The solution keeps writing and never reads the judge's replies, so both are stuck."
        return
    if _outstayed(case):
        advice = idioms.for_language(idioms.EXIT, case.family)
        yield f"The dialogue was over, but the solution did not exit. {advice}"
        return
    if case.result.reason == "deadlock":
        yield deadlocks.explain(case)
    elif case.result.reason == "idle" and (stuck := deadlocks.stuck_line(case)):
        yield stuck  # some systems cannot tell a deadlock from sleep
    if case.result.verdict in (Verdict.WA, Verdict.RTE, Verdict.ILE):
        yield from _spoke_first(case)


def _outstayed(case: Case) -> bool:
    outcome, verdict = case.outcome, case.result.verdict
    if not outcome.concluded:
        return False
    if verdict == Verdict.WA:
        return outcome.rejection is not None and not outcome.rejection.cut_short
    if verdict == Verdict.RTE:
        return bool(END_OF_INPUT.search(case.stderr))
    # A solution that was merely slow did exit.
    spun = outcome.ending.usage.stopped_for == "cpu"
    return verdict == Verdict.ILE or (verdict == Verdict.TLE and spun)


def _spoke_first(case: Case) -> Iterator[str]:
    exchanges = case.exchanges
    opening = next(exchanges.rows(0, 0), None)
    if opening is None or not exchanges.solution.strip() or case.outcome.concluded:
        return
    first = next(exchanges.rows(1, 1)).text.strip()
    if case.outcome.commands and case.command_of(first) is None:
        return  # stray text, which has its own hint
    if probes.unprompted_output(case).strip():
        yield (
            f"The solution wrote {quote(first)} before it read the judge's first line, "
            f"{quote(opening.text)}. Read that first, or it will be taken for a reply."
        )
