"""The results of `check` and `compare`. They are always kept, and used only under `--resume`."""

import pickle
import time
import zlib
from dataclasses import dataclass, field
from typing import Any

from judge import cache, reads
from judge.workflows.check.cache_key import CacheKey

_AREA = "results"


@dataclass
class Attempt:
    """Work under way, and what it has read so far."""

    key: CacheKey | None  # None if its result cannot be kept
    found: reads.Reads = field(default_factory=dict)
    began: int = field(default_factory=time.time_ns)


class ResultCache:
    def __init__(self, *, resume: bool = False, keep: bool = True) -> None:
        self.resume, self.keep = resume and keep, keep
        self.read: set[str] = set()  # the names of all that has gone into any result so far

    def load(self, key: CacheKey | None) -> bytes | None:
        """The result stays packed, which keeps memory flat while it waits for its turn."""
        if not (self.resume and key):
            return None
        with reads.recording() as found:
            record = cache.load(_AREA, cache.current_name(key.name))
        if record is not None:
            self.read.update(found)
        return record

    def finish(self, attempt: Attempt, result: object | None) -> None:
        """With no result worth keeping, the one before is dropped: it no longer holds."""
        self.read.update(attempt.found)
        if (key := attempt.key) is None:
            return
        if result is None:
            cache.remove(cache.area(_AREA) / cache.current_name(key.name))
        elif key.is_current() and _are_current(attempt):
            # The key covers the judge's own code, which makes it the version of this format.
            cache.keep(_AREA, key.name, attempt.found, zlib.compress(pickle.dumps(result)))


def unpacked(record: bytes) -> Any:
    return pickle.loads(zlib.decompress(record))


def _are_current(attempt: Attempt) -> bool:
    ours = f"{cache.root()}/"  # where files are made meanwhile, and never edited
    theirs = {name: state for name, state in attempt.found.items() if not name.startswith(ours)}
    return reads.are_current(theirs, attempt.began)
