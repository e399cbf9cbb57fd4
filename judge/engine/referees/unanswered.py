"""Judging a batch test that has no answer."""

from judge.engine.faults import Fault
from judge.engine.referees.base import Match, Opinion, Referee
from judge.engine.run import run_test
from judge.engine.solutions import Scripted
from judge.protocol.rejections import WrongAnswer
from judge.protocol.script import Script

NONSENSE = b"?nonsense?\n"


class Unanswered(Referee):
    """A checker is still asked, since many need no answer."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee

    def judge(self, match: Match) -> Opinion:
        if self._referee.needs_answer:
            match.feed(match.input)
            return Opinion(doubt="there is no answer to compare the output with")
        try:
            opinion = self._referee.judge(match)
        except (WrongAnswer, Fault):
            # If the output passes as its own answer, all that was wrong is the empty one.
            if not (match.output.strip() and accepts(self._referee, match, answer=match.output)):
                raise
        else:
            if opinion.points is not None or not self._is_hollow(match):
                return opinion
        match.remarks, match.feedback, match.points = "", "", None
        return Opinion(doubt="the checker needs an answer, and there is none")

    def _is_hollow(self, match: Match) -> bool:
        """Whether a program may have accepted only because it had nothing to compare."""
        return bool(self._referee.programs) and (
            not match.output.strip() or accepts(self._referee, match, output=NONSENSE)
        )


def accepts(
    referee: Referee, match: Match, *, output: bytes | None = None, answer: bytes | None = None
) -> bool:
    """Asks about the output of a batch match, or another, without running the solution again."""
    script = Scripted(Script([match.output if output is None else output]))
    again = Match(match.test, match.input, match.answer if answer is None else answer, script)
    return not any(run_test(referee, again).facts)
