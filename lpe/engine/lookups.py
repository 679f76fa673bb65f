"""Looking for a pattern in a long list, where unfolding would take several steps an element.

    member(arc(b, To), [arc(a, b), ..., arc(b, c), ...])    is    member(arc(b, To), [arc(b, c)])
    append(Front, [label(b)|Next], [push(1), ..., label(b), pop])    starts at label(b)

The elements that are passed over cannot unify with the pattern, so they give no answer.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import filterfalse

from lpe.engine.code import equation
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

FEWEST = 16
"""The elements that must be passed over. A short walk is left to be seen in the tree."""


def sought(goal: CallableTerm, store: Store) -> Term | None:
    """The pattern, if the resolved goal is such a lookup."""
    key, args = (plain_name(goal.name), len(goal.args)), goal.args
    if key == ("append", 3) and type(args[0]) is Var and store.is_fresh(args[0]):
        args = arguments(args[1], CONS, 2) or ()
    elif key != ("member", 2):
        return None
    return args[0] if args and type(args[0]) is not Var else None


class Lookups:
    def __init__(self) -> None:
        self._splits: dict[Hashable, tuple[Term, Term, Term]] = {}
        """For a static list and a pattern with one place in it: the list, and its two parts. A
        machine looks for a label at each jump."""

    def shortened(self, goal: CallableTerm, pattern: Term, store: Store) -> Term | None:
        """An equivalent goal with a shorter list, if the list is long."""
        return _member(goal, store) if len(goal.args) == 2 else self._append(goal, pattern, store)

    def _append(self, goal: CallableTerm, pattern: Term, store: Store) -> Term | None:
        front, back, whole = goal.args
        if type(whole) is not Struct or whole.size < 2 * FEWEST:
            return None
        key = id(whole.args), variant_key(pattern)
        if key not in self._splits:
            clashes = _clash_with(pattern)
            passed, rest = _passing(clashes, whole, store)
            if len(passed) < FEWEST:
                return None
            beyond = (arguments(rest, CONS, 2) or [rest])[-1]
            if not whole.ground or _passing(clashes, beyond, store)[1] is not NIL:
                more = Var()
                skip = equation(front, make_list(passed, more))
                return conjoin([skip, struct(goal.name, more, back, rest)])
            self._splits[key] = whole, make_list(passed), rest
        _, before, after = self._splits[key]
        return conjoin([equation(front, before), equation(back, after)])


def _member(goal: CallableTerm, store: Store) -> Term | None:
    pattern, table = goal.args
    items, tail = list_items(table)
    store.charge(len(items) // 2)
    kept = [*filterfalse(_clash_with(pattern), items)]
    if len(items) - len(kept) < FEWEST:
        return None
    return struct(goal.name, pattern, make_list(kept, tail))


def _passing(clashes: Callable[[Term], bool], rest: Term, store: Store) -> tuple[list[Term], Term]:
    """The first elements of a list that clash, and what follows them."""
    passed = []
    while (cell := arguments(rest, CONS, 2)) and clashes(cell[0]):
        passed.append(cell[0])
        rest = cell[1]
    store.charge(len(passed) // 2)
    return passed, rest


def _clash_with(pattern: Term) -> Callable[[Term], bool]:
    """A quick test that a term differs from the pattern in its symbol or in a static argument."""
    if type(pattern) is not Struct:
        return lambda item: type(item) is not Var and item != pattern
    static = [(at, arg) for at, arg in enumerate(pattern.args) if arg.ground]

    def clashes(item: Term) -> bool:
        parts = arguments(item, pattern.name, len(pattern.args))
        if parts is None:
            return type(item) is not Var
        return any(parts[at].ground and parts[at] != arg for at, arg in static)

    return clashes
