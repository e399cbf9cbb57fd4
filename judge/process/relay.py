"""Carries a dialogue between a solution and an interactor that is a program of its own.

The end of the solution's output is held back until the interactor has dealt with all that came
before it. So whether it rejected what was written, or only that nothing more was, is no race.
"""

import select
from collections.abc import Callable

from judge.process.connection import ready_descriptors
from judge.process.peer import PATIENCE, SHORT_PATIENCE, Peer
from judge.process.stall import GLANCE, Pace
from judge.process.ticker import TICK
from judge.process.tree import BUSY, READING, is_portable

_TICK_MS = int(TICK * 1000)


class Relay:
    def __init__(
        self,
        solution: Peer,
        interactor: Peer,
        heard: Callable[[bytes], None],
        said: Callable[[bytes], None],
    ) -> None:
        self.end_delivered = False
        self.jammed = False  # the solution stalled because neither side was reading
        self._solution, self._interactor = solution, interactor
        self._heard, self._said = heard, said
        self._glances = 0
        self._pace = Pace()

    def run(self) -> None:
        """Until the interactor is over, or waits for a solution that has already failed."""
        solution, interactor = self._solution, self._interactor
        while not interactor.is_over:
            if self._is_flowing():
                self._hurry()
            holding = solution.is_silent and not self.end_delivered
            if self._step(min(self._glances, _TICK_MS) if holding else self._pace.timeout_ms):
                self._note_movement()
            elif not holding:
                if self._pace.is_due():
                    self._look_for_stall()
            elif self._is_time_for_the_end():
                if solution.has_failed:
                    return
                self.end_delivered = True
                interactor.end_input()

    def _note_movement(self) -> None:
        self._pace.restart()
        self._solution.excuse()
        self._interactor.excuse()

    def _is_flowing(self) -> bool:
        return not any(
            peer.unsent or peer.is_silent or peer.process.usage
            for peer in (self._solution, self._interactor)
        )

    def _hurry(self) -> None:
        """The common case, once for each line: one side wrote, and the other takes it at once."""
        solution, interactor = self._solution, self._interactor
        poll = select.poll()
        for fd, events in (solution.interests() | interactor.interests()).items():
            poll.register(fd, events)
        routes = {
            solution.output_fd: (solution.take, self._heard, interactor.send, interactor.unsent),
            interactor.output_fd: (interactor.take, self._said, solution.send, solution.unsent),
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
            self._note_movement()

    def _step(self, timeout_ms: float) -> bool:
        """One round of everything. Returns whether any bytes of the dialogue moved."""
        solution, interactor = self._solution, self._interactor
        # As with plain pipes, a side that is not being read is made to wait.
        to_solution, to_interactor = not interactor.unsent, not solution.is_congested()
        to_interactor |= interactor.process.usage is not None or solution.is_silent
        watched = solution.interests(listening=to_solution)
        watched |= interactor.interests(listening=to_interactor)
        draining = interactor.process.usage or (
            solution.process.usage and to_solution and not solution.is_silent
        )
        backlog = len(solution.unsent), len(interactor.unsent)
        ready = ready_descriptors(watched, 0 if draining else timeout_ms)
        if said := interactor.serve(ready, listening=to_interactor):
            self._said(said)
            solution.send(said)
        if interactor.is_silent:
            solution.end_input()
        if interactor.process.usage is not None:
            return True
        if heard := solution.serve(ready, listening=to_solution):
            self._heard(heard)
            interactor.send(heard)
        return bool(said or heard) or backlog != (len(solution.unsent), len(interactor.unsent))

    def _is_time_for_the_end(self) -> bool:
        interactor, usage = self._interactor, self._solution.process.usage
        self._glances += 1
        clean = usage is not None and not self._solution.has_failed
        return interactor.is_waiting(SHORT_PATIENCE if clean else PATIENCE)

    def _look_for_stall(self) -> None:
        """Charges the silence to the side that is not merely waiting for the other."""
        solution, interactor = self._solution, self._interactor
        before = interactor.process.activity()
        if before[0] == BUSY:
            solution.excuse()
            interactor.excuse()
        elif self.end_delivered or (
            before[0] != READING and solution.process.activity()[0] == READING
        ):
            solution.excuse()
            if interactor.stall(self._is_quiet):
                interactor.give_up("idle")
        else:
            interactor.excuse()
            # Where a blocked read cannot be seen, each side is offered a byte in turn.
            is_reading = before[0] == READING
            stall = solution.stall(self._is_quiet, input_may_come=is_reading or is_portable())
            if stall == "deadlock" and not (
                interactor.process.activity() == before and (is_reading or interactor.takes_input())
            ):
                return
            if stall:
                self.jammed = solution.is_congested() and bool(interactor.unsent)
                solution.give_up(stall)

    def _is_quiet(self) -> bool:
        solution, interactor = self._solution, self._interactor
        watched = solution.interests(listening=not interactor.unsent)
        watched |= interactor.interests(listening=not solution.is_congested())
        return not ready_descriptors(watched, 0)
