"""The *cases* of a version: static values on which its answers differ.

    sign(X, minus) :- X < 0.
    sign(X, plus) :- X >= 0.

Here they are `minus` and `plus`. The success pattern, their msg, says nothing. So a caller that
goes on to look at the sign is better specialised together with the call.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from lpe.engine.record import Node, Parameter
from lpe.terms import Term, Var, variant_key

MOST_CASES = 6


class Cases(NamedTuple):
    """For results and inputs: all the `values` seen, and those that are `worth_following`."""

    values: dict[Var, tuple[Term, ...]]
    worth_following: dict[Var, tuple[Term, ...]]


def cases_at(parameter: Parameter) -> tuple[Term, ...]:
    """Those of one argument of a residual call. A recursive call adds none to its version's."""
    if parameter.recursive:
        return ()
    return cases_of(parameter.node).worth_following.get(parameter.var, ())


def cases_of(node: Node) -> Cases:
    known: dict[Node, Cases] = node.run.notes.setdefault(Cases, {})
    if node not in known:
        known[node] = _collect(node)
    return known[node]


def _collect(node: Node) -> Cases:
    seen: dict[Var, dict[Hashable, Term]] = {}
    partly_known, unbound = set(), set()
    for answer in node.answers:
        for var, value in answer.values.items():
            origin = answer.origins.get(value) if type(value) is Var else None
            found = cases_at(origin) if origin else () if type(value) is Var else (value,)
            if not found and not (origin and origin.recursive):
                unbound.add(var)
                partly_known.add(var)
            own = seen.setdefault(var, {})
            for case in found:
                if not case.ground:
                    partly_known.add(var)
                if len(own) < MOST_CASES:
                    own.setdefault(variant_key(case), case)
    values = {var: tuple(own.values()) for var, own in seen.items()}
    # A loop with effects cannot be fused with its consumer. Only a flag that it always sets helps:
    #   scan([], ok).   scan([X|T], R) :- print(X), ( X < 0 -> R = bad ; scan(T, R) ).
    useless = unbound.intersection(node.goal.inputs)
    if (node.loops or _starts_a_loop(node)) and not all(map(node.run.is_logical, node.atoms)):
        useless |= partly_known if node.loops else partly_known.intersection(node.goal.inputs)
    return Cases(values, {var: own for var, own in values.items() if own and var not in useless})


def _starts_a_loop(node: Node) -> bool:
    """It is only the first turn, as `eval(F, 1, V)` is if it calls `eval(A, X, P)`."""
    return any(each.loops and each.goal.skeleton == node.goal.skeleton for each in node.callees)
