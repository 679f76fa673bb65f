"""Tests that are decided at a glance, many times as quickly as a step would decide them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from lpe.engine.store import Store
from lpe.program.rules import Rule
from lpe.terms import TRUE, CallableTerm, Int, Struct, Term, Var, arguments

Glance = Callable[[Term, Term, Store], bool]
"""Whether a test of the two terms is certain to have some outcome. False says nothing."""

LONG = 16
"""The elements or rows from which glances are taken. A shorter walk stays in the tree."""
_HOLDS_OF_DIFFERENT = {"=": False, "==": False, "\\=": True, "\\==": True}
_ORDERS = {
    "<": operator.lt, "=<": operator.le, ">": operator.gt, ">=": operator.ge,
    "=:=": operator.eq, "=\\=": operator.ne,
}  # fmt: skip
GLANCED = [(name, 2) for name in (*_HOLDS_OF_DIFFERENT, *_ORDERS)]
_DEEPEST = 4
"""A glance looks no further into terms with variables, however much they share."""


def differ(one: Term, other: Term, store: Store, depth: int = _DEEPEST) -> bool:
    """Whether they are seen not to unify. The caller pays for the first look."""
    if type(one) is Var and type(one := store.deref(one)) is Var:
        return False
    if type(other) is Var and type(other := store.deref(other)) is Var:
        return False
    if type(one) is not Struct or type(other) is not Struct:
        return one != other
    if one.ground and other.ground:
        return hash(one) != hash(other)
    if one.name != other.name or len(one.args) != len(other.args):
        return True
    for at, arg in enumerate(one.args if depth else ()):
        if differ(arg, other.args[at], store, depth - 1):
            return True
        store.charge(1)
    return False


def glance_at(test: Term, outcome: bool) -> tuple[Glance, Term, Term] | None:
    """How to see that the goal has that outcome, and its two operands."""
    if negated := arguments(test, "\\+", 1):
        return glance_at(negated[0], not outcome)
    if type(test) is not Struct or len(test.args) != 2:
        return None
    if _HOLDS_OF_DIFFERENT.get(test.name) is outcome:
        return differ, test.args[0], test.args[1]
    if (order := _ORDERS.get(test.name)) is None:
        return None

    def ordered(one: Term, other: Term, store: Store) -> bool:
        one, other = store.deref(one), store.deref(other)
        return type(one) is Int and type(other) is Int and order(one.value, other.value) is outcome

    return ordered, test.args[0], test.args[1]


def sifted(rules: Sequence[Rule], call: CallableTerm, then: Term, store: Store) -> Sequence[Rule]:
    """Without the facts for which the next goal fails, as in `line(N, _), N > 120`."""
    found = glance_at((arguments(then, ",", 2) or [then])[0], False)
    if found is None:
        return rules
    fails, *operands = found
    places = {store.deref(arg): at for at, arg in enumerate(call.args) if type(arg) is Var}

    def column(operand: Term) -> list[Term]:
        at = places.get(operand) if type(operand) is Var else None
        return [operand if at is None else rule.head.args[at] for rule in rules]

    store.charge(len(rules) // 2)
    rows = zip(rules, *(column(store.deref(each)) for each in operands), strict=True)
    return [rule for rule, a, b in rows if rule.body is not TRUE or not fails(a, b, store)]
