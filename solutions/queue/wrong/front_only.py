# judge: expect WA wrong-answer score=10
"""Takes every `P x` for `P 1`, which is enough for the front group only."""

import sys

n = int(sys.stdin.readline())
first = 1  # where customer 1 stands
positions = []
for customer in range(1, n + 1):
    if sys.stdin.readline().startswith("K"):
        positions.append(customer)
    else:
        positions.append(first)
        first += 1
print("\n".join(map(str, positions)))
