"""A pseudo-terminal in place of pipes, for programs written for one and for the flush probe."""

import contextlib
import os
import termios
import tty
from typing import cast

import pexpect
from pexpect.fdpexpect import fdspawn

from judge.process.streams import CHUNK, Pipes
from judge.process.tree import is_portable

_END_OF_FILE = b"\x04"


class Terminal(Pipes):
    """Raw and with no echo, so that bytes pass unchanged and lines may be of any length."""

    direct = False
    patience = 0.2  # a terminal hands its input over on a kernel thread

    def __init__(self) -> None:
        self.output, their_end = os.openpty()
        tty.setraw(their_end)
        os.set_blocking(self.output, False)
        self.input = self.output
        self.theirs = their_end, os.dup(their_end)
        self._terminal = fdspawn(self.output, use_poll=not is_portable())
        self._terminal.delaybeforesend = None

    def read(self) -> bytes | None:
        try:
            return cast(bytes, self._terminal.read_nonblocking(CHUNK, timeout=0))
        except pexpect.EOF:
            return b""
        except (pexpect.TIMEOUT, BlockingIOError):
            return None

    def write(self, data: bytearray) -> int:
        return self._terminal.send(bytes(data[:CHUNK]))

    def end_input(self) -> None:
        # Only a line-edited terminal has an end of file, and each one ends a single read.
        self.input = None
        with contextlib.suppress(OSError, termios.error):
            modes = termios.tcgetattr(self.output)
            modes[tty.LFLAG] |= termios.ICANON
            modes[tty.CC][termios.VEOF] = _END_OF_FILE
            termios.tcsetattr(self.output, termios.TCSANOW, modes)
            # A read that began in raw mode swallows every one, and only a byte will end it.
            self._terminal.send(_END_OF_FILE * 8 + b"\n" + _END_OF_FILE)

    def close(self) -> None:
        self._terminal.close()
