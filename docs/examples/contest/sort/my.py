def get(i):
    print("get", i, flush=True)
    return int(input())


n = int(input())
low, mid, high = 1, 1, n
while mid <= high:
    if get(mid) == 0:
        print("swap", low, mid)
        low, mid = low + 1, mid + 1
    elif get(mid) == 1:
        mid += 1
    else:
        print("swap", mid, high)
        high -= 1
print("Sorted!", flush=True)
