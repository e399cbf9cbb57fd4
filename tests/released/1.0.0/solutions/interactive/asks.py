bits = [input(f"? {i + 1}\n") for i in range(int(input()))]
print("!", "".join(bits))
