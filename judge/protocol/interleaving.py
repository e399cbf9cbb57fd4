"""Records copies that speak at once, line by line in the order in which the lines were ended."""

from array import array
from io import BytesIO
from itertools import islice

from judge.protocol.recording import Listener, Recorder, Tape


class Interleaving:
    def __init__(self, recorder: Recorder, listener: Listener | None) -> None:
        """What the `recorder` has taken in this pass so far is copy 0's."""
        self.recorder, self._listener = recorder, listener
        self._current = 0
        self.first = CopyRecorder(self, 0)
        self.first.written += _take_open_line(recorder.recording.solution)
        self.first.sent += _take_open_line(recorder.recording.judge)
        self._copies = [self.first]

    def add(self) -> Recorder:
        """The recorder of the next copy."""
        self._copies.append(copy := CopyRecorder(self, len(self._copies)))
        self.turn_to(copy.number)  # so that it is known even if it stays silent
        return copy

    def turn_to(self, copy: int) -> None:
        if copy != self._current:
            self._current = copy
            self.recorder.recording.mark_turn(self.recorder.lines, copy)
            if self._listener:
                self._listener("turn", copy, b"")

    def close(self) -> None:
        """Records the lines that were never ended. Only the last of them can stay so."""
        unended = [copy for copy in self._copies if copy.written or copy.sent]
        for copy in unended:
            self.turn_to(copy.number)
            for record, rest in (
                (self.recorder.said, copy.sent),
                (self.recorder.heard, copy.written),
            ):
                if rest:
                    record(bytes(rest) + (b"\n" if copy is not unended[-1] else b""))
                    rest.clear()


class CopyRecorder(Recorder):
    def __init__(self, shared: Interleaving, number: int) -> None:
        super().__init__(shared.recorder.recording)
        self.number, self._shared = number, shared
        self.written, self.sent = bytearray(), bytearray()  # since each side's last newline

    def heard(self, chunk: bytes) -> None:
        if lines := self._whole_lines(self.written, chunk):
            self._shared.recorder.heard(lines)

    def said(self, chunk: bytes) -> None:
        if lines := self._whole_lines(self.sent, chunk):
            self._shared.recorder.said(lines)

    def add_both(self, heard: bytearray, said: bytearray, order: bytearray) -> None:
        """Its own `lines` stay 0, so the `order` counts from the start of `heard`."""
        queries, replies, done = BytesIO(heard), BytesIO(said), 0
        for count in array("I", order):
            self.heard(b"".join(islice(queries, count - done)))
            self.said(replies.readline())
            done = count
        self.heard(queries.read())
        self.said(replies.read())

    def _whole_lines(self, held: bytearray, chunk: bytes) -> bytes:
        head, newline, rest = chunk.rpartition(b"\n")
        lines = bytes(held) + head + newline if newline else b""
        if lines:
            self._shared.turn_to(self.number)
            held.clear()
        held += rest
        return lines


def _take_open_line(tape: Tape) -> bytes:
    rest = tape.read().rpartition(b"\n")[2]
    tape.cut(len(rest))
    return rest
