# judge: expect WA query-limit
"""Gathers the 0s and then the 1s, reading everything again for the second pass."""


def get(i: int) -> int:
    print("get", i, flush=True)
    return int(input())


def swap(i: int, j: int) -> None:
    print("swap", i, j)


n = int(input())
boundary = 1
for wanted in (0, 1):
    for i in range(boundary, n + 1):
        if get(i) == wanted:
            if i != boundary:
                swap(boundary, i)
            boundary += 1
print("Sorted!")
