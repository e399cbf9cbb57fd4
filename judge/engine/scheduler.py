"""Runs any number of submissions on a pool of workers, and yields what happens."""

from collections.abc import Iterable, Iterator

from judge import cache
from judge.engine.events import Aborted, Event, Finished, Progress, Spoken, Tested
from judge.engine.faults import Fault
from judge.engine.judging import fault_result
from judge.engine.results import RunResult
from judge.engine.submission import Submission
from judge.engine.suite import Suite
from judge.errors import JudgeError
from judge.process.pool import Message, Pool, describe_loss

_PROGRESS_EVERY = 0.1


def judge_all(pool: Pool, submissions: Iterable[Submission]) -> Iterator[Event]:
    """Each submission ends in `Finished` or `Aborted`. They are drawn only as workers fall free."""
    cache.root()  # settled before any fork, so that every worker has the same one
    return _Scheduler(pool, iter(submissions)).events()


def result_of(events: Iterable[Event]) -> RunResult:
    """For a stream of one submission."""
    for event in events:
        if isinstance(event, Aborted):
            raise event.error
        if isinstance(event, Finished):
            return event.result
    raise ValueError("there was no submission")


class _Scheduler:
    def __init__(self, pool: Pool, submissions: Iterator[Submission]) -> None:
        self._pool = pool
        self._submissions = submissions
        self._suites: list[Suite] = []
        self._alone = False

    def events(self) -> Iterator[Event]:
        while True:
            self._fill()
            running: list[tuple[Suite, int]] = self._pool.running
            if not running:
                return
            yield Progress(tuple((suite.submission, _label(suite, job)) for suite, job in running))
            while (message := self._pool.wait(_PROGRESS_EVERY)) and message.kind == "note":
                yield Spoken(_label(*message.key), *message.value)
            if message:
                self._alone = False
                yield from self._take(message)

    def _fill(self) -> None:
        if self._alone:
            return
        for suite in self._suites:
            if (job := suite.job_to_run_alone()) is not None:
                for key in self._pool.running:
                    self._cancel(*key)
                self._alone = True
                self._submit(suite, job)
                return
        while self._pool.has_room() and (choice := self._choose()):
            self._submit(*choice)

    def _choose(self) -> tuple[Suite, int] | None:
        """A new submission comes before a second test of one, which may turn out to be wasted."""
        busy = {suite for suite, _ in self._pool.running}
        if busy.issuperset(self._suites) and (submission := next(self._submissions, None)):
            self._suites.append(Suite(submission))
        for suite in sorted(self._suites, key=busy.__contains__):
            if (job := suite.next_job()) is not None:
                return suite, job
        return None

    def _submit(self, suite: Suite, job: int) -> None:
        suite.started.add(job)
        function, arguments = suite.work(job)
        self._pool.submit((suite, job), function, *arguments)

    def _cancel(self, suite: Suite, job: int) -> None:
        self._pool.cancel((suite, job))
        suite.started.discard(job)

    def _take(self, message: Message) -> Iterator[Event]:
        suite: Suite
        (suite, job), value = message.key, message.value
        if message.kind == "lost":
            fault = Fault("internal", describe_loss(value))
            value = fault if job < 0 else fault_result(_label(suite, job), fault)
        aborted = isinstance(value, JudgeError)
        if not aborted:
            suite.complete(job, value)
        for other, index in self._pool.running:
            if other is suite and (aborted or suite.is_finished or suite.is_ruled_out(index)):
                self._cancel(suite, index)
        for result in suite.release():
            yield Tested(suite.submission, result)
        if aborted or suite.is_finished:
            self._suites.remove(suite)
            submission = suite.submission
            yield Aborted(submission, value) if aborted else Finished(submission, suite.result())


def _label(suite: Suite, job: int) -> str:
    return "" if job < 0 else suite.submission.tests[job].name
