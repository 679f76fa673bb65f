"""A strategy that answers every question at random. Its residuals must be faithful all the same."""

from __future__ import annotations

from random import Random

from lpe.engine.protocols import Generalization, Leaf, UnfoldingRule
from lpe.engine.record import Alarm, Call, Node
from lpe.strategies.default.on_demand import consumer
from lpe.strategies.strategy import Strategy
from lpe.terms import Atom, Struct, Term, Var, msg


def senseless(seed: int) -> Strategy:
    """It keeps a state, so each run needs a new one."""
    chance = _Chance(Random(seed))
    return Strategy(chance, chance.whistle, chance.generalize, chance.fold, chance.split)


class _Chance(UnfoldingRule):
    def __init__(self, random: Random) -> None:
        self.random = random
        self.lookahead = random.choice([0, 1, 3])
        self.search = random.choice([0, 3, 200])
        self.rightward = random.random() < 0.6
        self.stops, self.blows, self.joins = (random.uniform(0.1, 0.8) for _ in range(3))

    def stop(self, call: Call) -> Alarm | None:
        if self.random.random() > self.stops + call.depth / 30:
            return None
        return Alarm("chance", self.random.choice([None, *call.branch]), self.random.random() < 0.3)

    def whistle(self, node: Node) -> Alarm | None:
        if self.random.random() > self.blows * (0.3 + node.repeats):
            return None
        return Alarm("chance", self._any(node))

    def generalize(self, node: Node, alarm: Alarm) -> Generalization | None:
        other = self._any(node)
        term = self.random.choice(
            [
                *[msg((other or node).term, node.term)] * 5,
                *[self._damaged(node.term, 0)] * 4,
                (other or node).term,
                Var(),
                None,
            ]
        )
        return term and Generalization(term, self.random.choice([None, other, self._any(node)]))

    def fold(self, node: Node) -> Node | None:
        return self._any(node)

    def split(self, leaf: Leaf) -> int:
        if self.random.random() < 0.2:
            found = consumer(leaf, self.random.randint(1, 2))
            return found.end if found else 1
        return self.random.randint(-1, 5) if self.random.random() < self.joins else 1

    def _any(self, node: Node) -> Node | None:
        nodes = self.random.choice([node.run.nodes, node.earlier, *[list(node.ancestors)] * 2])
        return self.random.choice(nodes) if nodes else None

    def _damaged(self, term: Term, depth: int) -> Term:
        """Mostly a generalisation, which may take a meta-call's goal or share the old variables."""
        if depth > 4 or (depth > 1 and self.random.random() < 0.3):
            return Var() if self.random.random() < 0.95 else Atom("a")
        if type(term) is not Struct:
            return term
        return Struct(term.name, tuple(self._damaged(arg, depth + 1) for arg in term.args))
