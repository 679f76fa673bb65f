"""Backward propagation: an equation goes ahead of the logical goals to its left.

    noun(W), S0 = [W|S]          S0 = [W|S], noun(W)

Generate and test becomes a lookup, and bindings reach the head and its index. A goal that only
unifies has the same answers in the same order, whenever its arguments are bound. Ahead of `fail`
such goals go.
"""

from __future__ import annotations

from collections.abc import Set

from lpe.engine.code import Code, Instruction, Or
from lpe.program.analysis.graphs import reachable, transposed
from lpe.residual.predicates import Residual, is_call, map_blocks, sides
from lpe.terms import FAIL, Struct


def propagate_backwards(residual: Residual) -> None:
    """It must run before any pass that rests on modes, since it binds arguments earlier."""
    logical = logical_predicates(residual)
    for predicate in residual.predicates.values():
        predicate.body = _propagated(predicate.body, logical)


def logical_predicates(residual: Residual) -> set[str]:
    """Those that do no more than unify, though the program's own may have made tests."""
    predicates = residual.predicates
    callees = residual.call_graph()
    others = [
        n
        for n, p in predicates.items()
        if not all(_only_unifies(e, callees.keys()) for e in p.body)
    ]
    return predicates.keys() - set(reachable(others, transposed(callees).__getitem__))


def _only_unifies(goal: Instruction, logical: Set[str]) -> bool:
    if type(goal) is Or:
        return all(_only_unifies(each, logical) for branch in goal.branches for each in branch)
    if type(goal) is Struct and is_call(goal):
        return goal.name in logical
    return goal is FAIL or sides(goal) is not None


def _propagated(code: Code, logical: Set[str]) -> Code:
    done: Code = []
    passed: Code = []
    for goal in code:
        if sides(goal):
            done.append(goal)
        elif is_call(goal) and _only_unifies(goal, logical):
            passed.append(goal)
        elif goal is FAIL:
            return [*done, FAIL]
        else:
            done += [*passed, map_blocks(goal, lambda block: _propagated(block, logical))]
            passed = []
    return done + passed
