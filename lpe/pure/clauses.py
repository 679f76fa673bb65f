"""A pure residual as the passes see it: lists of clauses, by the name of their predicate."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from lpe.engine.code import VERSION
from lpe.program.analysis import graphs
from lpe.program.control import map_subgoals, subgoals
from lpe.pure.deduction import Resultant
from lpe.terms import CallableTerm, Struct, Substitution, Term, rename, resolve

Clauses = dict[str, list[Resultant]]
ENTRIES = ""
"""The clauses for the user's goals stand under this name. Nothing calls them."""
GROWTH = 2_000
"""The symbols that bindings may add to a clause at once. A chain of calls can double a term again
and again."""


def is_call(literal: Term) -> bool:
    return isinstance(literal, CallableTerm) and literal.name.startswith(VERSION)


def calls_in(body: Sequence[Term]) -> Iterator[CallableTerm]:
    """Also those inside a negation or a disjunction."""
    goals = (goal for literal in body for goal in subgoals(literal))
    return (goal for goal in goals if is_call(goal) and isinstance(goal, CallableTerm))


def instance(clause: Resultant, bindings: Substitution) -> Resultant:
    """The bindings may mention each other, as those of one unifier after another do."""
    if not bindings:
        return clause
    done: dict[int, Term] = {}
    head, *body = [resolve(term, bindings, done) for term in (clause.head, *clause.body)]
    assert isinstance(head, CallableTerm)
    return clause._replace(head=head, body=body)


def renamed_apart(clause: Resultant) -> tuple[Term, ...]:
    """The head, and then the body."""
    whole = rename(Struct("", (clause.head, *clause.body)))
    assert type(whole) is Struct
    return whole.args


def rewritten(program: Clauses, change: Callable[[CallableTerm], CallableTerm]) -> Clauses:
    """With each head and each call of a new predicate changed."""

    def atom(goal: Term) -> Term:
        return change(goal) if is_call(goal) and isinstance(goal, CallableTerm) else goal

    def clause(old: Resultant) -> Resultant:
        head = change(old.head) if is_call(old.head) else old.head
        return old._replace(head=head, body=[map_subgoals(literal, atom) for literal in old.body])

    return {name: list(map(clause, clauses)) for name, clauses in program.items()}


def reachable(program: Clauses) -> Clauses:
    def callees(name: str) -> list[str]:
        return [call.name for clause in program[name] for call in calls_in(clause.body)]

    return {name: program[name] for name in graphs.reachable([ENTRIES], callees)}
