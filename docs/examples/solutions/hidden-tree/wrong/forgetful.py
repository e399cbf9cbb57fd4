# judge: expect WA query-limit
# Asks for a depth each time that it needs one.
n = int(input())


def ask(*lines):
    for line in lines:
        print(*line, flush=True)
    return int(input())


parents = []
for v in range(2, n + 1):
    level = [u for u in range(1, n + 1) if ask(["depth", u]) == ask(["depth", v]) - 1]
    parents.append(next(u for u in level if ask(["?", v, 1], [u])))
print("!")
print(*parents, flush=True)
