"""Calls that name a process or a thread. They may name those of the program itself, and no other.

The target is in a register, which no other thread can change between the check and the call.
"""

import errno
import os

from judge.process.linux import calls, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

CALLS = (
    "kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo",
    "prlimit64", "sched_setaffinity", "setpriority",
)  # fmt: skip
_OF_A_PROCESS = 0  # the first argument of `setpriority`
_LAST_SIGNAL = 64


def attend(task: int, name: str, arguments: list[int], process_of: dict[int, int]) -> None:
    """Leaves the call to be made, or answers it."""
    first, second = map(calls.as_int, arguments[:2])
    if name == "kill" and first <= 0:
        calls.skip(task, _signal_group(process_of[task], first, second, set(process_of.values())))
    elif name == "setpriority":  # like `nice`, it succeeds and does nothing
        calls.skip(task, _objection(second) if first == _OF_A_PROCESS else errno.EPERM)
    elif error := _objection(first):
        calls.skip(task, error)


def _objection(target: int) -> int:
    """The error for aiming at it, or 0."""
    if not (status := libc.read_proc(f"{target}/status")):
        return errno.ESRCH
    if b"\nState:\tZ" in status and not is_traced(status):  # it is left for its parent to collect
        status = libc.read_proc(f"{libc.field(status, b'PPid')}/status")
    return 0 if is_traced(status) else errno.EPERM


def is_traced(status: bytes) -> bool:
    return libc.field(status, b"TracerPid") == os.getpid()


def _signal_group(caller: int, target: int, number: int, processes: "Collection[int]") -> int:
    """A group may have strangers in it, so the launcher sends the signal. Returns the error."""
    if not 0 <= number <= _LAST_SIGNAL:
        return errno.EINVAL
    if target == -1:
        members = [pid for pid in processes if pid != caller]
    else:
        group = -target or os.getpgid(caller)
        members = [pid for pid in processes if os.getpgid(pid) == group]
    for pid in members:
        os.kill(pid, number)
    return 0 if members else errno.ESRCH
