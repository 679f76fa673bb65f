"""Copies of the original clauses, in which a call that no version takes goes on.

Calling the wrapped predicate keeps a frame, so a loop would grow the stack. A copy takes in a whole
cycle of the call graph, so only the calls that enter the cycle are counted and specialised.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lpe.program.analysis import graphs
from lpe.program.calls import builtin_modes, calls_in, map_calls
from lpe.program.clauses import Clause
from lpe.program.database import Database
from lpe.program.loading.writing import Item
from lpe.program.rules import no_matching_rule
from lpe.residual.targets.swi import safe_to_compile
from lpe.residual.targets.swi_optimise import same_under_optimise, under_optimise
from lpe.terms import TRUE, CallableTerm, Indicator, indicator, struct


def components(database: Database, keys: Iterable[Indicator]) -> dict[Indicator, list[Indicator]]:
    """The strongly connected component of each of these predicates."""
    callees = {key: _called(database.clauses(key) or ()) for key in keys}
    return {key: part for part in map(sorted, graphs.components(callees)) for key in part}


def copied(
    database: Database, component: Sequence[Indicator], prefix: str, optimise: bool
) -> list[Item]:
    members = set(component)

    def renamed(goal: CallableTerm) -> CallableTerm:
        return struct(prefix + goal.name, *goal.args) if indicator(goal) in members else goal

    copies, quick = [], set()
    plain = {(prefix + name, arity) for name, arity in members}
    for key in component:
        clauses = database.clauses(key) or []
        if clauses[-1].guard is not None:  # If no `=>` rule matches, the error names the original.
            last = no_matching_rule(key, database.address(key)[:2])
            clauses = [*clauses, replace(last, guard=TRUE)]
        for clause in clauses:
            body = map_calls(clause.body, builtin_modes, renamed)
            copy = Clause(renamed(clause.head), body, clause.guard)
            safe = same_under_optimise(copy, plain) if optimise else None
            copies.append(safe_to_compile(safe or copy, database.program))
            if safe:
                quick.add(copies[-1])
    return list(under_optimise(copies, quick))


def _called(clauses: Iterable[Clause]) -> list[Indicator]:
    return list(map(indicator, calls_in((clause.body for clause in clauses), builtin_modes)))
