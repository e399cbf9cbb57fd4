"""Holds an input to the problem's constraints."""

from abc import ABC, abstractmethod
from pathlib import Path

from judge import cache
from judge.engine.authored import load_function, load_module
from judge.engine.faults import guarded
from judge.engine.jury_programs import JuryProgram
from judge.engine.sources import Test
from judge.errors import JudgeError, UsageError
from judge.keys import key
from judge.process.connection import run_to_end
from judge.protocol.commands import AuthorMistake
from judge.protocol.reader import Reader
from judge.protocol.text import shorten


class Validator(ABC):
    path: Path | None = None  # of the author's Python file

    @abstractmethod
    def validate(self, test: Test, data: bytes) -> None:
        """Raises Fault, or UsageError for an input of the user's own."""


class PythonValidator(Validator):
    path: Path

    def __init__(self, path: Path, seconds: float) -> None:
        self.path, self._seconds = path, seconds

    def validate(self, test: Test, data: bytes) -> None:
        with guarded("validator", self._seconds):
            code = load_module(self.path).texts
        cache.recall(key(code, test.group, data), lambda: self._run(test, data))

    def _run(self, test: Test, data: bytes) -> bytes:
        with guarded("validator", self._seconds, test.blame):
            reader = Reader(data)
            function = load_function(self.path, "validate", "test", "group")
            if (returned := function(reader, test.group)) is not None:
                cause = f"returned {returned!r:.40}; call test.reject to refuse"
                raise AuthorMistake(function, cause)
            reader.end()
        return b"valid"


class ProgramValidator(Validator):
    """Each program must take a user's input, with the arguments of at least one group."""

    def __init__(self, calls: tuple[JuryProgram, ...], valid: int) -> None:
        """`valid` is the exit code that takes it."""
        self._calls, self._valid = calls, valid

    def validate(self, test: Test, data: bytes) -> None:
        complaints: dict[Path, str] = {}
        satisfied = set()
        for call in self._calls if test.supplied_as else ():
            if call.source.path in satisfied:
                continue
            try:
                spec = call.spec()
            except JudgeError:
                continue  # a check that is only a courtesy must not stop the run
            output, ending = run_to_end(spec, data)
            if ending.usage.status == self._valid:
                satisfied.add(call.source.path)
            said = (ending.stderr.strip() or output.strip()).rpartition(b"\n")[2]
            complaints[call.source.path] = shorten(said, 200)
        for path, complaint in complaints.items():
            if path not in satisfied:
                cause = f"the package's {path.name} rejects this input: {complaint}"
                raise UsageError(f"{test.supplied_as}: {cause}".removesuffix(": "))
