"""Whether a residual would gain less than its entry costs.

An entry matches the static arguments of each call, and nothing does that faster. Given a list of a
thousand numbers, `first([X|_], X)` never looks at most of them, and its residual must.
"""

from __future__ import annotations

from lpe.engine.code import goals_in
from lpe.program.analysis.graphs import cycles
from lpe.residual.predicates import Residual, calls_in, is_call, sides

SYMBOLS_A_STEP = 30
"""So many are matched in the time of about two resolution steps."""
NEGLIGIBLE = 500
"""Symbols that take half a microsecond to match."""


def costs_more_to_enter(residual: Residual, steps: int) -> bool:
    """Without a loop or a generator, a call saves at most the `steps` that specialising took."""
    predicates = residual.predicates
    matched = min(p.head.size - len(p.params) for p in predicates.values() if p.head is not None)
    if matched <= max(NEGLIGIBLE, SYMBOLS_A_STEP * steps):
        return False
    goals = (goal for p in predicates.values() for goal in goals_in(p.body) if not is_call(goal))
    if not all(sides(g) or ((b := residual.builtin(g)) and b.semidet) for g in goals):
        return False
    return not cycles({name: [c.name for c in calls_in(p.body)] for name, p in predicates.items()})
