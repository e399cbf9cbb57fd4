"""Judges many solutions, or recalls their results, and reports them in order.

`check` and `compare` differ only in how a solution is admitted and what is made of its run.
"""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from judge import cache
from judge.engine.limits import Limits
from judge.engine.results import RunResult
from judge.engine.scheduler import Aborted, Finished, Progress
from judge.engine.submission import Submission
from judge.errors import JudgeError, UsageError
from judge.reads import Reads
from judge.workflows.check import records
from judge.workflows.check.discovery import Entry
from judge.workflows.check.outcomes import SolutionCheck, Status, Working
from judge.workflows.check.venue import Venue


class Ticket(NamedTuple):
    """Admits a solution."""

    fingerprint: str  # empty if its result must not be kept
    prepare: Callable[[], Submission]  # called only if no result has been kept


class JudgingQueue(ABC):
    def __init__(self, entries: Sequence[Entry], venue: Venue) -> None:
        self._entries, self._venue = entries, venue
        # By submission: its place, its fingerprint, and what its jobs have read.
        self._running: dict[int, tuple[int, str, Reads]] = {}
        # By place. A cached result stays packed until its turn, which keeps memory flat.
        self._settled: dict[int, Callable[[], SolutionCheck]] = {}
        self._reported = 0

    @abstractmethod
    def _admit(self, entry: Entry) -> Ticket | SolutionCheck:
        """Raises JudgeError, which ends only this solution."""

    @abstractmethod
    def _assess(self, entry: Entry, run: RunResult) -> SolutionCheck: ...

    @abstractmethod
    def _refusal(self, entry: Entry, error: JudgeError) -> SolutionCheck: ...

    @abstractmethod
    def _may_keep(self, run: RunResult, limits: Limits) -> bool:
        """Of a run whose status is OK."""

    def _warnings(self, run: RunResult, limits: Limits) -> tuple[str, ...]:
        """Of a new run whose status is OK."""
        return ()

    def _solutions(self) -> Generator[Working | SolutionCheck, None, None]:
        with contextlib.closing(self._venue.judge(self._submissions(), self._note)) as events:
            for event in events:
                if isinstance(event, Finished | Aborted):
                    self._take(event)
                yield from self._release()
                if isinstance(event, Progress):
                    names = dict.fromkeys(each.source.path.name for each, _ in event.running)
                    yield Working(f"{self._reported}/{len(self._entries)}  {', '.join(names)}")
        yield from self._release()

    def _note(self, submission: Submission, found: Reads) -> None:
        self._running[id(submission)][2].update(found)

    def _submissions(self) -> Iterator[Submission]:
        """Those that must run. The others are settled on the way."""
        for place, entry in enumerate(self._entries):
            try:
                if entry.error:
                    raise UsageError(entry.error)
                if isinstance(ticket := self._admit(entry), SolutionCheck):
                    self._settle(place, ticket)
                elif ticket.fingerprint and (record := records.load(ticket.fingerprint)):
                    self._settled[place] = partial(self._recall, entry, record)
                else:
                    submission = ticket.prepare()
                    self._running[id(submission)] = place, ticket.fingerprint, {}
                    yield submission
            except JudgeError as error:
                self._settle(place, self._refusal(entry, error))

    def _recall(self, entry: Entry, record: bytes) -> SolutionCheck:
        return self._assess(entry, records.restore(record, str(entry.path)))._replace(cached=True)

    def _take(self, event: Finished | Aborted) -> None:
        place, fingerprint, found = self._running.pop(id(event.submission))
        entry, limits = self._entries[place], event.submission.limits
        if isinstance(event, Aborted):
            self._settle(place, self._refusal(entry, event.error))
            return
        check = self._assess(entry, run := event.result)
        # A surprise is never kept: it is judged again, and so has its transcript.
        if check.status == Status.OK:
            check = check._replace(warnings=(*self._warnings(run, limits), *check.warnings))
            if fingerprint and self._may_keep(run, limits):
                records.store(fingerprint, found, run)
            for transcript in filter(None, (test.transcript for test in run.tests)):
                cache.remove(transcript)
        self._settle(place, check)

    def _settle(self, place: int, check: SolutionCheck) -> None:
        self._settled[place] = lambda: check

    def _release(self) -> Iterator[SolutionCheck]:
        while self._reported in self._settled:
            yield self._settled.pop(self._reported)()
            self._reported += 1
