# The parent is the one ancestor on the level above, so halve that level.
n = int(input())


def ask(*lines):
    for line in lines:
        print(*line, flush=True)
    return int(input())


depth = {v: ask(["depth", v]) for v in range(2, n + 1)} | {1: 0}
parents = []
for v in range(2, n + 1):
    level = [u for u in depth if depth[u] == depth[v] - 1]
    while half := level[: len(level) // 2]:
        level = half if ask(["?", v, len(half)], half) else level[len(half) :]
    parents += level
print("!")
print(*parents, flush=True)
