for _ in range(int(input())):
    coins = list(range(1, int(input()) + 1))
    while len(coins) > 1:
        k = (len(coins) + 2) // 3
        left, right, rest = coins[:k], coins[k : 2 * k], coins[2 * k :]
        print("?", k, *left, k, *right, flush=True)
        coins = {"left": left, "right": right, "equal": rest}[input()]
    print("!", coins[0], flush=True)
