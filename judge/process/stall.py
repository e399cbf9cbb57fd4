"""Decides when a program that the judge is waiting for has stopped making progress."""

from judge.process.spawn import Process
from judge.process.ticker import TICK, Stopwatch
from judge.process.tree import BUSY, READING


class StallWatch:
    def __init__(self, process: Process, idle_limit: float, patience: float = TICK) -> None:
        """`patience` is how long input may take to reach a program that is waiting for it."""
        self._process = process
        self._idle_limit = idle_limit
        self._patience = patience
        self._stopwatch = Stopwatch()
        self._idle = 0.0
        self._stuck_for = 0.0
        self._last: object = None

    def resume(self) -> None:
        """The judge was busy until a tick ago, and that time is not the program's."""
        self._stopwatch.lap()
        self._last = None

    def look(self, *, input_may_come: bool) -> str:
        """Call this about once a tick. Returns "deadlock", "idle" or nothing."""
        state, runs = self._process.activity()
        elapsed = self._stopwatch.lap()
        if self._last is None:
            elapsed = TICK
        same = self._last == (state, runs)
        self._last = state, runs
        # Two looks with no run between them, since threads are not all inspected at one instant.
        self._stuck_for = self._stuck_for + elapsed if state == READING and same else 0.0
        if self._stuck_for >= self._patience and input_may_come:
            return "deadlock"
        if state != BUSY:
            self._idle += elapsed
        return "idle" if self._idle > self._idle_limit else ""
