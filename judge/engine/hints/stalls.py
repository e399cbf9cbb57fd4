"""Hints for a dialogue that fell out of step."""

from collections.abc import Iterator

from judge.engine.hints import idioms, probes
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
        yield _deadlock(case)
    elif case.result.reason == "idle" and (stuck := _stuck_line(case)):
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


def _deadlock(case: Case) -> str:
    if stuck := _stuck_line(case):
        return stuck
    exchanges = case.exchanges
    if unfinished := exchanges.solution.rpartition(b"\n")[2].strip():
        return f"The solution wrote {quote(unfinished)} with no newline. End every query with one."
    last = case.last_query()
    rows = list(exchanges.rows(exchanges.count, exchanges.count))
    reply = rows[-1].text if rows and rows[-1].speaker == "judge" else None
    if last and reply is None:
        return _no_reply(case, last)
    if not last and (idiom := case.source_has(idioms.READS_EVERYTHING)):
        return (
            f"The solution reads more than was sent: {idiom} waits for the end of the input, which "
            "does not come in a dialogue. Read one line at a time."
        )
    if idiom := case.source_has(idioms.SKIPS_WHITE_SPACE):
        return (
            f"The solution reads more than was sent: the white space that ends {idiom}) makes it "
            "wait for the next token. Remove it from the format."
        )
    if case.family in idioms.OWN_BUFFER and (
        idiom := case.source_has(idioms.OWN_BUFFER[case.family])
    ):
        return _likely_stuck(case, idiom)
    if reply is None:
        return "The solution is waiting for input, but in this problem it must write first."
    return (
        f"The solution reads more than was sent. It has had all of the judge's last line, "
        f"{quote(reply)}, and nothing follows until it writes a query."
    )


def _stuck_line(case: Case) -> str:
    def is_awaited(line: bytes) -> bool:
        command = case.command_of(line)
        return command is None or command.ends or command.replies is not False

    lines = [] if case.trial.tty else probes.withheld_lines(case, is_awaited)
    if not lines:
        return ""
    awaited = next(filter(is_awaited, lines), None)
    if awaited is None:
        return _no_reply(case, lines[-1])
    begun = bool(case.exchanges.solution.rpartition(b"\n")[2].strip())
    number = case.exchanges.count - begun + lines.index(awaited) + 1
    advice = idioms.for_language(idioms.FLUSH, case.family)
    return (
        f"For query {number}, the solution wrote {quote(awaited)} but did not flush it, so it "
        f"never arrived. {advice}"
    )


def _likely_stuck(case: Case, idiom: str) -> str:
    advice = idioms.for_language(idioms.FLUSH, case.family)
    hint = f"The likely cause is a query that was not flushed: {idiom} holds output back. {advice}"
    silent = [
        each.name for each in case.outcome.commands if each.replies is False and not each.ends
    ]
    if silent and case.exchanges.count:
        hint += f' If it does flush, check that it reads nothing after "{silent[0]}".'
    return hint


def _no_reply(case: Case, line: bytes) -> str:
    command = case.command_of(line)
    if command and command.replies is False and not command.ends:
        return (
            f'The solution waits for a reply to {quote(line)}, but "{command.name}" has no reply. '
            "Do not read after it."
        )
    return f"The solution is reading, but the judge has no reply to {quote(line)} and expects more."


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
