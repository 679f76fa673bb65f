"""What a goal waits for, if it suspends. Its variables are taken to be unbound."""

from __future__ import annotations

from lpe.program.builtins.constraints import EVALUATORS, OPERATORS, RELATIONS
from lpe.program.knowledge import UNBOUND, kind_of
from lpe.terms import Int, Struct, Term, Var, arguments, indicator, subterms, variables

COROUTINES = {"freeze", "when"}
_CLPFD = {"in", *RELATIONS}
SUSPENSIONS = {(name, 2) for name in ("dif", *COROUTINES, *_CLPFD)}


class _AllUnbound:
    def is_fresh(self, var: Var) -> bool:
        return True

    def kind(self, term: Term) -> int:
        return UNBOUND if type(term) is Var else kind_of(term)


def is_clpfd(goal: Struct) -> bool:
    return goal.name in _CLPFD


def next_step(goal: Struct) -> Term | None:
    """What it comes to without waiting: `N #= 2+3` binds `N`, and a conjunction waits in turn."""
    if is_clpfd(goal):
        return EVALUATORS[indicator(goal)](goal.args, _AllUnbound())
    both = goal.name == "when" and _is_sequential(goal.args[0]) and arguments(goal.args[0], ",", 2)
    return Struct("when", (both[0], Struct("when", (both[1], goal.args[1])))) if both else None


def awaited(goal: Struct) -> list[Var]:
    """The variables whose binding wakes it. Empty if that is not certain, or if it may raise."""
    first, second = goal.args
    if goal.name in COROUTINES:
        return variables(first)[:1] if goal.name == "freeze" or _is_sequential(first) else []
    if goal.name == "in":
        is_range = next_step(Struct("in", (Int(0), second))) is not None
        return [first] if is_range and type(first) is Var else []
    return variables(goal) if goal.name == "dif" or all(map(_is_expression, goal.args)) else []


def _is_sequential(condition: Term) -> bool:
    """Whether it waits for one variable at a time. The others leave attributes behind."""
    if both := arguments(condition, ",", 2):
        return all(map(_is_sequential, both))
    return type(condition) is Struct and indicator(condition) in (("nonvar", 1), ("ground", 1))


def _is_expression(term: Term) -> bool:
    return all(
        indicator(part) in OPERATORS if type(part) is Struct else type(part) in (Int, Var)
        for part in subterms(term)
    )
