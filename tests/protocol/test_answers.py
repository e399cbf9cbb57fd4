"""What an `@answer` returns is a reply, so it must not be one that was meant as a verdict."""

from fractions import Fraction

import pytest

from judge import Interactor, WrongAnswer, answer, simulate


def played(method):
    class Game(Interactor):
        finish = answer("!")(method)

        def interact(self, test):
            self.serve()

    return simulate(Game, "", ["! 5"])


@pytest.mark.parametrize(
    "value",
    [0.0, 1.0, 0, 1, -1, False, Fraction(1, 2), "WA", "too small", (0, "no"), WrongAnswer("no")],
)
def test_a_result_that_depends_on_the_answer_is_the_authors_mistake(value):
    def finish(self, x: int):
        return value if x != 7 else None

    with pytest.raises(Exception, match="may be meant as a verdict"):
        played(finish)


def test_so_is_a_constant_that_is_not_always_returned():
    def finish(self, x: int):
        if x != 7:
            return "WA"

    with pytest.raises(Exception, match="may be meant as a verdict"):
        played(finish)


def test_a_reply_that_never_varies_is_sent():
    def finish(self, x: int):
        if x != 5:
            raise WrongAnswer("no")
        return 1

    assert played(finish).sent == ["1"]
