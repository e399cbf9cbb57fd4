"""Turns the measurements of a run into the facts that the verdict rule takes."""

import signal

from judge.engine.last_words import fatal_error, ran_out_of_memory
from judge.engine.limits import NEAR_MISS, Limits
from judge.errors import UsageError
from judge.process import shortages
from judge.process.connection import Ending
from judge.process.idle import SHARED_LIMIT
from judge.process.spawn import Spec
from judge.protocol.rejections import WrongAnswer
from judge.protocol.text import shorten
from judge.protocol.verdict import Facts, Finding, decide
from judge.units import format_duration, format_size


def gather(ending: Ending, spec: Spec, limits: Limits, who: str = "the solution") -> Facts:
    if ending.usage.error:
        raise UsageError(f"{spec.argv[0]} cannot be run ({ending.usage.error})")
    if ending.usage.status or ending.stderr:
        shortages.require_none(spec, ending.usage, ending.stderr)
    excess, crash = _excess(ending, spec, limits, who), _crash(ending, spec, who)
    if crash and not excess and ran_out_of_memory(ending.stderr, ending.usage.status):
        allowed = format_size(limits.memory)
        crash = Finding("memory-limit", f"{who} asked for more memory than the {allowed} allowed")
    return Facts(excess=excess, crash=crash, stall=_stall(ending, spec, who))


def of_rejection(error: WrongAnswer) -> Facts:
    finding = Finding(error.reason, shorten(str(error), 500) or "the answer is wrong")
    return Facts(ending=finding) if error.cut_short else Facts(rejection=finding)


def deadlock_of(who: str) -> Finding:
    return Finding("deadlock", f"{who} and the judge are each waiting for the other")


def merged(*facts: Facts) -> Facts:
    """At each rank, the first finding that there is."""
    return Facts(*(next(filter(None, rank), None) for rank in zip(*facts, strict=True)))


def describe_failure(ending: Ending, spec: Spec, who: str) -> str:
    """How a program that is no solution failed, or nothing."""
    return decide(gather(ending, spec, Limits(spec.cpu, spec.memory, spec.output), who)).message


def _excess(ending: Ending, spec: Spec, limits: Limits, who: str) -> Finding | None:
    usage = ending.usage
    # With no overtime it would have been stopped by now, so what it did next does not count.
    if min(usage.cpu, spec.cpu) <= limits.time * NEAR_MISS:
        if usage.memory_kib * 1024 > limits.memory:
            message = f"{who} used more than {format_size(limits.memory)} of memory"
            return Finding("memory-limit", message)
        if ending.halted_for == "output":
            return Finding("output-limit", f"{who} wrote more than {format_size(limits.output)}")
        if usage.stopped_for == "files" or usage.status == -signal.SIGXFSZ:
            message = f"{who} wrote more than {format_size(spec.file_bytes)} to files"
            return Finding("file-limit", message)
    if usage.cpu > limits.time:
        verb = "was stopped after" if usage.stopped_for == "cpu" else "used"
        spent, limit = format_duration(usage.cpu), format_duration(limits.time)
        return Finding("cpu-time", f"{who} {verb} {spent} of CPU time; the limit is {limit}")
    return None


def _crash(ending: Ending, spec: Spec, who: str) -> Finding | None:
    usage = ending.usage
    if usage.stopped_for == "tasks":
        message = f"{who} started too many processes and threads (at most {spec.tasks})"
        return Finding("process-limit", message)
    if usage.status == 0 or (usage.stopped_for and usage.status == -signal.SIGKILL):
        return None
    cause = f": {named}" if (named := fatal_error(ending.stderr, usage.status)) else ""
    if usage.status < 0:
        return Finding("signal", f"{who} was killed by {_signal_name(-usage.status)}{cause}")
    return Finding("exit-code", f"{who} exited with code {usage.status}{cause}")


def _stall(ending: Ending, spec: Spec, who: str) -> Finding | None:
    if ending.halted_for == "deadlock":
        return deadlock_of(who)
    if ending.halted_for == "idle":
        return Finding("idle", f"{who} slept or waited for over {format_duration(spec.idle)}")
    if ending.halted_for == "idle together":
        total = format_duration(SHARED_LIMIT * spec.idle)
        return Finding("idle", f"{who} and the other copies slept for over {total} in all")
    return None


def _signal_name(number: int) -> str:
    try:
        return f"{signal.Signals(number).name} ({str(signal.strsignal(number)).lower()})"
    except ValueError:
        return f"signal {number}"
