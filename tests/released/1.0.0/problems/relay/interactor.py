from judge import Interactor, Reader, WrongAnswer


class Relay(Interactor):
    def interact(self, test: Reader) -> None:
        secret = test.int()
        self.code = None
        self.send("encode", secret)
        self.code = self.solution.int()
        self.restart()
        self.send("decode", self.code)
        if self.solution.int() != secret:
            raise WrongAnswer("the secret was lost")

    def reveal(self) -> dict[str, object]:
        return {"code": self.code}
