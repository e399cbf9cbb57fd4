input()
print("halves", *(int(word) / 2 + 0.0005 for word in input().split(" ")))
