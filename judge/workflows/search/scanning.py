"""Spreads cases over the workers, and gives the batches back in order.

Order is what makes the result the same for any number of workers.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import islice

from judge.errors import JudgeError
from judge.process.executor import Executor
from judge.workflows.search.cases import Case
from judge.workflows.search.jobs import Batch

_BATCH_SECONDS = 0.05  # long enough to hide the round trip, short enough to waste little
_LARGEST_BATCH = 64
Jobs = Callable[[Sequence[Case]], Callable[[], Batch]]


def scan(
    executor: Executor,
    job_for: Jobs,
    cases: Iterable[Case],
    tick: Callable[[], None],
    batch_size: int | None = None,
) -> Generator[Batch, None, None]:
    """Ends after the first batch with a hit. `tick` is called at least ten times a second.

    With no `batch_size`, batches grow as far as the cases are quick.
    """
    waiting, size = iter(cases), batch_size or 1

    def batches() -> Iterator[Callable[[], Batch]]:
        while some := list(islice(waiting, size)):
            yield job_for(some)

    for batch in executor.in_order(batches()):
        if isinstance(batch, JudgeError):
            raise batch
        if batch:
            yield batch
            if batch.hit is not None:
                return
            affordable = int(_BATCH_SECONDS * batch.passed / max(batch.seconds, 1e-6))
            size = batch_size or max(min(2 * size, affordable, _LARGEST_BATCH), 1)
        tick()


def settle(executor: Executor) -> None:
    """Drops the jobs still under way. A short wait for them is cheaper than new workers."""
    deadline = time.monotonic() + 2 * _BATCH_SECONDS
    while executor.running and (left := deadline - time.monotonic()) > 0:
        executor.wait(left)
    for key in executor.running:
        executor.cancel(key)
