"""Asks the question that fits the failure. This is a job of its own, after the verdict."""

import contextlib
import re
import time
from collections import Counter
from dataclasses import replace

from judge.engine import history
from judge.engine.locating import culprit, hints, writes
from judge.engine.locating.inquiry import Inquiry
from judge.engine.locating.inspectors.base import NoLine, Stack
from judge.engine.locating.rerun import Rerun
from judge.engine.results import TestResult
from judge.engine.trial import Trial
from judge.protocol.places import Profile, Where
from judge.protocol.verdict import Verdict
from judge.units import KIB, format_duration, format_size

_OUT_OF_STEP = Verdict.WA, Verdict.RTE, Verdict.ILE
_THREAD_DIED = re.compile(r"(?m)^(?:Exception in thread |thread '.* panicked at )")
# No rerun sees into a buffer that the solution has written for itself.
_OWN_FLUSH = re.compile(r"(?i)\b(?:void|fn|fun|function|def|func(?: \(.*?\))?) +\w*flush\w*\s*\(")
_DEEP = 60  # frames; a stack is cut off at not many more
_SMALL_TEST = 16 * KIB
_SAMPLED_FOR = 0.5, 3.0  # seconds, on a small test and on any other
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
            where, held_back = _stall(inquiry)
        else:
            where = _QUESTIONS.get(result.verdict, lambda _: Where())(inquiry)
    except NoLine as reason:
        where = Where(remark=str(reason))
    result = inquiry.result
    found = [*result.hints, *inquiry.hints]
    if inquiry.scene.stalled_in_dialogue:
        found += hints.of_stall(inquiry, where, held_back)
    if inquiry.scene.may_have_spoken_first and result.verdict in _OUT_OF_STEP:
        found += hints.of_speaking_first(inquiry)
    result = replace(result, hints=tuple(found), evidence=result.evidence._replace(where=where))
    history.amend_transcript(result)
    return result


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
    if inquiry.scene.rejected_a_line:
        index = culprit.rejected_line(inquiry.trial, inquiry.result, inquiry.transcript)
        if index is None:
            where = Where(remark="No line is marked, because no replay showed which was rejected.")
        else:
            inquiry.result = culprit.marked(inquiry.result, inquiry.transcript, index)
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
    if was_rejected or not _THREAD_DIED.search(evidence.stderr):
        return ()
    return inquiry.code.frames(inquiry.inspector.crash(evidence.stderr, inquiry.trial.program))


def _lost_output(inquiry: Inquiry) -> bytes:
    def plan(again: Rerun) -> bytes:
        again.follow(inquiry.patience)
        return bytes(again.output[len(written) :]) if again.has_caught_up else b""

    written = inquiry.script().dialogue.written
    return inquiry.rerun(plan, eager=True)[0]


def _crash(inquiry: Inquiry) -> Where:
    inspector, code, result = inquiry.inspector, inquiry.code, inquiry.result
    if not (frames := code.frames(inspector.crash(result.evidence.stderr, inquiry.trial.program))):
        return _crash_again(inquiry)
    if not inspector.crash_has_callers:
        with contextlib.suppress(NoLine):
            if (again := _crash_again(inquiry).frames) and again[0][:2] == frames[0][:2]:
                frames = again
    is_memory = result.verdict == Verdict.MLE
    return code.where(frames, "it ran out of memory here" if is_memory else "it crashed here")


