from judge import Reader


def validate(test: Reader, group: str) -> None:
    n = test.int(2, 20_000, "n")
    test.int(0, 2 * 10**9, "the sum")
    test.ints(n, 0, 10**9, "a")
