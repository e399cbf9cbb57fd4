n, target = map(int, input().split())
seen: dict[int, int] = {}
for j, value in enumerate(map(int, input().split()), 1):
    if target - value in seen:
        print("YES", seen[target - value], j)
        break
    seen[value] = j
else:
    print("NO")
