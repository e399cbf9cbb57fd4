"""The user's cache folder. Entries appear atomically, are checked when read, and may vanish."""

import atexit
import contextlib
import fcntl
import json
import os
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from judge import reads, scratch
from judge.keys import key
from judge.units import GIB

LARGEST_CACHE = 1 * GIB
_WORTH_KEEPING = 0.01  # seconds
_PRUNE_EVERY = 300
_BEING_MADE = 5  # seconds
_IN_USE_FOR = 600  # seconds; another command may still be running an entry this fresh
_FOR_THE_USER = ("runs", "history")  # areas that hold no ingredient of a result

_stand_in: Path | None = None


def root() -> Path:
    """The folder in use: the configured one, or a temporary one where that takes no writes."""
    return _usable(configured_root())


def configured_root() -> Path:
    if override := os.environ.get("JUDGE_CACHE_DIR"):
        return Path(override).expanduser().absolute()
    default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or default), "judge").absolute()


def is_temporary() -> bool:
    """What is made now will not be there for the next command."""
    return _stand_in is not None or root() != configured_root().resolve()


def area(name: str) -> Path:
    # Only this subfolder is ever pruned, in case JUDGE_CACHE_DIR holds other things too.
    folder = (_stand_in if _stand_in and name not in _FOR_THE_USER else root() / "v1") / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextlib.contextmanager
def set_aside() -> Iterator[None]:
    """An empty cache stands in, also for workers that start meanwhile, and is then thrown away."""
    global _stand_in
    with draft("uncached") as _stand_in:
        try:
            yield
        finally:
            _stand_in = None


def recall(name: str, make: Callable[[], bytes]) -> bytes:
    """Test data from the cache, or else made now, and kept if that took a while."""
    data = load("tests", current_name(name))
    if data is None:
        began = time.monotonic()
        with reads.recording() as found:
            data = make()
        if time.monotonic() - began > _WORTH_KEEPING:
            keep("tests", name, found, data)
    return data


def current_name(name: str) -> str:
    """Of the entry for `name`, given the present state of the files that it last read."""
    return key(name, reads.note(json.loads(load("reads", name) or b"[]")))


def final_name(name: str, found: Mapping[str, str]) -> str | None:
    """Of the entry for `name` that has read these files, unless it must not be found again."""
    if reads.UNKNOWN in found.values():
        return None
    states = dict(sorted(found.items()))
    store("reads", name, json.dumps(list(states)).encode())
    return key(name, states)


def keep(area_name: str, name: str, found: Mapping[str, str], data: bytes) -> None:
    if final := final_name(name, found):
        store(area_name, final, data)


def load(area_name: str, name: str) -> bytes | None:
    try:
        path = area(area_name) / name
        stored = path.read_bytes()
    except OSError:
        return None
    if stored[:8] != b"%08x" % zlib.crc32(data := stored[8:]):
        return None
    touch(path)
    return data


def store(area_name: str, name: str, data: bytes) -> None:
    """Keeps the data if there is room. Whatever is cached can be made again."""
    with contextlib.suppress(OSError):
        write_atomically(area(area_name) / name, (b"%08x" % zlib.crc32(data), data))


@contextlib.contextmanager
def draft(area_name: str) -> Iterator[Path]:
    """A new folder, removed afterwards unless it is moved. Pruning takes those of killed jobs."""
    folder = area(area_name) / f".draft-{os.urandom(6).hex()}"
    folder.mkdir(mode=0o700)
    lock = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_SH)
        yield folder
    finally:
        scratch.remove(str(folder))
        os.close(lock)


def write_atomically(path: Path, blocks: Iterable[bytes]) -> None:
    draft = path.with_name(f".draft-{os.urandom(6).hex()}")
    try:
        with draft.open("wb") as file:
            file.writelines(blocks)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def touch(path: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(path)


def prune_if_due() -> None:
    stamp = root() / "v1" / "pruned"
    with contextlib.suppress(OSError):
        if not stamp.exists() or time.time() - stamp.stat().st_mtime > _PRUNE_EVERY:
            stamp.touch()
            prune(LARGEST_CACHE)


def prune(limit: int) -> bool:
    """Removes the entries used longest ago. Returns whether the rest fit in `limit` bytes."""
    entries = []
    for path in (root() / "v1").glob("*/*"):
        with contextlib.suppress(OSError):
            if path.name.startswith(".draft-") and time.time() - path.stat().st_mtime > _BEING_MADE:
                _remove_unless_locked(path)
            entries.append((path.stat().st_mtime, _size(path), path))
    total = sum(size for _, size, _ in entries)
    for used, size, path in sorted(entries):
        if total <= limit or time.time() - used < _IN_USE_FOR:
            break
        remove(path)
        total -= size
    return total <= limit


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        scratch.remove(str(path))
    else:
        with contextlib.suppress(OSError):
            path.unlink()


def _remove_unless_locked(path: Path) -> None:
    lock = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        remove(path)
    finally:
        os.close(lock)


def _size(path: Path) -> int:
    inside = path.rglob("*") if path.is_dir() else ()
    return sum(each.lstat().st_blocks * 512 for each in (path, *inside))


@cache
def _usable(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "v1").mkdir(exist_ok=True)
        probe = folder / "v1" / f".draft-{os.urandom(6).hex()}"
        try:
            probe.write_bytes(b"room?")
        finally:
            probe.unlink(missing_ok=True)
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="judge-cache-"))
        atexit.register(remove, folder)
    return folder.resolve()
