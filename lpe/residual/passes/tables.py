"""Flattens predicates that only choose between unifications into tables of facts.

p(X, Y) :- ( X = 1, q(Y) ; X = 2, Y = c ).  q(a).  q(b).        p(1, a).  p(1, b).  p(2, c).
"""

from __future__ import annotations

from collections.abc import Hashable

from lpe.engine.code import Code, Instruction, Or
from lpe.engine.origins import inheriting
from lpe.residual.choices import flattens, misleads, reached, selector
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    is_call,
    sides,
    size_of,
    swells,
    uses,
)
from lpe.terms import Struct, Var, symbol

MOST_ROWS = 48
"""Rows in a table that is made of others. Tables of tables would multiply."""
LARGEST = 500
"""Equations in a table that is copied into another."""


def tabulate(residual: Residual) -> None:
    tables: dict[str, bool] = {}

    def flat(code: Code, bound: set[Var], outer: Var | None = None) -> Or | None:
        """None unless the code is a table. One choice after another would multiply the rows."""
        table = Or([inheriting([], code)], indexed=False)
        for each in code:
            rows = table.branches
            if sides(each):
                if misleads([each], table, bound):
                    return None
                for row in rows:
                    row.append(each)
                continue
            inner = rows_of(each, reached(rows[0], bound), outer)
            if inner is None or min(len(rows), len(inner.branches)) > 1:
                return None
            if not flattens(outer, rows[0], inner, bound) or misleads(rows[0], inner, bound):
                return None
            rows = [inheriting(a + b, a, b) for a in rows for b in inner.branches]
            table = Or(rows, table.indexed or inner.indexed)
        return table

    def rows_of(each: Instruction, bound: set[Var], outer: Var | None) -> Or | None:
        if type(each) is Struct and is_call(each) and is_tabulated(each.name):
            callee = residual.predicates[each.name]
            if swells(callee, each) or size_of(callee.body) > LARGEST:
                return None
            return flat(called_with(callee, each.args), bound, outer)
        if type(each) is not Or:
            return None
        outer = outer or selector(each.branches, bound)
        parts = [part for branch in each.branches if (part := flat(branch, bound, outer))]
        rows = [row for part in parts for row in part.branches]
        if len(parts) < len(each.branches) or not 0 < len(rows) <= MOST_ROWS:
            return None
        return Or(rows, each.indexed or any(part.indexed for part in parts))

    def is_tabulated(name: str) -> bool:
        if name not in tables:
            tables[name] = False
            predicate = residual.predicates[name]
            if table := flat(predicate.body, predicate.inputs):
                predicate.body = _factored(table, predicate, not residual.wakeups)
                tables[name] = True
        return tables[name]

    for name in residual.predicates:
        is_tabulated(name)
    residual.prune()


def _factored(table: Or, predicate: Predicate, may_move: bool) -> Code:
    """The table, after any `L = [_|_]` that all its rows have, and that misleads the index."""
    if len(table.branches) == 1:
        return table.branches[0]
    rows = [_bare_cells(row, predicate) for row in table.branches]
    common = [key for key in rows[0] if all(key in cells for cells in rows)]
    if not common or len(rows) <= 2 or not may_move:
        return [table]
    rest = [
        inheriting([each for each in row if all(each is not cells[key] for key in common)], row)
        for row, cells in zip(table.branches, rows, strict=True)
    ]
    return [*(rows[0][key] for key in common), Or(rest, table.indexed)]


def _bare_cells(row: Code, predicate: Predicate) -> dict[Hashable, Instruction]:
    """The equations that give an argument a compound term, whose parts have no other use."""
    used, found = uses(row), dict[Hashable, Instruction]()
    for each in row:
        var, term = sides(each) or (None, None)
        if var in predicate.inputs and type(term) is Struct:
            parts = (
                type(a) is Var and used[a] == 1 and a not in predicate.params for a in term.args
            )
            found |= {(var, symbol(term)): each} if all(parts) else {}
    return found
