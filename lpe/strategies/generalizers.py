"""What takes a goal's place when the global whistle blows."""

from __future__ import annotations

from dataclasses import dataclass

from lpe.engine.protocols import Generalization
from lpe.engine.record import Alarm, Node
from lpe.program.control import map_subgoals
from lpe.strategies.embeddings import tree_embeds
from lpe.terms import Struct, Term, Var, match, msg, substitute


def _partner(node: Node, alarm: Alarm) -> Node:
    """The goal to generalise with: the one that the alarm names, or else the nearest."""
    named = alarm.ancestor
    if isinstance(named, Node) and named.goal.skeleton == node.goal.skeleton:
        return named
    return node.previous or node


@dataclass(frozen=True)
class Msg:
    """The most specific generalisation with the earlier goal (Plotkin) replaces the new goal."""

    def __call__(self, node: Node, alarm: Alarm) -> Generalization:
        return Generalization(msg(_partner(node, alarm).term, node.term))


@dataclass(frozen=True)
class MsgRollback:
    """The msg replaces the ancestor, and the work below that is thrown away. The residual is
    smaller, since the first turn of a loop is not left as a copy."""

    def __call__(self, node: Node, alarm: Alarm) -> Generalization:
        partner = _partner(node, alarm)
        return Generalization(msg(partner.term, node.term), replaces=partner)


@dataclass(frozen=True)
class DepthCut:
    """Subterms below `depth` become variables: depth-k abstraction. A counter escapes it."""

    depth: int = 2

    def __call__(self, node: Node, alarm: Alarm) -> Generalization:
        return Generalization(_cut_goal(node, self.depth))


@dataclass(frozen=True)
class OneVersion:
    """Every argument becomes a variable, so a predicate has one generalised version."""

    def __call__(self, node: Node, alarm: Alarm) -> Generalization:
        return Generalization(_cut_goal(node, 0))


def _cut_goal(node: Node, depth: int) -> Term:
    atoms = [map_subgoals(atom, lambda call: _cut(call, depth)) for atom in node.atoms]
    return Struct(node.term.name, tuple(atoms))


def _cut(term: Term, depth: int) -> Term:
    if type(term) is not Struct:
        return term
    return Struct(term.name, tuple(_cut(arg, depth - 1) if depth else Var() for arg in term.args))


@dataclass(frozen=True)
class TreeKeepingMsg:
    """The msg, but only in those places that leave the characteristic tree as it is.

    After Gallagher and Bruynooghe (1991). Once the tree of an ancestor embeds in the goal's, trees
    may grow for ever, and the plain msg with that ancestor is taken.
    """

    def __call__(self, node: Node, alarm: Alarm) -> Generalization:
        for ancestor in node.ancestors:
            if tree_embeds(ancestor, node):
                return Generalization(msg(ancestor.term, node.term))
        general = msg(_partner(node, alarm).term, node.term)
        kept = match(general, node.term) or {}
        for hole in list(kept):
            fewer = {var: value for var, value in kept.items() if var is not hole}
            goal = node.goal.generalized(substitute(general, fewer))
            if goal and node.run.characteristic_tree(goal) == node.characteristic_tree:
                kept = fewer
        return Generalization(substitute(general, kept))
