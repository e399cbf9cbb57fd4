"""Decides when a program that the judge is waiting for has stopped making progress."""

import time
from collections.abc import Callable

from judge.process.spawn import Process
from judge.process.streams import Pipes
from judge.process.ticker import TICK, Stopwatch
from judge.process.tree import ASLEEP, BUSY, READING

GLANCE = 0.002  # a program that answers this quickly is not worth inspecting
_START = 0.008  # nor is one that is only now being started
_MAY_BE_READING = 0.5  # seconds asleep at a stretch


class Pace:
    """When to look at a silent program: soon at first, and then once a tick."""

    def __init__(self, longest: float = TICK) -> None:
        self._longest = longest
        self._earliest = time.monotonic() + _START
        self.restart()

    def restart(self, pause: float = GLANCE) -> None:
        self._pause, self._due = pause, max(time.monotonic() + pause, self._earliest)

    @property
    def timeout_ms(self) -> float:
        return max(self._due - time.monotonic(), 0) * 1000

    def is_due(self) -> bool:
        if (now := time.monotonic()) < self._due:
            return False
        self._pause = min(2 * self._pause, self._longest)
        self._due = now + self._pause
        return True


class StallWatch:
    def __init__(self, process: Process, streams: Pipes, idle_limit: float) -> None:
        self._process, self._streams, self._idle_limit = process, streams, idle_limit
        self._stopwatch = Stopwatch()
        self.idle = 0.0  # seconds for which it was seen asleep
        self.resume()

    def resume(self) -> None:
        """Something moved, or the time since the last look is not the program's."""
        self._stopwatch.lap()
        self._last = BUSY, 0
        self._asleep_for = self._stuck_for = 0.0

    def look(self, is_quiet: Callable[[], bool], *, input_may_come: bool = True) -> str:
        """Returns "deadlock", "idle" or nothing. `is_quiet`: the judge has nothing to attend to."""
        before, now = self._last, self._process.activity()
        if now[0] == BUSY or not is_quiet():  # asked last, since it may have just spoken
            self.resume()
            return ""
        self._last, elapsed = now, self._stopwatch.lap()
        # Before it was first seen asleep it may have been at work, however late the look.
        slept = min(elapsed, GLANCE) if before[0] == BUSY else elapsed
        self.idle += slept
        self._asleep_for += slept
        # Two looks with no run between them, since threads are not all inspected at one instant.
        self._stuck_for = self._stuck_for + elapsed if now[0] == READING and now == before else 0.0
        is_stuck = self._stuck_for >= self._streams.patience
        if is_stuck and input_may_come and self._streams.input is not None and is_quiet():
            return "deadlock"
        if self.idle <= self._idle_limit:
            return ""
        return self.explained("idle") if input_may_come else "idle"

    def explained(self, stall: str) -> str:
        """Where a blocked read cannot be seen, tries for one once the program has slept too long.

        No sooner, since it might still wake up, and the trial adds a space to its input.
        """
        is_asleep = self._last[0] == ASLEEP and self._asleep_for >= _MAY_BE_READING
        return "deadlock" if stall and is_asleep and self._streams.is_being_read() else stall
