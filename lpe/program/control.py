"""Prolog's control constructs: bodies, cuts and meta-calls."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from lpe.terms import (
    CUT,
    FAIL,
    NIL,
    TRUE,
    Atom,
    CallableTerm,
    Struct,
    Term,
    arguments,
    conjoin,
    conjuncts,
    struct,
)

BRANCHING = {(";", 2), ("->", 2), ("*->", 2), ("\\+", 1)}
CONTROL = {(",", 2), *BRANCHING}
CONNECTIVES = {*CONTROL, ("|", 2)}
"""The control constructs of a body as it is written. `as_body` turns `|` into `;`."""
MOST_NESTED = 300


def is_control(goal: Term) -> bool:
    return type(goal) is Struct and (goal.name, len(goal.args)) in CONTROL


def subgoals(body: Term) -> Iterator[Term]:
    """The goals of a body, below its control constructs."""
    stack = [body]
    while stack:
        goal = stack.pop()
        if type(goal) is Struct and (goal.name, len(goal.args)) in CONTROL:
            stack += goal.args[::-1]
        else:
            yield goal


def map_subgoals(body: Term, change: Callable[[Term], Term]) -> Term:
    spine = []
    while type(body) is Struct and (body.name, len(body.args)) in CONTROL:
        spine.append((body.name, [map_subgoals(arg, change) for arg in body.args[:-1]]))
        body = body.args[-1]
    body = change(body)
    for name, args in reversed(spine):
        body = Struct(name, (*args, body))
    return body


def as_body(term: Term) -> Term:
    """Wraps variable goals in `call/1`, as the compiler does, so that no later binding can change
    the control structure."""

    def convert(goal: Term) -> Term:
        if (sides := arguments(goal, "|", 2)) is not None:
            return as_body(Struct(";", sides))
        return goal if is_callable(goal) else Struct("call", (goal,))

    return map_subgoals(term, convert)


def is_callable(term: Term) -> bool:
    return term is not NIL and (type(term) is Atom or (type(term) is Struct and bool(term.args)))


def with_arguments(closure: Term, extra: tuple[Term, ...]) -> CallableTerm | None:
    """The goal that `call(Closure, Extra...)` runs, if that is plain to see."""
    if not is_callable(closure) or arguments(closure, ":", 2) is not None:
        return None
    assert isinstance(closure, Atom | Struct)
    return struct(closure.name, *closure.args, *extra)


def if_then_else(goal: Term) -> tuple[Term, Term, Term, bool] | None:
    """Condition, then-branch, else-branch, and whether the cut is soft."""
    otherwise: Term = FAIL
    if (sides := arguments(goal, ";", 2)) is not None:
        goal, otherwise = sides
    if type(goal) is Struct and goal.name in ("->", "*->") and len(goal.args) == 2:
        return goal.args[0], goal.args[1], otherwise, goal.name == "*->"
    return None


class Arm(NamedTuple):
    """One way through a construct. Once its `guard` succeeds, no later arm is tried. Unless it is
    `soft`, only the guard's first answer counts."""

    guard: Term | None
    body: Term
    soft: bool = False


def arms(goal: Term) -> tuple[Arm, Arm] | None:
    """The two guarded alternatives of a construct that branches.

    (A ; B)         A;           B
    (C -> T ; E)    if C, T;     E
    \\+ G            if G, fail;  true
    """
    if (negated := arguments(goal, "\\+", 1)) is not None:
        return Arm(negated[0], FAIL), Arm(None, TRUE)
    if (parts := if_then_else(goal)) is not None:
        condition, then, otherwise, soft = parts
        return Arm(condition, then, soft), Arm(None, otherwise)
    sides = arguments(goal, ";", 2)
    return (Arm(None, sides[0]), Arm(None, sides[1])) if sides else None


def has_cut(body: Term) -> bool:
    """Whether a cut in the body reaches the clause around it."""
    stack = [body]
    while stack:
        goal = stack.pop()
        if goal is CUT:
            return True
        if type(goal) is Struct and len(goal.args) == 2:
            if goal.name in (",", ";"):
                stack += goal.args
            elif goal.name in ("->", "*->"):
                stack.append(goal.args[1])
    return False


def split_at_cut(body: Term) -> tuple[list[Term], list[Term]] | None:
    """The goals before and after the first cut, unless that cut is inside a branch."""
    goals = conjuncts(body)
    for index, goal in enumerate(goals):
        if goal is CUT:
            return goals[:index], goals[index + 1 :]
        if has_cut(goal):
            break
    return None


def confine_cuts(body: Term) -> Term:
    """The same as `call(Body)`, with if-then in place of cuts where that can be done."""
    if not has_cut(body):
        return body
    parts = split_at_cut(body)
    if parts is None:
        return Struct("call", (body,))
    before, after = conjoin(parts[0]), confine_cuts(conjoin(parts[1]))
    return after if before is TRUE else Struct(",", (Struct("->", (before, TRUE)), after))


def skeleton(goal: Term) -> Hashable:
    """The goal's predicate; for a control construct, its shape and the predicates in it."""
    found: list[Hashable] = []
    stack = [goal]
    while stack:
        goal = stack.pop()
        found.append((goal.name, len(goal.args)) if isinstance(goal, Atom | Struct) else None)
        if type(goal) is Struct and found[-1] in CONTROL:
            stack += goal.args[::-1]
    return found[0] if len(found) == 1 else tuple(found)


def is_too_nested(body: Term) -> bool:
    """Whether branches lie within branches so deep that every walk over them would be slow."""
    stack = [(body, 0)]
    while stack:
        goal, depth = stack.pop()
        if depth > MOST_NESTED:
            return True
        if type(goal) is Struct and is_control(goal):
            stack += [(arg, depth + (goal.name != ",")) for arg in goal.args]
    return False
