"""Computation rules, which select a literal in the pure local control; and its default."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lpe.engine.protocols import Candidate, Leaf, Strategy
from lpe.strategies.default import overspent
from lpe.strategies.embeddings import CharacteristicTrees, OpenEmbedding
from lpe.strategies.folders import SameTree
from lpe.strategies.generalizers import MsgRollback
from lpe.strategies.presets import DEFAULT, as_strategy
from lpe.strategies.splitters import Connected
from lpe.strategies.unfolding import Leftmost


@dataclass(frozen=True)
class LeftmostCall:
    """Pure: the leftmost call, as in Prolog."""

    def __call__(self, calls: Sequence[Candidate]) -> Candidate | None:
        return calls[0] if calls[0].leftmost else None


@dataclass(frozen=True)
class DeterminateFirst:
    """Pure: a call that leaves at most one branch, wherever it stands; or else the first literal.

    A later call must not branch, or the residual would run all to its left once for each branch.
    """

    def __call__(self, calls: Sequence[Candidate]) -> Candidate | None:
        determinate = next((call for call in calls if call.choices <= 1), None)
        return determinate or (calls[0] if calls[0].position == 0 else None)


@dataclass(frozen=True)
class Thrifty(Connected):
    """Connected conjunctions, until the nodes are many for the size of the input; then atoms.
    Calls that all pass one structure on give a conjunction for each way to interleave them."""

    longest: int = 6

    def __call__(self, leaf: Leaf) -> int:
        return 1 if overspent(leaf.node.run) else super().__call__(leaf)


PURE = Strategy(
    unfold=Leftmost(OpenEmbedding(), lookahead=2, branchings=1),
    whistle=CharacteristicTrees(),
    generalize=MsgRollback(),
    fold=SameTree(),
    split=Thrifty(),
    select=DeterminateFirst(),
)


def as_pure(spec: object) -> Strategy:
    """A strategy, or its name, for the pure local control. The default one has a counterpart, and
    any other gains the computation rule that is nearest to its own unfolding."""
    strategy = as_strategy(spec)
    if strategy == DEFAULT:
        return PURE
    nearest = DeterminateFirst() if strategy.unfold.rightward else LeftmostCall()
    return replace(strategy, select=strategy.select or nearest)


def starting_point(spec: object, pure: bool, axes: Mapping[str, object]) -> Strategy:
    """The strategy that the axes are to vary. To name a computation rule is to ask for `pure`."""
    selects = axes.get("select") not in (None, "faithful")
    return as_pure(spec) if pure or selects else as_strategy(spec)
