"""The expected output: each position is 1 plus the earlier arrivals who end up ahead."""

import sys


def main() -> None:
    words = iter(sys.stdin.buffer.read().split())
    n = int(next(words))
    ahead = [0] * (n + 1)  # the final order; customer 0 stands for the end of the queue
    for customer in range(1, n + 1):
        target = int(next(words)) if next(words) == b"P" else 0
        ahead[customer] = ahead[target]
        ahead[target] = customer

    # Walk from the back. The Fenwick tree counts, by arrival, the customers already passed.
    passed = [0] * (n + 1)
    positions = [0] * n
    customer = 0
    while customer := ahead[customer]:
        position = node = customer
        while node:
            position -= passed[node]
            node &= node - 1
        positions[customer - 1] = position

        node = customer
        while node <= n:
            passed[node] += 1
            node += node & -node
    print("\n".join(map(str, positions)))


if __name__ == "__main__":
    main()
