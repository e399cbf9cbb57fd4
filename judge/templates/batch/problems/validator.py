from judge import Reader


def validate(test: Reader, group: str) -> None:
    n = test.int(1, 100_000, "n")
    test.ints(n, -1000, 1000, "a")
