# judge: expect WA
input()
print("HALVES", *(int(word) / 2 for word in input().split()[:3]))
