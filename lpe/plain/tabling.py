"""The part of a program that a tabled call needs, if SWI-Prolog can run it with no side effect."""

from __future__ import annotations

from collections.abc import Callable

from lpe.program.analysis.effects import passes_on
from lpe.program.builtins import calls_unknown
from lpe.program.clauses import Directive
from lpe.program.control import subgoals
from lpe.program.database import Database
from lpe.syntax import write_clause
from lpe.terms import CUT, CallableTerm, Indicator, Struct, Term, indicator, subterms


def table_directive(key: Indicator, database: Database) -> Term | None:
    """None unless `:- table` is all that is declared of it, and names no other predicate."""
    items = database.program.items
    found = [each.term for each in items if isinstance(each, Directive) and key in each.declares]
    names = [term.name for each in found for term in subterms(each) if type(term) is Struct]
    plain = "table" in names and not {"as", "lattice", "po"}.intersection(names)
    return found[0] if plain and len(found) == 1 else None


def excerpt(
    start: Indicator, database: Database, is_plain: Callable[[Indicator], object]
) -> str | None:
    """The text of all that the predicate may call. None if any of it may have effects."""
    predicates = database.program.predicates
    keys, text = [start], []
    for key in keys:
        if directive := table_directive(key, database):
            text.append(write_clause(directive))
        elif not is_plain(key):
            return None
        for clause in predicates[key]:
            if clause.guard is not None:
                return None
            text.append(write_clause(Struct(":-", (clause.head, clause.body))))
            goals = list(subgoals(clause.body))
            for goal in goals:
                if not isinstance(goal, CallableTerm):
                    return None
                if (called := indicator(goal)) in predicates:
                    keys += [called] * (called not in keys)
                elif (inner := _inner_goals(goal, database)) is not None:
                    goals += inner
                else:
                    return None
    return "".join(text)


def _inner_goals(goal: CallableTerm, database: Database) -> list[Term] | None:
    """Those that a built-in runs. None if it may do more than that, and compute."""
    builtin = database.builtin(indicator(goal))
    if goal is CUT:
        return []
    if builtin is None or builtin.hazard or calls_unknown(goal):
        return None
    if passes_on(indicator(goal), builtin) and set(builtin.meta) - {None} == {0}:
        pairs = zip(goal.args, builtin.meta, strict=True)
        return [leaf for argument, mode in pairs if mode == 0 for leaf in subgoals(argument)]
    return [] if builtin.only_computes else None
