"""Does the base case of a recursion over trees at each call. Half of the calls end there.

size(L, A)            ( L == nil -> A = 0 ; size(L, A) )
value(X, V)           ( number(X) -> V = X ; value(X, V) )
"""

from __future__ import annotations

from lpe.engine.code import Code, If, Or, goals_in
from lpe.program.knowledge import TYPE_TESTS
from lpe.residual.choices import keys_of
from lpe.residual.known import Known
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    calls_in,
    leading_equations,
    only_equations,
)
from lpe.residual.simplifier import Block, Simplifier, Successes
from lpe.terms import Constant, Struct, Var, variables

LARGEST = 24
"""Symbols in a base case that is copied to each call."""


class Leaves(Simplifier):
    shares = False

    def __init__(self, residual: Residual, successes: Successes) -> None:
        super().__init__(residual, successes)
        self._cases: dict[str, Predicate] = {}
        for name, each in residual.predicates.items():
            case = each.head is None and (_by_type(each, residual) or _by_key(name, each))
            if case and sum(goal.size for goal in goals_in([case])) <= LARGEST:
                self._cases[name] = Predicate(each.params, [case], each.node)

    def applies_to(self, body: Code) -> bool:
        return any(call.name in self._cases for call in calls_in(body))

    def call(self, goal: Struct, known: Known, block: Block) -> bool:
        if goal.name not in self._cases:
            return super().call(goal, known, block)
        (case,) = called_with(self._cases[goal.name], goal.args)
        assert type(case) is If
        return self.plain().instead([case._replace(otherwise=[goal])], known, block)


def _by_type(predicate: Predicate, residual: Residual) -> If | None:
    match predicate.body:
        case [If([Struct(args=(Var(),)) as test], then, _, soft=False)]:
            if test.name in TYPE_TESTS and residual.builtin(test) and only_equations(then):
                return If([test], then, [])
    return None


def _by_key(name: str, predicate: Predicate) -> If | None:
    """A fact that no other clause shares its first argument's constant with. A condition that
    unifies, as one for `leaf(X)` would, needs a choice point, which costs as much as the call."""
    if len(predicate.body) != 1 or type(choice := predicate.body[0]) is not Or:
        return None
    if not predicate.params or (tree := predicate.params[0]) not in predicate.inputs:
        return None
    keys = [keys_of(branch).get(tree) for branch in choice.branches]
    if None in keys or not any(_forks(name, tree, branch) for branch in choice.branches):
        return None
    for key, branch in zip(keys, choice.branches, strict=True):
        if isinstance(key, Constant) and keys.count(key) == 1 and only_equations(branch):
            return If([Struct("==", (tree, key))], branch, [])
    return None


def _forks(name: str, tree: Var, branch: Code) -> bool:
    """Whether it goes on with two parts of the tree."""
    parts = variables(*[term for var, term in leading_equations(branch) if var is tree])
    return len({call.args[0] for call in calls_in(branch) if call.name == name} & {*parts}) > 1
