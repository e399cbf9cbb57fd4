"""A channel with no process behind it: the solution's output is known beforehand."""

from collections.abc import Iterable

from judge.protocol.rejections import Halted


class Script:
    """Has the chunks of each run of the solution, in the order in which they start.

    After the last chunk the output ends, or with `pause` the session halts where it stands.
    """

    def __init__(self, *passes: Iterable[bytes], pause: bool = False) -> None:
        self._passes = list(passes)
        self._pause = pause

    @property
    def halts(self) -> bool:
        return self._pause and not self._passes

    def start(self) -> "_Run":
        return _Run(self, self._passes.pop(0) if self._passes else ())


class _Run:
    def __init__(self, script: Script, chunks: Iterable[bytes]) -> None:
        self._script, self._chunks = script, filter(None, chunks)

    def exchange(self, data: bytes | bytearray) -> bytes:
        chunk = next(self._chunks, b"")
        if not chunk and self._script.halts:
            raise Halted
        return chunk

    def close_input(self) -> None:
        """A script reads nothing, so there is nothing to close."""

    def finish(self) -> None:
        """A script always ends well."""
