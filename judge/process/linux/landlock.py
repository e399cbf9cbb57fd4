"""Landlock: which files a program may touch, and whom it may signal or trace."""

import errno
import os
import resource
import stat

from judge.process.linux import libc

SIGNAL_SCOPE_ABI = 6

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_CHAR, _MAKE_BLOCK, _TRUNCATE, _IOCTL_DEV = 1 << 6, 1 << 11, 1 << 14, 1 << 15
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_WRITE = ~(_MAKE_CHAR | _MAKE_BLOCK)
_RIGHT_COUNT_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}
_SIGNALS_AND_ABSTRACT_SOCKETS = 3
_SPARE_DESCRIPTORS = 32


def abi() -> int:
    """The kernel's Landlock version; 0 if it has none."""
    try:
        version = libc.call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0
    return min(version, int(os.environ.get("JUDGE_LANDLOCK_ABI") or version))  # tests lower it


class Ruleset:
    """Everything is refused but what is allowed here."""

    def __init__(self, version: int) -> None:
        self._held: list[int] = []
        self._room = resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _SPARE_DESCRIPTORS
        self._handled = (1 << _RIGHT_COUNT_BY_ABI.get(version, 16)) - 1
        attributes = libc.pack((8, self._handled))
        if version >= SIGNAL_SCOPE_ABI:
            attributes += libc.pack((8, 0), (8, _SIGNALS_AND_ABSTRACT_SOCKETS))
        self._fd = libc.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)

    def allow_writing(self, path: str) -> None:
        self._allow(os.path.realpath(path), _WRITE)

    def allow_reading(self, path: str) -> None:
        self._allow(os.path.realpath(path), _READ)

    def allow_listing(self, path: str) -> None:
        self._allow(path, _READ_DIR)

    def allow_own_process_files(self, pid: int) -> None:
        self._allow(f"/proc/{pid}", _READ)

    def enforce(self) -> None:
        libc.call("syscall", _RESTRICT_SELF, self._fd, 0)

    def close(self) -> None:
        for fd in (self._fd, *self._held):
            os.close(fd)

    def _allow(self, path: str, rights: int) -> None:
        try:
            fd = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
                raise
            return
        mode = os.fstat(fd).st_mode
        rights &= self._handled & (-1 if stat.S_ISDIR(mode) else _FILE_RIGHTS)
        if allowed := bool(rights) and not stat.S_ISLNK(mode):
            libc.call("syscall", _ADD_RULE, self._fd, 1, libc.pack((8, rights), (4, fd)), 0)
        # On 9p, as under WSL, a file that nobody holds open gets a new inode, which no rule names.
        if allowed and fd < self._room:
            self._held.append(fd)
        else:
            os.close(fd)
