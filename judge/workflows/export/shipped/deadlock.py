"""Sees on Linux that a program waits for input and for nothing else."""

import os
import platform
from pathlib import Path

# The numbers of system calls: to read, to wait for a child, to sleep.
_CALLS = {
    "x86_64": (("0", "19"), ("61", "247"), ("35", "230")),
    "aarch64": (("63", "65"), ("260", "95"), ("101", "115")),
}


def waits_for_input(pid: int, pipe: int) -> bool:
    """`pipe` is the inode of its input. False wherever that cannot be seen."""
    try:
        return platform.machine() in _CALLS and _waits(pid, pipe)
    except (OSError, ValueError):
        return False


def _waits(pid: int, pipe: int) -> bool:
    reads, waits, sleeps = _CALLS[platform.machine()]
    is_reading = is_waiting = False
    children: list[int] = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        call, *arguments = (task / "syscall").read_text().split()
        if call == "running" or call in sleeps:
            return False
        if call in reads:
            if os.stat(f"/proc/{pid}/fd/{int(arguments[0], 16)}").st_ino != pipe:
                return False  # it passes the dialogue on, as `docker run` does
            is_reading = True
        is_waiting |= call in waits
        children += map(int, (task / "children").read_text().split())
    is_wrapper = is_waiting and bool(children)
    return (is_reading or is_wrapper) and all(_waits(child, pipe) for child in children)
