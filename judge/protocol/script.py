"""A channel with no process behind it: the solution's output is known beforehand."""

from collections.abc import Iterable
from typing import Self

from judge.protocol.rejections import Halted


class Script:
    """Plays the chunks of each pass in turn.

    After the last chunk the output ends, or with `pause` the session halts where it stands.
    """

    def __init__(self, *passes: Iterable[bytes], pause: bool = False) -> None:
        self._passes = list(passes)
        self._pause = pause

    def start(self) -> Self:
        self._chunks = filter(None, self._passes.pop(0) if self._passes else ())
        return self

    def exchange(self, data: bytes | bytearray) -> bytes:
        chunk = next(self._chunks, b"")
        if not chunk and self._pause and not self._passes:
            raise Halted
        return chunk

    def close_input(self) -> None:
        """A script reads nothing, so there is nothing to close."""

    def finish(self) -> None:
        """A script always ends well."""
