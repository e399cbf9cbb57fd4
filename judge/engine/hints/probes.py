"""Short reruns of a solution against the recorded input, to test a guess."""

from collections.abc import Callable

from judge.engine.hints.case import Case
from judge.process.connection import Connection, open_streams, run_to_end
from judge.protocol.rejections import Halted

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


def withheld_lines(case: Case, enough: Callable[[bytes], bool]) -> list[bytes]:
    """Lines that the solution writes to a terminal but had not sent down the pipe."""
    seen, sent = _last_pass(case)
    start = seen.rfind(b"\n") + 1

    def extra(output: bytes | bytearray) -> list[bytes]:
        lines = bytes(output[start:]).split(b"\n")[:-1]
        return [line.strip() for line in lines if line.strip()]

    def done(output: bytearray) -> bool:
        return len(output) > len(seen) + _MOST_EXTRA or any(map(enough, extra(output)))

    output, _ = _rerun(case, sent, done, tty=True)
    return extra(output) if output.startswith(seen) else []


def unprompted_output(case: Case) -> bytes:
    """What the solution writes when it is sent nothing."""
    return _rerun(case, b"", bool, tty=False)[0]


def speaks_after_another_line(case: Case) -> bool:
    """Whether one more line makes it write and wait again. What an exit flushes proves nothing."""
    seen, sent = _last_pass(case)
    most = len(seen) + _MOST_EXTRA
    output, waiting = _rerun(case, sent + b"1\n", lambda output: len(output) > most, tty=False)
    return waiting and output.startswith(seen) and len(output) > len(seen)


def python_recurses_past(case: Case, depth: int) -> bool:
    """Python keeps its frames on the heap, so the size of its stack does not tell."""
    spec, name = case.trial.spec(), case.trial.program.source.path.name
    script = next((at for at, word in enumerate(spec.argv) if word.endswith(f"/{name}")), None)
    if script is None:
        return False
    capped = _WITH_CAPPED_RECURSION.format(depth=depth)
    argv = (*spec.argv[:script], "-c", capped, *spec.argv[script:])
    data = _last_pass(case)[1] if case.trial.problem.is_interactive else case.input
    _, ending = run_to_end(spec._replace(argv=argv, cpu=_MOST_CPU, idle=_PATIENCE), data)
    return b"RecursionError" in ending.stderr


def _last_pass(case: Case) -> tuple[bytes, bytes]:
    """What the solution wrote and what it was sent."""
    exchanges = case.exchanges
    written, replies = exchanges.restarts[-1] if exchanges.restarts else (0, 0)
    return exchanges.solution.split(b"\n", written)[-1], exchanges.judge.split(b"\n", replies)[-1]


def _rerun(
    case: Case, data: bytes, done: Callable[[bytearray], bool], *, tty: bool
) -> tuple[bytes, bool]:
    """The output, and whether the solution stalled."""
    cpu = min(0.5 + 3 * case.outcome.ending.usage.cpu, _MOST_CPU if data else 0.5)
    spec = case.trial.spec()._replace(cpu=cpu, idle=_PATIENCE)
    output = bytearray()
    with Connection(spec, open_streams(tty)) as connection:
        try:
            while not done(output) and (chunk := connection.exchange(data)):
                output += chunk
                data = b""
        except Halted:
            return bytes(output), True
    return bytes(output), False
