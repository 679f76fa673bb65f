"""Tests a set of integers by its spans, as for the digits of a lexer.

( C = 48 -> true ; C = 49 -> true ; ... ; C = 57 )      ( integer(C) -> C >= 48, C =< 57 ; ... )
"""

from __future__ import annotations

from itertools import groupby

from lpe.engine.code import Code, If, Instruction, Or
from lpe.residual.modes import simplify
from lpe.residual.predicates import Residual, replaced
from lpe.terms import FAIL, Int, Struct, Term, Var, struct

SHORTEST = 5
"""The members from which two comparisons and a type test are the quicker."""


def compare_with_spans(residual: Residual) -> None:
    bodies = {each: replaced(each.body, _by_spans) for each in residual.predicates.values()}
    if any(each.body != body for each, body in bodies.items()):
        for predicate, body in bodies.items():
            predicate.body = body
        simplify(residual)


def _by_spans(test: Instruction) -> Code | None:
    goals = _members(test)
    if len(goals) < SHORTEST or len({(goal.name, goal.args[0]) for goal in goals}) > 1:
        return None
    key, numbers = goals[0].args[0], {n.value for g in goals if type(n := g.args[1]) is Int}
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    if len(spans) * (SHORTEST - 1) > len(numbers):
        return None
    code = _within(key, spans.pop())
    for span in reversed(spans):
        code = [If(_within(key, span), [], code)]
    return [If([struct("integer", key)], code, [test] if goals[0].name == "=" else [FAIL])]


def _members(test: Instruction) -> list[Struct]:
    """The comparisons of a variable with an integer, if it only asks whether one holds."""
    ways: list[Code] = []
    rest: Code = [test]
    while len(rest) == 1 and type(link := rest[0]) is If and not link.soft and not link.then:
        match link.condition:
            case [Or(rows)]:
                ways += rows
            case condition:
                ways.append(condition)
        rest = link.otherwise
    ways += [] if rest == [FAIL] else [rest]
    goals = [way[0] for way in ways if len(way) == 1 and type(way[0]) is Struct]
    plain = all(g.name in ("=", "==") and [*map(type, g.args)] == [Var, Int] for g in goals)
    return goals if plain and len(goals) == len(ways) else []


def _within(key: Term, span: list[int]) -> Code:
    if len(span) == 1:
        return [struct("==", key, Int(span[0]))]
    return [struct(">=", key, Int(span[0])), struct("=<", key, Int(span[-1]))]
