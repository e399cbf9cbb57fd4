# judge: expect WA early-exit
"""Hands the comparator to a library sort, which takes a tie to mean equal."""

import sys
from functools import cmp_to_key, partial


def ask(kind: str, i: int, j: int) -> int:
    print(kind, i, j, flush=True)
    reply = int(input())
    if kind == "S" and reply == 1:
        sys.exit()
    return reply


n = int(input())
order = list(range(1, n + 1))
order.sort(key=cmp_to_key(partial(ask, "C")))

value_at = {position: value for value, position in enumerate(order, 1)}
for position in range(1, n + 1):
    while (value := value_at[position]) != position:
        ask("S", position, value)
        value_at[position], value_at[value] = value_at[value], value
ask("S", 1, 1)
