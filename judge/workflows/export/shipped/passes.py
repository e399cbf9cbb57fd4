"""The channel of a validator: its standard streams, after the passes that were played before."""

import json
import os
import select

_LATER_PASS = b"judge-later-pass\n"


def unpack(data: bytes) -> list[bytes]:
    """The test, and what the solution wrote in each earlier pass."""
    if not data.startswith(_LATER_PASS):
        return [data]
    return list(map(bytes.fromhex, json.loads(data[len(_LATER_PASS) :])))


def pack(parts: list[bytes]) -> bytes:
    return _LATER_PASS + json.dumps([part.hex() for part in parts]).encode()


class NextPass(BaseException):
    pass


class StandardStreams:
    """Each pass is a new validator, so earlier passes are replayed before this one is played."""

    def __init__(self, earlier: list[bytes], output_fd: int) -> None:
        self.heard = bytearray()
        self._earlier = [iter([output]) for output in earlier]
        self._output: int | None = output_fd
        self._unsent = bytearray()
        self._ending = False
        os.set_blocking(output_fd, False)  # a solution may write a lot before it reads

    def exchange(self, data: bytes | bytearray) -> bytes:
        if self._earlier:
            return next(self._earlier[0], b"")
        self.deliver(data)
        while self._unsent and self._output and not select.select([0], [self._output], [])[0]:
            self.deliver(b"")
        chunk = os.read(0, 1 << 16)
        self.heard += chunk
        return chunk

    def deliver(self, data: bytes | bytearray) -> None:
        if self._output is None:
            return
        self._unsent += data
        try:
            while self._unsent:
                del self._unsent[: os.write(self._output, self._unsent)]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent.clear()
        if self._ending:
            os.close(self._output)
            self._output = None

    def close_input(self) -> None:
        self._ending = not self._earlier

    def finish(self) -> None:
        if not self._earlier:
            raise NextPass
        del self._earlier[0]
