"""Carries the dialogues between copies of a solution and an interactor that is a program.

The end of a copy's output is held back until the interactor has dealt with all that came before
it. So whether it rejected what was written, or only that nothing more was, is no race.
"""

import select
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from judge.process import core
from judge.process.connection import ready_descriptors
from judge.process.peer import PATIENCE, SHORT_PATIENCE, Peer
from judge.process.stall import GLANCE, Pace
from judge.process.ticker import TICK
from judge.process.tree import BUSY, READING, is_portable
from judge.protocol.recording import SPILL_AT, Recorder

_TICK_MS = int(TICK * 1000)


@dataclass(eq=False)
class Wiring:
    """One copy, and the interactor's streams for it."""

    solution: Peer
    interactor: Peer
    recorder: Recorder
    end_delivered: bool = False
    jammed: bool = False  # the solution stalled because neither side was reading

    @property
    def is_held(self) -> bool:
        return self.solution.is_silent and not self.end_delivered

    @property
    def is_draining(self) -> bool:
        """A side has ended, so what it left is read without waiting."""
        solution, interactor = self.solution, self.interactor
        left = solution.process.usage and not interactor.unsent and not solution.is_silent
        return bool(interactor.process.usage or left)

    def interests(self) -> dict[int, int]:
        # As with plain pipes, a side that is not being read is made to wait.
        watched = self.solution.interests(listening=not self.interactor.unsent)
        return watched | self.interactor.interests(listening=self._hears_interactor())

    def serve(self, ready: Collection[int]) -> bool:
        """Returns whether any bytes of the dialogue moved."""
        solution, interactor = self.solution, self.interactor
        backlog = len(solution.unsent), len(interactor.unsent)
        if said := interactor.serve(ready, listening=self._hears_interactor()):
            self.recorder.said(said)
            solution.send(said)
        if interactor.is_silent:
            solution.end_input()
        if interactor.process.usage is not None:
            return True
        if heard := solution.serve(ready, listening=not backlog[1]):
            self.recorder.heard(heard)
            interactor.send(heard)
        return bool(said or heard) or backlog != (len(solution.unsent), len(interactor.unsent))

    def _hears_interactor(self) -> bool:
        ended = self.interactor.process.usage is not None
        return ended or self.solution.is_silent or not self.solution.is_congested()


