"""What processes hold outside their resident memory: deleted files, pipes and sockets."""

import os
import stat

from judge.process.linux import libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_PIPE_PAGES = 16


def measure(tasks: "Iterable[int]", folders: tuple[str, ...]) -> tuple[int, int]:
    """The bytes of files deleted from the folders, and the most that pipes and sockets can hold."""
    devices = {os.stat(folder).st_dev for folder in folders}
    prefixes = tuple(os.fsencode(folder) + b"/" for folder in folders)
    files: dict[int, int] = {}
    pipes, sockets = set(), set()
    for task in tasks:
        for info in _open_files(task):
            if stat.S_ISFIFO(info.st_mode):
                pipes.add(info.st_ino)
            elif stat.S_ISSOCK(info.st_mode):
                sockets.add(info.st_ino)
            elif info.st_nlink == 0 and info.st_dev in devices:
                files[info.st_ino] = info.st_blocks * 512
        for path, inode, end in _deleted_mappings(task):
            if path.startswith(prefixes):
                files[inode] = max(files.get(inode, 0), end)
    buffers = len(pipes) * _PIPE_PAGES * os.sysconf("SC_PAGE_SIZE")
    if sockets:  # the last message may be as large as the buffer that it overfills
        buffers += len(sockets) * 2 * int(libc.read_proc("sys/net/core/wmem_default") or 1 << 18)
    return sum(files.values()), buffers


def maps_shared_memory(task: int) -> bool:
    return b" /dev/zero (deleted)\n" in _maps(task)


def _open_files(task: int) -> "Iterator[os.stat_result]":
    try:
        names = os.listdir(f"/proc/{task}/fd")
    except OSError:
        return
    for name in names:
        try:
            yield os.stat(f"/proc/{task}/fd/{name}")
        except OSError:
            continue


def _deleted_mappings(task: int) -> "Iterator[tuple[bytes, int, int]]":
    """The path and inode of each, and how far into the file it reaches."""
    for lines in _maps(task).split(b" (deleted)\n")[:-1]:
        span, _, offset, _, inode, path = lines.rpartition(b"\n")[2].split(None, 5)
        start, end = (int(address, 16) for address in span.split(b"-"))
        yield path, int(inode), int(offset, 16) + end - start


def _maps(task: int) -> bytes:
    try:
        with open(f"/proc/{task}/maps", "rb") as file:
            return file.read()
    except OSError:
        return b""
