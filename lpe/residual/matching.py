"""Writes a long chain of matching tests as `=>` rules, which SWI-Prolog indexes.

    ( X == a -> A ; nonvar(X), X = f(Y), Y > 0 -> B ; ... ; Z )

is what the engine makes of such rules, and here it becomes

    p(a) => A.    p(f(Y)), Y > 0 => B.    ...    p(_) => Z.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from lpe.engine.code import Code, If, Instruction, equation
from lpe.program.builtins import home
from lpe.program.knowledge import NONVAR, UNBOUND
from lpe.residual.choices import keys_of
from lpe.residual.known import OPEN, UNKNOWN
from lpe.residual.predicates import (
    Predicate,
    Residual,
    is_call,
    leading_equations,
    sides,
    variables_in,
)
from lpe.terms import (
    FAIL,
    Rational,
    Struct,
    Substitution,
    Term,
    Var,
    indicator,
    resolve,
    variables,
)

LONG = 8
"""Tests in a chain, from which a call with an index is the quicker."""
TESTS_A_MATCH = 4
"""At least one test in so many must only match. Otherwise clauses with cuts do better."""


class MatchingRule(NamedTuple):
    args: tuple[Term, ...]
    guard: Code
    body: Code


def links(code: Code) -> tuple[list[If], Code]:
    """The tests of a chain that look at a symbol first, and the code for when they all fail."""
    tests = []
    while len(code) == 1 and type(test := code[0]) is If and not test.soft:
        if not (_match(test.condition, {}) or keys_of(test.condition)):
            break
        tests.append(test)
        code = test.otherwise
    return tests, code


def is_chain(code: Code) -> bool:
    tests, _ = links(code)
    matching = sum(_match(test.condition, {}) is not None for test in tests)
    return len(tests) >= LONG and TESTS_A_MATCH * matching >= len(tests)


def plain_start(condition: Code, residual: Residual) -> Iterator[Instruction]:
    """The goals that may stand in a guard, where nothing looks for names to keep or to change."""

    def is_plain(goal: Instruction) -> bool:
        if type(goal) is not Struct or is_call(goal):
            return is_call(goal)
        builtin = residual.builtin(goal)
        pure = builtin is not None and builtin.only_computes
        return pure and home(indicator(goal)) == "system"

    return takewhile(is_plain, condition)


def rules_of(predicate: Predicate, residual: Residual) -> list[MatchingRule] | None:
    if predicate.head is not None or not is_chain(predicate.body):
        return None
    tests, otherwise = links(predicate.body)
    if any(len(list(plain_start(t.condition, residual))) < len(t.condition) for t in tests):
        return None
    rules = [_rule(predicate, test) for test in tests]
    return [*rules, MatchingRule(tuple(predicate.params), [], otherwise)]


def _rule(predicate: Predicate, test: If) -> MatchingRule:
    modes, rest = dict(predicate.modes), test.condition
    patterns: Substitution = {}
    in_head = set(predicate.params)
    while (found := _match(rest, modes)) is not None:
        var, term, after = found
        needed = var not in predicate.params and var in variables_in(after + test.then)
        if needed or var in patterns or var not in in_head or in_head & set(variables(term)):
            break
        patterns[var], rest = term, after
        in_head.update(variables(term))
        if not modes.get(var, UNKNOWN) & OPEN:
            modes |= dict.fromkeys(variables(term), NONVAR)
    # In `p(X), X = f(Y) => ...` the equation only matches, which keeps a name for the whole term.
    # One that is meant to bind must not come first: `p(X), \+ fail, X = f(Y) => ...`
    used = set(variables_in(rest + test.then))
    guard: Code = [equation(var, resolve(var, patterns)) for var in patterns if var in used]
    if any(side in predicate.params for pair in leading_equations(rest) for side in pair):
        guard.append(If([FAIL], [FAIL], []))
    args = tuple(var if var in used else resolve(var, patterns) for var in predicate.params)
    return MatchingRule(args, guard + rest, test.then)


def _match(code: Code, modes: dict[Var, int]) -> tuple[Var, Term, Code] | None:
    """A variable, the pattern against which the first goals match it, and the goals after them.
    They bind only the pattern's variables, provided that those are new."""
    first = code[0] if code else None
    if type(first) is not Struct:
        return None
    if indicator(first) == ("==", 2):
        var, term = first.args if type(first.args[0]) is Var else first.args[::-1]
        matches = term.ground and type(term) is not Rational  # See `targets.swi` for rationals.
        return (var, term, code[1:]) if type(var) is Var and matches else None
    tested = first.args[0] if indicator(first) == ("nonvar", 1) and code[1:] else None
    at = int(tested is not None)
    var, term = sides(code[at]) or (first, first)
    if type(var) is not Var or type(term) in (Var, Rational) or tested not in (None, var):
        return None
    mode = modes.get(var, UNKNOWN)
    shell = type(term) is not Struct or list(term.args) == variables(term)
    bound = tested is var or not mode & UNBOUND
    return (var, term, code[at + 1 :]) if bound and (shell or not mode & OPEN) else None
