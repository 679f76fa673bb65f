"""Redundant argument filtering (Leuschel and Sørensen, 1996), in both directions."""

from __future__ import annotations

from lpe.engine.code import goals_in
from lpe.residual.predicates import (
    Residual,
    calls_in,
    is_call,
    occurrences,
    uses,
)
from lpe.terms import Struct, Var, variables

Argument = tuple[str, int]
"""A predicate, and a position in it."""


def filter_from_callers(residual: Residual) -> None:
    """RAF: drops the arguments in which every caller passes a variable of no other use."""
    needed: list[Argument] = []
    follows: dict[Argument, list[Argument]] = {}
    for name, predicate in residual.predicates.items():
        used = uses(predicate.body)
        own = {var: at for at, var in enumerate(predicate.params)}
        for call in calls_in(predicate.body):
            for at, arg in enumerate(call.args):
                if type(arg) is not Var or used[arg] > 1:
                    needed.append((call.name, at))
                elif arg in own:
                    follows.setdefault((name, own[arg]), []).append((call.name, at))
    _keep_only(residual, needed, follows)


def filter_from_heads(residual: Residual) -> None:
    """FAR: drops the arguments that a predicate does nothing with but pass on to such arguments."""
    needed: list[Argument] = []
    follows: dict[Argument, list[Argument]] = {}
    for name, predicate in residual.predicates.items():
        own = {var: at for at, var in enumerate(predicate.params)}
        others = [goal for goal in goals_in(predicate.body) if not is_call(goal)]
        needed += [(name, own[var]) for var in variables(*others) if var in own]
        for call in calls_in(predicate.body):
            for at, arg in enumerate(call.args):
                passed = [(name, own[var]) for var in occurrences(arg) if var in own]
                follows.setdefault((call.name, at), []).extend(passed)
    _keep_only(residual, needed, follows)


def _keep_only(
    residual: Residual, needed: list[Argument], follows: dict[Argument, list[Argument]]
) -> None:
    for name, predicate in residual.predicates.items():
        if predicate.head is not None:
            needed += [(name, at) for at in range(len(predicate.params))]
    kept: set[Argument] = set()
    while needed:
        if (position := needed.pop()) not in kept:
            kept.add(position)
            needed += follows.get(position, ())
    orders = {
        name: [at for at in range(len(predicate.params)) if (name, at) in kept]
        for name, predicate in residual.predicates.items()
    }
    rearrange(residual, orders)


def rearrange(residual: Residual, orders: dict[str, list[int]]) -> None:
    """Gives each predicate the arguments at these positions."""
    predicates = residual.predicates
    orders = {n: o for n, o in orders.items() if o != list(range(len(predicates[n].params)))}
    for name, order in orders.items():
        predicates[name].params = [predicates[name].params[at] for at in order]
    residual.rewrite_calls(
        orders, lambda call: Struct(call.name, tuple([call.args[at] for at in orders[call.name]]))
    )
