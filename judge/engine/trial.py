"""One test of one built solution, as a worker is handed it."""

from typing import NamedTuple

from judge.engine.limits import NEAR_MISS, Limits
from judge.engine.problem import Problem
from judge.engine.sources import Test
from judge.engine.workroom import WorkingFiles
from judge.languages.program import IDLE_GRACE, Program
from judge.process.spawn import Spec

# Moves the dialogue off the standard streams, so that what the solution prints is only logged.
_DETOUR = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh")


class Trial(NamedTuple):
    problem: Problem
    test: Test
    program: Program
    limits: Limits
    tty: bool = False
    verbose: bool = False  # pass each line on to the parent as it is spoken
    explain: bool = True  # give a failure its hints, evidence and transcript
    keep_transcript: bool = False  # even if it passes
    overtime: float = 0.0  # CPU seconds up to which a time-out runs on

    def spec(self) -> Spec:
        limits = self.limits
        cpu = max(limits.time * NEAR_MISS, self.overtime)
        spec = self.program.spec(cpu, limits.memory, *self.test.arguments)
        if self.program.source.named_pipes:
            spec = spec._replace(argv=(*_DETOUR, *spec.argv, "/dev/fd/3", "/dev/fd/4"))
        return spec._replace(idle=limits.time + IDLE_GRACE, output=limits.output)

    def files(self) -> WorkingFiles:
        files = self.problem.solution_files or self.problem.files
        return files._replace(copied={**self.program.working_files, **self.test.files})
