"""The solution's side of a test, as a referee sees it."""

from abc import ABC, abstractmethod

from judge.errors import JudgeError
from judge.process.peer import PATIENCE, SHORT_PATIENCE, Peer
from judge.process.shortages import explained
from judge.process.tree import is_portable
from judge.protocol.recording import Recorder
from judge.protocol.rejections import Halted
from judge.protocol.script import Script
from judge.protocol.verdict import Facts


class Copy(ABC):
    """One run of the solution. It is a `Channel` too."""

    facts = Facts()  # what went wrong in it, once it has ended
    saw_end = False  # an interactor program was shown the end of its output
    jammed = False  # both sides kept writing until their pipes were full
    output_file = b""  # what it wrote to the file that the problem names in place of stdout
    unsent = b""  # the referee's last words, which `wait` delivers

    @abstractmethod
    def exchange(self, data: bytes | bytearray) -> bytes: ...

    @abstractmethod
    def close_input(self) -> None: ...

    def wait(self) -> None:  # noqa: B027
        """Ends its input, and lets it end."""

    def stop(self) -> None:  # noqa: B027
        """Ends it now, since the verdict is settled."""

    def finish(self) -> None:
        self.wait()
        if any(self.facts):
            raise Halted

    def relay(self, interactor: Peer, recorder: Recorder) -> None:
        """Talks to a program until that is over, starting with `unsent`. Here they take turns."""
        self.saw_end, patience = False, SHORT_PATIENCE if is_portable() else PATIENCE
        while True:
            if said := interactor.listen(None if self.saw_end else patience):
                recorder.said(said)
                self.unsent += said
            if interactor.is_over:
                return
            if interactor.is_silent:
                self.close_input()
            data, self.unsent = self.unsent, b""
            if chunk := self.exchange(data):
                recorder.heard(chunk)
                interactor.send(chunk)
            else:
                self.saw_end = True
                interactor.end_input()


class Solutions(ABC):
    """Starts copies of the solution: one for each pass, or several at once."""

    def __init__(self) -> None:
        self.copies: list[Copy] = []

    @property
    def waits(self) -> int:
        """Grows for as long as a copy keeps the referee waiting."""
        return 0

    def start(self, given: bytes | None = None) -> Copy:
        """With `given`, that is the copy's whole input."""
        try:
            self.copies.append(self.launch(given))
        except OSError as error:  # it must not pass for a crash of the interactor that called
            raise JudgeError(f"cannot start the solution: {explained(error)}") from None
        return self.copies[-1]

    @abstractmethod
    def launch(self, given: bytes | None) -> Copy: ...


class Scripted(Solutions, Copy):
    """A solution whose output is known beforehand."""

    def __init__(self, script: Script) -> None:
        super().__init__()
        self._script = script

    def launch(self, given: bytes | None) -> Copy:
        self._script.start()
        return self

    def exchange(self, data: bytes | bytearray) -> bytes:
        return self._script.exchange(data)

    def close_input(self) -> None:
        self._script.close_input()
