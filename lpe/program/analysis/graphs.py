"""Directed graphs, such as call graphs. No walk is recursive, as a chain of calls can be long."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def reachable(starts: Iterable[N], successors: Callable[[N], Iterable[N]]) -> list[N]:
    """The starts and all that they lead to, the nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        for successor in successors(node):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    return found


def transposed(graph: Mapping[N, Iterable[N]]) -> dict[N, list[N]]:
    """The callers of each node, given the callees. Here and below, only the keys are nodes."""
    found: dict[N, list[N]] = {node: [] for node in graph}
    for node, successors in graph.items():
        for successor in successors:
            if successor in found:
                found[successor].append(node)
    return found


def components(graph: Mapping[N, Iterable[N]]) -> list[list[N]]:
    """The strongly connected components, by Kosaraju's algorithm. Callers come before callees."""
    order = [node for tree in _postorders(graph, graph) for node in tree]
    return list(_postorders(reversed(order), transposed(graph)))


def cycles(graph: Mapping[N, Iterable[N]]) -> list[list[N]]:
    """The components whose nodes lead back to themselves: the recursions."""
    return [nodes for nodes in components(graph) if nodes[1:] or nodes[0] in graph[nodes[0]]]


def _postorders(starts: Iterable[N], graph: Mapping[N, Iterable[N]]) -> Iterator[list[N]]:
    """Depth first from each start: the nodes that no earlier start has led to, if any."""
    unseen = set(graph)
    for start in starts:
        if start not in unseen:
            continue
        unseen.remove(start)
        order, stack = [], [(start, iter(graph[start]))]
        while stack:
            for successor in stack[-1][1]:
                if successor in unseen:
                    unseen.remove(successor)
                    stack.append((successor, iter(graph[successor])))
                    break
            else:
                order.append(stack.pop()[0])
        yield order
