from judge import Interactor, Lines, Random, Reader, WrongAnswer, generator


class NoisyWire(Interactor):
    """The first run encodes a message. The second gets the code with one bit flipped."""

    def interact(self, test: Reader) -> None:
        message = test.word(chars="01", length=(1, 1000), name="the message")

        self.send("encode", message)
        code = self.solution.word(chars="01", length=(1, 3 * len(message)), name="the code")

        self.restart()

        i = self.random.int(0, len(code) - 1)
        self.send("decode", code[:i] + "10"[int(code[i])] + code[i + 1 :])
        decoded = self.solution.word(chars="01", name="the message")
        if decoded != message:
            raise WrongAnswer(f"with bit {i + 1} flipped, {message} came back as {decoded}")


@generator(max_size=1000)
def message(rng: Random, n: int) -> Lines:
    yield rng.word(n, "01")
