"""A folder for one test's files. It lies in the cache, which no solution can read."""

import contextlib
import fcntl
import functools
import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from judge import cache
from judge.files import LARGEST_FILE
from judge.process import scratch

_BEING_MADE = 5  # seconds


@contextlib.contextmanager
def workroom() -> Iterator[Path]:
    area = cache.area("work")
    _sweep(area, os.getpid())
    folder = area / os.urandom(8).hex()
    folder.mkdir(mode=0o700)
    lock = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_SH)
        yield folder
    finally:
        scratch.remove(str(folder))
        os.close(lock)


def written(path: Path, limit: int = LARGEST_FILE) -> bytes | None:
    """What a stranger's program left in a file. A link or a pipe in its place counts as nothing."""
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        info = os.fstat(fd)
        if not stat.S_ISREG(info.st_mode):
            return None
        with open(fd, "rb", closefd=False) as file:
            return file.read(min(info.st_size, limit))
    finally:
        os.close(fd)


@functools.cache
def _sweep(area: Path, pid: int) -> None:
    """Once in each process: removes the folders of tests that were cancelled."""
    for folder in area.iterdir():
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            if time.time() - folder.stat().st_mtime > _BEING_MADE:
                lock = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                scratch.remove(str(folder))
