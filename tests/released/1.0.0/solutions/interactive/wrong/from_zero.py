# judge: expect WA bad-query
bits = [input(f"? {i}\n") for i in reversed(range(int(input())))]
