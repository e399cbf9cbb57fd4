"""Short reruns of a solution against the recorded input, to test a guess."""

from collections.abc import Callable

from judge.engine.diagnosis.failure import Failure
from judge.engine.processes import Processes
from judge.engine.referees.base import Match, Opinion, Referee, Unchecked
from judge.engine.run import run_test

_PATIENCE = 0.5  # seconds asleep, for systems that cannot see a blocked read
_MOST_CPU = 3.0
_MOST_EXTRA = 1 << 16
_WITH_CAPPED_RECURSION = """
import os, runpy, sys
del sys.argv[0]
sys.path[0] = os.path.dirname(sys.argv[0])
sys.setrecursionlimit({depth})
sys.setrecursionlimit = lambda limit: None
runpy.run_path(sys.argv[0], run_name="__main__")
"""


class _Recorded(Referee):
    """Sends the input all at once and keeps it open, until the solution has written enough."""

    def __init__(self, done: Callable[[bytearray], bool]) -> None:
        self._done = done

    def judge(self, match: Match) -> Opinion:
        copy, data = match.solutions.start(), match.input
        output = match.recording.solution.recent
        while not self._done(output) and (chunk := copy.exchange(data)):
            output += chunk
            data = b""
        copy.stop()
        return Opinion()


def withheld_lines(failure: Failure, enough: Callable[[bytes], bool]) -> list[bytes]:
    """Lines that the solution writes to a terminal but had not sent down the pipe."""
    seen, sent = _last_pass(failure)
    start = seen.rfind(b"\n") + 1

    def extra(output: bytes | bytearray) -> list[bytes]:
        lines = bytes(output[start:]).split(b"\n")[:-1]
        return [line.strip() for line in lines if line.strip()]

    def done(output: bytearray) -> bool:
        return len(output) > len(seen) + _MOST_EXTRA or any(map(enough, extra(output)))

    output, _ = _rerun(failure, sent, done, tty=True)
    return extra(output) if output.startswith(seen) else []


def unprompted_output(failure: Failure) -> bytes:
    """What the solution writes when it is sent nothing."""
    return _rerun(failure, b"", lambda output: len(output) > 0, tty=False)[0]


def speaks_after_another_line(failure: Failure) -> bool:
    """Whether one more line makes it write and wait again. What an exit flushes proves nothing."""
    seen, sent = _last_pass(failure)
    most = len(seen) + _MOST_EXTRA
    output, waiting = _rerun(failure, sent + b"1\n", lambda output: len(output) > most, tty=False)
    return waiting and output.startswith(seen) and len(output) > len(seen)


def python_recurses_past(failure: Failure, depth: int) -> bool:
    """Python keeps its frames on the heap, so the size of its stack does not tell."""
    spec, name = failure.trial.spec(), failure.trial.program.source.path.name
    script = next((at for at, word in enumerate(spec.argv) if word.endswith(f"/{name}")), None)
    if script is None:
        return False
    capped = _WITH_CAPPED_RECURSION.format(depth=depth)
    argv = (*spec.argv[:script], "-c", capped, *spec.argv[script:])
    given = failure.match.given
    data = _last_pass(failure)[1] if given is None else given
    trial = failure.trial._replace(tty=False)
    with Processes(trial) as processes:
        processes.spec = spec._replace(argv=argv, cpu=_MOST_CPU, idle=_PATIENCE)
        run_test(Unchecked(), Match(trial.test, data, b"", processes))
    return b"RecursionError" in processes.ending.stderr


def _last_pass(failure: Failure) -> tuple[bytes, bytes]:
    """What the solution wrote and what it was sent."""
    exchanges = failure.exchanges
    written, replies = exchanges.restarts[-1] if exchanges.restarts else (0, 0)
    return exchanges.solution.split(b"\n", written)[-1], exchanges.judge.split(b"\n", replies)[-1]


def _rerun(
    failure: Failure, data: bytes, done: Callable[[bytearray], bool], *, tty: bool
) -> tuple[bytes, bool]:
    """The output, and whether the solution stalled."""
    cpu = min(0.5 + 3 * failure.ending.usage.cpu, _MOST_CPU if data else 0.5)
    trial = failure.trial._replace(tty=tty)
    with Processes(trial) as processes:
        processes.spec = processes.spec._replace(cpu=cpu, idle=_PATIENCE)
        match = Match(trial.test, data, b"", processes)
        outcome = run_test(_Recorded(done), match)
    return match.recording.solution.read(), outcome.halted
