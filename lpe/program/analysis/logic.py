"""Which goals are logical: they do no more than unify. That may depend on their closures:

    map(_, [], []).
    map(P, [X|Xs], [Y|Ys]) :- call(P, X, Y), map(P, Xs, Ys).

`map(swap, Xs, Ys)` is logical if `swap/2` is.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lpe.program.control import with_arguments
from lpe.program.database import Database
from lpe.syntax.singletons import occurrences
from lpe.terms import (
    NIL,
    Atom,
    Indicator,
    Term,
    Var,
    arguments,
    conjuncts,
    indicator,
    list_items,
)

_LOGICAL = {("=", 2), ("true", 0), ("fail", 0), ("false", 0)}
MOST_EXTRA = 32
"""Each turn of `p(G, [X|Xs]) :- p(call(G, X), Xs)` gives the closure one argument more."""


class _Use(NamedTuple):
    """A closure is called with `extra` arguments. `=..` takes only an atom as a `name`."""

    extra: int
    name: bool = False


_Needs = frozenset[tuple[int, _Use]] | None
"""The arguments whose calls must be logical for a predicate's to be. None if that is not enough."""


class Logic:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._needs: dict[Indicator, _Needs] = dict.fromkeys(_LOGICAL, frozenset())
        for key, how in database.declared.items():
            self._needs[key] = frozenset() if how == "logical" else None

    def is_logical(self, goal: Term) -> bool:
        return _unknown_calls(goal, None, self._settled) == []

    def _settled(self, start: Indicator) -> _Needs:
        """Each predicate is supposed to need nothing, until its rules show that it needs more."""
        if start in self._needs:
            return self._needs[start]
        supposed: dict[Indicator, _Needs] = {start: frozenset()}
        callers: dict[Indicator, dict[Indicator, None]] = defaultdict(dict)
        pending = {start: None}

        def so_far(callee: Indicator) -> _Needs:
            if callee in self._needs:
                return self._needs[callee]
            callers[callee][key] = None
            if callee not in supposed:
                supposed[callee], pending[callee] = frozenset(), None
            return supposed[callee]

        while pending:
            key, _ = pending.popitem()
            if supposed[key] is not None and (needs := self._of(key, so_far)) != supposed[key]:
                supposed[key] = needs
                pending |= callers[key]
        self._needs |= supposed
        return supposed[start]

    def _of(self, key: Indicator, needs_of: Callable[[Indicator], _Needs]) -> _Needs:
        if key[0] == "call" and key[1] and self.database.is_library(key):
            return frozenset({(0, _Use(key[1] - 1))})
        if (procedure := self.database.procedure(key)) is None:
            return None
        needs = set()
        for rule in procedure.rules:
            calls = _unknown_calls(rule.body, rule.head, needs_of)
            if calls is None or any(var not in rule.head.args for var, _ in calls):
                return None
            needs |= {(rule.head.args.index(var), use) for var, use in calls}
        return frozenset(needs)


def _unknown_calls(
    body: Term, head: Term | None, needs_of: Callable[[Indicator], _Needs]
) -> list[tuple[Var, _Use]] | None:
    """The variables that it calls. None if anything else that it calls is not logical."""
    found, pending, seen = [], list(_called(body, head)), set()
    for closure, use in pending:
        if use.extra > MOST_EXTRA:
            return None
        if (closure, use) in seen:
            continue
        seen.add((closure, use))
        if type(closure) is Var:
            found.append((closure, use))
            continue
        goal = with_arguments(closure, tuple(Var() for _ in range(use.extra)))
        if goal is None or (use.name and type(closure) is not Atom):
            return None
        if (needs := needs_of(indicator(goal))) is None:
            return None
        pending += [(goal.args[place], inner) for place, inner in needs]
    return found


def _called(body: Term, head: Term | None) -> Iterator[tuple[Term, _Use]]:
    """The goals that conjunction and disjunction join. An if-then is one goal, and
    `G =.. [P, X, Y], call(G)` is one call of `P`, in a rule that has no other use for `G`."""
    bodies = [body]
    for each in bodies:
        goals = conjuncts(each)[::-1]
        while goals:
            goal = goals.pop()
            if sides := arguments(goal, ";", 2):
                bodies += sides
            elif head and goals and (items := _built_for(goal, goals[-1], head, body)):
                goals.pop()
                yield items[0], _Use(len(items) - 1, name=True)
            else:
                yield goal, _Use(0)


def _built_for(goal: Term, following: Term, *rule: Term) -> list[Term] | None:
    """The name and arguments, if the goal puts them together for the following one to call."""
    sides, called = arguments(goal, "=..", 2), arguments(following, "call", 1)
    if not sides or not called or called[0] is not sides[0]:
        return None
    items, tail = list_items(sides[1])
    uses = sum(var is called[0] for part in rule for var in occurrences(part))
    return items if tail is NIL and uses == 2 else None
