"""Global control: fold, else blow the whistle and generalise, else unfold.

This is the algorithm of Leuschel and Bruynooghe's survey (TPLP, 2002), run depth first. A subclass
adds the local control, which builds a node's SLD tree and calls `decide` for the goals at its
leaves. `lpe.pure.deduction` has the textbook's, and `lpe.engine.faithful.control` Prolog's.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable

from lpe.engine.context import Context
from lpe.engine.global_tree import GlobalTree, Rollback
from lpe.engine.goals import Goal
from lpe.engine.record import Alarm, Decision, Node, Run


class Driver(ABC):
    def __init__(self, context: Context) -> None:
        self.context, self.strategy = context, context.strategy
        self.run = Run(context.purity, context.meter, self.characteristic_tree)
        self.tree = GlobalTree(self.run, context.database)

    def decide(self, goal: Goal, parent: Node | None, source: Decision | None = None) -> Decision:
        """Finds or makes a node that covers the goal, which is at a leaf of the parent's tree.
        If the goal is a generalisation, `source` is the decision that proposed it."""
        node = self.tree.candidate(goal, parent)
        decision = self._judge(node)._replace(source=source)
        self.run.decisions.append(decision)
        if decision.kind == "rollback":
            raise Rollback(decision)  # The ancestor's `adding`, up the stack, catches it.
        if decision.kind == "unfold":
            with self.tree.adding(node, generalized=source is not None):
                self.unfold(node)
            decision = self.tree.rollback_of(node) or decision
        return self.decide(decision.general, parent, decision) if decision.general else decision

    def _judge(self, node: Node) -> Decision:
        """The strategy advises. The global tree checks that the advice is legal."""
        goal, parent, strategy, tree = node.goal, node.parent, self.strategy, self.tree
        if self.run.meter.ran_out():  # To close a goal is to leave it to the original program.
            return Decision("close", goal, parent, alarm=Alarm(self.run.meter.reason))
        earlier = tree.variant_of(goal) or strategy.fold(node)
        if tree.covers(earlier, goal):
            return Decision("fold", goal, parent, earlier)
        if again := tree.as_before(node):  # It was rolled back once, and would be again.
            return again
        if alarm := strategy.whistle(node):  # Generalise this goal, or roll back to an ancestor.
            return tree.generalization(node, alarm, strategy.generalize(node, alarm))
        return Decision("unfold", goal, parent, node)

    @abstractmethod
    def unfold(self, node: Node) -> None:
        """Local control: builds the node's SLD tree, and decides on the goals at its leaves."""

    @abstractmethod
    def characteristic_tree(self, goal: Goal) -> tuple[Hashable, ...]:
        """The choices that unfolding the goal would make, without the terms."""
