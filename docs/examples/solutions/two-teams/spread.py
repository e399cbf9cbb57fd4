# One person's team settles those of all who are connected to them.
n, m = map(int, input().split())
rivals = [[] for _ in range(n + 1)]
for _ in range(m):
    a, b = map(int, input().split())
    rivals[a].append(b)
    rivals[b].append(a)
team = [0] * (n + 1)
for first in range(1, n + 1):
    queue = [] if team[first] else [first]
    team[first] = team[first] or 1
    for person in queue:
        for rival in rivals[person]:
            if team[rival] == team[person]:
                print("NO")
                raise SystemExit
            if not team[rival]:
                team[rival] = 3 - team[person]
                queue.append(rival)
print("YES")
print(*team[1:])
