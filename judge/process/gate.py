"""An output pipe that can hold a program up in the very write of a chosen byte. Linux only.

The pipe has room for one buffer. In packet mode each write takes a buffer of its own, so while one
is left unread the program blocks in the next.
"""

import fcntl
import os
import sys
import termios

from judge.process.streams import Pipes

PAGE = os.sysconf("SC_PAGESIZE")


class Gate(Pipes):
    direct = False
    near = 3 * PAGE  # so far ahead of the byte, writes must be kept apart

    def __init__(self, given: bytes | None = None) -> None:
        super().__init__(given)
        self._their_end = os.dup(self.theirs[1])  # its mode is theirs too
        fcntl.fcntl(self.output, fcntl.F_SETPIPE_SZ, PAGE)
        self._packets = False
        self.keep_apart(True)
        self._filler = os.write(self._their_end, b" ")  # so that the first write blocks as well

    def keep_apart(self, packets: bool) -> None:
        """Otherwise writes share the buffer, which is much quicker."""
        if packets != self._packets:
            fcntl.fcntl(self._their_end, fcntl.F_SETFL, os.O_DIRECT * packets)
            self._packets = packets

    def unread(self) -> int:
        size = fcntl.ioctl(self.output, termios.FIONREAD, bytes(4))
        return int.from_bytes(size, sys.byteorder) - self._filler

    def read(self) -> bytes | None:
        chunk, filler, self._filler = super().read(), self._filler, 0
        return None if filler else chunk

    def close(self) -> None:
        super().close()
        os.close(self._their_end)
