# judge: expect AC score=70..99
# Tries each vertex of the level above.
n = int(input())


def ask(*lines):
    for line in lines:
        print(*line, flush=True)
    return int(input())


depth = {v: ask(["depth", v]) for v in range(2, n + 1)} | {1: 0}
parents = []
for v in range(2, n + 1):
    *level, last = [u for u in depth if depth[u] == depth[v] - 1]
    parents.append(next((u for u in level if ask(["?", v, 1], [u])), last))
print("!")
print(*parents, flush=True)
