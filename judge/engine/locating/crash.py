"""Where a solution crashed, gave a failing exit code, or passed its memory limit."""

import contextlib
import signal
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from judge.engine.diagnosis import idioms
from judge.engine.locating.inquiry import Inquiry
from judge.engine.locating.inspectors.base import NoLine, Stack
from judge.engine.locating.rerun import Rerun, State
from judge.languages.program import Program
from judge.process.spawn import Usage
from judge.protocol.places import Where
from judge.protocol.verdict import Verdict
from judge.units import KIB, format_size

_DEEP = 60  # frames; a stack is cut off at not many more
_REPEATS = 8  # of one frame, in a stack that has overflowed
_CRASHED = "it crashed here"
_SHOWED_NONE = "No line is given, because a rerun that ended in the same way showed none."


class _Site(NamedTuple):
    frames: Stack
    remark: str


class _Run(NamedTuple):
    state: State
    caught_up: bool
    stderr: str
    usage: Usage
    frames: Stack  # as its agent told them


def of_crash(inquiry: Inquiry) -> Where:
    site = _reported(inquiry)
    if site is None:
        is_memory = inquiry.result.verdict == Verdict.MLE
        try:
            site = _past_the_limit(inquiry) if is_memory else _sanitized(inquiry) or _again(inquiry)
        except NoLine:
            if (site := _with_cause(inquiry, None)) is None:
                _explain_stack(inquiry, ())
                raise
        else:
            site = _with_cause(inquiry, site) or site
            _explain_stack(inquiry, site.frames)
    if site.remark.endswith("division by zero") and not site.remark.startswith("before"):
        inquiry.hints.append(idioms.DIVIDED_BY_ZERO)
    return inquiry.code.where(site.frames, site.remark)


def _run(inquiry: Inquiry, program: Program | None = None, until_memory: int = 0) -> _Run:
    def plan(again: Rerun) -> tuple[State, bool, str]:
        return again.follow(inquiry.patience), again.has_caught_up, again.take_stderr()

    (state, caught_up, said), ending = inquiry.rerun(
        plan, program=program, until_memory=until_memory, eager=True
    )
    return _Run(state, caught_up, said, ending.usage, inquiry.stacks([said], program)[0])


def _reported(inquiry: Inquiry) -> _Site | None:
    """From the runtime's own report, unless that was of an error which the solution survived."""
    inspector, result = inquiry.inspector, inquiry.result
    stderr, is_memory = result.evidence.stderr, result.verdict == Verdict.MLE
    if inquiry.scene.status != inspector.crash_status:
        return None
    if not (frames := inquiry.code.frames(inspector.crash(stderr, inquiry.trial.program))):
        return None
    is_doubtful = not inspector.is_final(stderr) and not is_memory
    if is_doubtful or not inspector.crash_has_callers:
        with contextlib.suppress(NoLine):
            run = _run(inquiry)
            if run.frames and run.frames[0][:2] == frames[0][:2]:
                frames = run.frames
            elif is_doubtful and _repeats(inquiry, run) and inspector.chose_to_exit(run.stderr):
                message = result.message.removesuffix(f": {inquiry.scene.fatal_error}")
                inquiry.result = replace(result, message=message, hints=())
                return _Site(run.frames, f"it exited here, with code {run.usage.status}")
    return _Site(frames, "it ran out of memory here" if is_memory else _CRASHED)


def _repeats(inquiry: Inquiry, run: _Run) -> bool:
    status, again = inquiry.scene.status, run.usage.status
    return (
        run.state is State.ENDED and run.caught_up and (again == status or max(again, status) < 0)
    )


def _again(inquiry: Inquiry) -> _Site:
    inspector, status = inquiry.inspector, inquiry.scene.status
    if not _repeats(inquiry, run := _run(inquiry)):
        raise inquiry.not_repeated()
    frames = run.frames
    if (
        not frames
        and status > 0
        and (returning := inspector.returning_build(inquiry.trial.program))
    ):
        run = _run(inquiry, returning)
        frames = run.frames if _repeats(inquiry, run) else ()
    if not frames:
        raise NoLine(_SHOWED_NONE)
    has_crashed = status < 0 or (status == inspector.crash_status and inquiry.scene.fatal_error)
    return _Site(frames, _CRASHED if has_crashed else f"it exited here, with code {status}")


