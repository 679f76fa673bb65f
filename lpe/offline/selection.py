"""What picks among the clauses of a variant: static data, or run-time data."""

from __future__ import annotations

from typing import NamedTuple

from lpe.offline.annotations import BindingTime, Note, PredicateVariant
from lpe.offline.environment import control_of
from lpe.offline.forms import Template
from lpe.offline.types import FRESH, is_known, needs_run_time
from lpe.program.database import Database
from lpe.terms import Term, indicator, symbol

NEIGHBOURS = 50
"""The later clauses with which each is compared."""


class Opening(NamedTuple):
    """How a clause starts: what decides its head and its guard, and the note on its first goal."""

    template: Template
    guard: BindingTime
    first: Note | None


def selection(
    database: Database, variant: PredicateVariant, clauses: list[Opening]
) -> list[BindingTime]:
    """For each clause, what decides between it and the others."""
    controls = [BindingTime.STATIC] * len(clauses)
    if not has_inputs(variant):
        return controls
    known = [(at, control_of(t)) for at, t in enumerate(variant.pattern) if is_known(t)]
    tests = [_leading_test(database, clause.first) for clause in clauses]
    for i, clause in enumerate(clauses):
        for j in range(i + 1, min(len(clauses), i + NEIGHBOURS)):
            ours, theirs = clause.template.rule.head.args, clauses[j].template.rule.head.args
            options = [control for at, control in known if _clash(ours[at], theirs[at])]
            if clause.template.body.guard is not None:
                options.append(clause.guard)
            control = min([*options, *tests[i], *tests[j]], default=BindingTime.DYNAMIC)
            controls[i], controls[j] = max(controls[i], control), max(controls[j], control)
    return controls


def has_inputs(variant: PredicateVariant) -> bool:
    return any(map(needs_run_time, variant.pattern))


def is_code_table(variant: PredicateVariant) -> bool:
    """Facts that give structures for a partly known key, as an interpreter's object program."""
    wanted = [at for at, type_ in enumerate(variant.pattern) if type_ == FRESH]
    return (
        any(map(is_known, variant.pattern))
        and not any(template.literals for template in variant.templates)
        and any(t.rule.head.args[at].size > 1 for t in variant.templates for at in wanted)
    )


def _clash(a: Term, b: Term) -> bool:
    return symbol(a) is not None and symbol(b) is not None and symbol(a) != symbol(b)


def _leading_test(database: Database, note: Note | None) -> list[BindingTime]:
    """A clause that starts with a static test is taken to exclude its neighbours:

    count(N, _) :- N =< 0.
    count(N, X) :- N > 0, ...
    """
    builtin = note and database.builtin(indicator(note.literal.goal))
    if note and builtin and not builtin.binds and note.action == "evaluate":
        return [max(map(control_of, note.types), default=BindingTime.STATIC)]
    return []
