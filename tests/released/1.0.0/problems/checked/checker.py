from judge import Reader, WrongAnswer


def check(test: Reader, output: Reader, answer: Reader) -> float:
    n, found, best = test.int(), output.int(name="the multiple"), answer.int()
    if found <= n or found % n:
        raise WrongAnswer(f"{found} is no larger multiple of {n}")
    return best / found
