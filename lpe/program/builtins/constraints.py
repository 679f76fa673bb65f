"""What constraints come to once their arguments are known."""

from __future__ import annotations

from functools import partial

from lpe.program.builtins import numeric
from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.expressions import partial_evaluate
from lpe.program.builtins.goals import (
    Args,
    equal,
    has_kind,
    if_then_else,
    is_unbound,
    proper_list,
    truth,
)
from lpe.program.knowledge import INTEGER, NOTHING_KNOWN, Knowledge
from lpe.terms import (
    TRUE,
    Atom,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    subterms,
)

_TOTAL = {("+", 2), ("-", 2), ("*", 2), ("-", 1), ("abs", 1), ("min", 2), ("max", 2)}
"""CLP(FD) has these as `is/2` has them."""
_LEAST_ON_THE_RIGHT = {("//", 2): 1, ("div", 2): 1, ("mod", 2): 1, ("rem", 2): 1, ("^", 2): 0}
"""So it has these, from that operand on. Its division by zero fails, and raises no error."""
_RELATIONS = {"#=": "=:=", "#\\=": "=\\=", "#<": "<", "#>": ">", "#=<": "=<", "#>=": ">="}


def _is_integral(expression: Term, knowledge: Knowledge) -> bool:
    """Whether it is certain to give an integer, and the same one under `is/2`."""
    for part in subterms(expression):
        if type(part) is not Struct:
            fits = has_kind(part, INTEGER, knowledge)
        elif (least := _LEAST_ON_THE_RIGHT.get(indicator(part))) is not None:
            right = partial_evaluate(part.args[1], knowledge)
            fits = type(right) is Int and right.value >= least
        else:
            fits = indicator(part) in _TOTAL
        if not fits:
            return False
    return True


def _value(expression: Term, knowledge: Knowledge) -> Int | None:
    value = _is_integral(expression, knowledge) and partial_evaluate(expression, knowledge)
    return value if type(value) is Int else None


def _relation(name: str, args: Args, knowledge: Knowledge) -> Term | None:
    left, right = (_is_integral(arg, knowledge) for arg in args)
    if left and right:
        return Struct(name, args)
    if name != "=:=" or not (left or right):
        return None
    known, unknown = args if left else args[::-1]
    if is_unbound(unknown, knowledge):
        return Struct("is", (unknown, known))
    value = _value(known, knowledge)
    solved = value and _solved(unknown, value.value, knowledge)
    return solved if solved and is_unbound(solved.args[0], knowledge) else None


def _solved(expression: Term, value: int, knowledge: Knowledge) -> Struct | None:
    """An equation for a variable. `3 #= N + 1` is how a reversible program counts down."""
    while type(expression) is Struct and indicator(expression) in (("+", 2), ("-", 2)):
        sign = 1 if expression.name == "+" else -1
        left, right = expression.args
        if known := _value(right, knowledge):
            expression, value = left, value - sign * known.value
        elif known := _value(left, knowledge):
            expression, value = right, sign * (value - known.value)
        else:
            return None
    return Struct("=", (expression, Int(value))) if type(expression) is Var else None


def can_wait(goal: Struct) -> bool:
    """Whether it is a constraint that raises nothing, on unbound variables or on integers."""
    if indicator(goal) == ("in", 2):
        is_range = _in((Int(0), goal.args[1]), NOTHING_KNOWN) is not None
        return is_range and type(goal.args[0]) is Var
    parts = (part for side in goal.args for part in subterms(side))
    return goal.name in _RELATIONS and len(goal.args) == 2 and all(map(_never_raises, parts))


def _never_raises(part: Term) -> bool:
    if type(part) is not Struct:
        return type(part) in (Int, Var)
    if indicator(part) == ("^", 2):  # SWI-Prolog 9 may try 0^(-1) as it propagates.
        return any(type(side) is Int and side.value > 0 for side in part.args)
    return indicator(part) in _TOTAL or indicator(part) in _LEAST_ON_THE_RIGHT


def propagated(constraint: Term) -> Term | None:
    """What one that `can_wait` comes to so far: `fail`, `true`, or an equation for a variable.
    None if it has no variable left and is still undecided."""
    assert type(constraint) is Struct
    if constraint.name == "in":
        return _in(constraint.args, NOTHING_KNOWN) or TRUE
    left, right = (_value(side, NOTHING_KNOWN) for side in constraint.args)
    if left and right:
        return numeric.EVALUATORS[_RELATIONS[constraint.name], 2]((left, right), NOTHING_KNOWN)
    if constraint.ground:
        return None
    known, unknown = left or right, constraint.args[left is not None]
    if known is None or constraint.name != "#=":
        return TRUE
    return _solved(unknown, known.value, NOTHING_KNOWN) or TRUE


def _reified(args: Args, knowledge: Knowledge) -> Term | None:
    relation, flag = args
    if type(relation) is not Struct or relation.name not in _RELATIONS or len(relation.args) != 2:
        return None
    if not is_unbound(flag, knowledge) or not all(
        _is_integral(a, knowledge) for a in relation.args
    ):
        return None
    test = Struct(_RELATIONS[relation.name], relation.args)
    return if_then_else(test, equal(flag, Int(1)), equal(flag, Int(0)))


def _in(args: Args, knowledge: Knowledge) -> Term | None:
    number, bounds = args[0], arguments(args[1], "..", 2)
    if type(number) is not Int or bounds is None:
        return None
    low = number if bounds[0] is Atom("inf") else bounds[0]
    high = number if bounds[1] is Atom("sup") else bounds[1]
    if type(low) is not Int or type(high) is not Int:
        return None
    return truth(low.value <= number.value <= high.value)


def _zcompare(args: Args, knowledge: Knowledge) -> Term | None:
    order, left, right = args
    known = type(left) is Int and type(right) is Int and is_unbound(order, knowledge)
    return Struct("compare", args) if known else None


def _label(args: Args, knowledge: Knowledge) -> Term | None:
    items = proper_list(args[0])
    return TRUE if items is not None and all(type(item) is Int for item in items) else None


def _when(args: Args, knowledge: Knowledge) -> Term | None:
    return Struct("call", args[1:]) if _holds(args[0]) else None


def _holds(condition: Term) -> bool | None:
    """Whether it is certain to hold already. None if it may be malformed."""
    if type(condition) is not Struct:
        return None
    key, args = indicator(condition), condition.args
    if key in ((",", 2), (";", 2)):
        sides = [*map(_holds, args)]
        return None if None in sides else all(sides) if condition.name == "," else any(sides)
    if key == ("nonvar", 1):
        return type(args[0]) is not Var
    return condition.ground if key in (("ground", 1), ("?=", 2)) else None


def _freeze(args: Args, knowledge: Knowledge) -> Term | None:
    return None if type(args[0]) is Var else Struct("call", args[1:])


EVALUATORS: dict[Indicator, Evaluator] = {
    ("when", 2): _when,
    ("freeze", 2): _freeze,
    ("#<==>", 2): _reified,
    ("in", 2): _in,
    ("zcompare", 3): _zcompare,
    ("label", 1): _label,
    **{(name, 2): partial(_relation, plain) for name, plain in _RELATIONS.items()},
}
