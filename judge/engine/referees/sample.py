"""The referee that knows only one dialogue, which is the test's input."""

from judge.engine.referees.base import Match, Opinion, Referee
from judge.engine.solutions import Copy
from judge.protocol.recording import Recorder
from judge.protocol.rejections import EarlyExit, InvalidData
from judge.protocol.sample import Turn, read_passes
from judge.protocol.text import plural, quote


class SampleDialogue(Referee):
    """Each reply is held back until its query has arrived, as a real interactor's would be."""

    interactive = True
    refuses_inputs = "a sample dialogue holds the replies to one input only"
    reads_answer = False

    def judge(self, match: Match) -> Opinion:
        try:
            passes = [turns for turns in read_passes(match.input) if turns]
            if all(turn.is_judge for turns in passes for turn in turns):
                raise InvalidData(1, 'the dialogue has no line of the solution, marked with ">"')
        except InvalidData as error:
            raise match.test.blame(error) from None
        recorder = Recorder(match.recording, match.listener)
        match.queries = 0
        for number, turns in enumerate(passes, 1):
            match.pass_number = number if len(passes) > 1 else 0
            if number > 1:
                recorder.restart()
            copy = match.solutions.start()
            if departure := _Pass(match, copy, recorder).play(turns):
                while copy.listen():  # a crash that needs no reply is still a crash
                    pass
                copy.stop()
                return Opinion(doubt=f"pass {number}: " * (len(passes) > 1) + departure)
            copy.finish()
        return Opinion()


class _Pass:
    def __init__(self, match: Match, copy: Copy, recorder: Recorder) -> None:
        self._match, self._copy, self._recorder = match, copy, recorder
        self._received = bytearray()

    def play(self, turns: list[Turn]) -> str:
        """Says where the solution leaves the sample, if it does."""
        match, copy = self._match, self._copy
        match.concluded = False
        for turn in turns:
            if turn.is_judge:
                self._recorder.said(turn.text + b"\n")
                copy.unsent += turn.text + b"\n"
                continue
            line, wanted = self._read(), f"line {turn.line} has {quote(turn.text.strip())}"
            if not line:
                count = plural(match.queries or 0, "query", "queries")
                raise EarlyExit(f"the solution ended after {count}, but the sample's {wanted}")
            if line.split() != turn.text.split():
                return self._departure(line, wanted)
        match.concluded = True
        copy.close_input()
        if line := self._read():
            copy.stop()
            copy.facts = copy.facts._replace(crash=None)  # it met the end of its input for a reply
            return self._departure(line, "the dialogue is over")
        return ""

    def _departure(self, line: bytes, instead: str) -> str:
        return (
            f"query {self._match.queries} {quote(line)} leaves the sample, where {instead}. "
            "That need not be wrong, but only an interactor can tell"
        )

    def _read(self) -> bytes:
        """The next line that is not blank, or nothing at the end of the output."""
        while line := self._next_line():
            if line.strip():
                self._match.queries = (self._match.queries or 0) + 1
                return line.strip()
        return b""

    def _next_line(self) -> bytes:
        copy, received = self._copy, self._received
        end = received.find(b"\n") + 1
        try:
            while not end:
                data, copy.unsent = copy.unsent, b""
                if not (chunk := copy.exchange(data)):
                    break
                end = chunk.find(b"\n") + 1
                end += len(received) if end else 0
                received += chunk
        finally:  # an unfinished line explains a deadlock
            line = bytes(received[: end or None])
            del received[: len(line)]
            if line:
                self._recorder.heard(line)
        return line
