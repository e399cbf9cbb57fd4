task, bits = input().split()
if task == "encode":
    print("".join(bit * 3 for bit in bits))
else:
    print("".join(sorted(bits[i : i + 3])[1] for i in range(0, len(bits), 3)))
