# judge: expect WA query-limit
me, bits, card = map(int, input().split())
other = ""
for bit in f"{card:0{bits}b}":
    other += input() if me == 1 else ""
    print("say", bit, flush=True)
    other += input() if me == 0 else ""
print("!", me if card > int(other, 2) else 1 - me, flush=True)
