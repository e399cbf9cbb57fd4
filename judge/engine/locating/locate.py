"""Asks the question that fits the failure. This is a job of its own, after the verdict."""

import re
import time
from collections import Counter
from dataclasses import replace

from judge.engine import history
from judge.engine.diagnosis.crashes import THREAD_DIED
from judge.engine.locating import crash, culprit, hints, refusals, writes
from judge.engine.locating.inquiry import Inquiry
from judge.engine.locating.inspectors.base import NoLine, Stack
from judge.engine.locating.rerun import Rerun, State
from judge.engine.results import TestResult
from judge.engine.trial import Trial
from judge.protocol.places import Profile, Where
from judge.protocol.verdict import Verdict
from judge.units import KIB, format_duration

_OUT_OF_STEP = Verdict.WA, Verdict.RTE, Verdict.ILE
_JUDGED_WHOLE = (
    "No line is marked, because the dialogue came to its end, and nothing shows that the verdict "
    "is about its last line."
)
# No rerun sees into a buffer that the solution has written for itself. This only adds a doubt.
_OWN_FLUSH = re.compile(r"(?i)\b(?:void|fn|fun|function|def|func(?: \(.*?\))?) +\w*flush\w*\s*\(")
_SMALL_TEST = 16 * KIB
_SAMPLED_FOR = 0.5, 3.0  # seconds, on a small test and on any other
_LONG_NAP = 0.3  # seconds
_FEW_SAMPLES, _MANY_SAMPLES = 60, 400  # of the queries


def locate(trial: Trial, result: TestResult) -> TestResult:
    """The same result with its `where`, and with the hints that reruns bear out."""
    if result.transcript is None:
        return result
    inquiry, held_back = Inquiry(trial, result), None
    try:
        if result.verdict == Verdict.ILE and inquiry.scene.jammed:
            where = writes.of_query(inquiry, inquiry.transcript.exchanges.count)
        elif result.verdict == Verdict.ILE:
            where, held_back = (_naps(inquiry), None) if _kept_napping(inquiry) else _stall(inquiry)
        else:
            where = _QUESTIONS.get(result.verdict, lambda _: Where())(inquiry)
    except NoLine as reason:
        where = Where(remark=str(reason))
    inquiry.result = replace(inquiry.result, evidence=inquiry.result.evidence._replace(where=where))
    located = replace(inquiry.result, hints=tuple(_hints(inquiry, held_back)))
    if located != result:
        history.amend_transcript(located)
    return located


def _hints(inquiry: Inquiry, held_back: bytes | None) -> list[str]:
    result, scene = inquiry.result, inquiry.scene
    found = [*result.hints, *inquiry.hints]
    if refusal := refusals.hint(inquiry):
        return [refusal] if scene.stray else [refusal, *found]  # the text was not the user's
    if scene.stalled_in_dialogue:
        found += hints.of_stall(inquiry, result.evidence.where, held_back)
    if result.verdict == Verdict.RTE and not result.hints:
        found += hints.of_reading_on(inquiry)
    if scene.may_have_spoken_first and result.verdict in _OUT_OF_STEP and not scene.stray:
        found += hints.of_speaking_first(inquiry)
    return found


def profile(trial: Trial, result: TestResult) -> Profile:
    found = Profile(result.name, result.queries or 0)
    try:
        shares = writes.profile(Inquiry(trial, result), _MANY_SAMPLES) if result.transcript else ()
    except NoLine as reason:
        return found._replace(remark=str(reason))
    return found._replace(shares=shares, remark="" if shares else "No rerun could name a line.")


def _rejection(inquiry: Inquiry) -> Where:
    if frames := _dead_thread(inquiry):
        return inquiry.code.where(frames, "one of its threads crashed here")
    if inquiry.result.reason == "early-exit" and not inquiry.inspector.flushes_at_exit:
        inquiry.hints += hints.of_lost_output(_lost_output(inquiry))
    where, index = inquiry.result.evidence.where, None
    if inquiry.trial.problem.referee.interactive and not inquiry.result.evidence.marked_query:
        if (index := culprit.rejected_line(inquiry)) is not None:
            inquiry.result = culprit.marked(inquiry.result, inquiry.transcript, index)
        elif inquiry.scene.rejected_a_line:
            where = Where(remark="No line is marked, because no replay showed which was rejected.")
    if culprit.was_judged_whole(inquiry):
        evidence = inquiry.result.evidence._replace(marked_query=None, unread=0)
        inquiry.result = replace(inquiry.result, evidence=evidence)
        return Where(remark=_JUDGED_WHOLE)
    if number := inquiry.result.evidence.marked_query:
        where = writes.of_query(inquiry, number)
    elif index is not None:
        where = writes.of_blank_line(inquiry, index)
    if inquiry.result.reason == "query-limit":
        where = where._replace(spenders=writes.profile(inquiry, _FEW_SAMPLES)[:3])
    return where


def _dead_thread(inquiry: Inquiry) -> Stack:
    """An exception in any thread but the first leaves the exit code at 0."""
    evidence = inquiry.result.evidence
    was_rejected = evidence.marked_query or inquiry.scene.rejected_a_line
    if was_rejected or not THREAD_DIED.search(evidence.stderr):
        return ()
    return inquiry.code.frames(inquiry.inspector.crash(evidence.stderr, inquiry.trial.program))


