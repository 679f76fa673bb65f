"""Evaluators for constraints that would suspend nothing, since their arguments are known."""

from __future__ import annotations

from functools import partial

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.expressions import partial_evaluate
from lpe.program.builtins.goals import Args, equal, is_unbound
from lpe.program.knowledge import Knowledge
from lpe.terms import CallableTerm, Indicator, Int, Struct, Term, Var, indicator, subterms

_TOTAL = {("+", 2), ("-", 2), ("*", 2), ("-", 1), ("abs", 1), ("min", 2), ("max", 2)}
"""CLP(FD) has these as `is/2` has them. Its division by zero fails, and raises no error."""
_RELATIONS = {"#=": "=:=", "#\\=": "=\\=", "#<": "<", "#>": ">", "#=<": "=<", "#>=": ">="}


def _value(expression: Term, knowledge: Knowledge) -> Int | None:
    for part in subterms(expression):
        if type(part) is not Int and not (
            isinstance(part, CallableTerm) and indicator(part) in _TOTAL
        ):
            return None
    value = partial_evaluate(expression, knowledge)
    return value if type(value) is Int else None


def _relation(name: str, args: Args, knowledge: Knowledge) -> Term | None:
    left, right = (_value(arg, knowledge) for arg in args)
    if left is not None and right is not None:
        return Struct(name, (left, right))
    for var, value in (args[0], right), (args[1], left):
        if name == "=:=" and value is not None and is_unbound(var, knowledge):
            return equal(var, value)
    return None


def _when(args: Args, knowledge: Knowledge) -> Term | None:
    return Struct("call", args[1:]) if _holds(args[0]) else None


def _holds(condition: Term) -> bool:
    if type(condition) is not Struct:
        return False
    key, args = indicator(condition), condition.args
    if key in ((",", 2), (";", 2)):  # Both sides, since either may be malformed.
        return all(map(_holds, args))
    if key == ("nonvar", 1):
        return type(args[0]) is not Var
    return key in (("ground", 1), ("?=", 2)) and condition.ground


def _freeze(args: Args, knowledge: Knowledge) -> Term | None:
    return None if type(args[0]) is Var else Struct("call", args[1:])


EVALUATORS: dict[Indicator, Evaluator] = {
    ("when", 2): _when,
    ("freeze", 2): _freeze,
    **{(name, 2): partial(_relation, plain) for name, plain in _RELATIONS.items()},
}
