"""Spreads cases over the workers, and gives the batches back in order.

Order is what makes the result the same for any number of workers.
"""

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import islice

from judge.errors import JudgeError
from judge.process.pool import Pool, describe_loss
from judge.workflows.stress.bench import Batch
from judge.workflows.stress.cases import Case

_BATCH_SECONDS = 0.05  # long enough to hide the round trip, short enough to waste little
_LARGEST_BATCH = 64
_TICK = 0.1

Job = Callable[[Sequence[Case]], Batch]


def scan(
    pool: Pool, job: Job, cases: Iterable[Case], tick: Callable[[], None]
) -> Generator[tuple[Sequence[Case], Batch], None, None]:
    """Ends after the first batch with a hit. `tick` is called at least ten times a second."""
    waiting = iter(cases)
    sent: dict[int, list[Case]] = {}
    done: dict[int, Batch | JudgeError] = {}
    next_in = next_out = 0
    size, has_hit = 1, False
    while True:
        while not has_hit and pool.has_room() and (some := list(islice(waiting, size))):
            pool.submit(next_in, job, some)
            sent[next_in] = some
            next_in += 1
        if not pool.running:
            return
        tick()
        if (message := pool.wait(_TICK)) is None or message.kind == "note":
            continue
        lost = message.kind == "lost"
        done[message.key] = outcome = (
            JudgeError(describe_loss(message.value)) if lost else message.value
        )
        if isinstance(outcome, JudgeError) or outcome.hit is not None:
            has_hit = True
        else:
            affordable = int(_BATCH_SECONDS * outcome.passed / max(outcome.seconds, 1e-6))
            size = max(min(2 * size, affordable, _LARGEST_BATCH), 1)
        while (batch := done.pop(next_out, None)) is not None:
            if isinstance(batch, JudgeError):
                raise batch
            yield sent.pop(next_out), batch
            next_out += 1
            if batch.hit is not None:
                return


def settle(pool: Pool) -> None:
    """Drops the jobs still under way. A short wait for them is cheaper than new workers."""
    deadline = time.monotonic() + 2 * _BATCH_SECONDS
    while pool.running and (left := deadline - time.monotonic()) > 0:
        pool.wait(left)
    for key in pool.running:
        pool.cancel(key)
