"""Writes the expected output of each test that has no .ans file."""

input()
values = [int(word) for word in input().split()]
best = values[0]
total = lowest = 0
for value in values:
    total += value
    best = max(best, total - lowest)
    lowest = min(lowest, total)
print(best)
