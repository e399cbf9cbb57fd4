# judge: expect WA wrong-answer
"""The Dutch flag, but it announces the end with one value still unread."""


def get(i: int) -> int:
    print("get", i, flush=True)
    return int(input())


def swap(i: int, j: int) -> None:
    print("swap", i, j)


n = int(input())
low, middle, high = 1, 1, n
while middle < high:
    value = get(middle)
    if value == 2:
        swap(middle, high)
        high -= 1
        continue
    if value == 0:
        swap(low, middle)
        low += 1
    middle += 1
print("Sorted!")
