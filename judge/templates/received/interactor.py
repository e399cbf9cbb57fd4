from judge import Index, Interactor, Reader, WrongAnswer, answer, query


class Rules(Interactor):
    """A guessing game, to change into this problem's. statement.md has the samples.

    Each tests/sample/N.in starts as the judge's lines of a sample. Replace them with the data
    that the judge hides, as `interact` reads it.
    """

    secret: int

    def interact(self, test: Reader) -> None:
        raise NotImplementedError("fill in this interactor, then delete this line")
        self.n = test.int(name="n")
        self.secret = test.int(1, self.n, "secret")
        self.send(self.n)
        self.serve(limit=20)

    @query("?")
    def ask(self, x: Index) -> str:  # an Index is an integer from 1 to self.n
        return "YES" if self.secret <= x else "NO"

    @answer("!")
    def guess(self, x: Index) -> None:
        if x != self.secret:
            raise WrongAnswer(f"the number is {self.secret}, not {x}")
