"""Reads a recorded dialogue as numbered rows, without decoding the parts that nobody asks for."""

import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from judge.protocol.recording import Recording

_BLOCK = 1 << 16


class Row(NamedTuple):
    speaker: str  # "solution", "judge", "restart" between two passes, or a rejected "blank"
    number: int  # of this query, or of the last one before this row
    text: bytes


class Pass(NamedTuple):
    """The dialogue of one copy of the solution."""

    written: bytes
    sent: bytes
    order: Sequence[int]  # for each line that it was sent, how many it had written by then


class _Lines:
    """Finds a line by its index, or by its number among the lines that are not blank."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offsets, self._indices, self._numbers = [0], [0], [0]
        while (start := self._offsets[-1]) < len(data):
            self._offsets.append(data.find(b"\n", start + _BLOCK) + 1 or len(data))
            lines = self._block(len(self._indices) - 1)
            self._indices.append(self._indices[-1] + len(lines))
            self._numbers.append(self._numbers[-1] + len(list(filter(bytes.strip, lines))))
        self.total, self.numbered = self._indices[-1], self._numbers[-1]

    def starting_at(self, index: int) -> Iterator[bytes]:
        first = bisect_right(self._indices, index) - 1
        for block in range(first, len(self._offsets) - 1):
            yield from self._block(block)[max(0, index - self._indices[block]) :]

    def index_of(self, number: int) -> int:
        """The index of the line with this number, which counts from 1."""
        block = bisect_left(self._numbers, number) - 1
        filled = (place for place, line in enumerate(self._block(block)) if line.strip())
        return self._indices[block] + next(islice(filled, number - self._numbers[block] - 1, None))

    def number_at(self, index: int) -> int:
        """How many of the lines up to this one are not blank."""
        if not 0 <= index < self.total:
            return self.numbered if index > 0 else 0
        block = bisect_right(self._indices, index) - 1
        lines = self._block(block)[: index + 1 - self._indices[block]]
        return self._numbers[block] + len(list(filter(bytes.strip, lines)))

    def offset_of(self, index: int) -> int:
        if index >= self.total:
            return len(self._data)
        block = bisect_right(self._indices, index) - 1
        before = self._block(block)[: index - self._indices[block]]
        return self._offsets[block] + sum(map(len, before)) + len(before)

    def _block(self, block: int) -> list[bytes]:
        text = self._data[self._offsets[block] : self._offsets[block + 1]]
        return text.removesuffix(b"\n").split(b"\n")


class Exchanges:
    """A dialogue. Query K is the solution's K-th line that is not blank."""

    def __init__(
        self, solution: bytes, judge: bytes, order: bytes, restarts: Sequence[tuple[int, int]]
    ) -> None:
        self.solution = solution
        self.judge = judge
        self.restarts = restarts
        self._queries = _Lines(solution)
        self._replies = _Lines(judge)
        self._order = array("I", order)
        if sys.byteorder == "big":
            self._order.byteswap()
        # A last line with no newline has no entry of its own.
        self._order.extend([self._queries.total] * (self._replies.total - len(self._order)))

    @classmethod
    def of(cls, recording: Recording) -> "Exchanges":
        tapes = recording.solution, recording.judge, recording.order
        solution, judge, order = (tape.read() for tape in tapes)
        return cls(solution, judge, order, recording.restarts)

    @property
    def count(self) -> int:
        return self._queries.numbered

    @property
    def lines(self) -> int:
        """Of the solution, with the blank ones."""
        return self._queries.total

    def number_at(self, index: int) -> int:
        """Of the query on the solution's line with this index, or else of the one before."""
        return self._queries.number_at(index)

    def between(self, start: int, stop: int) -> bytes:
        """The solution's lines with these indices."""
        return self.solution[self._queries.offset_of(start) : self._queries.offset_of(stop)]

    def replies_by(self, number: int) -> int:
        """How many lines the judge had sent when it turned to the query after this one."""
        if number >= self.count:
            return self._replies.total
        return bisect_right(self._order, self._queries.index_of(number + 1))

    def rows(self, first: int = 0, last: int | None = None) -> Iterator[Row]:
        """Queries `first` to `last` with their replies. 0 stands for what the judge opens with."""
        last = self.count if last is None else min(last, self.count)
        if first > last:
            return
        index = self._queries.index_of(first) if first > 0 else 0
        number = max(first - 1, 0)
        reply = bisect_right(self._order, index) if first > 0 else 0
        queries, replies = self._queries.starting_at(index), self._replies.starting_at(reply)
        restarts = [mark for mark in self.restarts if mark[0] > index or first <= 0]
        while True:
            if restarts and restarts[0][0] <= index and restarts[0][1] <= reply:
                del restarts[0]
                yield Row("restart", number, b"")
            elif reply < self._replies.total and self._order[reply] <= index:
                reply += 1
                yield Row("judge", number, next(replies))
            elif (line := next(queries, None)) is None:
                return
            else:
                index += 1
                if line.strip():
                    number += 1
                    if number > last:
                        return
                    yield Row("solution", number, line)

    def passes(self, last: int | None = None) -> list[Iterator[bytes]]:
        """The solution's lines up to query `last`, pass by pass, as a `Script` takes them."""
        end = self._queries.total
        if last is not None and last < self.count:
            end = self._queries.index_of(last) + 1 if last > 0 else 0
        starts = [0, *(lines for lines, _ in self.restarts if lines <= end)]
        stops = [*starts[1:], end]
        return [self._lines(start, stop) for start, stop in zip(starts, stops, strict=True)]

    def of_copy(self, place: int) -> Pass:
        marks = [(0, 0), *self.restarts, (self._queries.total, self._replies.total)]
        (queries, replies), (end, end_of_replies) = marks[place : place + 2]
        written = self.between(queries, end)
        sent = self.judge[
            self._replies.offset_of(replies) : self._replies.offset_of(end_of_replies)
        ]
        return Pass(
            written, sent, [count - queries for count in self._order[replies:end_of_replies]]
        )

    def place_of(self, number: int) -> tuple[int, int]:
        """The copy that wrote this query, and the line's offset in that copy's output."""
        return self.place_of_line(self._queries.index_of(number))

    def place_of_line(self, index: int) -> tuple[int, int]:
        starts = [0, *(lines for lines, _ in self.restarts)]
        place = bisect_right(starts, index) - 1
        return place, self._queries.offset_of(index) - self._queries.offset_of(starts[place])

    def _lines(self, start: int, stop: int) -> Iterator[bytes]:
        unterminated = 0 if self.solution.endswith(b"\n") else self._queries.total
        for index, line in enumerate(islice(self._queries.starting_at(start), stop - start), start):
            yield line if index + 1 == unterminated else line + b"\n"
