# judge: expect WA query-limit
"""The Dutch flag, but each branch reads the value again."""


def get(i: int) -> int:
    print("get", i, flush=True)
    return int(input())


def swap(i: int, j: int) -> None:
    print("swap", i, j)


n = int(input())
low, middle, high = 1, 1, n
while middle <= high:
    if get(middle) == 0:
        swap(low, middle)
        low += 1
        middle += 1
    elif get(middle) == 1:
        middle += 1
    else:
        swap(middle, high)
        high -= 1
print("Sorted!")
