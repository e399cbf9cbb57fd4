"""What a confined program may reach, and which protections this machine has."""

import os
from functools import cache
from typing import NamedTuple

from judge.process.tree import is_portable

_SHARED_FOLDERS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SYSTEM_FILES = (
    "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/openssl.cnf", "/nix/store",
    "/dev/zero", "/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat",
    "/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
)  # fmt: skip
DEVICES = ("/dev/null",)


class Sandbox(NamedTuple):
    """Besides these, a program may read the system's libraries and use its scratch folder."""

    readable: tuple[str, ...] = ()
    listable: tuple[str, ...] = ()  # real paths of which only names show, even if named above


class Protection(NamedTuple):
    name: str
    works: bool
    needs: str


@cache
def system_paths() -> tuple[str, ...]:
    # Not all of /usr: containers keep the user's project in /usr/src.
    roots = ("/", "/usr", "/usr/local")
    paths = [os.path.join(root, name) for root in roots for name in _SHARED_FOLDERS]
    return tuple(filter(os.path.exists, (*paths, *_SYSTEM_FILES)))


@cache
def protections() -> tuple[Protection, ...]:
    files = calls = tracing = False
    if not is_portable():
        from judge.process.linux import landlock, seccomp, tracer

        files, calls, tracing = landlock.abi() > 0, seccomp.is_available(), tracer.can_trace()
    return (
        Protection("file access", files, "Landlock, in Linux 5.13 and later"),
        Protection("network and signals", calls, "seccomp on x86-64 or ARM64 Linux"),
        Protection("process tracking", tracing, "ptrace of a child process, on Linux"),
    )


def missing_protections() -> list[Protection]:
    return [protection for protection in protections() if not protection.works]
