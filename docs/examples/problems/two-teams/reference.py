"""Joins each person with the opposite of each rival, in a disjoint-set forest."""

n, m = map(int, input().split())
above = list(range(2 * n + 2))


def root(item: int) -> int:
    while above[item] != item:
        above[item] = above[above[item]]
        item = above[item]
    return item


for _ in range(m):
    a, b = map(int, input().split())
    above[root(2 * a)] = root(2 * b + 1)
    above[root(2 * a + 1)] = root(2 * b)
sides = [(root(2 * person), root(2 * person + 1)) for person in range(1, n + 1)]
if any(own == other for own, other in sides):
    print("NO")
else:
    print("YES")
    print(*(1 + (own > other) for own, other in sides))
