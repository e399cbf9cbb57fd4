"""One test of one built solution, as a worker is handed it, and what came of it."""

from typing import NamedTuple

from judge.formats.problem import Limits, Problem, Test
from judge.languages.program import IDLE_GRACE, Program
from judge.process.connection import Ending
from judge.process.spawn import Spec
from judge.protocol.commands import Command
from judge.protocol.recording import Recording
from judge.protocol.rejections import WrongAnswer
from judge.protocol.session import Session
from judge.protocol.verdict import Facts

NEAR_MISS = 1.5  # a run within this factor of the time limit is let finish, and is tried again


class Trial(NamedTuple):
    problem: Problem
    test: Test
    program: Program
    limits: Limits
    tty: bool = False
    verbose: bool = False  # pass each line on to the parent as it is spoken
    explain: bool = True  # give a failure its hints, evidence and transcript
    keep_transcript: bool = False  # even if it passes

    def spec(self) -> Spec:
        spec = self.program.spec(
            self.limits.time * NEAR_MISS, self.limits.memory, *self.test.extras.arguments
        )
        return spec._replace(idle=self.limits.time + IDLE_GRACE, output=self.limits.output)


class Outcome(NamedTuple):
    facts: Facts
    ending: Ending
    recording: Recording
    score: float = 0.0
    queries: int | None = None
    query_limit: int | None = None
    rejection: WrongAnswer | None = None
    marked_query: int | None = None
    concluded: bool = False  # the interactor had finished and had ended the solution's input
    session: Session | None = None
    commands: tuple[Command, ...] = ()
    answer: bytes = b""
    traceback: str = ""
    jammed: bool = False  # both sides kept writing until their pipes were full
    points: float | None = None
    feedback: str = ""
    last_input: bytes | None = None  # of a batch test that runs in several passes
