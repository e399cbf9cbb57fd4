"""Work out the value at every position with comparisons alone, then swap along the cycles.

A cell is a known interval of values and the positions that hold them. Comparing a cell with
any pivot cuts it into smaller intervals, and the sizes of the parts say which ones. The lowest
cell is always cut first, so every smaller value is already placed and can serve as an exact
pivot: a value p tells those up to reach(p) from those above it.

reach() skips 100k - 1, so no smaller value separates the twins 100k - 1 and 100k. They are
placed in either order and settled later by larger values, or failing that by trial swaps.
"""

import math
import random
import sys

# Below this width, as a share of the lowest value, most of a cell ties with a pivot of its own.
NARROW = 0.026


def ask(kind: str, i: int, j: int) -> int:
    sys.stdout.write(f"{kind} {i} {j}\n")
    sys.stdout.flush()
    return int(sys.stdin.readline())


def compare(i: int, j: int) -> int:
    return ask("C", i, j)


def swap(i: int, j: int) -> None:
    """Swap two positions, and exit if that sorts the array."""
    if ask("S", i, j) == 1:
        sys.exit()


def reach(value: int) -> int:
    """The largest value that ties with this one."""
    return value + value // 99


def three_way(positions: list[int], pivot: int) -> list[list[int]]:
    """The positions that are below, tied with and above the pivot."""
    parts: list[list[int]] = [[], [], []]
    for position in positions:
        parts[1 if position == pivot else compare(position, pivot) + 1].append(position)
    return parts


def rough_median(positions: list[int]) -> int:
    """Quickselect, with ties taken as equal."""
    rank = len(positions) // 2
    while True:
        pivot = positions[0]
        below, tied, above = three_way(positions, pivot)
        if rank < len(below):
            positions = below
        elif rank < len(below) + len(tied):
            return pivot
        else:
            rank -= len(below) + len(tied)
            positions = above


class Sorter:
    def __init__(self, n: int) -> None:
        self.n = n
        self.rng = random.Random(1)
        self.where = [0]  # where[v] is the position of v, for each value placed so far
        self.unsettled: set[int] = set()  # the lower twin of each pair placed by guess

    def place_all(self) -> None:
        cells = [list(range(1, self.n + 1))]  # a stack, with the lowest cell on top
        while cells:
            cell = cells.pop()
            low = len(self.where)
            if len(cell) <= 1:
                self.where += cell
            elif len(cell) == 2 and low % 100 == 99:
                self.where += cell
                self.unsettled.add(low)
            else:
                cells += reversed(self.cut(cell, low))

    def cut(self, cell: list[int], low: int) -> list[list[int]]:
        """Cut the cell whose values start at `low` into parts, lowest first."""
        self.rng.shuffle(cell)
        # Values under 100 have no smaller value in reach, but they hardly tie either.
        if low < 100 or len(cell) > NARROW * low + 2:
            samples = int(math.sqrt(len(cell)) / 2) | 1
            return three_way(cell, rough_median(cell[:samples]))

        middle = low + len(cell) // 2 - 1
        pivot = min(middle - middle // 100, low - 1)  # the first to reach the middle, if placed
        for twin in (pivot - 1, pivot):
            if twin in self.unsettled:
                return self.cut_and_settle(cell, low, twin)
        return self.cut_exactly(cell, self.where[pivot], reach(pivot) - low + 1)

    @staticmethod
    def cut_exactly(cell: list[int], pivot: int, ties: int) -> list[list[int]]:
        """Cut with a known number of ties, so that once a part is full the rest is free."""
        tied: list[int] = []
        above: list[int] = []
        for done, position in enumerate(cell):
            if len(tied) == ties:
                return [tied, above + cell[done:]]
            if len(above) == len(cell) - ties:
                return [tied + cell[done:], above]
            (above if compare(position, pivot) else tied).append(position)
        return [tied, above]

    def cut_and_settle(self, cell: list[int], low: int, twin: int) -> list[list[int]]:
        """Cut with one of two twins. The number of ties shows which one it was."""
        _, tied, above = three_way(cell, self.where[twin])
        self.settle(twin, guessed_right=len(tied) == max(reach(twin) - low + 1, 0))
        return [tied, above]

    def settle(self, twin: int, guessed_right: bool) -> None:
        self.unsettled.remove(twin)
        if not guessed_right:
            self.where[twin], self.where[twin + 1] = self.where[twin + 1], self.where[twin]

    def settle_remaining(self) -> None:
        for twin in sorted(self.unsettled):
            witness = reach(twin) + 1  # ties with the upper twin only
            if witness <= self.n:
                self.settle(twin, compare(self.where[twin], self.where[witness]) != 0)

    def rearrange(self) -> None:
        value_at = [0] * (self.n + 1)
        for value, position in enumerate(self.where):
            value_at[position] = value
        for position in range(1, self.n + 1):
            while (value := value_at[position]) != position:
                swap(position, value)
                value_at[position], value_at[value] = value_at[value], value
        swap(1, 1)  # an array that was sorted from the start still needs a swap

        # At most two pairs are left, and flipping them in turn visits all their orders.
        for twin in sorted(self.unsettled) * 2:
            swap(twin, twin + 1)


def main() -> None:
    sorter = Sorter(int(sys.stdin.readline()))
    sorter.place_all()
    sorter.settle_remaining()
    sorter.rearrange()


if __name__ == "__main__":
    main()
