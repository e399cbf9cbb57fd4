"""The jobs that run on a cluster's workers."""

import atexit
import sys
from functools import cache as once
from pathlib import Path
from typing import NamedTuple

from judge import cache
from judge.engine.results import RunResult
from judge.engine.scheduler import judge_all, results_of
from judge.engine.submission import Submission
from judge.errors import UsageError
from judge.process.pool import Pool
from judge.process.sandbox import missing_protections
from judge.protocol.transcript import fields_of
from judge.reads import Reads
from judge.workflows.check.fingerprints import code_key
from judge.workflows.recorded import Recorded


class Errand(NamedTuple):
    submission: Submission
    shared: tuple[Path, ...]  # what the problem's code may use besides its own folder


class Returns(NamedTuple):
    run: RunResult
    read: list[str]
    transcripts: dict[Path, tuple[dict[str, object], bytes]]  # each with its header


def examine(code: str, python: tuple[int, ...], needs_sandbox: bool) -> None:
    """Raises UsageError unless this worker would judge as the caller does."""
    if code != code_key():
        raise UsageError("it has another version of judge")
    if python != sys.version_info[:2]:
        raise UsageError("it has Python {}.{}, not {}.{}".format(*sys.version_info[:2], *python))
    if needs_sandbox and (names := ", ".join(each.name for each in missing_protections())):
        raise UsageError(f"its sandbox lacks: {names}")


def judge_whole(errand: Errand) -> Returns:
    submission, found = _confined(errand.submission), Reads()
    try:
        executor = Recorded(_pool(), lambda job, more: found.update(more))
        (run,) = results_of(judge_all(executor, [submission]))
    except BaseException:
        _pool().__exit__()  # or the next solution would meet this one's jobs
        raise
    is_wanted = submission.failures_to_locate(run)
    transcripts = {}
    for path in {test.transcript for test in run.tests if test.transcript}:
        if is_wanted:
            transcripts[path] = fields_of(data := path.read_bytes()), data
        cache.remove(path)
    cache.prune_if_due()
    return Returns(run, list(found), transcripts)


def _confined(submission: Submission) -> Submission:
    """Hides the mirror and the cache, wherever the worker keeps them."""
    if sandbox := submission.source.sandbox:
        sandbox = sandbox._replace(hidden=(*sandbox.hidden, str(cache.root().parent)))
    return submission._replace(source=submission.source._replace(sandbox=sandbox))


@once
def _pool() -> Pool:
    """One core for each of the worker's threads. It lasts, as does what it has loaded."""
    pool = Pool(1)
    atexit.register(pool.__exit__)
    return pool
