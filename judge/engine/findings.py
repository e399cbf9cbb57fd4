"""Turns the measurements of a run into the facts that the verdict rule takes."""

import re
import signal

from judge.errors import UsageError
from judge.formats.problem import Limits
from judge.process.connection import Ending
from judge.process.spawn import MOST_TASKS, Spec
from judge.protocol.rejections import WrongAnswer
from judge.protocol.text import shorten
from judge.protocol.verdict import Facts, Finding
from judge.units import format_duration, format_size

# A runtime that is refused memory dies before the memory is resident.
_OUT_OF_MEMORY = re.compile(
    rb"(?m)^MemoryError|_ArrayMemoryError|java\.lang\.OutOfMemoryError|std::bad_alloc"
    rb"|^memory allocation of \d+ bytes failed|JavaScript heap out of memory|runtime: out of memory"
)
_EXCEPTION = re.compile(
    rb"(?m)^(?:Exception in thread \S+ )?((?!Exception in thread)[\w.$]*(?:Error|Exception)\b.*)$"
    rb"|^(panic:.*)$|^ +what\(\): +(.*)$|^SUMMARY: (\w+Sanitizer: (?!undefined-behavior).*)$"
    rb"|([^\s/]{1,200}:\d+:\d+: runtime error: .*)$|(Assertion .* failed)\.$"
)


def gather(ending: Ending, spec: Spec, limits: Limits, rejection: WrongAnswer | None) -> Facts:
    if ending.usage.error:
        raise UsageError(f"{spec.argv[0]} cannot be run ({ending.usage.error})")
    crash = _crash(ending)
    facts = Facts(excess=_excess(ending, spec, limits), crash=crash, stall=_stall(ending, spec))
    if rejection is not None:
        finding = Finding(rejection.reason, shorten(str(rejection), 500) or "the answer is wrong")
        if not rejection.cut_short:
            return facts._replace(rejection=finding)
        facts = facts._replace(ending=finding)
    if crash and not facts.excess and _OUT_OF_MEMORY.search(ending.stderr):
        message = (
            f"the solution asked for more memory than the {format_size(limits.memory)} allowed"
        )
        return facts._replace(excess=Finding("memory-limit", message))
    return facts


def describe_failure(ending: Ending, spec: Spec) -> str:
    """For a program of the problem's own: how it failed, as the end of a sentence, or nothing."""
    facts = gather(ending, spec, Limits(spec.cpu, spec.memory, spec.output), None)
    finding = next(filter(None, facts), None)
    return finding.message.removeprefix("the solution ") if finding else ""


def last_error(stderr: bytes) -> str:
    """The line in which a runtime names what ended the program."""
    named = _EXCEPTION.findall(stderr)
    return shorten(b"".join(named[-1]).strip(), 160) if named else ""


def _excess(ending: Ending, spec: Spec, limits: Limits) -> Finding | None:
    usage = ending.usage
    if usage.memory_kib * 1024 > limits.memory:
        message = f"the solution used more than {format_size(limits.memory)} of memory"
        return Finding("memory-limit", message)
    if ending.halted_for == "output":
        return Finding("output-limit", f"the solution wrote more than {format_size(limits.output)}")
    if usage.stopped_for == "files" or usage.status == -signal.SIGXFSZ:
        message = f"the solution wrote more than {format_size(spec.file_bytes)} to files"
        return Finding("file-limit", message)
    if usage.cpu > limits.time:
        verb = "was stopped after" if usage.stopped_for == "cpu" else "used"
        spent, limit = format_duration(usage.cpu), format_duration(limits.time)
        return Finding("cpu-time", f"the solution {verb} {spent} of CPU time; the limit is {limit}")
    return None


def _crash(ending: Ending) -> Finding | None:
    usage = ending.usage
    if usage.stopped_for == "tasks":
        message = f"the solution started too many processes and threads (at most {MOST_TASKS})"
        return Finding("process-limit", message)
    if usage.status == 0 or (usage.stopped_for and usage.status == -signal.SIGKILL):
        return None
    cause = f": {named}" if (named := last_error(ending.stderr)) else ""
    if usage.status < 0:
        return Finding("signal", f"the solution was killed by {_signal_name(-usage.status)}{cause}")
    return Finding("exit-code", f"the solution exited with code {usage.status}{cause}")


def _stall(ending: Ending, spec: Spec) -> Finding | None:
    if ending.halted_for == "deadlock":
        return Finding("deadlock", "the solution and the judge are each waiting for the other")
    if ending.halted_for == "idle":
        return Finding(
            "idle", f"the solution slept or waited for over {format_duration(spec.idle)}"
        )
    return None


def _signal_name(number: int) -> str:
    try:
        return f"{signal.Signals(number).name} ({str(signal.strsignal(number)).lower()})"
    except ValueError:
        return f"signal {number}"
