"""Which queries of a dialogue, or lines of an output, the user wants to see."""

import os
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from judge.protocol.exchanges import Exchanges, Row


class Selection(NamedTuple):
    """The union of `head`, `tail` and `span`, or else everything, narrowed by `search`."""

    head: int | None = None
    tail: int | None = None
    span: tuple[int, int | None] | None = None
    search: str | None = None

    def rows(self, exchanges: Exchanges) -> Iterator[Row]:
        needle = os.fsencode(self.search or "")
        if needle not in exchanges.solution and needle not in exchanges.judge:
            return
        for first, last in self._spans(exchanges.count):
            rows = exchanges.rows(first if first > 1 else 0, last)
            if not needle:
                yield from rows
                continue
            for _, group in groupby(rows, attrgetter("number")):
                exchange = list(group)
                for row in exchange:
                    if needle in row.text:
                        yield from exchange
                        break

    def lines(self, output: bytes) -> Iterator[tuple[int, bytes]]:
        needle = os.fsencode(self.search or "")
        for first, last in self._spans(line_count(output)):
            numbered = islice(enumerate(BytesIO(output), 1), max(first - 1, 0), last)
            yield from (entry for entry in numbered if needle in entry[1])

    def _spans(self, count: int) -> Iterator[tuple[int, int]]:
        wanted = [(0, self.head)] if self.head else []
        if self.tail:
            wanted.append((max(count - self.tail + 1, 0), count))
        if self.span:
            wanted.append((self.span[0], count if self.span[1] is None else self.span[1]))
        reached = -1
        for first, last in sorted(wanted or [(0, count)]):
            first, last = max(first, reached + 1), min(last, count)
            if first <= last:
                yield first, last
                reached = last


def line_count(data: bytes) -> int:
    return data.count(b"\n") + (not data.endswith(b"\n")) if data else 0
