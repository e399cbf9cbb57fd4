from judge import Index, Interactor, Lines, Random, Reader, generator, query


class Guess(Interactor):
    """Never picks a number: each reply keeps the larger part of the range alive."""

    def interact(self, test: Reader) -> None:
        self.n = test.int(1, 10**9, "n")
        self.low, self.high = 1, self.n
        self.send(self.n)
        self.serve(limit=self.n.bit_length(), label="floor(log2 n) + 1")

    @query("?")
    def guess(self, x: Index) -> str:
        """Whether the number is higher or lower than x. "correct" ends the test."""
        if self.low == self.high == x:
            self.stop_serving()
            return "correct"
        below, above = x - self.low, self.high - x
        if above > below or (above == below and self.random.chance(0.5)):
            self.low = max(self.low, x + 1)
            return "higher"
        self.high = min(self.high, x - 1)
        return "lower"

    def reveal(self) -> dict[str, object]:
        return {"still possible": f"{self.low}..{self.high}"}


@generator(max_size=10**9)
def bound(rng: Random, n: int) -> Lines:
    yield n
