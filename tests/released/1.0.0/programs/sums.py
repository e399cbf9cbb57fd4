n = int(input())
input("? end R 0.5\n")
input("? mask 10 1 2\n")
print("!", *[input(f"? sum 1 {i + 1}\n") for i in range(n)])
