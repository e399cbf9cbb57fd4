"""Chooses the folder that a command keeps its entries in."""

import atexit
import contextlib
import fcntl
import os
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from judge.cache import room


class CacheFolder(NamedTuple):
    root: Path
    top: Path  # only this subfolder is ever pruned, in case the root holds other things too
    mark: Path  # lists the entries that this command holds

    def release(self) -> None:
        with contextlib.suppress(OSError):
            os.truncate(self.mark, 0)
            room.settle(self.top)


@cache
def place_for(configured: Path) -> CacheFolder:
    """The configured folder, or a temporary one where that cannot be written or is full."""
    # Each user has entries of their own, so that one run with sudo spoils nothing.
    for name in ("v1", f"v1-{os.geteuid()}"):
        with contextlib.suppress(OSError):
            configured.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _is_cramped(configured, name):
                break
            (configured / name).mkdir(exist_ok=True)
            if _is_own(configured / name):
                return _enter(configured.resolve(), name)
    folder = Path(tempfile.mkdtemp(prefix="judge-cache-")).resolve()
    atexit.register(room.remove, folder)
    return _enter(folder, "v1")


def _is_cramped(root: Path, name: str) -> bool:
    if room.free_space(root) < room.LEAST_FREE:
        room.prune(root / name, room.LARGEST_CACHE)
        free = room.free_space(root)
        return free < min(room.LEAST_FREE, room.free_space(tempfile.gettempdir()) // 2)
    return False


def _is_own(top: Path) -> bool:
    with os.scandir(top) as listing:
        paths = [str(top), *(entry.path for entry in listing)]
    is_open = all(os.access(path, os.R_OK | os.W_OK) for path in paths)
    return is_open and top.stat().st_uid == os.geteuid()


def _enter(root: Path, name: str) -> CacheFolder:
    place = CacheFolder(root, root / name, root / name / "live" / os.urandom(6).hex())
    place.mark.parent.mkdir(parents=True, exist_ok=True)
    lock = os.open(place.mark, os.O_WRONLY | os.O_CREAT, 0o600)  # open until the command ends
    atexit.register(_leave, place, os.getpid())
    with contextlib.suppress(OSError):
        fcntl.flock(lock, fcntl.LOCK_SH)
    os.write(lock, b"\0")  # a quota shows in no other way
    return place


def _leave(place: CacheFolder, pid: int) -> None:
    if pid == os.getpid():
        place.release()
        room.remove(place.mark)
