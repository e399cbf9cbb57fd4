"""All that is known about one failure."""

import re
from typing import NamedTuple

from judge.engine.referees.base import Match
from judge.engine.results import TestResult
from judge.engine.run import Outcome
from judge.engine.trial import Trial
from judge.process.connection import Ending
from judge.protocol.commands import Command, command_for
from judge.protocol.exchanges import Exchanges

_COMMENTS = {"python": rb"#[^\n]*"}
_C_COMMENTS = rb"//[^\n]*|/\*[\s\S]*?\*/"


class Failure(NamedTuple):
    trial: Trial
    match: Match
    outcome: Outcome
    ending: Ending
    result: TestResult
    exchanges: Exchanges
    stderr: str

    @property
    def family(self) -> str:
        """The language whose idioms a hint should use."""
        source = self.trial.program.source
        return "c" if source.language.id == "c" else source.language.family

    @property
    def commands(self) -> tuple[Command, ...]:
        return self.match.session.commands if self.match.session else ()

    def command_of(self, line: bytes) -> Command | None:
        return command_for(self.commands, line.split(None, 8))

    def source_has(self, pattern: bytes) -> str:
        """The first match in the solution's code, outside comments; empty if there is none."""
        if self.family == "executable":
            return ""
        text = self.trial.program.source.path.read_bytes()
        found = re.search(pattern, re.sub(_COMMENTS.get(self.family, _C_COMMENTS), b"", text))
        return found[0].decode(errors="replace") if found else ""
