"""What the scheduler has counted for a task, and timers on a process's CPU clock."""

import ctypes
import os
import time

from judge.process.linux import libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_SIGCHLD = 17


def cpu_time(pid: int) -> float:
    """Raises OSError once the process is gone."""
    return time.clock_gettime(_clock_of(pid))


def queue_time(task: int | str) -> float:
    """Seconds for which the task has waited for a core. A wait counts once it is over."""
    fields = libc.read_proc(f"{task}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def counts_queue_time() -> bool:
    return libc.read_proc("self/schedstat").split()[2:] not in ([], [b"0"])


def share_a_core(tasks: "Iterable[int]") -> bool:
    """Whether they and this process are all held to the same one."""
    cores = os.sched_getaffinity(0)
    try:
        return len(cores) == 1 and all(os.sched_getaffinity(task) == cores for task in tasks)
    except ProcessLookupError:
        return False


def start_timer(pid: int, seconds: float) -> int:
    """This process gets SIGCHLD once that one has used so much more CPU time, under a second."""
    timer = ctypes.c_int()
    event = libc.pack((8, 0), (4, _SIGCHLD), (52, 0))
    libc.call("syscall", libc.NUMBERS["timer_create"], _clock_of(pid), event, ctypes.byref(timer))
    times = libc.pack((24, 0), (8, int(seconds * 1e9)))
    try:
        libc.call("syscall", libc.NUMBERS["timer_settime"], timer.value, 0, times, 0)
    except OSError:
        stop_timer(timer.value)
        raise
    return timer.value


def stop_timer(timer: int) -> None:
    libc.call("syscall", libc.NUMBERS["timer_delete"], timer)


def _clock_of(pid: int) -> int:
    return ~pid << 3 | 2
