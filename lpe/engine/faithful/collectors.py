"""What `findall/3` and its like come to, when a static search finds all the answers."""

from __future__ import annotations

from typing import Protocol

from lpe.engine.context import Context
from lpe.engine.store import Store
from lpe.program.builtins import aggregate_solutions, grouped_solutions
from lpe.program.builtins.goals import all_fresh, existential
from lpe.program.control import as_body
from lpe.terms import CallableTerm, Struct, Term, Var, indicator, make_list, rename, variables


class Searcher(Protocol):
    """A static search. It meets collectors itself, so this module cannot import it."""

    context: Context
    store: Store

    def answers(self, goal: Term, template: Term) -> list[Term] | None: ...


def collected(searcher: Searcher, goal: CallableTerm) -> Term | None:
    """A body that does what the goal does. None if it is no collector, or is undecided."""
    collect = _COLLECTORS.get(key := indicator(goal))
    if not collect or type(goal) is not Struct or not searcher.context.database.is_library(key):
        return None
    if (known := collect(searcher, goal)) is None:
        return None
    searcher.store.identities.forget()
    return as_body(known)


def quantified(template: Term, goal: Term) -> tuple[list[Term], list[Var], Term]:
    """The terms that `^` binds in a goal of `bagof/3`, its free variables, and the bare goal."""
    bound, goal = existential(goal)
    hidden = set(variables(template, *bound))
    return bound, [var for var in variables(goal) if var not in hidden], goal


def _findall(searcher: Searcher, goal: Struct) -> Term | None:
    template, generator, result = goal.args
    found = searcher.answers(Struct("call", (generator,)), template)
    if found is None or not all(map(searcher.store.is_fresh, variables(*found))):
        return None
    return Struct("=", (result, make_list(map(rename, found))))


def _aggregate_all(searcher: Searcher, goal: Struct) -> Term | None:
    store, found = searcher.store, searcher.answers(Struct("call", goal.args[1:2]), goal.args[0])
    if found is None:
        return None
    return aggregate_solutions(tuple(map(store.resolve, goal.args)), found, store)


def _bagof(searcher: Searcher, goal: Struct) -> Term | None:
    store = searcher.store
    template, generator, result = map(store.resolve, goal.args)
    _, grouping, generator = quantified(template, generator)
    free = make_list(grouping)
    if not all_fresh(free, store):
        return None
    found = searcher.answers(Struct("call", (generator,)), Struct("-", (free, template)))
    if found is None or not all(pair.ground for pair in found):
        return None
    return grouped_solutions((free, result), found, goal.name == "setof", store)


_COLLECTORS = {
    ("findall", 3): _findall,
    ("aggregate_all", 3): _aggregate_all,
    ("bagof", 3): _bagof,
    ("setof", 3): _bagof,
}
