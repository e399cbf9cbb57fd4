"""Samples a running program in the launcher, and holds the figures to its limits."""

from __future__ import annotations

import time

from judge import scratch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from judge.process.tree import Tree

_FILES_EVERY = 0.06
_HARDLY_ANY = 0.004  # seconds of CPU time between two samples


class Gauge:
    """A program that does not run cannot grow, so one that waits its turn is left alone."""

    def __init__(self, tree: Tree, request: dict[str, Any], writable: tuple[str, ...]) -> None:
        self._tree, self._request, self._writable = tree, request, writable
        self._last_signal: int = request["last_signal"]
        self._next_sample = time.monotonic() + self._pause()
        self._next_file_check = time.monotonic() + _FILES_EVERY
        self._cpu = 0.0  # at the last sample
        self._doze = 0.0

    @property
    def timeout(self) -> float:
        """Seconds until the next sample."""
        return max(self._next_sample + self._doze - time.monotonic(), 0)

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_sample

    def rouse(self) -> None:
        """The launcher is awake, for whatever reason."""
        self._tree.rouse()
        self._doze = 0.0

    def excess(self, *, may_doze: bool) -> str:
        """Takes a sample. Returns the limit for which the program must be killed, or nothing."""
        tree, request = self._tree, self._request
        tree.sample()
        may_doze = may_doze and not (request["last_signal"] or tree.crowding)
        is_quiet = may_doze and tree.cpu - self._cpu < _HARDLY_ANY
        self._cpu, self._next_sample = tree.cpu, time.monotonic() + self._pause()
        if tree.cpu > request["cpu"]:
            return "cpu"
        if not self._is_over_memory() and (is_quiet or time.monotonic() >= self._next_file_check):
            buffers = tree.buffers_kib
            if file_bytes(tree, self._writable) > request["file_bytes"]:
                return "files"
            self._next_file_check = time.monotonic() + _FILES_EVERY * (1 + 3 * tree.crowding)
            if tree.buffers_kib > buffers:
                tree.sample()  # they count as memory
        if self._is_over_memory():
            return self._warn_or_kill()
        if is_quiet:
            self._doze = tree.doze()
        return ""

    def _is_over_memory(self) -> bool:
        return bool(self._tree.memory_kib * 1024 > self._request["memory"])

    def _warn_or_kill(self) -> str:
        if not self._last_signal:
            return "memory"
        self._tree.signal(self._last_signal)
        self._last_signal = 0
        self._next_sample = time.monotonic() + self._request["time_to_answer"]
        return ""

    def _pause(self) -> float:
        pause: float = max(self._tree.sample_every, self._request["watch_every"])
        pause *= 1 + self._tree.crowding
        # A quick program fills its memory and ends between two usual samples.
        return pause / 20 if self._request["last_signal"] else pause


def file_bytes(tree: Tree, folders: tuple[str, ...]) -> int:
    return sum(map(scratch.size_of, folders)) + tree.unlinked_bytes(folders)
