"""A static search that goes on past a goal that suspends, and wakes it when its variable is bound.

A variable that a goal waits for is *held*. It counts as a run-time variable, so no built-in sees
that it is unbound, or copies it. The difference is that the search may bind it.

Coroutines and `dif/2` wake exactly as in SWI-Prolog. CLP(FD) propagates more than is modelled here,
so SWI-Prolog may have failed already, or have bound a held variable. But it never rules out a
solution. So the search tries every branch that SWI-Prolog would, and an answer that leaves nothing
held is SWI-Prolog's too. Until then each step is a supposition, to which no cut may commit.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

from lpe.engine.code import equation
from lpe.engine.context import Context
from lpe.engine.faithful.search import Search, Undecided
from lpe.engine.store import NOTHING, Learnt, Store, Unsolved
from lpe.program.builtins.waiting import COROUTINES, SUSPENSIONS, awaited, is_clpfd, next_step
from lpe.program.library import plain_name
from lpe.program.rules import Procedure
from lpe.terms import TRUE, CallableTerm, Int, Struct, Term, Var, indicator, variables


def suspension(context: Context, store: Store, goal: Term) -> Struct | None:
    """The goal as it now stands, under its plain name, if it is of a kind that can be held back."""
    if type(goal) is not Struct or (plain_name(goal.name), len(goal.args)) not in SUSPENSIONS:
        return None
    builtin = context.database.builtin(indicator(goal))
    if builtin is None or builtin.evaluate is None:
        return None
    return Struct(plain_name(goal.name), tuple(map(store.resolve, goal.args)))


class Holding(Store):
    """It makes its bindings in the `outer` store, which never hears of what is held."""

    def __init__(self, outer: Store, propagates: bool, run: Callable[[Term], bool]) -> None:
        super().__init__()
        self.bindings, self.identities = outer.bindings, outer.identities
        self.facts, self.inputs = dict(outer.facts), set(outer.facts)
        self.propagates, self.run = propagates, run

    def waiting_for(self, var: Var) -> tuple[Struct, ...]:
        """They are kept with the facts, so that backtracking takes them away."""
        goals = self.facts.get(var, NOTHING).origin
        return goals if type(goals) is tuple else ()

    def hold(self, var: Var, *goals: Struct) -> None:
        self.learn(var, Learnt(origin=self.waiting_for(var) + goals))

    def holds_any(self) -> bool:
        return any(var not in self.bindings and var not in self.inputs for var in self.facts)

    def _start(self, in_place: bool) -> None:
        super()._start(in_place)
        self._in_place = in_place

    def _equations(self) -> list[Struct] | None:  # type: ignore[override]
        """Runs the goals that a unification has woken. An equation marks it as a supposition."""
        bound = self._bound
        for var in bound:
            value = self.bindings[var]
            # Aliasing merges attributes, and CLP(FD) raises on all but an integer.
            fits = type(value) is Int if self.propagates else type(value) is not Var
            if var in self.inputs or not fits or (self._in_place and len(bound) > 1):
                raise Unsolved
        if not all(self.run(goal) for var in bound for goal in self.waiting_for(var)):
            return None
        return [equation(TRUE, TRUE)] if bound and self.propagates and self.holds_any() else []


class Suspending(Search):
    """It holds back the goals of CLP(FD) if it `propagates`, and otherwise the other kinds. Never
    both, since propagation could wake a coroutine earlier."""

    store: Holding

    def __init__(self, context: Context, store: Store, fuel: int, propagates: bool) -> None:
        context = copy(context)
        context.wakeups, context.from_tables = True, None
        super().__init__(context, Holding(store, propagates, self.run), fuel, fuel)

    def run(self, goal: Term) -> bool:
        """Whether it has an answer, which then stays in the store. A second one is `Undecided`."""
        self.calls += 1
        if self.calls > self.fuel:
            raise Undecided
        mark, choices, count = self.store.mark(), list[Any](), 0
        for count, _ in enumerate(self._solve([goal], 0, True, choices=choices), 1):
            if count > 1:
                raise Undecided
            if not choices:
                return True
        self.store.undo(mark)
        return bool(count) and any(self._solve([goal], 0, True))

    def _defined(self, goal: CallableTerm) -> Term | Procedure | None:
        return super()._defined(goal) or self._suspend(goal)

    def _suspend(self, goal: CallableTerm) -> Term | None:
        """To wake a goal is to call it again, until its evaluator knows what it comes to."""
        store, known = self.store, suspension(self.context, self.store, goal)
        if known is None or type(goal) is not Struct or is_clpfd(known) != store.propagates:
            return None
        seen = known.args[:1] if known.name in COROUTINES else known.args
        if not store.inputs.isdisjoint(variables(*seen)):
            return None
        if (body := next_step(known)) is not None:
            return body
        if not (watched := awaited(known)):
            return None
        for var in watched:
            others = store.waiting_for(var)
            if {known.name, *(plain_name(other.name) for other in others)} >= COROUTINES:
                return None  # They wake by kind, and not in turn.
            if known.name in COROUTINES or not any(other is goal for other in others):
                store.hold(var, goal)
        if not store.propagates:
            return TRUE
        store.hold(posted := Var())  # To post a constraint may fail, so it is a supposition too.
        return equation(posted, Int(0))
