"""What an `@answer` returns is a reply, so it must not be one that was meant as a verdict."""

from fractions import Fraction
from typing import Literal

import pytest

from judge import Interactor, WrongAnswer, answer, simulate


def played(method, line="! 5"):
    class Game(Interactor):
        finish = answer("!")(method)

        def interact(self, test):
            self.serve()

    return simulate(Game, "", [line])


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


class Cases(Interactor):
    """Replies 1 or -1 to each of two answers, and then `concludes`."""

    def interact(self, test):
        self.right = 0
        for self.secret in (3, 5):
            self.serve()
        return self.concludes()

    @answer("!")
    def finish(self, x: int):
        self.right += x == self.secret
        return 1 if x == self.secret else -1


class Rejects(Cases):
    def concludes(self):
        if self.right < 2:
            raise WrongAnswer("no")


class Scores(Cases):
    def concludes(self):
        return self.right / 2


class Forgets(Cases):
    def concludes(self):
        return None


def test_a_reply_may_vary_if_a_wrong_answer_is_seen_to_count():
    assert simulate(Rejects, "", ["! 3", "! 5"]).sent == ["1", "1"]
    assert simulate(Rejects, "", ["! 3", "! 9"]).verdict == "WA"
    assert simulate(Scores, "", ["! 3", "! 9"]).score == 0.5


@pytest.mark.parametrize("last", ["! 5", "! 4", "! 9"])
def test_but_not_if_the_reply_is_its_only_trace(last):
    with pytest.raises(Exception, match="may be meant as a verdict"):
        simulate(Forgets, "", ["! 3", last])


def test_a_check_of_the_format_alone_is_no_rejection():
    def finish(self, a: int, b: int, c: int):
        if sorted((a, b, c)) != [1, 2, 3]:
            raise WrongAnswer("not a permutation")
        return "OK" if (a, b, c) == (1, 2, 3) else "WA"

    with pytest.raises(Exception, match="may be meant as a verdict"):
        played(finish, "! 3 1 2")


def test_the_other_of_two_words_is_tried():
    def finish(self, word: Literal["odd", "even"]):
        return int(word == "odd")

    with pytest.raises(Exception, match="may be meant as a verdict"):
        played(finish, "! even")
