"""The steps of the local trees that a residual clause comes from."""

from __future__ import annotations

from lpe.engine.code import Code
from lpe.engine.origins import origins
from lpe.engine.record import Node, Run, Step


class Provenance:
    def __init__(self, run: Run) -> None:
        self._nodes: dict[Step, Node] = {}
        self._parents: dict[Step, Step] = {}
        for node in run.nodes:
            for step in node.steps:
                self._nodes[step] = node
                self._parents |= dict.fromkeys((*step.inner, *step.children), step)

    def trace(self, code: Code, own: Node | None) -> dict[Node, set[Step]]:
        """The branches that the code names: from the root, and on to their next fork. Those of the
        clause's `own` node come first, and then those of the nodes that were inlined."""
        named = origins(code)
        if not named:  # An entry that only passes the call on.
            return {own: {own.tree}} if own and own.tree else {}
        lit: set[Step] = set()
        pending = list(named)
        while pending:
            if (step := pending.pop()) not in lit:
                lit.add(step)
                pending += [self._parents[step]] if step in self._parents else []
                pending += [*step.inner, *step.children[: len(step.children) == 1]]
        found: dict[Node, set[Step]] = {}
        for step in lit:
            found.setdefault(self._nodes[step], set()).add(step)
        return {node: found[node] for node in sorted(found, key=lambda n: (n is not own, n.number))}
