# judge: expect ILE deadlock
# Player 0 speaks, but player 1 waits to hear the whole card.
me, bits, card = map(int, input().split())
if me == 0:
    print("say", card & 1, flush=True)
heard = [input() for _ in range(bits + 1)]
