"""Holding back a constraint of CLP(FD), while the static goals after it bind its variables.

    total([W|Ws], N) :- N #= N0 + W, total(Ws, N0).

It is all or nothing. The literals are run in turn until no variable is held any more, and then they
all go. If one of them needs run-time data first, or has several answers, the attempt is undone and
the constraint is posted where it stands. So residual code never meets a variable that is held.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lpe.engine.code import If, code_of, equation
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.propagating import Propagating, constraint_of
from lpe.engine.faithful.search import Undecided
from lpe.engine.faithful.steps import Stepper
from lpe.engine.record import Resolvent, literals_of
from lpe.engine.store import Unsolved
from lpe.program.control import has_cut
from lpe.syntax.reserved import RESERVED
from lpe.terms import FAIL, Struct, Term, Var, conjoin, variables

STEPS_IN_VAIN = 10_000
"""Beyond so many, attempts may waste a quarter of all steps. Otherwise each constraint of a large
model would walk all the later ones."""
NEAR = 16
"""The literals in which to look for a use of a value that would be lost."""


class _Settled(NamedTuple):
    """The literals that have been run, and those after them."""

    done: list[Term]
    rest: Resolvent
    succeeds: bool


def hold_back(tree: Stepper, branch: Branch) -> bool:
    """Whether the first literal is a constraint that has been dealt with."""
    context, store = tree.context, tree.store
    goal, before = constraint_of(context, store, branch.literal.term), context.counts.steps
    if goal is None or context.held_in_vain > max(STEPS_IN_VAIN, before // 4):
        return False
    found, mark = variables(goal), store.mark()
    given = [var for var in found if not store.is_fresh(var)]
    if len(given) > 1 or given == found:
        return False
    settled = _attempt(tree, branch, goal, given)
    if settled and settled.succeeds and not given:
        tree.advance(branch, "evaluate", settled.rest)
        return True
    values = {var: store.deref(var) for var, _ in store.bound_since(mark[0])}
    store.undo(mark)
    if settled and not given:
        tree.fail(branch)
    elif not (settled and _give_result(tree, branch, given[0], settled, values)):
        context.held_in_vain += context.counts.steps - before
        return False
    return True


def _attempt(tree: Stepper, branch: Branch, goal: Struct, given: list[Var]) -> _Settled | None:
    """Its bindings stay in the store. The run-time variables that are `given` are held too."""
    searcher = Propagating(tree.context, tree.store)
    for var in given:
        searcher.store.hold(var, goal)
    done, rest = list[Term](), branch.resolvent
    with suppress(Undecided, Unsolved):
        while rest is not None and rest is not branch.until and not has_cut(rest[0].term):
            literal, rest = rest
            done.append(literal.term)
            succeeds = searcher.run(literal.term)
            if not (succeeds and searcher.store.holds_any()):
                return _Settled(done, rest, succeeds)
    return None


def _give_result(
    tree: Stepper, branch: Branch, result: Var, settled: _Settled, values: dict[Var, Term]
) -> bool:
    """What holds for a held variable holds for an integer, or for a plain unbound variable:

    F #= 5*G, fact(4, G)          ( Plain -> F = 120, G = 24 ; F #= 5*G, fact(4, G) )
    """
    store = tree.store
    original = store.resolve(conjoin(settled.done))
    values = {var: values[var] for var in variables(original) if var in values}
    # What only one branch knows is lost to the later literals.
    lost = values.keys() - variables(store.resolve(settled.done[0]))
    later = (store.resolve(each.term) for each in islice(literals_of(settled.rest), NEAR))
    if Struct in map(type, values.values()) or not lost.isdisjoint(variables(*later)):
        return False
    quick = code_of(store.expose(conjoin(equation(*pair) for pair in values.items())))
    has_attributes = Struct(RESERVED + "attvar", (result,))
    is_plain = If(
        [Struct("var", (result,))],
        [If([has_attributes], [FAIL], [])],
        [Struct("integer", (result,))],
    )
    slow = code_of(store.expose(original))
    tree.emit(branch, [If([is_plain], quick if settled.succeeds else [FAIL], slow)])
    tree.advance(branch, "keep", settled.rest)
    return True
