"""Landlock: which files a program may touch, and whom it may signal or trace."""

import os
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


def abi() -> int:
    """The kernel's Landlock version; 0 if it has none."""
    try:
        return libc.call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


class Ruleset:
    """Everything is refused but what is allowed here."""

    def __init__(self, version: int) -> None:
        self._handled = (1 << _RIGHT_COUNT_BY_ABI.get(version, 16)) - 1
        attributes = libc.pack((8, self._handled))
        if version >= SIGNAL_SCOPE_ABI:
            attributes += libc.pack((8, 0), (8, _SIGNALS_AND_ABSTRACT_SOCKETS))
        self._fd = libc.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)

    def allow_writing(self, path: str) -> None:
        self._allow(os.path.realpath(path), _WRITE)

    def allow_reading(self, path: str, hidden: tuple[str, ...] = ()) -> None:
        """Allows a file or a folder, less any of the `hidden` real paths that lie below it."""
        self._allow_around(os.path.realpath(path), hidden)

    def allow_own_process_files(self, pid: int) -> None:
        self._allow(f"/proc/{pid}", _READ)

    def enforce(self) -> None:
        libc.call("syscall", _RESTRICT_SELF, self._fd, 0)

    def close(self) -> None:
        os.close(self._fd)

    def _allow_around(self, path: str, hidden: tuple[str, ...]) -> None:
        # Landlock has no rule that refuses, so a hole is made by allowing all its neighbours.
        if path in hidden:
            return
        prefix = path.rstrip("/") + "/"
        below = tuple(each for each in hidden if each.startswith(prefix))
        if not below:
            self._allow(path, _READ)
            return
        self._allow(path, _READ_DIR)  # imports need to list a folder
        try:
            names = os.listdir(path)
        except OSError:
            return
        for name in names:
            self._allow_around(prefix + name, below)

    def _allow(self, path: str, rights: int) -> None:
        try:
            fd = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            return
        try:
            mode = os.fstat(fd).st_mode
            rights &= self._handled & (-1 if stat.S_ISDIR(mode) else _FILE_RIGHTS)
            if rights and not stat.S_ISLNK(mode):
                libc.call("syscall", _ADD_RULE, self._fd, 1, libc.pack((8, rights), (4, fd)), 0)
        finally:
            os.close(fd)
