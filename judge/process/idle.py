"""The cap on wall-clock time: adds up a program's sleep, however short each nap is.

While the judge waits for a program, that program runs, waits for a core or sleeps. The kernel
counts the first two, so the rest is sleep. Timing every wait would slow a quick dialogue down, so
the clock only runs for a moment now and then, and goes on for as long as it finds sleep.
"""

from collections.abc import Callable
from time import monotonic

from judge.process.spawn import Process
from judge.process.stall import GLANCE
from judge.process.ticker import TICK, Stopwatch, seconds_queued

SHARED_LIMIT = 3  # live copies may together sleep this many times as long as one

_REST, _TRIAL, _WINDOW = 0.5, 0.006, 0.1  # seconds
_COPIES_IN_A_PAUSE = 10  # more are asked less often, or the asking would outgrow their dialogue
_NOISE = 0.001  # seconds; less sleep than this is no reason to go on
_MARGIN = 1.5
_HANDOVER = 30e-6  # seconds that a reply may take on one core, beyond what the kernel counts


class WaitTimer:
    """Times the rounds of a loop that polls."""

    def __init__(self) -> None:
        self.elapsed = 0.0  # in the last round
        self.late = 0.0  # the part of it in which the judge could not have heard anything
        self._stopwatch = Stopwatch()

    def restart(self) -> None:
        self._stopwatch.lap()

    def poll(self, ready: Callable[[float], set[int]], timeout_ms: float) -> set[int]:
        queued = seconds_queued()
        before = self._stopwatch.lap()
        found = ready(timeout_ms)
        queued = seconds_queued() - queued
        self.elapsed = before + self._stopwatch.lap()
        self.late = min(before + queued, self.elapsed)
        return found


class IdleClock:
    """Tell it of each wait for the program while it `is_running`, and `check` it often."""

    def __init__(self, process: Process, limit: float, *, over_pipes: bool) -> None:
        self.is_running = False
        self.idle = 0.0
        self.team = [self]  # the clocks of the copies that are live together
        self._process, self._limit, self._over_pipes = process, limit, over_pipes
        self._due = monotonic() + _REST
        self._awake = 0.0  # as the launcher last said
        self._waited = self._late = 0.0
        self._replies = 0
        self._is_exact = False

    @property
    def first_look(self) -> float:
        """Seconds of silence before a look, which makes the judge late and so hides a short nap."""
        return TICK if self.is_running and self._is_exact else GLANCE

    def waited(self, seconds: float, late: float = 0.0) -> None:
        """The `late` part counts only if the program did not need the judge to go on."""
        if self.is_running:
            self._waited += seconds
            self._late = late

    def released(self) -> None:
        """The judge has replied or emptied a pipe, which the program may have been waiting for."""
        if self.is_running:
            self._waited -= self._late
            self._late = 0.0
            self._replies += 1

    def rewind(self, idle: float) -> None:
        """Takes back the waits since it showed this figure."""
        self.idle, self._waited = min(self.idle, idle), 0.0

    def check(self) -> str:
        """Returns "idle", "idle together" or nothing."""
        if monotonic() < self._due:
            return ""
        # A terminal, or a second core, adds two wake-ups to each reply, which nobody counts.
        ping = self.is_running and not self._is_exact
        awake, is_exact, round_trip = self._process.time_awake(ping=ping)
        now, self._is_exact = monotonic(), is_exact and self._over_pipes
        if self.is_running:
            handover = _HANDOVER + _MARGIN * round_trip
            slept = self._waited - (awake - self._awake) - self._replies * handover
            # It can fall, since the kernel counts a wait for a core only once that is over.
            self.idle = max(self.idle + slept, 0.0)
            self.is_running = self.idle > _NOISE
            pause = _WINDOW if self.is_running else _REST
            self._due = now + pause * (1 + len(self.team) // _COPIES_IN_A_PAUSE)
        else:
            self.is_running, self._due = True, now + _TRIAL
        self._awake, self._waited, self._replies = awake, 0.0, 0
        if self._process.usage is not None or not self.idle:
            return ""
        if self.idle > self._limit:
            return "idle"
        together = sum(clock.idle for clock in self.team)
        return "idle together" if together > SHARED_LIMIT * self._limit else ""
