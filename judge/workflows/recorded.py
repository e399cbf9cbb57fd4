"""An executor that learns what its jobs have read."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

from judge import reads
from judge.process.executor import Executor, Message
from judge.reads import Reads


class _Done(NamedTuple):
    value: object
    found: Reads


class Recorded(Executor):
    def __init__(self, executor: Executor, take: Callable[[Any, Reads], object]) -> None:
        """`take` is given the key and the reads of each job that ends well."""
        self._executor, self._take = executor, take

    @property
    def running(self) -> list[Any]:
        return self._executor.running

    def has_room(self) -> bool:
        return self._executor.has_room()

    def submit(self, key: Hashable, job: Callable[[], object]) -> None:
        self._executor.submit(key, partial(_record, job))

    def cancel(self, key: Hashable) -> None:
        self._executor.cancel(key)

    def wait(self, timeout: float) -> Message | None:
        message = self._executor.wait(timeout)
        if message is None or not isinstance(message.value, _Done):
            return message
        self._take(message.key, message.value.found)
        return message._replace(value=message.value.value)


def _record(job: Callable[[], object]) -> _Done:
    with reads.recording() as found:
        return _Done(job(), dict(found))
