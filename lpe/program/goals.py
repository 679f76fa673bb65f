"""Reads the user's goals and assumptions, and refuses those that make no sense."""

from __future__ import annotations

from collections.abc import Sequence

from lpe.errors import LpeError
from lpe.program import builtins
from lpe.program.builtins.kinds import TYPE_TESTS
from lpe.program.clauses import Program
from lpe.program.control import is_callable, leaves
from lpe.syntax import read_term, write_term
from lpe.terms import (
    Atom,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    rename,
    substitute,
    variables,
)

ASSUMABLE = (*TYPE_TESTS, "ground", "is_list")


def read_query(query: str | Term, program: Program) -> Term:
    """As `read_goal`, but a query may bind a goal and then run it: `G = p(X), G`."""
    return read_goal(query, program, unbound_calls=True)


def read_goal(goal: str | Term, program: Program, unbound_calls: bool = False) -> Term:
    """The goal over new variables, without the program's own module in front of it."""
    term = read_term(goal, program.syntax) if isinstance(goal, str) else rename(goal)
    while (pair := arguments(term, ":", 2)) and pair[0] is Atom(program.module or "user"):
        term = pair[1]
    for call in leaves(term):
        if unbound_calls and type(call) is Var:
            continue
        if not is_callable(call):
            raise LpeError(f"the goal must call a predicate, and {write_term(call)} does not")
        assert isinstance(call, Atom | Struct)
        key = indicator(call)
        if key not in program.predicates and builtins.lookup(key) is None:
            raise LpeError(_undefined(key[0], key[1], program))
    return term


def _undefined(name: str, arity: int, program: Program) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, dict.fromkeys(known for known, _ in program.predicates))
    near = [
        f"{write_term(Atom(n))}/{a}" for each in close for n, a in program.predicates if n == each
    ]
    hint = f"; did you mean {' or '.join(near[:3])}?" if near else ""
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
