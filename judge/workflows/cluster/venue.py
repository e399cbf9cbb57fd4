"""Judges solutions on a cluster."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from judge import cache, reads
from judge.engine.results import RunResult
from judge.engine.scheduler import Aborted, Event, Finished, Progress
from judge.engine.submission import Submission
from judge.errors import JudgeError
from judge.keys import key
from judge.languages.table import Language
from judge.process.executor import HEARTBEAT
from judge.protocol.places import Profile
from judge.protocol.transcript import amended
from judge.workflows.check.fingerprints import code_key, parts_of, toolchain_key
from judge.workflows.check.venue import NoteReads, Venue
from judge.workflows.cluster.executor import Cluster
from judge.workflows.cluster.jobs import Errand, Returns, examine, judge_whole


class OnCluster(Venue):
    def __init__(self, address: str, warn: Callable[[str], None], *, needs_sandbox: bool) -> None:
        super().__init__()
        examination = partial(examine, code_key(), sys.version_info[:2], needs_sandbox)
        self._cluster = Cluster(address, examination, warn)

    def judge(
        self, submissions: Iterable[Submission], note: NoteReads
    ) -> Generator[Event, None, None]:
        began, waiting = time.time_ns(), enumerate(submissions)
        running: dict[int, Submission] = {}
        # Only now, since Dask's threads must not be there when local workers are forked.
        with self._cluster as cluster:
            while True:
                while cluster.has_room() and (numbered := next(waiting, None)):
                    running[numbered[0]] = numbered[1]
                    cluster.submit(numbered[0], partial(judge_whole, _errand(numbered[1])))
                if not running:
                    return
                if (message := cluster.wait(HEARTBEAT)) is None:
                    yield Progress(tuple((each, "") for each in running.values()))
                    continue
                submission, value = running.pop(message.key), message.value
                if isinstance(value, JudgeError):
                    yield Aborted(submission, value)
                else:
                    note(submission, _states(value.read, began))
                    yield Finished(submission, _with_transcripts(value), Profile())

    def _find_toolchain(self, language: Language) -> str:
        """The caller needs no compiler. A worker that lacks one is named when a job meets that."""
        replies = self._cluster.on_each(partial(toolchain_key, language))
        return key(sorted({each for each in replies if isinstance(each, str)}) or os.urandom(8))


def _errand(submission: Submission) -> Errand:
    problem = submission.problem._replace(read_jury=None, generator_programs=None)
    return Errand(submission._replace(problem=problem), tuple(parts_of(problem.path)))


def _states(paths: list[str], began: int) -> reads.Reads:
    """Of the caller's own files. What is installed on a worker counts in its toolchain."""
    if "" in paths:
        return {"": reads.UNKNOWN}
    return reads.note((path for path in paths if not reads.is_installed(path)), began)


def _with_transcripts(returns: Returns) -> RunResult:
    kept: dict[Path | None, Path] = {}
    for path, (header, data) in returns.transcripts.items():
        with contextlib.suppress(OSError):  # the verdict stands without it
            cache.write_atomically(own := cache.area("runs") / path.name, amended(data, header))
            kept[path] = own
    tests = (replace(test, transcript=kept.get(test.transcript)) for test in returns.run.tests)
    return replace(returns.run, tests=tuple(tests))
