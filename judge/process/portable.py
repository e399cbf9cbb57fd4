"""The plain POSIX way to watch a process tree: a process group and the table of processes.

It cannot see what a process waits for, and a child that leaves the group between two samples
escapes it.
"""

import contextlib
import os
import resource
import signal
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from judge.process.tree import ASLEEP, BUSY, Tree, is_portable

if is_portable():
    import psutil

_SEARCH_EVERY = 0.5  # seconds, for new children of a program that seems not to have run
_LONGEST_DOZE = 3.0  # seconds; any question about the program ends it


class _Entry(NamedTuple):
    pid: int
    parent: int
    group: int
    memory_kib: int
    cpu: float
    running: bool


class GroupTree(Tree):
    sample_every = 0.1
    _earlier: Collection[int] = ()  # the processes that there were before the program

    @classmethod
    def prepare(cls) -> None:
        cls._earlier = list(_pids())

    def __init__(self, pid: int) -> None:
        super().__init__(pid)
        self._members = {pid}
        self._strangers = set(self._earlier)
        self._next_search = 0.0
        self._cpu_by_pid: dict[int, float] = {}
        self._busy, self._busy_at = True, time.monotonic()

    def collect(self) -> bool:
        if self.status is None:
            pid, status, usage = os.wait4(self.pid, os.WNOHANG)
            if pid:
                self.status = os.waitstatus_to_exitcode(status)
                self.cpu = max(self.cpu, usage.ru_utime + usage.ru_stime)
                self.memory_kib = max(self.memory_kib, self._peak_kib(usage.ru_maxrss))
                self._members.discard(pid)
                self.kill()
        return self.status is None

    def _peak_kib(self, peak: int) -> int:
        """The kernel's figure starts at the launcher's size, so up to that it proves no excess."""
        kib = peak // (1024 if sys.platform == "darwin" else 1)
        is_own = peak > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return kib if is_own else min(kib, self.allowed_kib)

    def sample(self) -> None:
        ours = self._entries()
        self._cpu_by_pid.update((entry.pid, entry.cpu) for entry in ours)
        before, self.cpu = self.cpu, max(self.cpu, sum(self._cpu_by_pid.values()))
        self.memory_kib = max(self.memory_kib, sum(entry.memory_kib for entry in ours))
        self.tasks = len(ours)
        # On macOS, psutil calls a sleeping process running too.
        busy = self.cpu > before if sys.platform == "darwin" else any(e.running for e in ours)
        self._busy = busy or not ours
        if self._busy:
            self._busy_at = time.monotonic()

    def doze(self) -> float:
        """As long as it has been asleep already."""
        return min(time.monotonic() - self._busy_at, _LONGEST_DOZE)

    def _entries(self) -> list[_Entry]:
        """Of its processes. One that was found to be a stranger is not looked at again."""
        known = list(_read(self._members))
        has_run = any(entry.cpu != self._cpu_by_pid.get(entry.pid) for entry in known)
        if not has_run and time.monotonic() < self._next_search:
            return known
        self._next_search, pids = time.monotonic() + _SEARCH_EVERY, set(_pids())
        self._members &= pids
        self._strangers &= pids
        entries = [*known, *_read(pids - self._strangers - self._members)]
        while (
            joining := {
                entry.pid
                for entry in entries
                if entry.group == self.pid or entry.parent in self._members
            }
            - self._members
        ):
            self._members |= joining
        self._strangers |= pids - self._members
        return [entry for entry in entries if entry.pid in self._members]

    def activity(self) -> tuple[str, int]:
        return BUSY if self._busy else ASLEEP, 0

    def kill(self) -> None:
        for target in (-self.pid, *self._members):
            with contextlib.suppress(OSError):
                os.kill(target, signal.SIGKILL)


def _pids() -> Iterable[int]:
    return psutil.pids() if is_portable() else map(int, filter(str.isdigit, os.listdir("/proc")))


def _read(pids: Iterable[int]) -> Iterator[_Entry]:
    return _from_psutil(pids) if is_portable() else _from_proc(pids)


def _from_psutil(pids: Iterable[int]) -> Iterator[_Entry]:
    for pid in pids:
        with contextlib.suppress(psutil.Error, OSError), (each := psutil.Process(pid)).oneshot():
            kib, cpu = each.memory_info().rss // 1024, sum(each.cpu_times()[:2])
            running = each.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            yield _Entry(each.pid, each.ppid(), os.getpgid(each.pid), kib, cpu, running)


def _from_proc(pids: Iterable[int]) -> Iterator[_Entry]:
    """For Linux without ptrace, where psutil is not a dependency."""
    for pid in pids:
        with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
            stat = file.read().rpartition(b")")[2].split()
            kib = int(stat[21]) * os.sysconf("SC_PAGE_SIZE") // 1024
            cpu = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
            yield _Entry(pid, int(stat[1]), int(stat[2]), kib, cpu, stat[0] in b"RD")
