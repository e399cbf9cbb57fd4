"""The few system calls at which a traced program stops, and what is done there.

None of them is made while a program merely computes, allocates, reads or writes.
"""

import ctypes
import errno
import os

from judge.process.linux import libc

_GET_SYSCALL_INFO = 0x420E
_NAMES = {number: name for name, number in libc.NUMBERS.items()}
_PATHS_AT = {
    "open": (0,), "openat": (1,), "link": (0, 1), "linkat": (1, 3), "unlink": (0,),
    "unlinkat": (1,),
}  # fmt: skip
_SHARED, _PRIVATE = b"/dev/shm/", b"././././/"  # equally long


def entered(task: int) -> tuple[str, list[int]]:
    """The name and the arguments of the call that a stopped task is about to make."""
    number, *arguments = _info(task)[3:10]
    return _NAMES.get(number, ""), arguments


def was_refused_a_task(task: int) -> bool:
    """At the end of a fork: whether it met a limit of the machine, and not one that it set."""
    if ctypes.c_int64(_info(task)[3]).value != -errno.EAGAIN:
        return False
    return _most_processes(str(task)) == _most_processes("self")


def keep_out_of_shared_folder(task: int, name: str, arguments: list[int]) -> None:
    """Points paths in /dev/shm at the working folder, so that semaphores work and stay private.

    This grants nothing: Landlock checks whatever path the call ends up with.
    """
    try:
        with open(f"/proc/{task}/mem", "r+b", buffering=0) as memory:
            for place in _PATHS_AT.get(name, ()):
                if os.pread(memory.fileno(), len(_SHARED), arguments[place]) == _SHARED:
                    os.pwrite(memory.fileno(), _PRIVATE, arguments[place])
    except (OSError, OverflowError):
        return  # the call then fails by itself


def _most_processes(task: str) -> list[bytes]:
    return libc.read_proc(f"{task}/limits").partition(b"Max processes")[2].split()[:1]


def _info(task: int) -> list[int]:
    words = (ctypes.c_uint64 * 11)()
    try:
        libc.call("ptrace", _GET_SYSCALL_INFO, task, ctypes.sizeof(words), words)
    except OSError:
        return [-1] * len(words)  # it was killed, or Linux is older than 5.3
    return list(words)
