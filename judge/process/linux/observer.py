"""A script that runs a program and logs each path that it looks up: `observer.py LOG PROGRAM...`.

The log is a list of paths, each ended by a null byte. A folder that was listed ends in `/`. Where
the kernel cannot tell, the program runs all the same and the log stays empty.
"""

import ctypes
import os
import select
import signal
import struct
import sys

_PATH, _AT, _LISTING = range(3)  # a call's first arguments: a path, a folder and a path, a folder
_COMMON = {437: _AT, 439: _AT}  # openat2, faccessat2
# The number of `seccomp`, and those of open, stat, access, execve and getdents in all their forms.
_MACHINES = {
    "x86_64": (
        317,
        {**dict.fromkeys((2, 4, 6, 21, 59), _PATH), **dict.fromkeys((257, 262, 269, 332), _AT)}
        | {78: _LISTING, 217: _LISTING},
    ),
    "aarch64": (277, {221: _PATH, **dict.fromkeys((48, 56, 79, 291), _AT), 61: _LISTING}),
}
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_NO_NEW_PRIVILEGES, _SET_FILTER, _NEW_LISTENER = 38, 1, 8
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_CURRENT_FOLDER, _PAGE = -100, 4096

_libc = ctypes.CDLL(None)


def main(log_name: str, *argv: str) -> None:
    log = os.open(log_name, os.O_WRONLY | os.O_APPEND)
    seccomp, calls = _MACHINES.get(os.uname().machine, (0, {}))
    calls = calls | _COMMON
    # From here on this process may open no file, for it would wait for itself.
    listener = _listen(seccomp, list(calls)) if seccomp else -1
    if listener < 0 or (child := os.fork()) == 0:
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores
            signal.signal(number, signal.SIG_DFL)
        words = (ctypes.c_char_p * (len(argv) + 1))(*map(os.fsencode, argv))
        _libc.execv(words[0], words)
        os._exit(127)
    os.close(0)
    os.close(1)
    ended = os.pidfd_open(child)
    while ended not in select.select([listener, ended], [], [])[0]:
        _serve(listener, calls, log)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status < 0:
        _libc.signal(-status, 0)
        os.kill(os.getpid(), -status)
    os._exit(status)


def _listen(seccomp: int, numbers: list[int]) -> int:
    try:
        os.close(os.pidfd_open(os.getpid(), os.O_NONBLOCK))  # Linux 5.10, which has all we need
    except (OSError, AttributeError):
        return -1
    jumps = [(_JUMP_IF_EQUAL, len(numbers) - place, 0, each) for place, each in enumerate(numbers)]
    steps = [(_LOAD, 0, 0, 0), *jumps, (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    _libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    return int(_libc.syscall(*map(ctypes.c_long, (seccomp, _SET_FILTER, _NEW_LISTENER)), program))


def _serve(listener: int, calls: dict[int, int], log: int) -> None:
    notice = ctypes.create_string_buffer(80)
    if _libc.ioctl(listener, ctypes.c_ulong(_RECEIVE), notice):
        return  # the caller is gone
    ticket, pid, _, number, _, _, first, second = struct.unpack_from("QIIiIQQQ", notice)
    try:
        if path := _path(pid, calls[number], first, second):
            os.write(log, path + b"\0")
    except OSError:
        os.write(log, b"\0")  # a path that could not be read
    _libc.ioctl(listener, ctypes.c_ulong(_SEND), struct.pack("QqiI", ticket, 0, 0, _CONTINUE))


def _path(pid: int, kind: int, first: int, second: int) -> bytes:
    folder = _CURRENT_FOLDER if kind == _PATH else ctypes.c_int(first).value
    name = b"" if kind == _LISTING else _string(pid, first if kind == _PATH else second)
    if name.startswith(b"/") or not (name or kind == _LISTING):
        return name
    link = b"cwd" if folder == _CURRENT_FOLDER else b"fd/%d" % folder
    return os.readlink(b"/proc/%d/%s" % (pid, link)) + b"/" + name


def _string(pid: int, address: int) -> bytes:
    if not address:
        return b""
    text, head = ctypes.create_string_buffer(_PAGE), _PAGE - address % _PAGE
    ours = struct.pack("PN", ctypes.addressof(text), _PAGE)
    theirs = struct.pack("PNPN", address, head, address + head, _PAGE - head)  # the second may fail
    one, two, none = map(ctypes.c_ulong, (1, 2, 0))
    if _libc.process_vm_readv(pid, ours, one, theirs, two, none) < 0:
        raise OSError
    return text.value


if __name__ == "__main__":
    main(*sys.argv[1:])
