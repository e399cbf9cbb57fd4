# judge: expect RTE|TLE small=AC large=FAIL
# Its recursion goes as deep as the longest chain of rivals.
n, m = map(int, input().split())
rivals = [[] for _ in range(n + 1)]
for _ in range(m):
    a, b = map(int, input().split())
    rivals[a].append(b)
    rivals[b].append(a)
team = {}


def place(person, side):
    if person in team:
        return team[person] == side
    team[person] = side
    return all(place(rival, 3 - side) for rival in rivals[person])


if all(person in team or place(person, 1) for person in range(1, n + 1)):
    print("YES", *(team[person] for person in range(1, n + 1)))
else:
    print("NO")
