"""Builds and runs the programs that come with a problem, and blames them for their faults."""

import contextlib
import fcntl
from pathlib import Path
from typing import NamedTuple

from judge import cache
from judge.engine.faults import Fault
from judge.engine.findings import describe_failure
from judge.engine.limits import Limits
from judge.errors import UsageError
from judge.keys import key
from judge.languages.build import build
from judge.languages.program import CompileFailure, Program, Source
from judge.languages.toolchain import MissingTool
from judge.process.connection import Ending, run_to_end
from judge.process.spawn import Spec
from judge.protocol.text import printable
from judge.units import GIB

JURY_LIMITS = Limits(60, 2 * GIB, GIB)

_built: dict[str, Program | CompileFailure] = {}


class JuryProgram(NamedTuple):
    """An interactor, a checker, a generator, a validator, a grader or a reference."""

    source: Source
    role: str  # the reason of the JE that it may cause
    root: Path | None = None  # of the package, which it may read
    limits: Limits = JURY_LIMITS
    arguments: tuple[str, ...] = ()

    def build(self) -> Program:
        name = key(self.source)
        if name not in _built:
            with (cache.area("locks") / name).open("w") as lock:
                with contextlib.suppress(OSError):
                    fcntl.flock(lock, fcntl.LOCK_EX)  # other workers wait, and then find it built
                try:
                    _built[name] = build(self.source)
                except MissingTool as error:
                    raise UsageError(f"{self.source.path}: {error}") from None  # never skipped
        program = _built[name]
        if isinstance(program, CompileFailure):
            output = printable(program.output, multiline=True)
            raise Fault(self.role, f"{self.source.path}: {program.describe('it')}", output)
        return program

    def spec(self, *arguments: str, room: Path | None = None) -> Spec:
        """It may read its package and the `room`, and write to the folder `out` in that room."""
        limits = self.limits
        spec = self.build().spec(limits.time, limits.memory, *arguments, *self.arguments)
        spec = spec._replace(output=limits.output, file_bytes=GIB, stack=min(limits.memory, GIB))
        if spec.sandbox:
            readable = (*spec.sandbox.readable, *map(str, filter(None, (self.root, room))))
            spec = spec._replace(sandbox=spec.sandbox._replace(readable=readable))
        return spec._replace(writable=(str(room / "out"),)) if room else spec

    def output(self, spec: Spec, stdin: bytes = b"") -> bytes:
        """Raises Fault unless it exits with 0."""
        output, ending = run_to_end(spec, stdin)
        self._require_success(ending, spec, " ".join((str(self.source.path), *self.arguments)))
        return output

    def exit_code(self, ending: Ending, spec: Spec) -> int:
        """Raises Fault if it was killed or overran."""
        usage = ending.usage._replace(status=min(ending.usage.status, 0))
        self._require_success(ending._replace(usage=usage), spec, str(self.source.path))
        return ending.usage.status

    def fault(self, cause: str, stderr: bytes = b"") -> Fault:
        return Fault(self.role, f"{self.source.path} {cause}", printable(stderr, multiline=True))

    def _require_success(self, ending: Ending, spec: Spec, who: str) -> None:
        if message := describe_failure(ending, spec, who):
            raise Fault(self.role, message, printable(ending.stderr, multiline=True))
