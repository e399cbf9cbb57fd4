"""Adds up the time for which a traced program's tasks were held up through no wish of their own."""

import os
import time

from judge.process.linux import activity, clocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_NAP_REMEMBERED_FOR = 2.0  # seconds


class Delays:
    """Waits for a core, for the launcher and for a disk."""

    def __init__(self) -> None:
        self.has_stopped = False  # for the launcher, since the last total
        self._total = 0.0
        self._queued: dict[int, float] = {}  # of each task, at the last total
        self._napped_at: dict[int, float] = {}
        self._asked_at, self._launcher = time.monotonic(), float("inf")

    def note_end(self, task: int) -> None:
        """Just before it is reaped."""
        self._total += max(clocks.queue_time(task) - self._queued.pop(task, 0.0), 0.0)

    def total(self, tasks: "Collection[int]") -> float:
        now, launcher = time.monotonic(), clocks.queue_time("self") + clocks.cpu_time(os.getpid())
        if any(map(activity.waits_for_disk, tasks)):
            self._total += now - self._asked_at
        elif self.has_stopped:
            self._total += max(launcher - self._launcher, 0.0)
        self._asked_at, self._launcher, self.has_stopped = now, launcher, False
        self._total += self._newly_queued(tasks, now)
        return self._total

    def _newly_queued(self, tasks: "Collection[int]", now: float) -> float:
        """Tasks that wake each other wait one after another; those that nap wait side by side."""
        before, self._queued = self._queued, {task: clocks.queue_time(task) for task in tasks}
        in_turn = side_by_side = 0.0
        for task, queued in self._queued.items():
            if activity.is_napping(task):
                self._napped_at[task] = now
            seconds = max(queued - before.get(task, 0.0), 0.0)
            if task in self._napped_at and now - self._napped_at[task] < _NAP_REMEMBERED_FOR:
                side_by_side = max(side_by_side, seconds)
            else:
                in_turn += seconds
        return in_turn + side_by_side
