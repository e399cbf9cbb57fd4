n, target = map(int, input().split())
items = sorted(zip(map(int, input().split()), range(1, n + 1), strict=True))
low, high = 0, n - 1
while low < high and (total := items[low][0] + items[high][0]) != target:
    if total < target:
        low += 1
    else:
        high -= 1
print(f"YES {items[high][1]} {items[low][1]}" if low < high else "NO")
