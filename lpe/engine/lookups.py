"""Looking for a pattern in a long list, where unfolding would take several steps an element.

    member(arc(b, To), [arc(a, b), ..., arc(b, c), ...])    is    member(arc(b, To), [arc(b, c)])
    append(Front, [label(b)|Next], [push(1), ..., label(b), pop])    starts at label(b)

The elements that are passed over cannot unify with the pattern, so they give no answer.
"""

from __future__ import annotations

from collections.abc import Hashable

from lpe.engine.budget import Meter
from lpe.engine.code import equation
from lpe.engine.glances import LONG, differ
from lpe.engine.store import Store
from lpe.program.library import plain_name
from lpe.terms import (
    CONS,
    NIL,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    list_items,
    make_list,
    struct,
    variant_key,
)


def sought(goal: CallableTerm, store: Store) -> Term | None:
    """The pattern, if the resolved goal is such a lookup."""
    key, args = (plain_name(goal.name), len(goal.args)), goal.args
    if key == ("append", 3) and type(args[0]) is Var and store.is_fresh(args[0]):
        args = arguments(args[1], CONS, 2) or ()
    elif key != ("member", 2):
        return None
    return args[0] if args and type(args[0]) is not Var else None


class Lookups:
    """Remembers what a pattern has found in a static list, since a machine looks for a label at
    each jump. The list is kept too, so that its `id` stays its own."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self._members: dict[Hashable, tuple[Term, Term | None]] = {}
        self._splits: dict[Hashable, tuple[Term, Term, Term]] = {}

    def shortened(self, goal: CallableTerm, pattern: Term, store: Store) -> Term | None:
        """An equivalent goal with a shorter list, if the list is long."""
        whole = goal.args[-1]
        if type(whole) is not Struct or whole.size < 2 * LONG:
            return None
        key = id(whole.args), variant_key(pattern)
        if len(goal.args) == 3:
            return self._append(goal, pattern, key, store)
        _, kept = self._members.get(key) or (whole, self._matching(pattern, whole, store))
        if whole.ground:
            self._members[key] = whole, kept
        return kept and struct(goal.name, pattern, kept)

    def _matching(self, pattern: Term, whole: Term, store: Store) -> Term | None:
        items, tail = list_items(whole)
        store.charge(len(items))
        kept = [item for item in items if not differ(pattern, item, store)]
        if len(items) - len(kept) < LONG:
            return None
        for row in kept:
            self.meter.note_keys(row)
        return make_list(kept, tail)

    def _append(
        self, goal: CallableTerm, pattern: Term, key: Hashable, store: Store
    ) -> Term | None:
        front, back, whole = goal.args
        if key not in self._splits:
            passed, rest = _passing(pattern, whole, store)
            if len(passed) < LONG:
                return None
            beyond = (arguments(rest, CONS, 2) or [rest])[-1]
            if not whole.ground or _passing(pattern, beyond, store)[1] is not NIL:
                more = Var()
                skip = equation(front, make_list(passed, more))
                return conjoin([skip, struct(goal.name, more, back, rest)])
            self._splits[key] = whole, make_list(passed), rest
        _, before, after = self._splits[key]
        return conjoin([equation(front, before), equation(back, after)])


def _passing(pattern: Term, rest: Term, store: Store) -> tuple[list[Term], Term]:
    """The first elements of a list that differ from the pattern, and what follows them."""
    passed = []
    while (cell := arguments(rest, CONS, 2)) and differ(pattern, cell[0], store):
        passed.append(cell[0])
        rest = cell[1]
    store.charge(len(passed))
    return passed, rest