def _crash_again(inquiry: Inquiry) -> Where:
    inspector, code, judged = inquiry.inspector, inquiry.code, inquiry.trial.program
    stderr, is_memory = inquiry.result.evidence.stderr, inquiry.result.verdict == Verdict.MLE

    def plan(again: Rerun) -> tuple[str, bool, str]:
        return again.follow(inquiry.patience), again.has_caught_up, again.take_stderr()

    status = inquiry.scene.status
    # Sanitizers only add to a signal. They take much more memory, and stack, than the solution.
    if status < 0 and not is_memory and (checked := inspector.checked_build(judged, stderr)):
        (state, caught_up, said), _ = inquiry.rerun(plan, program=checked, eager=True)
        cause, frames = inspector.cause(said), inquiry.stacks([said], checked)[0]
        if state == "ended" and frames and (cause or caught_up):
            first = "" if caught_up else "before the crash, "
            return code.where(frames, first + cause if cause else "it crashed here")
    limit = inquiry.trial.limits.memory
    program = inspector.short_of_memory(inquiry.program, limit) if is_memory else None
    (state, caught_up, said), ending = inquiry.rerun(
        plan, program=program, until_memory=limit if is_memory else 0, eager=True
    )
    usage, frames = ending.usage, inquiry.stacks([said])[0]
    if is_memory and state == "ended" and (remark := inspector.cause(said)):
        frames = code.frames(inspector.crash(said, inquiry.program))
    elif is_memory and state != "differs" and usage.memory_kib * KIB > limit:
        remark = f"it was here as it passed {format_size(limit)}"
        if usage.status == 0 and usage.memory_kib * KIB < limit * 9 // 8:
            frames = ()  # it was nearly done, so the answer may be from a later line
    elif (
        state == "ended" and caught_up and (usage.status == status or max(usage.status, status) < 0)
    ):
        has_crashed = status < 0 or inspector.crash(said, inquiry.program)
        remark = "it crashed here" if has_crashed else f"it exited here, with code {status}"
    else:
        raise inquiry.not_repeated()
    if not frames and is_memory:  # it may pass the limit only as it ends, too late to be asked
        (state, _, said), _ = inquiry.rerun(plan, until_memory=limit * 3 // 4, eager=True)
        frames = inquiry.stacks([said])[0] if state != "differs" else ()
        remark = f"it was here on its way to {format_size(limit)}"
    if not frames and status > 0 and (returning := inspector.returning_build(judged)):
        (_, caught_up, said), ending = inquiry.rerun(plan, program=returning, eager=True)
        if caught_up and ending.usage.status == status:
            frames = inquiry.stacks([said], returning)[0]
    if not frames:
        raise NoLine("No line is given, because a rerun that ended in the same way showed none.")
    if is_memory and len(frames) >= _DEEP and not inquiry.result.hints:
        inquiry.hints.append(f"It was deep in a recursion of {frames[-1].function} at that moment.")
    return code.where(frames, remark)


def _time_limit(inquiry: Inquiry) -> Where:
    result, interactive = inquiry.result, inquiry.trial.problem.referee.interactive
    is_stuck = inquiry.scene.silent_share > 0.5
    is_small = len(inquiry.transcript.input) < _SMALL_TEST
    budget = min(_SAMPLED_FOR[not is_small], result.cpu_ms / 1000)

    def plan(again: Rerun) -> list[str] | None:
        state, answers, deadline = "runs", [], time.monotonic() + inquiry.patience
        while is_stuck and state == "runs" and not again.has_caught_up:
            state = again.play(0.01) if time.monotonic() < deadline else "differs"
        spent = 0.0
        while state == "runs" and spent < budget and time.monotonic() < deadline:
            state, answer = again.sample(inquiry.inspector.sample_every)
            answers += [answer] * bool(answer)
            spent += inquiry.inspector.sample_every * bool(answer)
        return answers if again.agrees and state != "differs" else None

    if (answers := inquiry.rerun(plan)[0]) is None:
        raise inquiry.not_repeated()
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
        state = again.follow(inquiry.patience, asleep_for=None if is_deadlock else 0.3)
        while state == "stalled" and not (is_deadlock or again.has_caught_up):
            state = again.follow(inquiry.patience, asleep_for=0.3)  # an earlier nap
            if time.monotonic() > deadline:
                return None
        if state != "stalled" or not again.has_caught_up:
            return None
        answer = again.ask()
        if inspector.flush:
            again.ask(inspector.flush)
            again.play(1, asleep_for=0.05)
        return answer, bytes(again.output[len(recorded) :])

    deadline = time.monotonic() + inquiry.patience
    if (found := inquiry.rerun(plan, script._replace(input_ends=False), eager=True)[0]) is None:
        raise inquiry.not_repeated()
    remark = "it is blocked in this read" if is_deadlock else "it waits here"
    source = inquiry.code.lines(str(inquiry.trial.program.source.path))
    is_unseen = not found[1] and any(map(_OWN_FLUSH.search, source))
    where = inquiry.code.where(inquiry.stacks(found[:1])[0], remark)
    return where, None if is_unseen else found[1]


_QUESTIONS = {
    Verdict.WA: _rejection,
    Verdict.RTE: _crash,
    Verdict.MLE: _crash,
    Verdict.TLE: _time_limit,
}
