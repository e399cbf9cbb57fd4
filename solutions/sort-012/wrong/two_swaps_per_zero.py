# judge: expect WA query-limit
"""Grows all three blocks from the left, so a 0 has to hop over both the 2s and the 1s."""


def get(i: int) -> int:
    print("get", i, flush=True)
    return int(input())


def swap(i: int, j: int) -> None:
    print("swap", i, j)


n = int(input())
first_one = first_two = 1
for i in range(1, n + 1):
    value = get(i)
    if value <= 1:
        if first_two != i:
            swap(first_two, i)
        first_two += 1
    if value == 0:
        if first_one != first_two - 1:
            swap(first_one, first_two - 1)
        first_one += 1
print("Sorted!")
