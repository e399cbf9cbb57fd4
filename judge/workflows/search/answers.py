"""The expected output of a generated batch case, with no trip to the cache."""

import os
import signal
import sys
import tempfile
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import NoReturn

from judge.engine.findings import describe_failure
from judge.engine.materials import answer_of
from judge.engine.problem import Problem
from judge.engine.sources import Given, Test
from judge.engine.workroom import WorkingFiles, workroom
from judge.errors import ProblemError, UsageError
from judge.files import read_text
from judge.languages.program import Program
from judge.process.connection import run_to_end
from judge.process.streams import Pipes
from judge.protocol.text import shorten
from judge.units import GIB

_BRUTE_TIME = 2.0
_FORKED_TIME = 1.0  # past this, the start of a real process no longer matters

_fork_agrees: dict[Path, bool] = {}


class TooSlow(UsageError):
    """The brute force cannot handle a case of this size."""


def brute_answer(brute: Program, data: bytes, files: WorkingFiles) -> bytes:
    """It may use the problem's files or the standard streams, whichever the solution does."""
    spec, files = brute.spec(_BRUTE_TIME, 2 * GIB), files._replace(strict=False)
    if any(files):
        with workroom() as room:
            files.lay_out(folder := room / "out", data)
            output, ending = run_to_end(
                spec._replace(cwd=str(folder), writable=(str(folder),)), data
            )
            output = files.output_in(folder) or output
    else:
        output, ending = run_to_end(spec, data)
    if cause := describe_failure(ending, spec, f"--against {brute.source.path}"):
        error = TooSlow if ending.usage.stopped_for in ("cpu", "memory") else UsageError
        raise error(f'{cause}, on the input "{shorten(data, 200)}"')
    return output


def reference_answer(problem: Problem, data: bytes, *, doubt: bool) -> bytes:
    """A Python reference runs in a fork of this worker, which saves the start of an interpreter.

    A fork is not quite a process of its own: it runs no exit handlers, for one. So a real process
    has the last word on the first case, on any error, and whenever there is `doubt`.
    """
    source, quick = problem.reference, None
    if source and source.language.id == "python" and _fork_agrees.get(source.path, True):
        quick = _run_forked(source.path, data, problem.limits.output)
        if quick is not None and source.path in _fork_agrees and not doubt:
            return quick
    answer = answer_of(problem, Test("stress", Given(data)), data)
    if source and (quick is not None or source.path not in _fork_agrees):
        _fork_agrees[source.path] = quick == answer
    return answer


@cache
def _compiled(path: Path) -> CodeType | None:
    try:
        return compile(read_text(path, ProblemError), str(path), "exec", dont_inherit=True)
    except (ProblemError, SyntaxError, ValueError):
        return None


def _run_forked(path: Path, data: bytes, most: int) -> bytes | None:
    if (code := _compiled(path)) is None:
        return None
    pipes = Pipes(data)
    if (pid := os.fork()) == 0:
        _become(code, *pipes.theirs)
    for fd in pipes.theirs:
        os.close(fd)
    output = bytearray()
    while len(output) <= most and (chunk := pipes.read()):
        output += chunk
    pipes.close()
    return bytes(output) if os.waitpid(pid, 0)[1] == 0 and len(output) <= most else None


def _become(code: CodeType, stdin: int, stdout: int) -> NoReturn:
    status = 1
    try:
        for number in (signal.SIGALRM, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, _FORKED_TIME)
        for target, fd in enumerate((stdin, stdout, os.open(os.devnull, os.O_WRONLY))):
            os.dup2(fd, target)
        os.closerange(3, 256)
        os.chdir(tempfile.mkdtemp())
        os.rmdir(os.getcwd())  # so that it cannot leave a file in the user's folder
        sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
        sys.stdout = sys.__stdout__ = open(1, "w", encoding="utf-8", closefd=False)  # type: ignore[misc]  # noqa: SIM115
        sys.argv, sys.dont_write_bytecode = [code.co_filename], True
        sys.path.insert(0, os.path.dirname(code.co_filename))
        sys.modules["__main__"] = module = ModuleType("__main__")
        module.__file__ = code.co_filename
        try:
            exec(code, vars(module))
        except SystemExit as leaving:
            if leaving.code:
                raise
        sys.stdout.flush()
        status = 0
    finally:
        os._exit(status)
