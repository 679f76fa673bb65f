"""Finds the calls with which several run-time branches go on down the same known data.

    w([K|Ks], X, R) :- ( X > K -> w(Ks, X, A), ... ; w(Ks, X, B), ... ).

Unfolding them ends, but doubles the code at each element. The branches of a decision tree each take
their own part of the data, and are not among them.
"""

from __future__ import annotations

from collections.abc import Container, Iterator

from lpe.offline.annotations import BindingTime, Note, PredicateVariant
from lpe.offline.selection import NEIGHBOURS
from lpe.offline.types import is_known
from lpe.terms import Indicator, Term, Var, make_list, substitute, unify, variables


def forks(
    variant: PredicateVariant, recursion: Container[Indicator]
) -> Iterator[tuple[tuple[Note, Note], bool]]:
    """Each pair of such calls, and whether they differ in what they pass of known data."""
    tested = [
        note
        for note in variant.notes.values()
        if note.action == "unfold" and note.control == BindingTime.DYNAMIC
        if note.callee and note.callee.key in recursion
    ]
    for at, first in enumerate(tested):
        for second in tested[at + 1 : at + NEIGHBOURS]:
            if _exclusive(first, second):
                continue
            heads = (_known(note.head, variant) for note in (first, second))
            if (both := unify(*heads)) is None:
                continue
            ours, theirs = _shrinking(first, both), _shrinking(second, both)
            if _overlap(ours, theirs) and _overlap(theirs, ours):
                passed = {substitute(_known(n.call, n.callee), both) for n in (first, second)}
                yield (first, second), len(passed) > 1


def _exclusive(first: Note, second: Note) -> bool:
    """Whether known data decides between the two. The first is the earlier in the text."""
    return any(
        ours.point == theirs.point and ours.number < theirs.number and ours.decided
        for ours, theirs in zip(first.branches, second.branches, strict=False)
    )


def _known(args: tuple[Term, ...], variant: PredicateVariant | None) -> Term:
    assert variant is not None
    return make_list(a for a, type_ in zip(args, variant.pattern, strict=True) if is_known(type_))


def _shrinking(note: Note, both: dict[Var, Term]) -> list[set[Var]]:
    """The variables of each argument that the recursion walks down."""
    assert note.callee is not None
    return [set(variables(substitute(note.call[at], both))) for at in note.callee.measure]


def _overlap(ours: list[set[Var]], theirs: list[set[Var]]) -> bool:
    return any(ours) and all(any(own & other for other in theirs) for own in ours if own)
