low, high = 1, 100
while (reply := input(f"{(mid := (low + high) // 2)}\n")) != "=":
    low, high = (low, mid - 1) if reply == "<" else (mid + 1, high)
