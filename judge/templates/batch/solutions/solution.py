input()
values = [int(word) for word in input().split()]
best = ending_here = values[0]
for value in values[1:]:
    ending_here = max(ending_here, 0) + value
    best = max(best, ending_here)
print(best)
