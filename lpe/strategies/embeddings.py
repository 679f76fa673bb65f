"""Homeomorphic embedding as an order on goals, and its variants for an open signature."""

from __future__ import annotations

from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass, field
from operator import lt

from lpe.engine.record import BRANCH, Alarm, Node
from lpe.program.control import map_subgoals
from lpe.strategies.orders import strictly_more_general
from lpe.strategies.signature import placed_arguments, signature_of
from lpe.strategies.whistles import VISIT, Order, Selected, argument_sizes, charge
from lpe.terms import Int, Number, Struct, Term, embedding, symbol


@dataclass(frozen=True)
class Embedding(Order):
    """Homeomorphic embedding: striking out parts of the goal gives an earlier one.

    A well-quasi-order on a finite signature (Kruskal), so a counter escapes it. With `strict`, as
    in ECCE and CiaoPP, no part embeds in one of which it is a strict instance: `p(X, X)` does not
    embed in `p(X, Y)`, at any depth.
    """

    strict: bool = False
    reason = "an earlier goal embeds in it"

    def coupling(self, goal: Selected) -> embedding.Couples:
        """Which outermost symbols count as the same."""
        return embedding.same_symbol

    def precedes(self, earlier: Selected, later: Selected) -> bool:
        return self.embeds(earlier.atoms, later.atoms, later)

    def embeds(self, small: Sequence[Term], large: Sequence[Term], payer: Selected) -> bool:
        """Whether two conjunctions of one length embed, literal by literal."""
        return self._embed(small, large, self.coupling(payer), payer)

    def cost(self, earlier: Selected, later: Selected) -> int:
        return 1

    def _embed(
        self,
        small: Sequence[Term],
        large: Sequence[Term],
        couples: embedding.Couples,
        payer: Selected,
    ) -> bool:
        if any(a.size > b.size for a, b in zip(small, large, strict=True)):
            return False
        counts = payer.run.counts

        def counted(a: Term, b: Term) -> bool:
            counts.comparisons += 1 + (len(b.args) if type(b) is Struct else 0)
            return couples(a, b) and not self._spares(a, b, payer)

        charge(payer, VISIT)
        return all(map(embedding.EmbeddingTest(counted).embeds, small, large))

    def _spares(self, small: Term, large: Term, payer: Selected) -> bool:
        # An instance is no smaller, so it has no room to dive, and only coupling needs the test.
        if not self.strict or large.ground or small.size < large.size:
            return False
        charge(payer, large.size)
        return strictly_more_general(large, small)


@dataclass(frozen=True)
class MagnitudeEmbedding(Embedding):
    """Embedding in which an integer embeds in any of no smaller magnitude.

    A counter that runs down is unrolled, and one that runs up is stopped. Other numbers all embed
    in each other. New atoms escape it.
    """

    strict: bool = True

    def coupling(self, goal: Selected) -> embedding.Couples:
        return _by_magnitude


def _by_magnitude(small: Term, large: Term) -> bool:
    if type(small) is Int and type(large) is Int:
        return abs(small.value) <= abs(large.value)
    if isinstance(small, Number):
        return type(small) is type(large)
    return embedding.same_symbol(small, large)


@dataclass(frozen=True)
class OpenEmbedding(Embedding):
    """Embedding in which all terms embed in each other whose symbols are not in program or goal.

    From ECCE. It covers new numbers, atoms, functors and arities.
    """

    strict: bool = True

    def coupling(self, goal: Selected) -> embedding.Couples:
        return _apart(signature_of(goal).symbols)

    def embeds(self, small: Sequence[Term], large: Sequence[Term], payer: Selected) -> bool:
        # The arguments of a new functor do not count, so they must not count in its size.
        hide = signature_of(payer).hide_arguments
        return super().embeds([map_subgoals(atom, hide) for atom in small], large, payer)

    def _spares(self, small: Term, large: Term, payer: Selected) -> bool:
        if large.ground or type(small) is not Struct:
            return False
        return super()._spares(signature_of(payer).original(small), large, payer)


@dataclass(frozen=True)
class TypedEmbedding(OpenEmbedding):
    """Open embedding in which each argument keeps apart only its own finite set of numbers.

    After CiaoPP, which takes that finite part from the argument's type. Here it is the numbers that
    the program or goal writes in that argument: the labels of a program counter, say.
    """

    def embeds(self, small: Sequence[Term], large: Sequence[Term], payer: Selected) -> bool:
        known = signature_of(payer)
        pairs = zip(placed_arguments(small), placed_arguments(large), strict=True)
        return all(
            self._embed([known.hide(a)], [b], _apart(known.names, known.numbers[place]), payer)
            for (place, a), (_, b) in pairs
        ) and not any(self._spares(a, b, payer) for a, b in zip(small, large, strict=True))


def _apart(known: Container[Hashable], more: Container[Hashable] = ()) -> embedding.Couples:
    def couples(small: Term, large: Term) -> bool:
        one, other = symbol(small), symbol(large)
        return one == other or not (one in known or other in known or one in more or other in more)

    return couples


@dataclass(frozen=True)
class CharacteristicTrees(Order):
    """An earlier node embeds, and so does its characteristic tree.

    After Leuschel, Martens and De Schreye (1998). The pure local control gives real trees. The
    other keeps them flat, so one embeds in another if it is a subsequence. A local call has no
    tree, and `order` alone decides. A goal with an argument smaller than in all its ancestors
    passes at a glance, or a walk down a list would take time in its square.
    """

    order: Order = field(default_factory=OpenEmbedding)
    reason = "an earlier goal embeds in it, and so does its characteristic tree"

    def __call__(self, node: Selected) -> Alarm | None:
        if node.previous and any(map(lt, argument_sizes(node), _least_sizes(node.previous))):
            charge(node, VISIT)
            return None
        return super().__call__(node)

    def precedes(self, earlier: Selected, later: Selected) -> bool:
        if not self.order.compare(earlier, later):
            return False
        return not (isinstance(earlier, Node) and isinstance(later, Node)) or tree_embeds(
            earlier, later
        )

    def cost(self, earlier: Selected, later: Selected) -> int:
        return 0


def _least_sizes(goal: Selected) -> list[int]:
    """Of each argument, in the goal and its ancestors."""
    known: dict[Selected, list[int]] = goal.run.notes.setdefault(_least_sizes, {})
    if goal not in known:
        sizes = argument_sizes(goal)
        known[goal] = [*map(min, sizes, _least_sizes(goal.previous))] if goal.previous else sizes
    return known[goal]


def tree_embeds(earlier: Node, later: Node) -> bool:
    charge(later, len(later.characteristic_tree))
    choices = iter(later.characteristic_tree)
    return all(
        any(_choice_embeds(small, large, later) for large in choices)
        for small in earlier.characteristic_tree
    )


def _choice_embeds(small: Hashable, large: Hashable, payer: Node) -> bool:
    if type(small) is not Struct or type(large) is not Struct or small.name != BRANCH:
        return small == large
    test = embedding.EmbeddingTest(embedding.same_symbol)
    found = test.embeds(small, large)
    charge(payer, test.work)
    return found
