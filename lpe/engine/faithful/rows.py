"""Straight code for `findall/3` and its like over a static table, with a test for each row.

findall(N, ( limit(N, K), X > K ), L)         ( X > 8 -> L = [low|L1] ; L = L1 ),
                                              ( X > 64 -> L1 = [high|L2] ; L1 = L2 ), L2 = []
aggregate_all(count, ( ... ), C)              ( X > 8 -> C1 is 0+1 ; C1 = 0 ), ...
"""

from __future__ import annotations

from typing import NamedTuple

from lpe.engine.code import Code, If, equation, goals_in
from lpe.engine.faithful.alternatives import MOST_ROWS
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.inner import inside
from lpe.engine.faithful.search import Search
from lpe.engine.faithful.steps import Stepper
from lpe.engine.mere_tests import binds_nothing, is_semidet
from lpe.program.builtins import Builtin
from lpe.syntax.reserved import RESERVED
from lpe.terms import (
    Atom,
    CallableTerm,
    Int,
    Struct,
    Term,
    Var,
    conjoin,
    indicator,
    make_list,
    struct,
    variables,
)

NONE = Atom("none")
"""The extreme of no numbers."""


class Row(NamedTuple):
    test: Code
    item: Term


def rows_of(tree: Stepper, branch: Branch, template: Term, body: Term) -> list[Row] | None:
    """If the body starts by looking in a static table, and each row gives at most one answer."""
    context, store, inner = tree.context, tree.store, branch.step.inner
    fuel = context.strategy.unfold.search
    if context.wakeups or not fuel or context.probing:
        return None
    asked = conjoin([equation(template, template), body])  # So that each case has its template.
    cases = Search(context, store, fuel, MOST_ROWS).cases(asked, MOST_ROWS, first=False)
    if cases is None or len(cases) < 2:
        return None
    rows = []
    for case in cases:
        goal = conjoin([equation(store.resolve(asked), case.instance), *case.remaining])
        rows.append(Row(*inside(tree, branch, goal, template)))
        if not _only_tests(tree, rows[-1].test):
            branch.step.inner = inner
            return None
    store.identities.forget()
    return rows


def listed(rows: list[Row], end: Term) -> tuple[Code, Var]:
    """The code, and the variable that then has the items, ahead of `end`."""
    code: Code = []
    whole = first = Var("List")
    for test, item in rows:
        numbers = {goal.args[0] for goal in test if type(goal) is Struct and goal.name == "is"}
        if not numbers.issuperset(variables(item)):
            # `copy_term/2` would share the ground parts, and `setarg/3` can tell.
            test = [*test, Struct(RESERVED + "duplicate_term", (item, item := Var("Copy")))]
        rest = Var("List")
        code.append(If(test, [equation(whole, make_list([item], rest))], [equation(whole, rest)]))
        whole = rest
    return [*code, equation(whole, end)], first


def folded(rows: list[Row], name: str) -> tuple[Code, Term]:
    """The same for their `sum`, `max` or `min`, evaluated as `aggregate_all/3` does it."""
    code: Code = []
    so_far: Term = Int(0) if name == "sum" else NONE
    for test, item in rows:
        new = Var(name.title())
        step: Code = [struct("is", new, struct("+" if name == "sum" else name, so_far, item))]
        if name != "sum":
            start: Code = [struct("is", new, struct(name, item, item))]
            step = start if so_far is NONE else [If([struct("==", so_far, NONE)], start, step)]
        code.append(If(test, step, [equation(new, so_far)]))
        so_far = new
    return code, so_far


def _only_tests(tree: Stepper, code: Code) -> bool:
    """Whether it has one answer at most, and binds only variables of its own."""

    def builtin(goal: CallableTerm) -> Builtin | None:
        return tree.context.database.builtin(indicator(goal))

    def is_own(goal: CallableTerm) -> bool:
        output = goal.args[0] if indicator(goal) == ("is", 2) else None
        return type(output) is Var and tree.store.is_fresh(output)

    others: Code = [goal for goal in goals_in(code) if not is_own(goal)]
    return is_semidet(code, builtin) and binds_nothing(others, builtin)
