"""Straight code for `findall/3` and its like over a static table, with a test for each row.

findall(N, ( limit(N, K), X > K ), L)         ( X > 8 -> L = [low|L1] ; L = L1 ),
                                              ( X > 64 -> L1 = [high|L2] ; L1 = L2 ), L2 = []
aggregate_all(count, ( ... ), C)              ( X > 8 -> C1 is 0+1 ; C1 = 0 ), ...

What a row binds must be undone for the next. If its item is static, `\\+ \\+` does that. Otherwise
the code stands behind a test, such as `nonvar(X)`, under which it binds nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lpe.engine.code import Code, If, equation, goals_in
from lpe.engine.faithful.alternatives import MOST_ROWS
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.inner import inside
from lpe.engine.faithful.search import Search
from lpe.engine.faithful.steps import Stepper
from lpe.engine.mere_tests import Demand, demands, guard_of, is_semidet, undone
from lpe.engine.store import Store
from lpe.program.builtins import Builtin
from lpe.program.knowledge import ATOMIC
from lpe.syntax.reserved import RESERVED
from lpe.terms import (
    Atom,
    CallableTerm,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    indicator,
    make_list,
    struct,
    substitute,
    variables,
)

NONE = Atom("none")
"""The extreme of no numbers."""


class Row(NamedTuple):
    test: Code
    item: Term


class Table(NamedTuple):
    """Where the `guard` holds, no row's test binds a variable that the next row could see."""

    guard: Code
    rows: list[Row]


def table_of(tree: Stepper, branch: Branch, template: Term, body: Term) -> Table | None:
    """If the body starts by looking in a static table, and each row gives at most one answer."""
    context, store, inner = tree.context, tree.store, branch.step.inner
    fuel = context.strategy.unfold.search
    if context.wakeups or not fuel or context.probing:
        return None
    asked = conjoin([equation(template, template), body])  # So that each case has its template.
    cases = Search(context, store, fuel, MOST_ROWS).cases(asked, MOST_ROWS, first=False)
    if not cases or (len(cases) == 1 and cases[0].remaining):
        return None

    def builtin(goal: CallableTerm) -> Builtin | None:
        return context.database.builtin(indicator(goal))

    rows, demanded = [], list[Demand]()
    for case in cases:
        goal = conjoin([equation(store.resolve(asked), case.instance), *case.remaining])
        test, item = inside(tree, branch, goal, template)
        needs = demands(test, store, builtin)
        if needs != [] and item.ground and is_semidet(test, builtin):
            test = undone(test)
        elif needs is None:
            branch.step.inner = inner
            return None
        else:
            demanded += needs
        rows.append(Row(test, item))
    store.identities.forget()
    return Table(guard_of(demanded), rows)


def copying(item: Term, copy: Term) -> Struct:
    """`copy_term/2` would share the ground parts, unlike `findall/3`, and `setarg/3` can tell."""
    return Struct(RESERVED + "duplicate_term", (item, copy))


def evaluated(code: Code) -> set[Term]:
    """The results of its `is/2` goals, which are numbers once it has succeeded."""
    return {goal.args[0] for goal in code if type(goal) is Struct and goal.name == "is"}


def listed(rows: list[Row], end: Term) -> tuple[Code, Var]:
    """The code, and the variable that then has the items, ahead of `end`."""
    code: Code = []
    whole = first = Var("List")
    for test, item in rows:
        taken, rest = Code(), Var("List")
        if not evaluated(test).issuperset(variables(item)):
            taken.append(copying(item, item := Var("Copy")))
        taken.append(equation(whole, make_list([item], rest)))
        code.append(If(test, taken, [equation(whole, rest)]))
        whole = rest
    return [*code, equation(whole, end)], first


def mapped(rows: list[Row], end: Term, store: Store) -> tuple[Code, Term] | None:
    """The same if no row can fail. Then the list is known, but for its run-time values:

    findall(K-W, ( member(K-V, [a-X, b-Y]), W is 2*V ), L)    A is 2*X, B is 2*Y, L = [a-A, b-B]
    """
    code, items = Code(), []
    for test, item in rows:
        if not _cannot_fail(test, store):
            return None
        met, numbers = set(variables(*goals_in(test))), evaluated(test)
        given = (var for var in variables(item) if var in met or not store.is_fresh(var))
        copies = {v: Var(v.name) for v in given if v not in numbers and store.kind(v) & ~ATOMIC}
        parts = next(iter(copies)) if len(copies) == 1 else Struct("v", tuple(copies))
        code += [*test, copying(parts, substitute(parts, copies))] if copies else test
        items.append(substitute(item, copies))
    return code, make_list(items, end)


def _cannot_fail(code: Code, store: Store) -> bool:
    """It only gives values to new variables."""
    met = set[Var]()
    for each in code:
        if type(each) is not Struct or indicator(each) not in (("is", 2), ("=", 2)):
            return False
        result, value = each.args
        met.update(variables(value))
        if type(result) is not Var or result in met or not store.is_fresh(result):
            return False
        met.add(result)
    return True


def folded(rows: list[Row], name: str) -> tuple[Code, Term]:
    """The same for their `sum`, `max` or `min`, evaluated as `aggregate_all/3` does it."""
    code: Code = []
    so_far: Term = Int(0) if name == "sum" else NONE
    for test, item in rows:
        new = Var(name.title())
        code.append(If(test, fold_step(name, so_far, item, new), [equation(new, so_far)]))
        so_far = new
    return code, so_far


def fold_step(name: str, so_far: Term, item: Term, new: Var) -> Code:
    step: Code = [struct("is", new, struct("+" if name == "sum" else name, so_far, item))]
    if name == "sum":
        return step
    start: Code = [struct("is", new, struct(name, item, item))]
    return start if so_far is NONE else [If([struct("==", so_far, NONE)], start, step)]


def best(rows: list[Row], name: str) -> tuple[Code, Term, Term]:
    """The same for `max(Value, Witness)` and `min/2`. Of equals, the first one wins."""
    code: Code = []
    so_far: tuple[Term, Term] = NONE, NONE
    for test, item in rows:
        new = Var(name.title()), Var("Witness")
        pair = arguments(item, name, 2) or new  # Or the test cannot succeed.
        code.append(If(test, best_step(name, so_far, pair, new), [*map(equation, new, so_far)]))
        so_far = new
    return code, *so_far


def best_step(name: str, so_far: Sequence[Term], item: Sequence[Term], new: Sequence[Var]) -> Code:
    taken: Code = [*map(equation, new, item)]
    error = struct("error", struct("type_error", Atom("number"), item[0]), Var())
    start: Code = [If([struct("number", item[0])], taken, [struct("throw", error)])]
    wins: Code = [struct(">" if name == "max" else "<", item[0], so_far[0])]
    step: Code = [If(wins, taken, [*map(equation, new, so_far)])]
    return start if so_far[0] is NONE else [If([struct("==", so_far[0], NONE)], start, step)]
