"""An estimate of what some versions gain over others that could stand in for them.

A step of an SLD tree is done in advance or left to run time. The stand-ins would meet the same
literals of the source, and are only trusted to do in advance those that their own trees always do.
Nothing is known of the queries, so every branch counts as taken once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable

from lpe.engine.record import Node
from lpe.program.control import skeleton


class Tally:
    """The steps of some trees, by the literal that they select. `left` are left to run time."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._steps: Counter[Hashable] = Counter()
        self._left: Counter[Hashable] = Counter()
        for node in nodes:
            for step in node.steps:
                if step.resolvent and step.action in ("unfold", "evaluate", "keep", "stop"):
                    term, site, _ = step.resolvent[0]
                    literal = None if step is node.tree else site, skeleton(term)
                    self._steps[literal] += 1 + len(step.searched)
                    self._left[literal] += step.action in ("keep", "stop") or len(step.children) > 1
        self.left = self._left.total()

    def gain_over(self, other: Tally) -> float:
        """How many times as many steps the other trees would leave, in doing the work of these."""
        theirs = sum(count for each, count in self._steps.items() if other._may_leave(each))
        return theirs / max(1, self.left)

    def _may_leave(self, literal: Hashable) -> bool:
        """One that the trees never meet is inside a goal that they leave whole."""
        return literal not in self._steps or self._left[literal] > 0
