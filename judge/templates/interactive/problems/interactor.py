from judge import Index, Interactor, Reader, WrongAnswer, answer, query


class Guess(Interactor):
    """Hides a number from 1 to n, to be found with at most 20 questions."""

    def interact(self, test: Reader) -> None:
        self.n = test.int(1, 1_000_000, "n")
        self.secret = test.int(1, self.n, "secret")
        self.send(self.n)
        self.serve(limit=20)

    @query("?")
    def ask(self, x: Index) -> str:  # an Index is an integer from 1 to self.n
        """YES if the number is at most x, else NO."""
        return "YES" if self.secret <= x else "NO"

    @answer("!")
    def guess(self, x: Index) -> None:
        """Names the number."""
        if x != self.secret:
            raise WrongAnswer(f"the number is {self.secret}, not {x}")

    def reveal(self) -> dict[str, object]:
        return {"secret": self.secret}
