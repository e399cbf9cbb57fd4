# The players take turns to say a bit, from the top. The first to hear one unlike its own leaves.
me, bits, card = map(int, input().split())
for turn, bit in enumerate(f"{card:0{bits}b}"):
    if turn % 2 == me:
        print("say", bit, flush=True)
        said = bit
    elif (heard := input()) != bit:
        break
else:
    heard = input()
deciding = said if heard == "left" else bit
print("!", me if deciding == "1" else 1 - me, flush=True)
