from judge import Interactor, WrongAnswer, answer, generator, query


@generator(max_size=99)
def number(rng, n):
    yield rng.int(1, n)


class Pair(Interactor):
    def interact(self, test):
        self.secret = test.int(1, 99)
        self.talk_to(0)
        self.send("tell", self.secret)
        self.told = self.solution.int(1, 99)
        self.talk_to(1)
        self.send("ask", 0)
        self.serve(limit=test.parameters["limit"])

    @query("?")
    def ask(self) -> int:
        return self.told

    @answer("!")
    def guess(self, x: int) -> None:
        if x != self.secret:
            raise WrongAnswer(f"the number is {self.secret}")

    def reveal(self):
        return {"secret": self.secret}
