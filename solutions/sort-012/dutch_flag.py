"""The Dutch national flag method: one `get` and at most one `swap` for each value."""

import sys


def get(i: int) -> int:
    sys.stdout.write(f"get {i}\n")
    sys.stdout.flush()
    return int(sys.stdin.readline())


def swap(i: int, j: int) -> None:
    sys.stdout.write(f"swap {i} {j}\n")  # there is no reply to wait for, so no flush


def main() -> None:
    n = int(sys.stdin.readline())
    # The 0s are before low, the 1s from low up to middle, and the 2s after high.
    low, middle, high = 1, 1, n
    while middle <= high:
        value = get(middle)
        if value == 0:
            swap(low, middle)
            low += 1
            middle += 1
        elif value == 1:
            middle += 1
        else:
            swap(middle, high)
            high -= 1
    print("Sorted!")


if __name__ == "__main__":
    main()
