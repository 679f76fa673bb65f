"""Holding back a goal that suspends, while the static goals after it bind its variables.

    total([W|Ws], N) :- N #= N0 + W, total(Ws, N0).

It is all or nothing. The literals are run in turn until none is suspended any more, and then they
all go. If one of them needs run-time data first, or has several answers, the attempt is undone and
the goal is posted where it stands. So residual code never meets a variable that is held.
"""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from lpe.engine.code import Code, If, code_of, equation
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.search import Undecided
from lpe.engine.faithful.steps import Stepper
from lpe.engine.faithful.suspensions import Suspending, suspension
from lpe.engine.record import Resolvent
from lpe.engine.store import Mark, Unsolved
from lpe.program.builtins.waiting import is_clpfd
from lpe.program.control import has_cut
from lpe.program.knowledge import UNBOUND
from lpe.terms import FAIL, Struct, Term, Var, conjoin, indicator, variables

SHORT = 100
"""The calls for an attempt, after a longer one on the same predicate has been in vain. Otherwise
each constraint of a large model would walk all the later ones."""


class _Settled(NamedTuple):
    """The literals that have been run, and those after them."""

    done: list[Term]
    rest: Resolvent
    succeeds: bool


def hold_back(tree: Stepper, branch: Branch) -> bool:
    """Whether the first literal is a suspension that has been dealt with."""
    store, mark = tree.store, tree.store.mark()
    goal = suspension(tree.context, store, branch.literal.term)
    if goal is None or not any(map(store.is_fresh, variables(goal))):
        return False
    if settled := _attempt(tree, branch, goal):
        if settled.succeeds:
            tree.advance(branch, "evaluate", settled.rest)
        else:
            store.undo(mark)
            tree.fail(branch)
        return True
    given = [var for var in variables(goal) if not store.is_fresh(var)]
    if len(given) != 1 or not store.kind(given[0]) & UNBOUND:
        return False
    settled = _attempt(tree, branch, goal, given[0])
    return settled is not None and _give_result(tree, branch, given[0], settled, mark)


def _attempt(
    tree: Stepper, branch: Branch, goal: Struct, result: Var | None = None
) -> _Settled | None:
    """Its bindings stay in the store. The run-time variable `result` is taken to be unbound."""
    context, key, mark = tree.context, indicator(goal), tree.store.mark()
    fuel = context.strategy.unfold.search
    fuel = min(fuel, SHORT) if key in context.fruitless else fuel
    searcher = Suspending(context, tree.store, fuel, is_clpfd(goal))
    if result is not None:
        searcher.store.inputs.remove(result)
    done, rest = list[Term](), branch.resolvent
    with suppress(Undecided, Unsolved):
        while rest is not None and rest is not branch.until and not has_cut(rest[0].term):
            literal, rest = rest
            done.append(literal.term)
            succeeds = searcher.run(literal.term)
            if not (succeeds and searcher.store.holds_any()):
                return _Settled(done, rest, succeeds)
    tree.store.undo(mark)
    if searcher.calls > SHORT:
        context.fruitless.add(key)
    return None


def _give_result(tree: Stepper, branch: Branch, result: Var, settled: _Settled, mark: Mark) -> bool:
    """A caller's variable is as good as a fresh one, if it is unbound and has no attributes:

    F #= 5*G, fact(4, G)       ( var(F), \\+ attvar(F) -> F = 120, G = 24 ; F #= 5*G, fact(4, G) )
    """
    store = tree.store
    bindings = {var: store.deref(var) for var, _ in store.bound_since(mark[0])}
    store.undo(mark)
    original = store.resolve(conjoin(settled.done))
    values = {var: bindings[var] for var in variables(original) if var in bindings}
    # What only one branch knows is lost to the later literals.
    lost = values.keys() - variables(store.resolve(settled.done[0]))
    if any(type(value) is Struct for value in values.values()) or _mentions(tree, settled, lost):
        return False
    quick: Code = [equation(*pair) for pair in values.items()] if settled.succeeds else [FAIL]
    is_plain: Code = [Struct("var", (result,)), If([Struct("attvar", (result,))], [FAIL], [])]
    store.expose(conjoin([equation(*pair) for pair in values.items()]))
    tree.emit(branch, [If(is_plain, quick, code_of(store.expose(original)))])
    tree.advance(branch, "keep", settled.rest)
    return True


def _mentions(tree: Stepper, settled: _Settled, lost: set[Var]) -> bool:
    rest = settled.rest
    while rest is not None and lost.isdisjoint(variables(tree.store.resolve(rest[0].term))):
        rest = rest[1]
    return rest is not None
