"""Matches a record by its pattern, and only once.

That is where `functor/3` tests it, many conditions take it apart, or `=..` gives its fields:

R =.. [row|Vs], Vs = [A|T], ok(A), T = [B]
( nonvar(R), R = row(A, B) -> ok(A) ; R =.. [row|Vs], Vs = [A|T], ok(A), T = [B] )
"""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import groupby, islice

from lpe.engine.code import Code, If, Instruction, equation, goals_in
from lpe.engine.mere_tests import binds_nothing
from lpe.engine.origins import inheriting
from lpe.residual.matching import is_chain
from lpe.residual.modes import simplify
from lpe.residual.predicates import Residual, constructs_in, map_blocks, replaced, sides, size_of
from lpe.terms import (
    FAIL,
    NIL,
    Atom,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    indicator,
    list_items,
    make_list,
    most_general,
    variables,
)

LARGEST = 48
"""The goals that are copied."""
FEWEST_CHECKS, LARGEST_CHAIN = 3, 150
"""The tests of one record that are worth a copy of their code, and its goals."""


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


def open_records_once(residual: Residual) -> None:
    """A condition that unifies needs a choice point, and a mere test of a field does not:

    ( R = p(A, _), A == a -> P ; R = p(_, B), B == b -> Q ; ... )
    ( nonvar(R), R = p(A, B) -> ( A == a -> P ; B == b -> Q ; ... ) ; AsBefore )
    """

    def opened(code: Code) -> Code:
        out = inheriting([], code)
        for tests, group in groupby(code, lambda each: type(each) is If):
            run = list(group)
            if tests and (guard := _opening(run, residual)):
                out.append(If(guard, run, run))
            else:
                out += [map_blocks(each, opened) for each in run]
        return out

    before = {p: p.body for p in residual.predicates.values() if not is_chain(p.body)}
    after = {p: new for p, body in before.items() if (new := opened(body)) != body}
    if after and not residual.runs_unseen_code:  # That might change a field in between.
        for predicate, body in after.items():
            predicate.body = body


def _opening(run: Code, residual: Residual) -> Code | None:
    """The test that opens a record, if many conditions do no more than look at its fields."""
    if len(list(islice(goals_in(run), LARGEST_CHAIN + 1))) > LARGEST_CHAIN:
        return None
    looks = Counter[tuple[Var, Indicator]]()
    for test in constructs_in(run):
        match test:
            case If([Struct(name="=", args=(Var() as var, Struct() as record)), *others]):
                fields = len(variables(record)) == len(record.args) == record.size - 1
                if fields and binds_nothing(others, residual.builtin):
                    looks[var, indicator(record)] += 1
    for (var, key), count in looks.most_common(1):
        if count >= FEWEST_CHECKS:
            return [Struct("nonvar", (var,)), equation(var, most_general(key))]
    return None


def check_functors_once(residual: Residual) -> None:
    """`functor(X, f, 1)` has become `( X = f(_) -> true ; functor(X, f, 1), fail )`, as it raises
    for a term like `g()`. Once `X` is known to be another, a chain of those only matches."""
    for predicate in residual.predicates.values():
        checked = Counter(_checked(each) for each in constructs_in(predicate.body))
        for var in predicate.params:
            if checked[var] >= FEWEST_CHECKS and size_of(predicate.body) <= LARGEST_CHAIN:
                first: Code = [Struct("arg", (Int(1), var, Var()))]
                test: Code = [If([Struct("compound", (var,))], first, [Struct("nonvar", (var,))])]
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
