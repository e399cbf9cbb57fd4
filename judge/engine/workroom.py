"""Folders for one test's files. They lie in the cache, which no solution can read."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from judge import cache
from judge.files import LARGEST_FILE


@contextlib.contextmanager
def workroom() -> Iterator[Path]:
    """It holds an empty folder `out`, for a jury's program to write to."""
    with cache.draft("work") as folder:
        (folder / "out").mkdir()
        yield folder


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


class WorkingFiles(NamedTuple):
    input_file: str = ""
    output_file: str = ""
    copied: Mapping[str, Path] = {}

    def lay_out(self, folder: Path, given: bytes | None) -> None:
        for name, path in self.copied.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        if self.input_file:
            (folder / self.input_file).write_bytes(given or b"")

    def output_in(self, folder: Path) -> bytes:
        return (written(folder / self.output_file) or b"") if self.output_file else b""
