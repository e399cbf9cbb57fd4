"""The plain POSIX way to watch a process tree: a process group and `ps`.

It cannot see what a process waits for, and a child that leaves the group between two samples
escapes it.
"""

import contextlib
import os
import signal
import subprocess
import sys
from typing import NamedTuple

from judge.process.tree import ASLEEP, BUSY, Tree

_PS = ("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=", "-o", "time=")


class _Entry(NamedTuple):
    pid: int
    parent: int
    group: int
    memory_kib: int
    cpu: float
    state: str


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
        entries = _process_table()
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
        self.cpu = max(self.cpu, sum(self._cpu_by_pid.values()))
        self.memory_kib = max(self.memory_kib, sum(entry.memory_kib for entry in ours))
        self.tasks = len(ours)
        self._busy = not ours or any(entry.state[0] in "RDU" for entry in ours)

    def activity(self) -> tuple[str, int]:
        return BUSY if self._busy else ASLEEP, 0

    def kill(self) -> None:
        for target in (-self.pid, *self._members):
            with contextlib.suppress(OSError):
                os.kill(target, signal.SIGKILL)


def _process_table() -> list[_Entry]:
    try:
        listing = subprocess.run((*_PS, "-o", "state="), capture_output=True, check=False).stdout
    except OSError:
        return []
    rows = (line.split() for line in listing.decode().splitlines())
    return [
        _Entry(int(pid), int(parent), int(group), int(memory), _seconds(cpu), state)
        for pid, parent, group, memory, cpu, state in (row for row in rows if len(row) == 6)
    ]


def _seconds(text: str) -> float:
    days, _, clock = text.rpartition("-")
    total = 0.0
    for part in clock.split(":"):
        total = total * 60 + float(part)
    return total + 86400 * int(days or 0)
