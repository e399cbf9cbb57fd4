"""Collects the raw bytes of a dialogue while it runs. Nothing is decoded until it is read."""

import sys
from array import array
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import IO

SPILL_AT = 1 << 20


class Tape:
    """Bytes that are appended to `recent` and moved, a megabyte at a time, into a store."""

    def __init__(self, open_store: Callable[[], IO[bytes]]) -> None:
        self.recent = bytearray()
        self._open_store = open_store
        self._store: IO[bytes] | None = None
        self._stored = 0

    def __len__(self) -> int:
        return self._stored + len(self.recent)

    def spill(self) -> None:
        if self._store is None:
            self._store = self._open_store()
        self._store.seek(self._stored)
        self._store.write(self.recent)
        self._stored += len(self.recent)
        self.recent.clear()

    def blocks(self) -> Iterator[bytes]:
        if self._store is not None:
            self._store.seek(0)
            while block := self._store.read(SPILL_AT):
                yield block
        yield bytes(self.recent)

    def read(self) -> bytes:
        whole = BytesIO()  # grows in place, where a join would hold everything twice
        whole.writelines(self.blocks())
        return whole.getvalue()

    def close(self) -> None:
        if self._store is not None:
            self._store.close()


class Recording:
    """Both sides' bytes, and for each line of the judge, how many of the solution's it had read."""

    def __init__(self, open_store: Callable[[], IO[bytes]] = BytesIO) -> None:
        self.solution = Tape(open_store)
        self.judge = Tape(open_store)
        self.recent_order = array("I")
        self.restarts: list[tuple[int, int]] = []  # lines of each side before each later pass
        self._order = Tape(open_store)

    @property
    def order(self) -> Tape:
        if sys.byteorder == "big":
            self.recent_order.byteswap()
        self._order.recent += self.recent_order
        del self.recent_order[:]
        return self._order

    def spill(self) -> None:
        for tape in (self.solution, self.judge, self.order):
            tape.spill()

    def mark_restart(self, solution_lines: int) -> None:
        self.restarts.append((solution_lines, len(self.order) // 4))

    def close(self) -> None:
        for tape in (self.solution, self.judge, self._order):
            tape.close()
