"""Measures of a list of edges."""

from collections import Counter


def depth_from(root, edges):
    """Of each vertex that the root reaches."""
    depths, queue = {root: 0}, [root]
    for vertex in queue:
        for other in (sum(edge) - vertex for edge in edges if vertex in edge):
            if other not in depths:
                depths[other] = depths[vertex] + 1
                queue.append(other)
    return depths


def largest_degree(edges):
    return max(Counter(vertex for edge in edges for vertex in edge).values(), default=0)
