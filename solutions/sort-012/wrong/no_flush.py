# judge: expect ILE deadlock
"""The Dutch flag method, but only the first query is flushed."""

import sys

read = sys.stdin.readline
low, mid, high = 1, 1, int(read())
print("get", mid, flush=True)
while True:
    value = int(read())
    if value == 2:
        print("swap", mid, high)
        high -= 1
    else:
        if value == 0:
            print("swap", low, mid)
            low += 1
        mid += 1
    if mid > high:
        break
    print("get", mid)
print("Sorted!")
