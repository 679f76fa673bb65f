"""Flattens predicates that only choose between unifications into tables of facts.

p(X, Y) :- ( X = 1, q(Y) ; X = 2, Y = c ).  q(a).  q(b).        p(1, a).  p(1, b).  p(2, c).
"""

from __future__ import annotations

from lpe.engine.code import Code, If, Instruction, Or, equation
from lpe.engine.origins import inheriting
from lpe.program.builtins.goals import proper_list
from lpe.residual.choices import flattens, reached, selector
from lpe.residual.predicates import (
    Residual,
    called_with,
    is_call,
    replaced,
    sides,
    size_of,
    swells,
)
from lpe.syntax.reserved import RESERVED
from lpe.terms import FAIL, Struct, Var

MOST_ROWS = 48
"""Rows in a table that is made of others. Tables of tables would multiply."""
LARGEST = 500
"""Equations in a table that is copied into another."""
SHORTEST_INDEXED, LARGEST_ROW = 9, 16
"""The clauses from which SWI-Prolog hashes, and the symbols in an item that is worth a fact."""


def tabulate(residual: Residual) -> None:
    if residual.wakeups:  # An equation that goes into each row would wake its goals for each.
        return
    tables: dict[str, bool] = {}

    def flat(code: Code, bound: set[Var], outer: Var | None = None) -> Or | None:
        """None unless the code is a table. One choice after another would multiply the rows."""
        table = Or([inheriting([], code)], indexed=False)
        for each in code:
            rows = table.branches
            if sides(each):
                for row in rows:
                    row.append(each)
                continue
            inner = rows_of(each, reached(rows[0], bound), outer)
            if inner is None or min(len(rows), len(inner.branches)) > 1:
                return None
            if not flattens(outer, rows[0], inner, bound):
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
                predicate.body = [table] if len(table.branches) > 1 else table.branches[0]
                tables[name] = True
        return tables[name]

    for name in residual.predicates:
        is_tabulated(name)
    residual.prune()


def index_long_lists(residual: Residual) -> None:
    """`memberchk(K-V, [a-1, b-2, ...])` becomes `( row(K, V) -> true )`, and the rows facts. The
    engine has made tests of the short lists."""

    def looked_up(goal: Instruction) -> Code | None:
        if type(goal) is not Struct or goal.name not in ("memberchk", RESERVED + "memberchk"):
            return None
        if len(pair := goal.args) != 2 or not pair[1].ground or not residual.builtin(goal):
            return None
        if not SHORTEST_INDEXED <= len(items := proper_list(pair[1]) or []) <= LARGEST:
            return None
        # A large item is shared by all calls as it is, and as a fact would be built for each.
        if any(item.size > LARGEST_ROW for item in items):
            return None
        return [If([Or([[equation(pair[0], item)] for item in items])], [], [FAIL])]

    for predicate in residual.predicates.values():
        predicate.body = replaced(predicate.body, looked_up)