def _sanitized(inquiry: Inquiry) -> _Site | None:
    """In a build with the user's own sanitizers, the first error is the crash."""
    if (program := inquiry.inspector.sanitized_build(inquiry.trial.program)) is None:
        return None
    run = _run(inquiry, program)
    if run.state is State.ENDED and run.caught_up and run.usage.status < 0 and run.frames:
        return _Site(run.frames, inquiry.inspector.cause(run.stderr) or _CRASHED)
    return None


def _with_cause(inquiry: Inquiry, site: _Site | None) -> _Site | None:
    """Adds what a build with checks finds. An error at another line may have been harmless."""
    inspector, scene, stderr = inquiry.inspector, inquiry.scene, inquiry.result.evidence.stderr
    if inquiry.result.verdict == Verdict.MLE:
        is_wanted = scene.stack_filled and site is None  # the checks take much more memory
    else:
        is_wanted = scene.status < 0 and not (site and _is_recursion(site.frames))
    if not is_wanted:
        return None
    if (checked := inspector.checked_build(inquiry.trial.program, stderr, scene.status)) is None:
        return None
    run = _run(inquiry, checked)
    cause = inspector.cause(run.stderr)
    if scene.status == -signal.SIGFPE and not cause.startswith("division"):
        cause = ""
    if run.state is not State.ENDED or not run.frames:
        return None
    if not cause:
        return _Site(run.frames, _CRASHED) if site is None and _repeats(inquiry, run) else None
    if site and site.frames[0][:2] == run.frames[0][:2]:
        return _Site(run.frames, cause)
    if site is None or inspector.found_corruption(stderr):
        return _Site(run.frames, f"before the crash, {cause}")
    place = f"{run.frames[0].file}:{run.frames[0].line}"
    inquiry.hints.append(
        f"Before the crash, a build with checks finds an error at {place}: {cause}."
    )
    return None


def _past_the_limit(inquiry: Inquiry) -> _Site:
    inspector, limit = inquiry.inspector, inquiry.trial.limits.memory
    run = _run(inquiry, inspector.short_of_memory(inquiry.program, limit), limit)
    frames, used = run.frames, run.usage.memory_kib * KIB
    if run.state is State.ENDED and (remark := inspector.cause(run.stderr)):
        frames = inquiry.code.frames(inspector.crash(run.stderr, inquiry.program))
    elif run.state is not State.DIFFERS and used > limit:
        remark = f"it was here as it passed {format_size(limit)}"
        if run.usage.status == 0 and used < limit * 9 // 8:
            frames = ()  # it was nearly done, so the answer may be from a later line
    elif _repeats(inquiry, run):
        remark = _CRASHED
    else:
        raise inquiry.not_repeated()
    if not frames:  # it may pass the limit only as it ends, too late to be asked
        run = _run(inquiry, None, limit * 3 // 4)
        frames = run.frames if run.state is not State.DIFFERS else ()
        remark = f"it was here on its way to {format_size(limit)}"
    if not frames:
        raise NoLine(_SHOWED_NONE)
    return _Site(frames, remark)


def _is_recursion(frames: Stack) -> bool:
    return max(Counter(frames).values(), default=0) >= _REPEATS


def _explain_stack(inquiry: Inquiry, frames: Stack) -> None:
    if inquiry.result.hints:
        return
    if inquiry.scene.stack_filled:
        is_recursion = _is_recursion(frames)
        inquiry.hints.append(idioms.too_deep("") if is_recursion else "The stack overflowed.")
    elif inquiry.result.verdict == Verdict.MLE and len(frames) >= _DEEP:
        inquiry.hints.append(f"It was deep in a recursion of {frames[-1].function} at that moment.")