class Relay:
    """The links lead to one interactor. Over the `door`, it asks for a further copy."""

    def __init__(self, links: Sequence[Wiring], door: Peer | None = None) -> None:
        self._links, self._door = links, door
        self._interactor = links[0].interactor
        self._latest = links[0]  # over which something last moved
        self._glances = 0
        self._pace = Pace()

    def run(self) -> None:
        """Until the interactor is over, knocks, or waits for a copy that has already failed.

        With a door, also until it has been shown the end of every copy.
        """
        links, door = self._links, self._door
        moved: list[Wiring] = []
        while not all(link.interactor.is_over for link in links):
            held = next((link for link in links if link.is_held), None)
            if moved and not held:
                self._hurry()
                held = next((link for link in links if link.is_held), None)
            timeout_ms = min(self._glances, _TICK_MS) if held else self._pace.timeout_ms
            draining = any(link.is_draining for link in links)
            ready = ready_descriptors(self._interests(), 0 if draining else timeout_ms)
            if door and door.output_fd in ready:
                return
            if moved := [link for link in links if link.serve(ready)]:
                self._note_movement(moved[0])
            elif not held:
                if self._pace.is_due():
                    self._look_for_stall()
            elif self._is_time_for_the_end(held):
                if held.solution.has_failed:
                    return
                held.end_delivered = True
                held.interactor.end_input()
                if door and all(link.end_delivered for link in links):
                    return

    def _interests(self) -> dict[int, int]:
        watched = {self._door.output_fd: select.POLLIN} if self._door else {}
        for link in self._links:
            watched |= link.interests()
        return watched

    def _note_movement(self, link: Wiring) -> None:
        self._latest = link
        self._pace.restart()
        self._excuse()

    def _excuse(self, but: Peer | None = None) -> None:
        for peer in (self._interactor, *(link.solution for link in self._links)):
            if peer is not but:
                peer.excuse()

    def _hurry(self) -> None:
        """The common case, once for each line: one side wrote, and the other takes it at once."""
        link = self._latest
        solution, interactor = link.solution, link.interactor
        if any(it.unsent or it.is_silent or it.process.usage for it in (solution, interactor)):
            return
        if not self._hurry_compiled(link):
            self._hurry_in_python(link)

    def _hurry_compiled(self, link: Wiring) -> bool:
        """Returns whether it could."""
        solution, interactor, recorder = link.solution, link.interactor, link.recorder
        ends = solution.input_fd, interactor.input_fd
        if not core.compiled or recorder.listener or None in ends:
            return False
        heard, said, order = bytearray(), bytearray(), bytearray()
        routes = solution.output_fd, ends[1], heard, interactor.output_fd, ends[0], said
        others = self._interests()
        del others[solution.output_fd], others[interactor.output_fd]
        for peer in solution, interactor:  # its output shows its end, or else the next tick does
            del others[peer.process.fileno()]
        room = min(solution.room, interactor.room, SPILL_AT)
        left = core.compiled.relay(*routes, order, recorder.lines, list(others.items()), room)
        recorder.add_both(heard, said, order)
        sides = (solution, heard, interactor), (interactor, said, solution)
        for (writer, data, reader), unsent in zip(sides, left, strict=True):
            if data:
                writer.count_output(data)
                self._note_movement(link)
            if unsent:
                reader.send(bytes(data[-unsent:]))
        return True

    def _hurry_in_python(self, link: Wiring) -> None:
        solution, interactor = link.solution, link.interactor
        heard, said = link.recorder.heard, link.recorder.said
        poll = select.poll()
        for fd, events in self._interests().items():
            poll.register(fd, events)
        routes = {
            solution.output_fd: (solution.take, heard, interactor.send, interactor.unsent),
            interactor.output_fd: (interactor.take, said, solution.send, solution.unsent),
        }
        moved, glance_ms = False, int(GLANCE * 1000)
        while len(ready := poll.poll(glance_ms)) == 1 and (route := routes.get(ready[0][0])):
            take, record, send, unsent = route
            if not (chunk := take()):
                break
            moved = True
            record(chunk)
            send(chunk)
            if unsent or solution.is_silent:
                break
        if moved:
            self._note_movement(link)

    def _is_time_for_the_end(self, link: Wiring) -> bool:
        self._glances += 1
        clean = link.solution.process.usage is not None and not link.solution.has_failed
        return link.interactor.is_waiting(SHORT_PATIENCE if clean else PATIENCE)

    def _look_for_stall(self) -> None:
        """Charges the silence to the one that is not merely waiting for the others."""
        interactor = self._interactor
        before = interactor.process.activity()
        live = [link for link in self._links if not link.end_delivered]
        states = [link.solution.process.activity()[0] for link in live if before[0] != BUSY]
        awake = [link for link, state in zip(live, states, strict=False) if state != READING]
        if before[0] == BUSY or BUSY in states:
            self._excuse()
        elif not live or (before[0] != READING and not awake):
            self._excuse(but=interactor)
            if interactor.stall(self._is_quiet):
                interactor.give_up("idle")
        else:
            suspects = awake or live
            self._charge(self._latest if self._latest in suspects else suspects[0], before)

    def _charge(self, link: Wiring, before: tuple[str, int]) -> None:
        solution, interactor = link.solution, link.interactor
        self._excuse(but=solution)
        # Where a blocked read cannot be seen, each side is offered a byte in turn.
        is_reading = before[0] == READING
        stall = solution.stall(self._is_quiet, input_may_come=is_reading or is_portable())
        if stall == "deadlock" and not (
            interactor.process.activity() == before and (is_reading or interactor.takes_input())
        ):
            return
        if stall:
            link.jammed = solution.is_congested() and bool(interactor.unsent)
            solution.give_up(stall)

    def _is_quiet(self) -> bool:
        return not ready_descriptors(self._interests(), 0)
