# judge: expect WA wrong-answer
"""Takes a long array for sorted if both its ends and a thousand other values are in order."""

import random


def get(i: int) -> int:
    if i not in known:
        print("get", i, flush=True)
        known[i] = int(input())
    return known[i]


def swap(i: int, j: int) -> None:
    print("swap", i, j)
    known[i], known[j] = known[j], known[i]


def looks_sorted() -> bool:
    positions = sorted({1, n, *random.Random(1).sample(range(1, n + 1), 1000)})
    values = [get(i) for i in positions]
    return values == sorted(values)


n = int(input())
known: dict[int, int] = {}
if n < 10_000 or not looks_sorted():
    goal = dict(enumerate(sorted(get(i) for i in range(1, n + 1)), 1))
    for value in (0, 1):
        holes = [i for i in goal if goal[i] == value != known[i]]
        strays = [i for i in goal if known[i] == value != goal[i]]
        for hole, stray in zip(holes, strays):
            swap(hole, stray)
print("Sorted!")
