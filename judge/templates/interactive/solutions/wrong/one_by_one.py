# judge: expect WA query-limit
for x in range(1, int(input()) + 1):
    print("?", x, flush=True)
    if input() == "YES":
        print("!", x, flush=True)
        break
