"""The channel to a solution under a debugger, which may stop it or start it afresh at any time."""

import contextlib
import fcntl
import json
import os
import select
import signal
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from judge.process.connection import ready_descriptors
from judge.process.streams import CHUNK, Pipes
from judge.protocol.exchanges import Row
from judge.protocol.rejections import Halted
from judge.protocol.verdict import Ruling

_ROWS = 8
_TICK_MS = 100
_TIME_TO_EXIT = 0.3  # after a rejection, before it is stopped for the user to look at
_SMALL_PIPE, _SMALL_READ = 4096, 256

Describe = Callable[[Sequence[Row], Ruling | None], str]


class Debuggee:
    """Requests are answered only when no output is waiting, so that answers are up to date."""

    def __init__(
        self, link: socket.socket, describe: Describe, given: bytes | None, warn_before: int | None
    ) -> None:
        """`given` is a batch test. With `warn_before`, SIGUSR2 tells that this query is near."""
        self.waits = 0
        self.status: int | None = None  # once the debugger has seen the solution end
        self.ruling: Ruling | None = None  # for the next news
        self.written = 0  # queries, over all the passes
        self._link, self._describe, self._given, self._target = link, describe, given, warn_before
        self._pipes: Pipes | None = None
        self._pid = self._next_pid = self._lead = 0
        self._unsent = bytearray()
        self._partial = b""
        self._recent: deque[tuple[str, int, bytes]] = deque(maxlen=_ROWS)
        self._input_ending = self._between_passes = self._warned = False
        self._interrupt_at: float | None = None

    def begin(self) -> None:
        """Waits for the debugger to start the solution on a new dialogue."""
        self._await_start()
        self.written, self.ruling = 0, None
        self._recent.clear()
        self._connect()

    def exchange(self, data: bytes | bytearray) -> bytes:
        if data:
            self._unsent += data
            self._recent.append(("judge", self.written, bytes(data)))
        while (chunk := self._attend()) is None:
            if self._next_pid:
                raise Halted
        return chunk

    def close_input(self) -> None:
        self._input_ending = True

    def restart(self) -> None:
        if self.finish(b"") != 0:
            raise Halted
        self._between_passes = True
        self._await_start()
        self._between_passes = False
        self._recent.append(("restart", self.written, b"\n"))
        self._connect()

    def finish(self, data: bytes, *, interrupt: bool = False) -> int | None:
        """Waits for the solution to end, and returns its status; None if it was started afresh."""
        self._interrupt_at = time.monotonic() + _TIME_TO_EXIT if interrupt else None
        self._input_ending = True
        with contextlib.suppress(Halted):
            while self.exchange(data):
                data = b""
        self._interrupt_at = None
        while self.status is None and not self._next_pid:
            self._wait_for_request()
        return self.status

    def _await_start(self) -> None:
        self._disconnect()
        while not self._next_pid:
            self._wait_for_request()

    def _connect(self) -> None:
        self._pipes = pipes = Pipes(self._given)
        self._pid, self._next_pid, self.status = self._next_pid, 0, None
        self._unsent.clear()
        self._partial, self._input_ending, self._warned = b"", False, False
        if self._target:
            # The solution can be a pipeful ahead of the judge, and a query takes two bytes.
            size = fcntl.fcntl(pipes.output, fcntl.F_SETPIPE_SZ, _SMALL_PIPE)
            self._lead = (size + _SMALL_READ) // 2 + 2
        socket.send_fds(self._link, [b"%d\n" % self.written], pipes.theirs)
        for fd in pipes.theirs:
            os.close(fd)

    def _disconnect(self) -> None:
        if self._pipes:
            self._pipes.close()
            self._pipes = None

    def _attend(self) -> bytes | None:
        """One step. Empty once the output has ended; None if there is none yet."""
        if (pipes := self._pipes) is None:
            return b""
        self.waits += 1
        self._feed(pipes)
        watched = {pipes.output: select.POLLIN, self._link.fileno(): select.POLLIN}
        if self._unsent and pipes.input is not None:
            watched[pipes.input] = select.POLLOUT
        ready = ready_descriptors(watched, _TICK_MS if self.status is None else 0)
        if self._link.fileno() in ready and pipes.output not in ready:
            ready = ready_descriptors(watched, 0)  # the output may have come between the two looks
        if pipes.output in ready:
            return self._take(os.read(pipes.output, _SMALL_READ if self._target else CHUNK))
        if self.status is not None:
            return self._take(b"")  # a crashed solution keeps its pipes while it is examined
        if self._link.fileno() in ready:
            self._answer()
        return None

    def _feed(self, pipes: Pipes) -> None:
        if self._interrupt_at is not None:
            if time.monotonic() < self._interrupt_at:
                return
            self._signal(signal.SIGUSR1)
            self._interrupt_at = None
        if self._unsent and pipes.input is not None:
            try:
                del self._unsent[: pipes.write(self._unsent)]
            except BlockingIOError:
                return
            except BrokenPipeError:
                self._unsent.clear()
        if self._input_ending and not self._unsent:
            pipes.end_input()

    def _take(self, chunk: bytes) -> bytes:
        lines, _, partial = (self._partial + (chunk or b"\n")).rpartition(b"\n")
        self._partial = partial[:CHUNK]
        if count := len(list(filter(bytes.strip, lines.split(b"\n")))):
            self._recent.append(("solution", self.written, lines))
            self.written += count
        if not chunk:
            self._disconnect()
        elif not self._warned and self._is_near():
            self._signal(signal.SIGUSR2)
        return chunk

    def _is_near(self) -> bool:
        self._warned = self._target is not None and 0 < self._target - self.written <= self._lead
        return self._warned

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._pid, number)

    def _wait_for_request(self) -> None:
        self.waits += 1
        if ready_descriptors({self._link.fileno(): select.POLLIN}, _TICK_MS):
            self._answer()

    def _answer(self) -> None:
        request, value = json.loads(self._link.recv(CHUNK))
        reply: object = None
        if request == "start":
            self._next_pid = value
            return  # the pipes are the reply
        if request == "ended":
            self.status = value if self.status is None else self.status
        elif request == "news":
            reply = self._describe(list(self._rows())[-_ROWS:], self.ruling)
            self._recent.clear()
            self.ruling = self._interrupt_at = None  # it has stopped already
        elif request == "wants another pass":
            reply = self._between_passes
        elif request == "is near":
            reply = self._is_near()
        elif request == "written":
            reply = self.written
        self._link.sendall(json.dumps(reply).encode() + b"\n")

    def _rows(self) -> Iterator[Row]:
        for speaker, number, data in self._recent:
            for line in data.removesuffix(b"\n").split(b"\n"):
                if speaker != "solution" or line.strip():
                    number += speaker == "solution"
                    yield Row(speaker, number, line)
