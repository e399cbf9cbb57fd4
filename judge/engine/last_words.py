"""What a runtime said as the program died. A report counts only if the exit status bears it out."""

import re
import signal

from judge.protocol.text import shorten

_ABORTED = -signal.SIGABRT
# Each runtime has its own status for an error that nothing handled. None is any failure.
_REPORTS: tuple[tuple[tuple[int, ...] | None, bytes], ...] = (
    ((1,), rb"^(?:Exception in thread \S+ )?((?!Exception in)[\w.$]*(?:Error|Exception)\b.*)$"),
    ((2,), rb"^(panic:.*|fatal error: .*)$"),
    ((101,), rb"^thread .{1,80} panicked at .*:\n(.*)$"),
    ((_ABORTED,), rb"^ +what\(\): +(.*)$"),
    ((_ABORTED,), rb"(Assertion .* failed)\.$"),
    ((_ABORTED,), rb"^(thread .{1,80} has overflowed its stack)$"),
    (None, rb"^SUMMARY: (\w+Sanitizer: (?!undefined-behavior).*)$"),
    (None, rb"([^\s/]{1,200}:\d+:\d+: runtime error: .*)$"),
)
_TRACE = rb'(?m)^\s+at \S|^ +File "|^Exception in thread '
_OUT_OF_MEMORY = r"^(?:[\w.]*MemoryError|std::bad_alloc)|fatal error: (?:runtime: )?out of memory"
_REFUSED_MEMORY = rb"(?m)^memory allocation of \d+ bytes failed|JavaScript heap out of memory"


def fatal_error(stderr: bytes, status: int, width: int = 160) -> str:
    """The line that names what ended the program, or nothing."""
    reports = [
        found
        for statuses, pattern in _REPORTS
        if status and (statuses is None or status in statuses)
        if statuses != (1,) or re.search(_TRACE, stderr)
        for found in re.finditer(pattern, stderr, re.MULTILINE)
    ]
    return shorten(max(reports, key=re.Match.start)[1].strip(), width) if reports else ""


def ran_out_of_memory(stderr: bytes, status: int) -> bool:
    """A runtime that is refused memory dies before that memory is resident."""
    if status < 0 and re.search(_REFUSED_MEMORY, stderr):
        return True
    if status == 1 and stderr.rstrip().endswith((b"\nMemoryError", b"UncaughtExceptionHandler")):
        return True  # it had no memory left for a trace
    return bool(re.search(_OUT_OF_MEMORY, fatal_error(stderr, status)))
