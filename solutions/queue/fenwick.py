"""Build the final order, then count for each customer the earlier arrivals who end up ahead.

Stepping in never reorders those already waiting, so these are exactly the people who were
ahead on arrival. A Fenwick tree over the final positions counts them in O(log N).
"""

import sys


def read_final_ranks() -> list[int]:
    """The 1-based final position of each customer, in order of arrival."""
    n = int(sys.stdin.buffer.readline())
    ahead = [0] * (n + 1)  # a linked list, in which customer 0 stands for the end of the queue
    for customer in range(1, n + 1):
        words = sys.stdin.buffer.readline().split()
        target = int(words[1]) if words[0] == b"P" else 0
        ahead[customer] = ahead[target]
        ahead[target] = customer

    ranks = [0] * n
    customer = 0
    for rank in range(n, 0, -1):
        customer = ahead[customer]
        ranks[customer - 1] = rank
    return ranks


def main() -> None:
    ranks = read_final_ranks()
    n = len(ranks)
    tree = [0] * (n + 1)
    positions = []
    for rank in ranks:
        position = 1
        node = rank
        while node:
            position += tree[node]
            node &= node - 1
        positions.append(position)

        node = rank
        while node <= n:
            tree[node] += 1
            node += node & -node
    print("\n".join(map(str, positions)))


if __name__ == "__main__":
    main()
