from judge import Reader, WrongAnswer


def check(test: Reader, output: Reader, answer: Reader) -> None:
    n, target = test.int(), test.int()
    a = [0, *test.ints(n)]
    exists = answer.word("YES", "NO") == "YES"
    if output.word("YES", "NO") == "NO":
        if exists:
            raise WrongAnswer("the output is NO, but there is a pair")
        return
    i, j = output.int(1, n, "i"), output.int(1, n, "j")
    if i == j:
        output.reject("i and j must differ")
    if a[i] + a[j] != target:
        raise WrongAnswer(f"a[{i}] + a[{j}] is {a[i] + a[j]}, not {target}")
    if not exists:
        answer.reject("the solution found a pair, but the answer is NO")
