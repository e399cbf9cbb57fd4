"""Runs jobs somewhere else, and cancels them. A job is a function that can be pickled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from judge.errors import JudgeError

HEARTBEAT = 0.1

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class WorkerLost(JudgeError):
    """The worker died in the middle of its job."""


class Message(NamedTuple):
    key: Any
    value: Any  # the job's result or its JudgeError, or a note
    is_note: bool = False  # the job sent it, and goes on


class Executor(ABC):
    @property
    @abstractmethod
    def running(self) -> list[Any]:
        """The keys of the jobs under way."""

    @abstractmethod
    def has_room(self) -> bool: ...

    @abstractmethod
    def submit(self, key: Hashable, job: Callable[[], object]) -> None: ...

    @abstractmethod
    def cancel(self, key: Hashable) -> None:
        """Ends a job that is running, with all that it has started."""

    @abstractmethod
    def wait(self, timeout: float) -> Message | None:
        """The next message from any job, or None if there is none in time."""

    def in_order(
        self, jobs: Iterable[Callable[[], _Result]]
    ) -> Iterator[_Result | JudgeError | None]:
        """Each job's result or error, and a None each heartbeat. Jobs are drawn as room frees."""
        waiting, turn = enumerate(jobs), 0
        done: dict[int, _Result | JudgeError] = {}
        while True:
            while self.has_room() and (numbered := next(waiting, None)):
                self.submit(*numbered)
            if not self.running:
                return
            if (message := self.wait(HEARTBEAT)) and not message.is_note:
                done[message.key] = message.value
            if turn not in done:
                yield None
            while turn in done:
                yield done.pop(turn)
                turn += 1

    def call(self, function: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """Runs one job on an otherwise idle executor. Returns its result, or raises its error."""
        self.submit(function, partial(function, *arguments))
        while (message := self.receive(60)) is None or message.is_note:
            pass
        result: _Result = message.value
        return result

    def receive(self, timeout: float) -> Message | None:
        """Like `wait`, but a job's error is raised."""
        message = self.wait(timeout)
        if message and isinstance(message.value, JudgeError):
            raise message.value
        return message
