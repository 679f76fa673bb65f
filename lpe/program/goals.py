"""Reads the user's goals and assumptions, and refuses those that make no sense."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lpe.errors import LpeError
from lpe.program import builtins
from lpe.program.control import is_callable, subgoals
from lpe.program.knowledge import TYPE_TESTS
from lpe.program.loading.directives import parse_indicator, unqualified
from lpe.program.program import Program
from lpe.syntax import PrologSyntaxError, read_term, write_term
from lpe.terms import (
    Atom,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    rename,
    struct,
    substitute,
    variables,
)

ASSUMABLE = (*TYPE_TESTS, "ground", "is_list")
MOST_ARGUMENTS = 1024
_REQUEST = r"(?m)^%+[ \t]*lpe:[ \t]*speciali[sz]e\b(.*)$"


def read_query(query: str | Term, program: Program) -> Term:
    """As `read_goal`, but a query may bind a goal and then run it: `G = p(X), G`."""
    return read_goal(query, program, unbound_calls=True)


def read_goal(goal: str | Term, program: Program, unbound_calls: bool = False) -> Term:
    """The goal over new variables, without the program's own module in front of it."""
    term = read_term(goal, program.syntax) if isinstance(goal, str) else rename(goal)
    while (pair := arguments(term, ":", 2)) and pair[0] is Atom(program.module or "user"):
        term = pair[1]
    if (key := parse_indicator(term)) is not None and not unbound_calls:
        term = _most_general(key, program)
    for call in subgoals(term):
        if unbound_calls and type(call) is Var:
            continue
        if not is_callable(call):
            raise LpeError(f"the goal must call a predicate, and {write_term(call)} does not")
        assert isinstance(call, Atom | Struct)
        inside, module = unqualified(call, program.home)
        if not isinstance(inside, Atom | Struct) or indicator(inside) == (":", 2):
            continue
        key = indicator(inside)
        known = key in program.predicates or builtins.lookup(key) is not None
        if not known and program.modules.find(module, key) is None:
            raise LpeError(_undefined(key[0], key[1], program))
    return term


def goals_for(program: Program, given: Sequence[str | Term], exports: bool = False) -> list[Term]:
    """The goals that are given, and with `exports` the most general one of each export. If that is
    none, those of the source's lines `% lpe: specialize GOAL`."""
    goals = [read_goal(goal, program) for goal in given]
    if exports and not program.exports:
        name = program.path or "the program"
        raise LpeError(f"{name} exports nothing: it needs a `:- module` header, or give a goal")
    if exports:
        own = (key for key in program.exports if key in program.replaceable)
        goals += [_most_general(key, program) for key in own]
    for match in re.finditer(_REQUEST, program.text) if not goals else ():
        try:
            goals.append(read_goal(match[1], program))
        except LpeError as error:
            line = program.text.count("\n", 0, match.start()) + 1
            cause = error.cause if isinstance(error, PrologSyntaxError) else error
            raise LpeError(f"{program.path or '<text>'}:{line}: {cause}") from None
    if not goals:
        raise LpeError(
            "there is no goal to specialise for: give one, or write `% lpe: specialize GOAL` in "
            "the program"
        )
    return goals


def _most_general(key: Indicator, program: Program) -> Term:
    """Its variables have the names that the clauses use."""
    if key[1] > MOST_ARGUMENTS:
        raise LpeError(_undefined(*key, program))
    heads = [clause.head.args for clause in program.predicates.get(key, ())]
    columns = ([head[at] for head in heads[:8]] for at in range(key[1]))
    names = (next((a.name for a in column if type(a) is Var), "_") for column in columns)
    return struct(key[0], *map(Var, names))


def _undefined(name: str, arity: int, program: Program) -> str:
    from difflib import get_close_matches

    keys = sorted(program.replaceable)
    close = get_close_matches(name, dict.fromkeys(known for known, _ in keys))
    near = [f"{write_term(Atom(n))}/{a}" for each in close for n, a in keys if n == each]
    hint = f"; did you mean {' or '.join(near[:3])}?" if near else ""
    modules = program.modules
    if not modules.loaded and (modules.unknown or modules.hooks):
        hint += " If loading the program defines it, pass --load." if near else "; try --load"
    return f"{program.path or 'the program'} does not define {write_term(Atom(name))}/{arity}{hint}"


def read_assumptions(text: str, goals: Sequence[Term], program: Program) -> list[Term]:
    """For each goal, the tests that speak of its variables, which they name."""
    found: list[list[Term]] = [[] for _ in goals]
    for test in conjuncts(read_term(text, program.syntax)):
        shown = write_term(test)
        if (
            type(test) is not Struct
            or test.name not in ASSUMABLE
            or [*map(type, test.args)] != [Var]
        ):
            raise LpeError(
                f"cannot assume {shown}: give one of {', '.join(ASSUMABLE)} on a variable"
            )
        (var,) = variables(test)
        owners = [
            (tests, v)
            for tests, g in zip(found, goals, strict=True)
            for v in variables(g)
            if v.name == var.name != "_"
        ]
        if not owners:
            raise LpeError(f"cannot assume {shown}: the goal has no variable {var.name}")
        if indicator(test) in program.predicates:
            raise LpeError(f"cannot assume {shown}: the program has its own {test.name}/1")
        for tests, own in owners:
            tests.append(substitute(test, {var: own}))
    return [conjoin(tests) for tests in found]
