from typing import Annotated

from judge import Count, Index, Interactor, Reader, WrongAnswer, answer, query

Pan = Annotated[list[Index], Count(1, "n")]  # written as k, then k coins


class Coins(Interactor):
    """In each case, one of n coins is light. Fewer weighings score more."""

    error_reply = "-1"

    def interact(self, test: Reader) -> float:
        cases = test.int(1, 20, "t")
        self.send(cases)
        score = 1.0
        for _ in range(cases):
            self.n = test.int(2, 1000, "n")
            self.light = test.int(1, self.n, "the light coin")
            self.send(self.n)
            self.serve(limit=10)
            needed = next(k for k in range(10) if 3**k >= self.n)
            score = min(score, needed / max(self.queries, needed))
        return score

    @query("?")
    def weigh(self, left: Pan, right: Pan) -> str:
        """Which pan is the lighter: "left", "right" or "equal"."""
        if len(left) != len(right):
            self.solution.reject("the pans must hold equally many coins")
        if len({*left, *right}) < len(left) + len(right):
            self.solution.reject("a coin is on the scales twice")
        return "left" if self.light in left else "right" if self.light in right else "equal"

    @answer("!")
    def accuse(self, coin: Index) -> None:
        """Names the light coin, and ends the case."""
        if coin != self.light:
            raise WrongAnswer(f"coin {self.light} is the light one, not coin {coin}")
