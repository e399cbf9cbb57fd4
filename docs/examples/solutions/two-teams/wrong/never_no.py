# judge: expect WA score=0
n = int(input().split()[0])
print("YES", *(1 + person % 2 for person in range(n)))
