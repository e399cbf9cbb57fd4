from typing import Annotated, Literal

from judge import (
    Chars,
    Count,
    Index,
    Interactor,
    Length,
    Lines,
    Random,
    Range,
    Reader,
    WrongAnswer,
    answer,
    generator,
    query,
)


class Sums(Interactor):
    def interact(self, test: Reader) -> None:
        self.n = test.int(1, 5, "n")
        self.a = test.ints(self.n, 0, 99, "a")
        test.end()
        self.send(self.n)
        self.serve(limit=4 * self.n, label="4n")

    @query("? sum", cost=0)
    def total(self, places: Annotated[list[Index], Count(1, "n")]) -> int:
        self.spend(len(places))
        return sum(self.a[i - 1] for i in places)

    @query("? end")
    def end(self, side: Literal["L", "R"], scale: Annotated[float, Range(0, 1)]) -> str:
        return f"{scale * self.a[0 if side == 'L' else -1]:.1f}"

    @query("? mask")
    def mask(self, bits: Annotated[str, Chars("01"), Length(1, "n")], *more: Index) -> list[int]:
        return [bits.count("1"), len(more)]

    @answer("!")
    def finish(self, values: Annotated[list[int], Length(lambda self: self.n)]) -> None:
        if values != self.a:
            raise WrongAnswer(f"a[1] is {self.a[0]}")

    def reveal(self) -> dict[str, object]:
        return {"a": self.a}


@generator(min_size=2, max_size=5)
def values(rng: Random, n: int) -> Lines:
    yield n
    yield rng.ints(n, 0, 99)
