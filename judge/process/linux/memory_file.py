"""A file with no name, which a confined program may still reopen as /dev/stdin."""

from judge.process.linux import libc

# Not through `os` and `fcntl`: conda's builds of Python lack these names.
_CLOSE_ON_EXEC_AND_SEALABLE = 3
_ADD_SEALS, _FIXED_SIZE = 1033, 6


def memory_file(data: bytes) -> int:
    fd = libc.call("memfd_create", b"input", _CLOSE_ON_EXEC_AND_SEALABLE)
    with open(fd, "wb", closefd=False) as file:
        file.write(data)
        file.seek(0)
    libc.call("fcntl", fd, _ADD_SEALS, _FIXED_SIZE)
    return fd
