# judge: expect WA query-limit
"""Reads each value once, but then swaps only neighbours."""


def get(i: int) -> int:
    print("get", i, flush=True)
    return int(input())


def swap(i: int, j: int) -> None:
    print("swap", i, j)


n = int(input())
values = [get(i) for i in range(1, n + 1)]
for end in range(n, 1, -1):
    for i in range(1, end):
        if values[i - 1] > values[i]:
            values[i - 1], values[i] = values[i], values[i - 1]
            swap(i, i + 1)
print("Sorted!")
