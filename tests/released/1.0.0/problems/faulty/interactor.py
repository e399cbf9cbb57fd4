from judge import Interactor, Reader


class Faulty(Interactor):
    def interact(self, test: Reader) -> None:
        n = test.int()
        self.send(n)
        self.send(self.solution.int() // n)
