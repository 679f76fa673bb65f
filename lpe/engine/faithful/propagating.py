"""A static search that goes on past a constraint of CLP(FD), and wakes it later.

Its variables are *held*. They count as run-time variables, so no built-in sees that they are
unbound, or copies them. The difference is that the search may bind them, to integers.

CLP(FD) propagates more than is done here, so SWI-Prolog may have failed already, or have bound a
held variable. But it never rules out a solution. So the search tries every branch that SWI-Prolog
would, and an answer that leaves nothing held is SWI-Prolog's too. Until then, to post a constraint
or to bind a held variable is a supposition, to which no cut may commit.
"""

from __future__ import annotations

from copy import copy
from typing import Any

from lpe.engine.code import equation
from lpe.engine.context import Context
from lpe.engine.faithful.search import Search, Undecided
from lpe.engine.store import NOTHING, Learnt, Store, Unsolved
from lpe.program.builtins.constraints import EVALUATORS, can_wait, propagated
from lpe.program.library import plain_name
from lpe.program.rules import Procedure
from lpe.terms import FAIL, TRUE, CallableTerm, Int, Struct, Term, Var, indicator, variables


def constraint_of(context: Context, store: Store, goal: Term) -> Struct | None:
    """The goal as it now stands, under its plain name, if it can be held."""
    if type(goal) is not Struct or (plain_name(goal.name), len(goal.args)) not in EVALUATORS:
        return None
    builtin = context.database.builtin(indicator(goal))
    if builtin is None or builtin.evaluate is None:
        return None
    plain = Struct(plain_name(goal.name), tuple(map(store.resolve, goal.args)))
    return plain if can_wait(plain) else None


class Holding(Store):
    """It makes its bindings in the `outer` store, which never hears of what is held."""

    def __init__(self, outer: Store) -> None:
        super().__init__()
        self.bindings, self.identities = outer.bindings, outer.identities
        self.facts = dict(outer.facts)
        self._held: list[Var] = []

    def waiting_for(self, var: Var) -> tuple[Struct, ...]:
        """They are kept with the facts, so that backtracking takes them away."""
        constraints = self.facts.get(var, NOTHING).origin
        return constraints if type(constraints) is tuple else ()

    def hold(self, var: Var, *constraints: Struct) -> None:
        self._held.append(var)
        self.charge(len(earlier := self.waiting_for(var)))
        self.learn(var, Learnt(origin=earlier + constraints))

    def holds_any(self) -> bool:
        """Only for an answer that is never backtracked over."""
        while self._held and (self._held[-1] in self.bindings or self.is_fresh(self._held[-1])):
            self._held.pop()
        return bool(self._held)

    def _equations(self) -> list[Struct] | None:
        """Propagates the bindings of a unification. An equation marks it as a supposition."""
        # CLP(FD) raises on any other term, and merges the constraints of two variables.
        if not all(self.waiting_for(v) and type(self.bindings[v]) is Int for v in self._bound):
            raise Unsolved
        for var in self._bound:  # It grows.
            for constraint in self.waiting_for(var):
                self.charge(constraint.size)
                outcome = propagated(self.resolve(constraint))
                if outcome is None:
                    raise Unsolved
                if outcome is FAIL or (type(outcome) is Struct and not self._unify(*outcome.args)):
                    return None
        return [equation(TRUE, TRUE)] if self._bound else []


class Propagating(Search):
    store: Holding

    def __init__(self, context: Context, store: Store) -> None:
        # The run may not know of any wake-ups yet, and these short cuts would not see them.
        context = copy(context)
        context.wakeups, context.glances = True, False
        context.stacks = context.from_tables = None
        fuel = context.strategy.unfold.search
        super().__init__(context, Holding(store), fuel, fuel)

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
        return super()._defined(goal) or self._post(goal)

    def _post(self, goal: CallableTerm) -> Term | None:
        """A constraint is first woken by a variable of its own."""
        store, constraint = self.store, constraint_of(self.context, self.store, goal)
        if constraint is None:
            return None
        found = variables(constraint)
        if not all(store.is_fresh(var) or store.waiting_for(var) for var in found):
            return None
        for var in *found, (posted := Var()):
            store.hold(var, constraint)
        return equation(posted, Int(0))
