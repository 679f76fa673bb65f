"""Taking a call to the first element of a long list that it does more than pass over.

    set([a-A, ..., y-Y, z-Z], z, 1, E)    is    E = [a-A, ..., y-Y|U], set([z-Z], z, 1, U)

An interpreter makes such a walk for each statement, so a step for each element would spend the
budget on a few hundred variables or lines. Here an element takes a glance.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from lpe.engine.budget import Meter
from lpe.engine.code import equation
from lpe.engine.glances import LONG
from lpe.engine.store import Store
from lpe.engine.walkers import SEARCHES, Walker, walker_of
from lpe.program.builtins.comparison import unifies
from lpe.program.rules import Procedure
from lpe.terms import (
    CONS,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    indicator,
    make_list,
    struct,
    variables,
    variant_key,
)


class _Stop(NamedTuple):
    """Where a walk stops: after so many `elements`, at the `rest` of the list."""

    elements: int
    rest: Term


class Skipper:
    """Gives equivalent goals, for one run. It has passed over so many `elements` in all, and
    `copied` some. The length of each walk is a choice to `note` in a characteristic tree."""

    def __init__(self, meter: Meter, note: Callable[[Hashable], None]) -> None:
        self.meter, self.note = meter, note
        self.elements = self.copied = 0
        self._walkers: dict[Procedure, Walker | None] = {}
        self._stops: dict[Hashable, tuple[Term, _Stop]] = {}
        """For a static list and what is sought in it, since a loop is unfolded several times."""

    def in_rules(self, goal: CallableTerm, procedure: Procedure, store: Store) -> Term | None:
        if procedure not in self._walkers:
            self._walkers[procedure] = walker_of(procedure)
        walker = self._walkers[procedure]
        if walker is None or (stop := self._stop(walker, goal, store)) is None:
            return None
        return self._from(stop, walker, goal, store)

    def in_library(self, goal: CallableTerm, store: Store) -> Term | None:
        """Only if the element there is certain to match, or the call might stay for run time and
        have the rest built for it. `memberchk/2` then needs no rest at all."""
        walker = SEARCHES.get(indicator(goal))
        if walker is None or (stop := self._stop(walker, goal, store)) is None:
            return None
        cell = arguments(stop.rest, CONS, 2)
        if cell is None:
            return None
        pair = store.resolve(goal.args[0]), store.resolve(cell[0])
        # The copy is now begun before the match, so it must play no part in that.
        aliased = walker.copy and store.deref(goal.args[walker.copy]) in variables(*pair)
        if aliased or not unifies(*pair, store):
            return None
        if goal.name == "memberchk":
            stop = stop._replace(rest=make_list(cell[:1]))
        return self._from(stop, walker, goal, store)

    def _stop(self, walker: Walker, goal: CallableTerm, store: Store) -> _Stop | None:
        """None unless the list is long, an element is passed over, and any copy is a new one.
        A list that ends in its own copy would grow for ever, unseen by any whistle."""
        whole = store.deref(goal.args[walker.at])
        copy = Var() if walker.copy is None else store.deref(goal.args[walker.copy])
        if type(copy) is not Var or not store.is_fresh(copy) or not _is_long(whole, store):
            return None
        if type(whole) is Struct and whole.ground:
            sought = store.resolve(Struct("", tuple(goal.args[at] for at in walker.tested)))
            key = id(walker), id(whole.args), variant_key(sought)
            if key not in self._stops:
                self._stops[key] = whole, _walk(walker, goal, store)
            stop = self._stops[key][1]
        else:
            stop = _walk(walker, goal, store)
        return stop if stop.elements and stop.rest is not copy else None

    def _from(self, stop: _Stop, walker: Walker, goal: CallableTerm, store: Store) -> Term:
        self.elements += stop.elements
        self.note(("passed over", stop.elements))
        if cell := arguments(stop.rest, CONS, 2):
            self.meter.note_keys(cell[0])
        args, first = list(goal.args), []
        args[walker.at] = stop.rest
        if walker.copy is not None:
            self.copied += stop.elements
            args[walker.copy] = Var()
            copies = _copies(goal.args[walker.at], stop.elements, walker.rebuilds, store)
            first = [equation(goal.args[walker.copy], make_list(copies, args[walker.copy]))]
        return conjoin([*first, struct(goal.name, *args)])


def _is_long(rest: Term, store: Store) -> bool:
    for _ in range(LONG):
        if not (cell := arguments(store.deref(rest), CONS, 2)):
            return False
        rest = cell[1]
    return True


def _walk(walker: Walker, goal: CallableTerm, store: Store) -> _Stop:
    count, rest = 0, store.deref(goal.args[walker.at])
    while (cell := arguments(rest, CONS, 2)) and walker.passes(cell[0], goal.args, store):
        count, rest = count + 1, store.deref(cell[1])
    store.charge(count)
    return _Stop(count, rest)


def _copies(rest: Term, count: int, rebuilds: bool, store: Store) -> list[Term]:
    """The first elements as the clause would have them: `setarg/3` can tell what is shared."""
    copies, built = list[Term](), store.identities.built
    while len(copies) < count and (cell := arguments(store.deref(rest), CONS, 2)):
        element, rest = store.deref(cell[0]), cell[1]
        if rebuilds and type(element) is Struct:
            element = Struct(element.name, tuple(map(built, element.args)))
        copies.append(built(element))
    store.charge(count)
    return copies
