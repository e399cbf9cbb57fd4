"""Runs one interactor over one channel."""

from collections.abc import Callable

from judge.protocol.budget import Budget
from judge.protocol.commands import AuthorMistake
from judge.protocol.dialogue import Channel, Dialogue, Listener
from judge.protocol.interactor import Interactor
from judge.protocol.randomness import Random
from judge.protocol.reader import Reader
from judge.protocol.recording import Recording
from judge.protocol.rejections import WrongAnswer
from judge.protocol.server import Server
from judge.protocol.text import encode_line


class Session:
    """One test's dialogue. Its parts can be inspected however `run` ends."""

    def __init__(
        self,
        rules: type[Interactor],
        test: bytes,
        channel: Channel,
        recording: Recording | None = None,
        listener: Listener | None = None,
    ) -> None:
        self.dialogue = Dialogue(channel, recording or Recording(), listener)
        self.budget = Budget()
        self.interactor = interactor = rules()
        interactor._dialogue = self.dialogue
        interactor._budget = self.budget
        interactor._server = Server(interactor, self.dialogue, self.budget)
        interactor.random = Random(b" ".join(test[:65536].split()))
        self._test = Reader(test)

    def run(self) -> float:
        """The score from 0 to 1.

        Raises WrongAnswer for the solution's fault, InvalidData for the test's and Halted if
        the channel gave up. Any other exception is the author's.
        """
        interactor = self.interactor
        try:
            score = checked_score(interactor.interact(self._test), interactor.interact)
            self._test.end()
            self.dialogue.conclude(interactor._server.is_query)
        except WrongAnswer:
            if interactor.error_reply is not None and not self.dialogue.concluded:
                self.dialogue.send(encode_line(interactor.error_reply))
            raise
        return score


def checked_score(returned: object, by: Callable[..., object] | None = None) -> float:
    """`by` is the author's function that returned the value, for the message to name."""
    if returned is None:
        return 1.0
    # False would read as "accepted with no points", which no author means.
    if (
        isinstance(returned, bool)
        or not isinstance(returned, int | float)
        or not 0 <= returned <= 1
    ):
        cause = (
            f"returned {returned!r:.40}; return None or a score from 0 to 1 to accept, "
            "and raise WrongAnswer to reject"
        )
        raise AuthorMistake(by, cause) if by else ValueError(cause)
    return float(returned)
