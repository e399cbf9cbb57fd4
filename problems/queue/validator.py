from judge import Reader


def validate(test: Reader, group: str) -> None:
    n = test.int(5, 1000 if group == "small" else 350_000, "N")
    for customer in range(1, n + 1):
        if test.word("K", "P", name="the arrival") == "P":
            if customer == 1:
                test.reject("the first customer has nobody to step in front of")
            test.int(1, 1 if group == "front" else customer - 1, "x")
