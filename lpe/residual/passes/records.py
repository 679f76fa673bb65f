"""Matches a record by its pattern, where `functor/3` tests it, or `=..` gives its fields.

R =.. [row|Vs], Vs = [A|T], ok(A), T = [B]
( nonvar(R), R = row(A, B) -> ok(A) ; R =.. [row|Vs], Vs = [A|T], ok(A), T = [B] )
"""

from __future__ import annotations

from collections import Counter
from functools import partial

from lpe.engine.code import Code, If, Instruction, equation, goals_in
from lpe.engine.origins import inheriting
from lpe.residual.modes import simplify
from lpe.residual.predicates import Residual, constructs_in, map_blocks, replaced, sides, size_of
from lpe.terms import FAIL, NIL, Atom, Int, Struct, Term, Var, list_items, make_list

LARGEST = 48
"""The goals that are copied."""
FEWEST_CHECKS, LARGEST_CHAIN = 3, 150
"""The calls of `functor/3` that are worth a copy of their predicate, and its goals."""


def match_records(residual: Residual) -> None:
    def matched(code: Code) -> Code:
        out = [map_blocks(each, matched) for each in code]
        for at in reversed(range(len(out))):
            if type(goal := out[at]) is Struct and goal.name == "=.." and residual.builtin(goal):
                out[at:] = _by_pattern(goal, out[at + 1 :]) or out[at:]
        return inheriting(out, code)

    predicates = residual.predicates.values()
    opening = [p for p in predicates if any(goal.name == "=.." for goal in goals_in(p.body))]
    for predicate in opening:
        predicate.body = matched(predicate.body)
    if opening:
        simplify(residual)


def check_functors_once(residual: Residual) -> None:
    """`functor(X, f, 1)` has become `( X = f(_) -> true ; functor(X, f, 1), fail )`, as it raises
    for a term like `g()`. Once `X` is known to have an argument, a chain of those only matches."""
    for predicate in residual.predicates.values():
        checked = Counter(_checked(each) for each in constructs_in(predicate.body))
        for var in predicate.params:
            if checked[var] >= FEWEST_CHECKS and size_of(predicate.body) <= LARGEST_CHAIN:
                test: Code = [Struct("compound", (var,)), Struct("arg", (Int(1), var, Var()))]
                quick = replaced(predicate.body, partial(_unchecked, var))
                predicate.body = [If(test, quick, predicate.body)]
                break


def _checked(test: Instruction) -> Term | None:
    """The term that such a test gives to `functor/3`."""
    match test:
        case If([Struct(name="=")], [], [Struct(name="functor", args=(var, _, _)), last]):
            return var if last is FAIL else None
    return None


def _unchecked(var: Var, test: Instruction) -> Code | None:
    return test.condition if type(test) is If and _checked(test) is var else None


def _by_pattern(goal: Struct, later: Code) -> Code | None:
    """The goal and the code after it, if equations there close the list of fields."""
    record, parts = goal.args
    items, end = list_items(parts)
    name = items[0] if items else NIL
    # A term `'.'(A, B)` in a clause would be read as access to a dict.
    if type(record) is not Var or type(name) is not Atom or name in (NIL, Atom(".")):
        return None
    # `=..` raises if the rest is no list.
    test: Code = [Struct("var", (end,)), Struct("nonvar", (record,))]
    arity, count = len(items) - 1, 0
    for at, each in enumerate(later):
        if (pair := sides(each)) and pair[0] is end:
            more, end = list_items(pair[1])
            arity, count = arity + len(more), at + 1
    if end is not NIL or not count or not arity or size_of(later[:count]) > LARGEST:
        return None
    fields: list[Term] = [Var() for _ in range(arity)]
    test.append(equation(record, Struct(name.name, tuple(fields))))
    quick: Code = [equation(parts, make_list([name, *fields])), *later[:count]]
    return [If(test, quick, [goal, *later[:count]]), *later[count:]]
