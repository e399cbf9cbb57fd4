"""A timer signal that interrupts a worker, so that its per-query loop need check nothing."""

import contextlib
import resource
import signal
import time
from collections.abc import Callable, Iterator

from judge.protocol.rejections import Overrun

TICK = 0.02
_LONGEST_TICK = 0.25  # a longer gap means that the judge itself was suspended
_GRACE = 3.0

_listeners: list[Callable[[], None]] = []


@contextlib.contextmanager
def ticking(listener: Callable[[], None]) -> Iterator[None]:
    """Calls the listener every `TICK` seconds, between any two steps of the main thread."""
    _listeners.append(listener)
    if len(_listeners) == 1:
        signal.signal(signal.SIGALRM, _tick)
        signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    try:
        yield
    finally:
        _listeners.remove(listener)
        if not _listeners:
            signal.setitimer(signal.ITIMER_REAL, 0)


def forget_listeners() -> None:
    """For a forked child, which inherits the list but not the timer."""
    _listeners.clear()


def _tick(*signal_arguments: object) -> None:
    for listener in tuple(_listeners):
        listener()


class Stopwatch:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def lap(self) -> float:
        """Seconds since the last lap, less any time that the judge spent suspended."""
        before, self._last = self._last, time.monotonic()
        return min(self._last - before, _LONGEST_TICK)


@contextlib.contextmanager
def watchdog(seconds: float, progress: Callable[[], object] | None = None) -> Iterator[None]:
    """Raises `Overrun` in code that goes this long with no change in `progress`.

    The measure is CPU time, so that a busy machine is not blamed on the problem; code that
    sleeps gets three times as long. Code that no signal handler can interrupt, or that catches
    the exception, ends the process with SIGPROF.
    """
    stopwatch = Stopwatch()
    seen, since, waited = progress and progress(), time.process_time(), 0.0
    naps = _naps()

    def check() -> None:
        nonlocal seen, since, waited, naps
        elapsed, earlier, naps = stopwatch.lap(), naps, _naps()
        waited += elapsed * (naps != earlier)  # or else it only waited for a core
        if progress and (now := progress()) != seen:
            seen, since, waited = now, time.process_time(), 0.0
            signal.setitimer(signal.ITIMER_PROF, seconds + _GRACE)
        elif waited > 3 * seconds + _GRACE:
            signal.raise_signal(signal.SIGPROF)
        elif time.process_time() - since > seconds or waited > 3 * seconds:
            raise Overrun

    signal.setitimer(signal.ITIMER_PROF, seconds + _GRACE)
    try:
        with ticking(check):
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _naps() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
