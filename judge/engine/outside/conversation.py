"""Runs an outside interactor, pass by pass, against whatever plays the solution."""

from typing import Protocol

from judge.engine.outside.bench import Bench
from judge.process.peer import Peer
from judge.process.relay import PATIENCE, SHORT_PATIENCE
from judge.process.streams import Pipes
from judge.process.tree import is_portable
from judge.protocol.dialogue import Channel, Listener
from judge.protocol.recording import SPILL_AT, Recording


class Scribe:
    """Records a dialogue that arrives in chunks, and tells the listener of each line."""

    def __init__(self, recording: Recording, listener: Listener | None = None) -> None:
        self.recording = recording
        self.lines = 0  # of the solution
        self._answered = self._answered_before = 0
        self._listener = listener
        self._number = 0
        self._partial = {"solution": b"", "judge": b""}
        self._open = {"solution": False, "judge": False}

    @property
    def awaits_one_reply(self) -> bool:
        """Whether the solution's last line is the only one that a rejection can be about."""
        answered = self._answered if self._answered < self.lines else self._answered_before
        return self.lines - answered == 1

    def heard(self, chunk: bytes) -> None:
        recent = self.recording.solution.recent
        recent += chunk
        self.lines += chunk.count(b"\n")
        self._open["solution"] = chunk[-1] != 10
        if self._listener:
            self._announce("solution", chunk, self._listener)
        if len(recent) > SPILL_AT:
            self.recording.spill()

    def said(self, chunk: bytes) -> None:
        recent = self.recording.judge.recent
        recent += chunk
        self.recording.recent_order.extend([self.lines] * chunk.count(b"\n"))
        self._open["judge"] = chunk[-1] != 10
        if self._answered != self.lines:
            self._answered_before, self._answered = self._answered, self.lines
        if self._listener:
            self._announce("judge", chunk, self._listener)
        if len(recent) > SPILL_AT:
            self.recording.spill()

    def restart(self) -> None:
        for speaker, record in (("solution", self.heard), ("judge", self.said)):
            if self._open[speaker]:
                record(b"\n")
        self.recording.mark_restart(self.lines)
        if self._listener:
            self._listener("restart", self._number, b"")

    def _announce(self, speaker: str, chunk: bytes, listener: Listener) -> None:
        *lines, rest = (self._partial[speaker] + chunk).split(b"\n")
        self._partial[speaker] = rest[:4096]
        for line in lines:
            if speaker == "judge" or line.strip():
                self._number += speaker == "solution"
                listener(speaker, self._number, line)


class Player(Protocol):
    saw_end: bool  # the interactor of this pass was shown the end of the solution's output

    def talk(self, interactor: Peer, scribe: Scribe) -> None:
        """Until the interactor is over. Raises Halted if it is the solution that is at fault."""

    def leave(self, *, again: bool) -> None:
        """After a pass that was accepted. Raises Halted if the solution does not end well."""


def converse(bench: Bench, player: Player, scribe: Scribe) -> None:
    """Returns if the interactor accepts every pass. Raises WrongAnswer, Fault or Halted."""
    while True:
        spec, written = bench.interactor_spec(), len(scribe.recording.solution)
        with Peer(spec, Pipes()) as interactor:
            player.talk(interactor, scribe)
            ending = interactor.stop()
        mute = len(scribe.recording.solution) == written
        bench.hear(ending, spec, saw_end=player.saw_end, mute=mute)
        again = bench.advance()
        player.leave(again=again)
        if not again:
            return
        scribe.restart()


class Seat(Channel, Protocol):
    def finish(self, data: bytes, /) -> object:
        """Delivers the last words of a pass, to which no answer is expected."""


class ChannelPlayer:
    """A solution that can only be waited for: a debuggee's pipes, or a person. They take turns."""

    def __init__(self, channel: Seat) -> None:
        self.saw_end = False
        self.unsent = b""  # the interactor's last words
        self._channel = channel

    def talk(self, interactor: Peer, scribe: Scribe) -> None:
        self.saw_end = False
        patience = SHORT_PATIENCE if is_portable() else PATIENCE
        while True:
            self.unsent = interactor.listen(None if self.saw_end else patience)
            if self.unsent:
                scribe.said(self.unsent)
            if interactor.is_over:
                return
            if interactor.is_silent:
                self._channel.close_input()
            data, self.unsent = self.unsent, b""
            if chunk := self._channel.exchange(data):
                scribe.heard(chunk)
                interactor.send(chunk)
            else:
                self.saw_end = True
                interactor.end_input()

    def leave(self, *, again: bool) -> None:
        if again:
            self._channel.finish(self.unsent)
            self.unsent = b""
            self._channel.restart()
