"""Finds what SWI-Prolog's compiler would warn of in a clause: lone variables and idle tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from lpe.terms import TRUE, Atom, CallableTerm, Struct, Term, Var, arguments, subterms

_TYPE_TESTS = "var nonvar atom atomic callable compound float integer number rational string"
_TESTS = {("==", 2), ("\\==", 2), *[(name, 1) for name in _TYPE_TESTS.split()]}
_NAMES = {name for name, _ in _TESTS}
_SEQUENCES, _CHOICES = (",", "->", "*->"), (";", "|")
_MACROS = {("forall", 2), ("once", 1), ("ignore", 1)}
"""library(apply_macros) makes control of these, in every file that is loaded after it."""

_Step = tuple[str, Any]
"""A term that is a "goal" or "data", or a list that is shared by "mark", "undo" and "join"."""


def occurrences(term: Term) -> Iterator[Var]:
    """Every occurrence of a variable, from left to right."""
    stack = [term]
    while stack:
        term = stack.pop()
        if type(term) is Var:
            yield term
        elif not term.ground and type(term) is Struct:
            stack += term.args[::-1]


def lone_occurrences(clause: Term, expanded: bool = False) -> list[bool]:
    """For each of the `occurrences`, whether it could be `_`: no other is on a path through it.

    Paths do not join the branches of a disjunction, and do not lead out of a negation.
    `expanded`: as the compiler would see the clause after library(apply_macros).
    """
    lone: list[bool] = []
    for _, earlier in _paths(clause, expanded):
        for others in earlier:
            lone.append(others is None)
            while others:
                lone[others.pop()] = False
    return lone


def lone_under_macros(clause: Term) -> list[Var]:
    """Those that are alone only if a macro is expanded, as `X` in `once(( p(X) ; q(X) ))`."""
    if not any(type(t) is Struct and (t.name, len(t.args)) in _MACROS for t in subterms(clause)):
        return []
    plain, expanded = lone_occurrences(clause), lone_occurrences(clause, True)
    every = zip(occurrences(clause), plain, expanded, strict=True)
    return [var for var, before, after in every if after and not before]


def has_idle_test(clause: Term) -> bool:
    """Whether the compiler may know the result of a test, as of `var(X)` where X is new."""
    if not (arguments(clause, ":-", 2) or arguments(clause, "=>", 2)):
        return False
    # library(apply_macros) unrolls `maplist(nonvar, [b])` into such tests.
    mapped = (t.args[:1] for t in subterms(clause) if type(t) is Struct and t.name == "maplist")
    if any(isinstance(test, CallableTerm) and test.name in _NAMES for test in chain(*mapped)):
        return True
    return any(
        (None in earlier and any(type(arg) is Var for arg in goal.args))
        or (len(goal.args) == 1 and type(goal.args[0]) is not Var)
        for goal, earlier in _paths(clause)
        if type(goal) is Struct and (goal.name, len(goal.args)) in _TESTS
    )


def _paths(clause: Term, expanded: bool = False) -> Iterator[tuple[Term, list[list[int] | None]]]:
    """Each goal, and for each occurrence in it the first occurrences that lead there, by number.

    None stands for an occurrence that is itself the first on its path.
    """
    remaining = Counter(occurrences(clause))
    firsts: dict[Var, list[int]] = {}  # In the order of the path, so that a branch can be undone.
    number = 0
    stack = _parts(clause)[::-1]
    while stack:
        step, top = stack.pop()
        if step == "mark":
            top.append(len(firsts))
        elif step == "undo":
            length = top.pop()
            top += [firsts.popitem() for _ in range(len(firsts) - length)]
        elif step == "join":
            for var, numbers in top:
                if remaining[var]:
                    firsts.setdefault(var, []).extend(numbers)
        elif step == "goal" and (inner := _control(top, expanded)):
            stack += inner[::-1]
        else:
            earlier = []
            for var in occurrences(top):
                earlier.append(firsts.get(var))
                firsts.setdefault(var, [number])
                remaining[var] -= 1
                number += 1
            yield top if step == "goal" else TRUE, earlier


def _parts(clause: Term) -> list[_Step]:
    if rule := arguments(clause, ":-", 2):
        return [("data", rule[0]), ("goal", rule[1])]
    if rule := arguments(clause, "=>", 2):
        head, guard = arguments(rule[0], ",", 2) or (rule[0], TRUE)
        return [("data", head), ("goal", guard), ("goal", rule[1])]
    return [("data", clause)]


def _control(goal: Term, expanded: bool) -> list[_Step]:
    if type(goal) is not Struct:
        return []
    name, args = goal.name, goal.args
    saved: list[Any] = []
    if len(args) == 2 and name in _SEQUENCES:
        return [("goal", args[0]), ("goal", args[1])]
    if len(args) == 2 and name in _CHOICES:
        left: list[_Step] = [("mark", saved), ("goal", args[0]), ("undo", saved)]
        return [*left, ("goal", args[1]), ("join", saved)]
    if len(args) == 1 and name == "\\+":
        return [("mark", saved), ("goal", args[0]), ("undo", saved)]
    if expanded and (name, len(args)) in _MACROS:
        goals: list[_Step] = [("goal", arg) for arg in args]
        return [("mark", saved), *goals, ("undo", saved)] if name == "forall" else goals
    if len(args) == 2 and name == ":" and type(args[0]) is Atom:
        return [("goal", args[1])]
    if len(args) == 1 and name == "$":
        return [("goal", args[0])]
    return []
