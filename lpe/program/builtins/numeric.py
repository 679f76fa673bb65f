"""Evaluators for `is/2`, arithmetic comparison and the integer relations."""

from __future__ import annotations

import math
from functools import partial

from lpe.program.builtins.arithmetic import compare
from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.expressions import partial_evaluate
from lpe.program.builtins.goals import (
    Args,
    checked,
    disjoin,
    equal,
    has_kind,
    is_unbound,
    truth,
)
from lpe.program.knowledge import INTEGER, NUMBER, RATIONAL, Knowledge
from lpe.terms import FAIL, Atom, Float, Indicator, Int, Number, Struct, Term

_LONGEST_DISJUNCTION = 8
_INFINITY = Atom("inf"), Float(math.inf)
"""The usual bound of a counter that has none."""
_FINITE = 2**53
_SIGNS = {"<": (-1,), "=<": (-1, 0), "=:=": (0,), "=\\=": (-1, 1), ">=": (0, 1), ">": (1,)}


def _is(args: Args, knowledge: Knowledge) -> Term | None:
    value = partial_evaluate(args[1], knowledge)
    return equal(args[0], value) if has_kind(value, NUMBER, knowledge) else None


def _comparison(signs: tuple[int, ...], args: Args, knowledge: Knowledge) -> Term | None:
    left, right = (partial_evaluate(arg, knowledge) for arg in args)
    if isinstance(left, Number) and isinstance(right, Number):
        try:
            return truth(compare(left.value, right.value) in signs)
        except ArithmeticError:
            return None
    if type(left) is Int and abs(left.value) < _FINITE and right in _INFINITY:
        return truth(-1 in signs)
    if type(right) is Int and abs(right.value) < _FINITE and left in _INFINITY:
        return truth(1 in signs)
    if left is right and has_kind(left, INTEGER | RATIONAL, knowledge):
        return truth(0 in signs)
    return None


def _succ(args: Args, knowledge: Knowledge) -> Term | None:
    before, after = args
    call = Struct("succ", args)
    if type(before) is Int and before.value >= 0:
        return checked(call, [(after, Int(before.value + 1))], knowledge)
    if type(after) is Int and after.value > 0:
        return checked(call, [(before, Int(after.value - 1))], knowledge)
    return FAIL if after == Int(0) and is_unbound(before, knowledge) else None


def _plus(args: Args, knowledge: Knowledge) -> Term | None:
    match args:
        case Int(value=x), Int(value=y), output:
            value = x + y
        case (Int(value=x), output, Int(value=z)) | (output, Int(value=x), Int(value=z)):
            value = z - x
        case _:
            return None
    return (
        equal(output, Int(value)) if type(output) is Int or is_unbound(output, knowledge) else None
    )


def _divmod(args: Args, knowledge: Knowledge) -> Term | None:
    x, y, *outputs = args
    if type(x) is not Int or type(y) is not Int or not y.value:
        return None
    values = map(Int, divmod(x.value, y.value))
    return checked(Struct("divmod", args), [*zip(outputs, values, strict=True)], knowledge)


def _between(args: Args, knowledge: Knowledge) -> Term | None:
    low, high, value = args
    if type(low) is not Int:
        return None
    if high in (Atom("inf"), Atom("infinite")) and type(value) is Int:
        return truth(low.value <= value.value)
    if type(high) is not Int:
        return None
    if type(value) is Int:
        return truth(low.value <= value.value <= high.value)
    if has_kind(value, INTEGER, knowledge):
        return Struct(",", (Struct(">=", (value, low)), Struct("=<", (value, high))))
    if is_unbound(value, knowledge) and high.value - low.value < _LONGEST_DISJUNCTION:
        return disjoin([equal(value, Int(i)) for i in range(low.value, high.value + 1)])
    return None


EVALUATORS: dict[Indicator, Evaluator] = {
    ("is", 2): _is,
    ("succ", 2): _succ,
    ("plus", 3): _plus,
    ("divmod", 4): _divmod,
    ("between", 3): _between,
    **{(name, 2): partial(_comparison, signs) for name, signs in _SIGNS.items()},
}
