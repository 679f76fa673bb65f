"""Computation rules, which select a literal in the pure local control, and the other parts that
only its default uses."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lpe.engine.protocols import Candidate, Leaf
from lpe.engine.record import Alarm, Call, literals_of
from lpe.program.control import skeleton
from lpe.strategies.default.whistle import has_many_nodes
from lpe.strategies.embeddings import OpenEmbedding
from lpe.strategies.splitters import Connected
from lpe.strategies.whistles import VISIT, Selected, charge
from lpe.terms import Int, Struct, Term

FIRST_CALLS = 16
"""Those of a long goal among which to look for a determinate one."""
SHORT_COUNT = 32
"""The largest integer that is counted down to its end, as in `power(X, 8, Y)`."""
COUNTING_STEPS = 400
"""The steps on a branch after which no integer is. Three nested loops would take thousands."""


@dataclass(frozen=True)
class LeftmostCall:
    """Pure: the leftmost call, as in Prolog."""

    def __call__(self, calls: Sequence[Candidate]) -> Candidate | None:
        return calls[0] if calls[0].leftmost else None


@dataclass(frozen=True)
class DeterminateFirst:
    """Pure: a call that leaves at most one branch, even on the right; or else the first literal.

    A later call must not branch, or the residual would run all to its left once for each branch.
    """

    def __call__(self, calls: Sequence[Candidate]) -> Candidate | None:
        determinate = next((call for call in calls[:FIRST_CALLS] if call.choices <= 1), None)
        return determinate or (calls[0] if calls[0].position == 0 else None)


@dataclass(frozen=True)
class Thrifty(Connected):
    """Connected conjunctions, until the nodes are many for the size of the input; then atoms.
    Calls that all pass one structure on give a conjunction for each way to interleave them."""

    longest: int = 6

    def __call__(self, leaf: Leaf) -> int:
        return 1 if has_many_nodes(leaf.node.run) else super().__call__(leaf)


@dataclass(frozen=True)
class ShrinkingOrEmbedding(OpenEmbedding):
    """Open embedding, but a call that is walking down an argument passes at a glance. To compare
    it with each ancestor would spend the budget on a list of a few hundred elements.
    A small integer counts as its numeral `s(s(...))` would."""

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        if isinstance(goal, Call) and goal.previous is not None:
            counting = goal.depth < COUNTING_STEPS and _is_linear(goal)
            sizes = (_sizes(call, counting) for call in (goal, goal.previous, goal.first))
            for now, before, first in zip(*sizes, strict=True):
                if now < before and now + goal.repeats <= first:
                    charge(goal, VISIT)
                    return None
        return super().blows(goal, earlier)


def _is_linear(call: Call) -> bool:
    """Not one of two recursive calls, as those of `fib(30, F)` are. That would take millions."""
    later = (skeleton(literal.term) for literal in literals_of(call.rest))
    return call.leftmost and call.skeleton not in later


def _sizes(call: Call, counting: bool) -> list[int]:
    def size(arg: Term) -> int:
        if counting and type(arg) is Int and 0 <= arg.value <= SHORT_COUNT:
            return arg.value + 1
        return arg.size

    (atom,) = call.atoms
    return [size(arg) for arg in atom.args] if type(atom) is Struct else []
