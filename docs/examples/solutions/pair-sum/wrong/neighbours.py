# judge: expect WA wrong-answer
n, target = map(int, input().split())
a = [int(word) for word in input().split()]
found = [i for i in range(1, n) if a[i - 1] + a[i] == target]
print(f"YES {found[0]} {found[0] + 1}" if found else "NO")
