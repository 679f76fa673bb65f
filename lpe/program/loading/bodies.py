"""Checks a clause as SWI-Prolog's compiler does, and puts it in the form that is compiled."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from lpe.errors import LpeError
from lpe.program.clauses import Clause
from lpe.program.control import CONNECTIVES
from lpe.program.loading.directives import unqualified
from lpe.syntax import Position, write_term
from lpe.syntax.singletons import occurrences
from lpe.terms import CONS, NIL, TRUE, Atom, CallableTerm, Struct, Term, Var, arguments

Walk = Generator[Any, Term, Term]
"""A recursive function that yields its recursive calls to `run`, and so needs no Python stack."""


class ClauseError(LpeError):
    """A term that SWI-Prolog rejects. The loader adds the position."""


def run(walk: Walk) -> Term:
    stack = [walk]
    result: Term | None = None
    while stack:
        try:
            stack.append(stack[-1].send(result))  # type: ignore[arg-type]
            result = None
        except StopIteration as stop:
            stack.pop()
            result = stop.value
    assert result is not None
    return result


def split_rule(term: Term) -> tuple[Term, Term | None, Term]:
    """The head, the guard of a `=>` rule, and the body."""
    if rule := arguments(term, "=>", 2):
        head, guard = arguments(rule[0], ",", 2) or (rule[0], TRUE)
        return head, guard, rule[1]
    head, body = arguments(term, ":-", 2) or (term, TRUE)
    return head, None, body


def join_rule(head: Term, guard: Term | None, body: Term) -> Term:
    if guard is None:
        return head if body is TRUE else Struct(":-", (head, body))
    return Struct("=>", (head if guard is TRUE else Struct(",", (head, guard)), body))


def compile_clause(term: Term, module: str, position: Position | None) -> tuple[str, Clause]:
    """The module to which the clause belongs, and the clause as that module would have it."""
    term, context = unqualified(term, module)
    head, guard, body = split_rule(term)
    head, owner = unqualified(head, context)
    if arguments(head, CONS, 2):
        raise ClauseError("a list is not a clause; to load files, write `:- [file].`")
    if not isinstance(head, CallableTerm) or head is NIL or (head.name, len(head.args)) == (":", 2):
        raise ClauseError(f"{write_term(head)} cannot be the head of a clause")
    if (head.name, len(head.args)) in CONNECTIVES or arguments(head, ":-", 2):
        raise ClauseError(
            f"a clause cannot define `{head.name}`: is there a full stop in place of a comma above?"
        )
    if body is not TRUE:
        body = run(_compiled(body, term))
    if guard is not None:
        guard = run(_compiled(guard, term))
    if owner != context and body is not TRUE:
        body = Struct(":", (Atom(context), body))
    if owner != context and guard not in (None, TRUE):
        guard = Struct(":", (Atom(context), guard or TRUE))
    return owner, Clause(head if head.args else Atom(head.name), body, guard, position)


def _compiled(body: Term, clause: Term) -> Walk:
    """Conjunctions nest to the right, `|` is `;`, and `f()` is `f`."""
    goals: list[Term] = []
    stack = [body]
    while stack:
        goal = stack.pop()
        if type(goal) is Struct:
            key = goal.name, len(goal.args)
            if key == (",", 2):
                stack += goal.args[::-1]
                continue
            if key in CONNECTIVES:
                args = []
                for arg in goal.args:
                    args.append((yield _compiled(arg, clause)))
                goal = Struct(";" if goal.name == "|" else goal.name, tuple(args))
            elif not goal.args:
                goal = Atom(goal.name)
        elif type(goal) is Var:
            seen = (var for var in occurrences(clause) if var is goal)
            if next(seen) and not next(seen, None):
                raise ClauseError(f"the goal {goal.name} is a variable that nothing can bind")
        elif type(goal) is not Atom or goal is NIL:
            raise ClauseError(f"{write_term(goal)} cannot be a goal")
        goals.append(goal)
    body = goals.pop()
    while goals:
        body = Struct(",", (goals.pop(), body))
    return body
