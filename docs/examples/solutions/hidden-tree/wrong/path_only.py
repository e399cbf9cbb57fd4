# judge: expect WA score=30 small=WA path=AC full=FAIL
# On a path, the depths tell all.
n = int(input())


def ask(*lines):
    for line in lines:
        print(*line, flush=True)
    return int(input())


depth = {v: ask(["depth", v]) for v in range(2, n + 1)} | {1: 0}
at_depth = {level: v for v, level in depth.items()}
print("!")
print(*(at_depth[depth[v] - 1] for v in range(2, n + 1)), flush=True)
