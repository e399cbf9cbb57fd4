# judge: expect WA early-exit
"""Makes no swap on a sorted array, so it is never told that the array is sorted."""

import sys
from itertools import combinations


def ask(kind: str, i: int, j: int) -> int:
    print(kind, i, j, flush=True)
    reply = int(input())
    if kind == "S" and reply == 1:
        sys.exit()
    return reply


n = int(input())
wins = [0] * (n + 1)
for i, j in combinations(range(1, n + 1), 2):
    result = ask("C", i, j)
    wins[i] += result
    wins[j] -= result
order = sorted(range(1, n + 1), key=wins.__getitem__)

value_at = {position: value for value, position in enumerate(order, 1)}
for position in range(1, n + 1):
    while (value := value_at[position]) != position:
        ask("S", position, value)
        value_at[position], value_at[value] = value_at[value], value
