"""The plain POSIX way to watch a process tree: a process group and the table of processes.

It cannot see what a process waits for, and a child that leaves the group between two samples
escapes it.
"""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from typing import NamedTuple

from judge.process.tree import ASLEEP, BUSY, Tree, is_portable

if is_portable():
    import psutil


class _Entry(NamedTuple):
    pid: int
    parent: int
    group: int
    memory_kib: int
    cpu: float
    running: bool


class GroupTree(Tree):
    sample_every = 0.1

    def __init__(self, pid: int) -> None:
        super().__init__(pid)
        self._members = {pid}
        self._cpu_by_pid: dict[int, float] = {}
        self._busy = True

    def collect(self) -> bool:
        if self.status is None:
            pid, status, usage = os.wait4(self.pid, os.WNOHANG)
            if pid:
                self.status = os.waitstatus_to_exitcode(status)
                self.cpu = max(self.cpu, usage.ru_utime + usage.ru_stime)
                peak = usage.ru_maxrss // (1024 if sys.platform == "darwin" else 1)
                self.memory_kib = max(self.memory_kib, peak)
                self._members.discard(pid)
                self.kill()
        return self.status is None

    def sample(self) -> None:
        entries = list(_from_psutil() if is_portable() else _from_proc())
        self._members &= {entry.pid for entry in entries}
        while (
            joining := {
                entry.pid
                for entry in entries
                if entry.group == self.pid or entry.parent in self._members
            }
            - self._members
        ):
            self._members |= joining
        ours = [entry for entry in entries if entry.pid in self._members]
        self._cpu_by_pid.update((entry.pid, entry.cpu) for entry in ours)
        before, self.cpu = self.cpu, max(self.cpu, sum(self._cpu_by_pid.values()))
        self.memory_kib = max(self.memory_kib, sum(entry.memory_kib for entry in ours))
        self.tasks = len(ours)
        # On macOS, psutil calls a sleeping process running too.
        busy = self.cpu > before if sys.platform == "darwin" else any(e.running for e in ours)
        self._busy = busy or not ours

    def activity(self) -> tuple[str, int]:
        return BUSY if self._busy else ASLEEP, 0

    def kill(self) -> None:
        for target in (-self.pid, *self._members):
            with contextlib.suppress(OSError):
                os.kill(target, signal.SIGKILL)


def _from_psutil() -> Iterator[_Entry]:
    for each in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError), each.oneshot():
            kib, cpu = each.memory_info().rss // 1024, sum(each.cpu_times()[:2])
            running = each.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            yield _Entry(each.pid, each.ppid(), os.getpgid(each.pid), kib, cpu, running)


def _from_proc() -> Iterator[_Entry]:
    """For Linux without ptrace, where psutil is not a dependency."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
            stat = file.read().rpartition(b")")[2].split()
            kib = int(stat[21]) * os.sysconf("SC_PAGE_SIZE") // 1024
            cpu = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
            yield _Entry(int(pid), int(stat[1]), int(stat[2]), kib, cpu, stat[0] in b"RD")
