"""The library goals that only hand on the elements of a list, and so do not mix what they get."""

from __future__ import annotations

from typing import NamedTuple

from lpe.program import library
from lpe.program.calls import goal_of, is_known
from lpe.program.database import Database
from lpe.terms import CallableTerm, Term, Var, indicator

_ITEM_AND_LIST = {
    ("member", 2): (0, 1),
    ("memberchk", 2): (0, 1),
    ("nth0", 3): (2, 1),
    ("nth1", 3): (2, 1),
}


def item_and_list(goal: CallableTerm, database: Database) -> tuple[Term, Term] | None:
    """Those arguments, if the goal is a lookup."""
    places = _ITEM_AND_LIST.get(key := indicator(goal))
    if places is None or not database.is_library(key):
        return None
    return goal.args[places[0]], goal.args[places[1]]


class Walk(NamedTuple):
    """`foldl(add(K), Xs, 0, S)` has the call `add(K, X, A, B)` and the accumulator `0, S`."""

    call: Term
    parameters: list[Var]
    lists: tuple[Term, ...]
    accumulator: tuple[Term, ...]


def walk_of(goal: CallableTerm, database: Database) -> Walk | None:
    """If it is a map or a fold with a known closure."""
    key = indicator(goal)
    if goal.name not in ("maplist", "foldl") or not library.definition(key):
        return None
    inside = goal_of(goal.args[0], key[1] - 1)
    if not database.is_library(key) or inside is None or not is_known(inside[0]):
        return None
    end = key[1] - 2 * (goal.name == "foldl")
    return Walk(*inside, goal.args[1:end], goal.args[end:])
