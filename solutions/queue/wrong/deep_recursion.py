# judge: expect RTE score=15
"""Follows the final order by recursion, one call for each customer."""

import sys

sys.setrecursionlimit(1500)

n = int(input())
ahead = [0] * (n + 1)  # a linked list, in which customer 0 stands for the end of the queue
for customer in range(1, n + 1):
    words = input().split()
    target = int(words[1]) if words[0] == "P" else 0
    ahead[customer] = ahead[target]
    ahead[target] = customer

tree = [0] * (n + 1)
positions = [1] * n


def visit(customer: int) -> None:
    """Visit everyone ahead, then count those of them who arrived earlier."""
    if ahead[customer]:
        visit(ahead[customer])
    node = customer
    while node:
        positions[customer - 1] += tree[node]
        node &= node - 1
    node = customer
    while node <= n:
        tree[node] += 1
        node += node & -node


visit(ahead[0])
print("\n".join(map(str, positions)))
