"""Carries the dialogues between copies of a solution and an interactor that is a program.

The end of a copy's output is held back until the interactor has dealt with all that came before
it. So whether it rejected what was written, or only that nothing more was, is no race.
"""

import contextlib
import select
from collections.abc import Iterable, Sequence

from judge.process.peer import PATIENCE, SHORT_PATIENCE, Peer
from judge.process.polling import Epoller, Poller
from judge.process.silences import Silences
from judge.process.ticker import TICK
from judge.process.tree import is_portable
from judge.process.wiring import Wiring

_TICK_MS = int(TICK * 1000)
_FEW_LINKS = 8
_STREAK = 4  # moves over one of many links, after which more are likely


class Relay:
    """The links lead to one interactor. Over the `door`, it asks for a further copy.

    A round attends only to the links that are ready, so its cost does not grow with their number.
    """

    def __init__(self, links: Sequence[Wiring], door: Peer | None = None) -> None:
        self._links, self._door = links, door
        self._interactor = links[0].interactor
        self._poller = Poller() if len(links) <= _FEW_LINKS or is_portable() else Epoller()
        self._silences = Silences(links, self._poller)
        self._interests: dict[Wiring, dict[int, int]] = {link: {} for link in links}
        self._link_of: dict[int, Wiring] = {}
        self._held: dict[Wiring, None] = {}  # in the order in which they ended
        self._draining: dict[Wiring, None] = {}
        self._glances = self._streak = 0

    def run(self) -> None:
        """Until the interactor is over, knocks, or waits for a copy that has already failed.

        With a door, also until it has been shown the end of every copy.
        """
        with contextlib.closing(self._poller):
            if self._door:
                self._poller.watch(self._door.output_fd, select.POLLIN)
            self._refresh(self._links)
            while not self._is_over() and self._round():
                pass

    def _is_over(self) -> bool:
        has_ended = self._interactor.process.usage is not None
        return has_ended and all(link.interactor.is_over for link in self._links)

    def _round(self) -> bool:
        """Returns whether to go on."""
        silences = self._silences
        timeout_ms = min(self._glances, _TICK_MS) if self._held else silences.timeout_ms
        ready = silences.wait(0 if self._draining else timeout_ms)
        if self._door and self._door.output_fd in ready:
            return False
        if self._interactor.process.usage is not None:
            links: Iterable[Wiring] = self._links
        else:
            links = self._draining | dict.fromkeys(self._link_of[fd] for fd in sorted(ready))
        moves = [(link, peer) for link in links for peer in link.serve(ready)]
        self._refresh(links)
        if moves:
            self._after(moves)
        elif self._held:
            return self._attend_end(next(iter(self._held)))
        elif silences.is_due():
            silences.look()
            self._refresh(self._links)  # it may have halted a program, or heard of its end
        return True

    def _after(self, moves: list[tuple[Wiring, Peer]]) -> None:
        link = moves[0][0]
        self._streak = self._streak + 1 if link is self._silences.latest else 0
        self._silences.broken(link, [peer for _, peer in moves])
        is_likely = len(self._links) <= _FEW_LINKS or self._streak >= _STREAK
        if is_likely and not self._held and link.can_hurry:
            with self._poller.all_but(link.own_descriptors()) as others:
                link.hurry(others)
            self._silences.broken(link, [])
        self._refresh([link])

    def _attend_end(self, link: Wiring) -> bool:
        """Shows the interactor the end of this copy's output, once it is time."""
        self._glances += 1
        self._silences.charge_interactor()
        clean = link.solution.process.usage is not None and not link.solution.has_failed
        if not link.interactor.is_waiting(SHORT_PATIENCE if clean else PATIENCE):
            return True
        if link.solution.has_failed:
            return False
        link.end_delivered = True
        link.interactor.end_input()
        self._glances = 0
        self._refresh([link])
        return not (self._door and all(each.end_delivered for each in self._links))

    def _refresh(self, links: Iterable[Wiring]) -> None:
        """Takes note of what these links now wait for."""
        for link in links:
            interests = link.interests(is_first=link is self._links[0])
            if interests != self._interests[link]:
                for fd in self._interests[link].keys() - interests.keys():
                    self._poller.forget(fd)
                for fd, events in interests.items():
                    self._poller.watch(fd, events)
                    self._link_of[fd] = link
                self._interests[link] = interests
            for among, belongs in ((self._held, link.is_held), (self._draining, link.is_draining)):
                if belongs:
                    among[link] = None
                else:
                    among.pop(link, None)
