"""Read everything, then make the fewest swaps possible: at most N + floor(2N/3) queries."""

import sys
from itertools import combinations


def get(i: int) -> int:
    sys.stdout.write(f"get {i}\n")
    sys.stdout.flush()
    return int(sys.stdin.readline())


def swap(i: int, j: int) -> None:
    sys.stdout.write(f"swap {i} {j}\n")  # there is no reply to wait for, so no flush


def main() -> None:
    n = int(sys.stdin.readline())
    values = [get(i) for i in range(1, n + 1)]

    # places[has][needs] lists the positions that hold one value and should hold the other.
    places: list[list[list[int]]] = [[[] for _ in range(3)] for _ in range(3)]
    for i, needs in enumerate(sorted(values)):
        places[values[i]][needs].append(i + 1)

    for a, b in combinations(range(3), 2):
        while places[a][b] and places[b][a]:
            swap(places[a][b].pop(), places[b][a].pop())

    # What is left forms cycles of three, which all turn the same way.
    for a, b, c in ((0, 1, 2), (0, 2, 1)):
        while places[a][b]:
            i, j, k = places[a][b].pop(), places[b][c].pop(), places[c][a].pop()
            swap(i, j)
            swap(j, k)
    print("Sorted!")


if __name__ == "__main__":
    main()
