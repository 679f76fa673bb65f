"""The default generaliser and folder."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from lpe.engine.goals import is_open_list
from lpe.engine.protocols import Generalization
from lpe.engine.record import Alarm, Node
from lpe.program.control import map_subgoals, subgoals
from lpe.strategies.default.accumulators import note_growth, without_growth, without_piles
from lpe.terms import Atom, Struct, Term, Var, is_instance, msg, struct, subterms

LONG_LIST = 32
"""The symbols from which a list of variables is not worth keeping."""
LONG_CHAIN = 64
"""The same for the compound terms of any other structure."""
RECENT = 50
"""The latest nodes in which to look for one to fold onto."""


@dataclass(frozen=True)
class MsgFromTheTop:
    """The msg with the ancestor. It replaces the oldest ancestor that differs from it only in
    constants, so that the first turns of a loop are not left as copies. A run that must spare its
    budget gives up the whole of an argument that has changed its shape."""

    def __call__(self, node: Node, alarm: Alarm) -> Generalization | None:
        if not isinstance(alarm.ancestor, Node):
            general = without_piles(node)
            return None if general is None else Generalization(general)
        comparable = alarm.ancestor.goal.skeleton == node.goal.skeleton
        oldest = alarm.ancestor if comparable else node.previous or node
        note_growth(oldest, node)
        common = msg(oldest.term, without_piles(node) or node.term)
        general = without_growth(common, oldest.term, node.term)
        piled = general is not common
        triples = zip(*map(_arguments, (general, oldest.term, node.term)), strict=True)
        useless = (
            part
            for part, old, new in triples
            if _is_long_and_bare(part)
            or _is_shifted(part, old, new)
            or (node.run.sparing and part.size < max(old.size, new.size))
        )
        general = _without(general, useless)
        if oldest.status != "open":
            return Generalization(general)
        for ancestor in oldest.ancestors:
            same_modes = len(ancestor.goal.outputs) == len(oldest.goal.outputs)
            if (
                (piled or ancestor.term.size == general.size)
                and same_modes
                and is_instance(ancestor.term, general)
            ):
                oldest = ancestor
        return Generalization(general, replaces=oldest)


def _arguments(goal: Term) -> list[Term]:
    assert type(goal) is Struct
    calls = (call for atom in goal.args for call in subgoals(atom))
    return [arg for call in calls if type(call) is Struct for arg in call.args]


def _without(goal: Term, arguments: Iterable[Term]) -> Term:
    """With a new variable for each of these arguments."""
    unwanted = {id(arg) for arg in arguments if type(arg) is Struct}

    def atom(term: Term) -> Term:
        assert isinstance(term, Atom | Struct)
        return struct(term.name, *[Var() if id(arg) in unwanted else arg for arg in term.args])

    assert type(goal) is Struct
    return Struct(goal.name, tuple(map_subgoals(each, atom) for each in goal.args))


def _is_long_and_bare(term: Term) -> bool:
    """The msg of two long lists is a long list of variables, which is no more use than one.
    The same goes for any other chain."""
    return term.size > LONG_LIST and (is_open_list(term) or _is_bare_chain(term))


def _is_shifted(common: Term, old: Term, new: Term) -> bool:
    """What a table has in common with its own tail is an accident. Each cell of `[A, B|T]` that
    stayed would be a copy of the loop's body."""
    shorter = old.ground and new.ground and new.size < old.size
    return shorter and (common.size > LONG_CHAIN or is_open_list(common))


def _is_bare_chain(term: Term) -> bool:
    """`c(A, c(B, c(C, ...)))`, with nothing static but its shape."""
    links = sum(type(part) is Struct for part in subterms(term))
    return links > LONG_CHAIN and not any(part.ground for part in subterms(term))


@dataclass(frozen=True)
class OpenLists:
    """Folds onto a goal that differs only in knowing less about the first cells of open lists.
    Such cells come from run-time data, and each length would get a version of its own."""

    def __call__(self, node: Node) -> Node | None:
        for other in node.earlier[-RECENT:]:
            image = other.term.size < node.term.size and other.goal.covers(node.goal)
            same_modes = len(other.goal.outputs) == len(node.goal.outputs)
            if image and same_modes and all(map(is_open_list, image.values())):
                return other
        return None
