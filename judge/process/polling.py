"""Waits until descriptors are ready. Each is given with the events of `poll` that are wanted."""

import contextlib
import select
from collections.abc import Collection, Iterator

from judge.process.tree import is_portable

_SELECTABLE = 1024  # descriptors below this


def ready_descriptors(watched: dict[int, int], timeout_ms: float) -> set[int]:
    # On macOS, `poll` calls a terminal invalid.
    if is_portable() and max(watched, default=0) < _SELECTABLE:
        reading = [fd for fd, events in watched.items() if events & select.POLLIN]
        writing = [fd for fd, events in watched.items() if events & select.POLLOUT]
        readable, writable, _ = select.select(reading, writing, [], timeout_ms / 1000)
        return {*readable, *writable}
    poll = select.poll()
    for fd, events in watched.items():
        poll.register(fd, events)
    return {fd for fd, _ in poll.poll(timeout_ms)}


class Poller:
    """A set of descriptors that changes a few at a time."""

    def __init__(self) -> None:
        self._watched: dict[int, int] = {}

    def watch(self, fd: int, events: int) -> None:
        self._watched[fd] = events

    def forget(self, fd: int) -> None:
        del self._watched[fd]

    def ready(self, timeout_ms: float) -> set[int]:
        return ready_descriptors(self._watched, timeout_ms)

    @contextlib.contextmanager
    def all_but(self, fds: Collection[int]) -> Iterator[dict[int, int]]:
        """What to give `poll` in order to hear of the other descriptors."""
        yield {fd: events for fd, events in self._watched.items() if fd not in fds}

    def close(self) -> None:
        pass


class Epoller(Poller):
    """A wait costs the same however many descriptors there are. Linux only."""

    def __init__(self) -> None:
        super().__init__()
        self._epoll = select.epoll()

    def watch(self, fd: int, events: int) -> None:
        if fd not in self._watched:
            self._epoll.register(fd, events)
        elif self._watched[fd] != events:
            self._epoll.modify(fd, events)
        super().watch(fd, events)

    def forget(self, fd: int) -> None:
        super().forget(fd)
        with contextlib.suppress(OSError):  # it has been closed
            self._epoll.unregister(fd)

    def ready(self, timeout_ms: float) -> set[int]:
        return {fd for fd, _ in self._epoll.poll(timeout_ms / 1000)}

    @contextlib.contextmanager
    def all_but(self, fds: Collection[int]) -> Iterator[dict[int, int]]:
        left_out = {fd: self._watched[fd] for fd in fds if fd in self._watched}
        for fd in left_out:
            self.forget(fd)
        yield {self._epoll.fileno(): select.POLLIN}
        for fd, events in left_out.items():
            self.watch(fd, events)

    def close(self) -> None:
        self._epoll.close()
