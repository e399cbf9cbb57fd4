"""Crashes in plain words."""

import re
import signal
from collections.abc import Iterator

from judge.engine.diagnosis import idioms
from judge.engine.diagnosis.failure import Failure
from judge.engine.diagnosis.libraries import library_hints
from judge.engine.findings import last_error
from judge.languages.program import Source
from judge.process.spawn import describe_small_stack, stack_for
from judge.protocol.verdict import Verdict

END_OF_INPUT = re.compile(
    r"EOFError|NoSuchElementException|ReadAfterEOFException|UnexpectedEof"
    r"|invalid literal for int\(\) with base 10: b?''|ParseIntError \{ kind: Empty"
    r"|Cannot parse null string|NumberFormatException: null|not enough values to unpack \(.*got 0\)"
)
_TRACEBACK_START = re.compile(
    r"(?m)^(?:Traceback \(most recent call last\)|Exception in thread |thread '.*panicked)"
)
_RECURSION = re.compile(
    r"RecursionError|StackOverflowError|Maximum call stack size|has overflowed its stack"
    r"|goroutine stack exceeds|AddressSanitizer: stack-overflow"
)
_STACK_NOT_RAISED = re.compile(r"RLIMIT_STACK[^V]*ValueError: not allowed to raise")
_NODE_STACK = "Maximum call stack size"
_DIVISION = re.compile(
    r"ZeroDivisionError|ArithmeticException: / by zero|divide by zero|divisor of zero"
    r"|[Dd]ivision by zero"
)
_REFUSAL = re.compile(
    r"(?i)permission denied|operation not permitted|\bEACCES\b|\bEPERM\b|AccessDeniedException"
    r"|Temporary failure in name resolution|\bEAI_AGAIN\b"
)


def hints(failure: Failure) -> Iterator[str]:
    usage, verdict = failure.ending.usage, failure.result.verdict
    # An exception in any thread but the first leaves the exit code at 0.
    in_a_thread = failure.result.reason == "early-exit" and "Exception in thread" in failure.stderr
    if in_a_thread:
        cause = last_error(failure.ending.stderr) or "an exception"
        yield f"One of the solution's threads died, which is why its output ended: {cause}"
    crashed = verdict == Verdict.RTE or in_a_thread
    stack = stack_for(memory := failure.trial.limits.memory)
    stack_filled = usage.stack_kib * 1024 > stack // 2
    out_of_stack = stack_filled and (verdict == Verdict.MLE or usage.status == -signal.SIGSEGV)
    if stack < memory and (out_of_stack or (crashed and _NODE_STACK in failure.stderr)):
        yield f"The stack overflowed, and {describe_small_stack(memory)}"
    elif stack < memory and crashed and _STACK_NOT_RAISED.search(failure.stderr):
        yield f"The stack could not be raised, because {describe_small_stack(memory)}"
    elif out_of_stack or (crashed and _RECURSION.search(failure.stderr)):
        advice = idioms.for_language(idioms.DEEP_RECURSION, "" if out_of_stack else failure.family)
        yield f"The recursion went too deep. {advice}"
    elif crashed and (usage.status == -signal.SIGFPE or _DIVISION.search(failure.stderr)):
        yield "The solution divided by zero, or took a remainder modulo zero."
    elif crashed and usage.status in (-signal.SIGSEGV, -signal.SIGBUS):
        yield "A segmentation fault: the solution used memory that is not its own."
    elif (
        crashed
        and not failure.trial.problem.referee.interactive
        and END_OF_INPUT.search(failure.stderr)
        and not _REFUSAL.search(failure.stderr)
    ):
        yield "The solution tried to read more than the input holds."
    has_acted = bool(usage.status or failure.exchanges.count or failure.match.output)
    yield from refusal_hints(failure.trial.program.source, failure.stderr, has_acted=has_acted)


def refusal_hints(source: Source, text: str, *, has_acted: bool = False) -> Iterator[str]:
    if advice := list(library_hints(source, text, has_acted=has_acted)):
        yield from advice
        return
    if source.sandbox is None or not _REFUSAL.search(text):
        return
    if "/multiprocessing/" in text:
        yield (
            "The sandbox refused a part of multiprocessing. Managers and the forkserver start "
            'method need a socket; get_context("fork") does not. Locks need the working folder to '
            "be unchanged. If you trust the code, --no-sandbox lifts this."
        )
    else:
        yield (
            "The sandbox refused an action. A solution may read only its own files, write only to "
            "its working folder, and reach no network or other process. "
            + "-I DIR lets it read a folder. " * source.takes_options
            + "If you trust the code, --no-sandbox lifts this."
        )


def without_end_of_input(stderr: str) -> str:
    """Drops a final traceback that only says that the judge had stopped talking."""
    starts = [found.start() for found in _TRACEBACK_START.finditer(stderr)]
    # After a rejection the solution is killed, which may cut the traceback short of its cause.
    return stderr[: starts[0]] if starts else stderr
