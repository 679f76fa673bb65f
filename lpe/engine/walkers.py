"""Recognises a predicate that walks down a list, and does nothing to the elements it passes over.

    set([K-_|T], K, V, [K-V|T]) :- !.
    set([P|T], K, V, [P|U]) :- set(T, K, V, U).

This one only goes on to its next turn if the element's key differs from its second argument.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from lpe.engine.glances import Glance, differ, glance_at
from lpe.engine.store import Store, Unsolved, instantiate
from lpe.program.control import if_then_else
from lpe.program.rules import Procedure, Rule
from lpe.terms import (
    CONS,
    CUT,
    Constant,
    Indicator,
    Struct,
    Substitution,
    Term,
    Var,
    arguments,
    conjuncts,
    indicator,
    make_list,
    most_general,
)

MOST_RULES, LARGEST_BODY = 4, 60
"""Those of a predicate that may be a walker."""

_Operand = int | Constant
"""A place among the call's arguments, the element and the element's arguments; or a constant."""
_Test = tuple[Glance, _Operand, _Operand]
_Path = list[tuple[Term, bool | None]]
"""The goals on one way through a body. A condition comes with its outcome."""


class Walker(NamedTuple):
    """It walks down the argument `at`, and passes over an element that has the `shape`, if any, and
    for which all the `tests` hold. It puts that into the list `copy`, as it is unless it `rebuilds`
    it. The tests look at the arguments that are `tested`."""

    at: int
    shape: Indicator | None
    tests: Sequence[_Test]
    tested: Sequence[int]
    copy: int | None = None
    rebuilds: bool = False

    def passes(self, element: Term, args: Sequence[Term], store: Store) -> bool:
        parts = arguments(store.deref(element), *self.shape) if self.shape else ()
        if parts is None:
            return False
        values = (*args, element, *parts)
        for holds, a, b in self.tests:
            one = values[a] if isinstance(a, int) else a
            if not holds(one, values[b] if isinstance(b, int) else b, store):
                return False
        return True


def _search(arity: int, copy: int | None = None) -> Walker:
    return Walker(1, None, [(differ, 0, arity)], [0], copy)


SEARCHES = {
    ("memberchk", 2): _search(2),
    ("select", 3): _search(3, copy=2),
    ("selectchk", 3): _search(3, copy=2),
    ("select", 4): _search(4, copy=3),
    ("selectchk", 4): _search(4, copy=3),
}
"""Those of library(lists). They pass over an element that differs from their first argument."""


def walker_of(procedure: Procedure) -> Walker | None:
    """One way through one rule must make the next turn, and all other rules must fail."""
    rules = procedure.rules
    if len(rules) > MOST_RULES or any(rule.body.size > LARGEST_BODY for rule in rules):
        return None
    for rule, at in product(rules, range(len(rules[0].head.args))):
        if not arguments(rule.head.args[at], CONS, 2):
            continue
        call = _general_call(rules, at)
        failures = [_failure(other, call, at) for other in rules if other is not rule]
        if None in failures:
            continue
        for path in _paths(rule.goals):
            tests = [test for each in failures for test in each or ()]
            if walker := _turn(rule, path, call, at, tests):
                return walker
    return None


def _general_call(rules: Sequence[Rule], at: int) -> Struct:
    """`set([K-V|T], A, B, C)`: its first element has the shape that a head asks for, if any."""
    cells = (arguments(rule.head.args[at], CONS, 2) for rule in rules)
    shapes = (most_general(indicator(c[0])) for c in cells if c and type(c[0]) is Struct)
    args: list[Term] = [Var() for _ in rules[0].head.args]
    args[at] = make_list([next(shapes, Var())], Var())
    return Struct(rules[0].head.name, tuple(args))


def _cell(call: Struct, at: int) -> tuple[Term, ...]:
    cell = arguments(call.args[at], CONS, 2)
    assert cell is not None
    return cell


def _test(found: tuple[Glance, Term, Term] | None, places: Sequence[Term]) -> _Test | None:
    """With its operands by their places, if they have some."""
    if found is None:
        return None
    a, b = (
        each if isinstance(each, Constant) else places.index(each) if each in places else None
        for each in found[1:]
    )
    return None if a is None or b is None else (found[0], a, b)


def _places(call: Struct, at: int) -> list[Term]:
    """The list itself has none, since it changes from turn to turn."""
    element = _cell(call, at)[0]
    args = (Var() if place == at else arg for place, arg in enumerate(call.args))
    return [*args, element, *(element.args if type(element) is Struct else ())]


def _failure(rule: Rule, call: Struct, at: int) -> list[_Test] | None:
    """The test, if one is needed, under which the rule fails in its head or at its first goal."""
    renaming: Substitution = {}
    reasons: list[tuple[Glance, Term, Term] | None] = []
    pairs = [*zip(rule.head.args, call.args, strict=True)][::-1]
    while pairs:
        own, given = pairs.pop()
        if type(own) is Var and own not in renaming:
            renaming[own] = given
        elif type(own) is Var or type(given) is Var:
            reasons.append((differ, instantiate(own, dict(renaming)), given))
        elif type(own) is Struct and (parts := arguments(given, *indicator(own))):
            pairs += [*zip(own.args, parts, strict=True)][::-1]
        elif own != given:
            return []
    reasons[:0] = [glance_at(instantiate(goal, renaming), False) for goal in rule.goals[:1]]
    tests = (_test(reason, _places(call, at)) for reason in reasons)
    return next(([test] for test in tests if test), None)


def _paths(goals: Sequence[Term]) -> Iterator[_Path]:
    """Each way through the if-then-elses."""
    if not goals:
        yield []
    elif parts := if_then_else(goals[0]):
        for outcome, branch in (False, parts[2]), (True, parts[1]):
            for path in _paths([*conjuncts(branch), *goals[1:]]):
                yield [(parts[0], outcome), *path]
    else:
        yield from ([(goals[0], None), *path] for path in _paths(goals[1:]))


def _turn(rule: Rule, path: _Path, call: Struct, at: int, tests: list[_Test]) -> Walker | None:
    """Runs the path on the general call, and adds its tests to those given. It must end in the next
    turn, as a goal and not as a condition, and have only tests and equations before that. A cut
    prunes only rules that fail."""
    store, renaming = Store(), Substitution()
    if not path or path[-1][1] is not None or not arguments(path[-1][0], *indicator(call)):
        return None
    try:
        if store.unify_head(rule.head, call, renaming) is None:
            return None
        for source, outcome in path[:-1]:
            goal = instantiate(source, renaming)
            if outcome is None and (sides := arguments(goal, "=", 2)):
                if store.unify(*sides) is None:
                    return None
            elif outcome is not None or goal is not CUT:
                places = [*map(store.resolve, _places(call, at))]
                test = _test(glance_at(store.resolve(goal), outcome is not False), places)
                if test is None:
                    return None
                tests.append(test)
    except Unsolved:
        return None
    following = instantiate(path[-1][0], renaming)
    assert type(following) is Struct
    return _going_on(call, following, at, tests, store)


def _going_on(
    call: Struct, following: Struct, at: int, tests: list[_Test], store: Store
) -> Walker | None:
    """If the following call has the tail of the list, perhaps that of one copy, and all else as it
    was; and nothing else has been bound."""
    kept, copy, rebuilds = list(call.args), None, False
    element, kept[at] = _cell(call, at)
    for place, arg in enumerate(kept):
        if place != at and (cell := arguments(store.deref(arg), CONS, 2)):
            if copy is not None or store.resolve(cell[0]) != store.resolve(element):
                return None
            copy, kept[place] = place, cell[1]
            rebuilds = store.deref(cell[0]) is not store.deref(element)
    shape, parts = (
        (indicator(element), element.args) if type(element) is Struct else (None, [element])
    )
    free = [*map(store.deref, (*kept, *parts))]
    if len({each for each in free if type(each) is Var}) < len(free):
        return None
    if [*map(store.deref, following.args)] != free[: len(kept)]:
        return None
    tested = [place for place in range(len(kept)) if any(place in test for test in tests)]
    return Walker(at, shape, tests, tested, copy, rebuilds)
