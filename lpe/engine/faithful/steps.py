"""The steps that extend one branch of an SLD tree: each is recorded, and may emit code."""

from __future__ import annotations

from abc import ABC, abstractmethod

from lpe.engine.code import Code, code_of
from lpe.engine.context import Context
from lpe.engine.costs import code_steps, is_dear, spares_a_dear_goal
from lpe.engine.faithful.branches import Branch, prepend
from lpe.engine.faithful.learning import learn_success
from lpe.engine.record import Action, Decision, Node, Resolvent, Step
from lpe.engine.store import Store
from lpe.program.control import is_control
from lpe.program.rules import Rule, Site
from lpe.terms import (
    FAIL,
    Atom,
    CallableTerm,
    Struct,
    Term,
    conjuncts,
    indicator,
    struct,
)


class Stepper(ABC):
    def __init__(self, context: Context, store: Store) -> None:
        self.context, self.store = context, store
        self._last_called: dict[Site | None, Node | None] = {}
        self.on_trial = 0
        """The scopes around the selected literal that may be unfolded a second time."""

    @abstractmethod
    def solve(self, branch: Branch) -> bool:
        """Extends the branch as far as it goes. True if it reaches its end in one piece."""

    @abstractmethod
    def version(self, name: str) -> Node | None:
        """The one that a call of this name runs, if its code is finished."""

    def advance(
        self,
        branch: Branch,
        action: Action,
        to: Resolvent,
        rule: Rule | None = None,
        label: str = "",
    ) -> None:
        step = Step(to, self.store.bound_since(branch.recorded), rule, label)
        branch.step.action = action
        branch.step.children.append(step)
        branch.step, branch.resolvent, branch.recorded = step, to, len(self.store.bindings)

    def emit(self, branch: Branch, code: Code) -> None:
        branch.code += code
        self.context.counts.emitted += len(code)
        self.context.counts.steps += code_steps(code)

    def emit_goal(self, branch: Branch, goal: CallableTerm, takes_goals: bool) -> None:
        if not takes_goals:
            goal = struct(goal.name, *map(self.store.identities.named, goal.args))
        self.emit(branch, code_of(goal))
        self.context.counts.dear += is_dear(goal)

    def count_call(self, branch: Branch, decision: Decision) -> None:
        """It is dear if it only hands this turn's static data to the version of the last turn."""
        site, version = branch.literal.site, decision.node
        self.context.counts.dear += bool(decision.source) and self._last_called.get(site) is version
        self._last_called[site] = version

    def fail(self, branch: Branch) -> None:
        self.context.note("failure")
        branch.code.append(FAIL)
        branch.open = False

    def keep(self, branch: Branch) -> None:
        """Leaves the first literal to run time, as it is."""
        literal, rest = branch.literal, branch.rest
        goal = self.store.expose(literal.term)
        assert isinstance(goal, Atom | Struct)
        builtin = self.context.database.builtin(indicator(goal))
        self.emit_goal(branch, goal, is_control(goal) or bool(builtin and builtin.meta))
        if builtin is not None and not builtin.succeeds:
            branch.step.action, branch.open = "keep", False
            return
        learn_success(self.context, self.store, goal)
        self.advance(branch, "keep", rest)

    def replace(self, branch: Branch, body: Term) -> None:
        literal, rest = branch.literal, branch.rest
        self.context.counts.dear -= spares_a_dear_goal(literal.term)
        goals = conjuncts(body)
        if goals == [FAIL]:
            return self.fail(branch)
        self.advance(
            branch, "evaluate", prepend([(g, literal.site) for g in goals], literal.parent, rest)
        )