def _lost_output(inquiry: Inquiry) -> bytes:
    def plan(again: Rerun) -> bytes:
        again.follow(inquiry.patience)
        return bytes(again.output[len(written) :]) if again.has_caught_up else b""

    written = inquiry.script().dialogue.written
    return inquiry.rerun(plan, eager=True)[0]


def _time_limit(inquiry: Inquiry) -> Where:
    is_small = len(inquiry.transcript.input) < _SMALL_TEST
    return _sampled(inquiry, min(_SAMPLED_FOR[not is_small], inquiry.result.cpu_ms / 1000))


def _kept_napping(inquiry: Inquiry) -> bool:
    """It wrote too often for any one sleep to be long."""
    result, lines = inquiry.result, inquiry.transcript.exchanges.count
    is_stuck = inquiry.scene.silent_share > 0.5
    return result.reason == "idle" and not is_stuck and result.wall_ms / 1000 < _LONG_NAP * lines


def _naps(inquiry: Inquiry) -> Where:
    return _sampled(inquiry, _SAMPLED_FOR[0])


def _sampled(inquiry: Inquiry, budget: float) -> Where:
    """The line at which most samples of a rerun find it, over this many seconds."""
    result, interactive = inquiry.result, inquiry.trial.problem.referee.interactive
    is_stuck = inquiry.scene.silent_share > 0.5
    most = min(result.cpu_ms / 1000, _SAMPLED_FOR[1]) / inquiry.inspector.sample_every

    def plan(again: Rerun) -> list[str] | None:
        state, answers, deadline = State.RUNS, [], time.monotonic() + inquiry.patience
        while is_stuck and state is State.RUNS and not again.has_caught_up:
            state = again.play(0.01) if time.monotonic() < deadline else State.DIFFERS
        spent = 0.0
        while state is State.RUNS and spent < budget and time.monotonic() < deadline:
            state, answer = again.sample(inquiry.inspector.sample_every)
            if answer:
                answers.append(answer)
                # A slow start must not pass for the whole run.
                is_starting = inquiry.inspector.is_starting(answer) and len(answers) < most
                spent += 0 if is_starting else inquiry.inspector.sample_every
        return answers if again.agrees and state is not State.DIFFERS else None

    if (answers := inquiry.rerun(plan)[0]) is None:
        raise inquiry.not_repeated()
    inquiry.hints += filter(None, [inquiry.inspector.hint_from(answers)])
    if len(stacks := [stack for stack in inquiry.stacks(answers) if stack]) < 3:
        raise NoLine("No line is given, because a rerun was too quick to be sampled.")
    (top, seen), *others = Counter(stack[0] for stack in stacks).most_common(3)
    frames = Counter(stack for stack in stacks if stack[0] == top).most_common(1)[0][0]
    remark = f"{seen} of {len(stacks)} samples were here"
    remark += "".join(
        f", {n} at line {it.line}" for it, n in others if it.file == top.file and n > 1
    )
    count = inquiry.transcript.exchanges.count
    if interactive and is_stuck:
        silence = format_duration(round(inquiry.scene.silent_share * result.wall_ms / 1000, 1))
        what = f"nothing after query {count}" if count else "no query"
        remark = f"stuck: {what} for {silence}; {remark}"
    elif interactive:
        remark = f"slow: queries were still flowing; {remark}"
    return inquiry.code.where(frames, remark)


def _stall(inquiry: Inquiry) -> tuple[Where, bytes | None]:
    """Also the bytes that it had written and not flushed, or None if they cannot be seen."""
    script, inspector = inquiry.script(), inquiry.inspector
    recorded, is_deadlock = script.dialogue.written, inquiry.result.reason == "deadlock"

    def plan(again: Rerun) -> tuple[str, bytes] | None:
        state = again.follow(patience, asleep_for=None if is_deadlock else _LONG_NAP)
        while state is State.STALLED and not (is_deadlock or again.has_caught_up):
            state = again.follow(patience, asleep_for=_LONG_NAP)  # an earlier nap
            if time.monotonic() > deadline:
                return None
        if state is not State.STALLED or not again.has_caught_up:
            return None
        answer = again.ask()
        if inspector.flush:
            again.ask(inspector.flush)
            again.play(1, asleep_for=0.05)
        return answer, bytes(again.output[len(recorded) :])

    deadline = time.monotonic() + inquiry.patience
    # Naps that are too short to be seen would keep the rerun going until its patience ran out.
    patience = inquiry.patience if is_deadlock else 2 + 2 * inquiry.result.cpu_ms / 1000
    if (found := inquiry.rerun(plan, script._replace(input_ends=False), eager=True)[0]) is None:
        if is_deadlock:
            raise inquiry.not_repeated()
        return _naps(inquiry), None
    remark = "it is blocked in this read" if is_deadlock else "it waits here"
    source = inquiry.code.lines(str(inquiry.trial.program.source.path))
    is_unseen = not found[1] and any(map(_OWN_FLUSH.search, source))
    where = inquiry.code.where(inquiry.stacks(found[:1])[0], remark)
    return where, None if is_unseen else found[1]


_QUESTIONS = {
    Verdict.WA: _rejection,
    Verdict.RTE: crash.of_crash,
    Verdict.MLE: crash.of_crash,
    Verdict.TLE: _time_limit,
}
