low, high = 1, int(input())
while low < high:
    mid = (low + high) // 2
    print("?", mid, flush=True)
    low, high = (low, mid) if input() == "1" else (mid + 1, high)
print("!", low, flush=True)
