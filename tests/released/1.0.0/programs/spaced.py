n = int(input())
print(f"{n}  {n}\n{2 * n}")
