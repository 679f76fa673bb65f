"""The growing tip of a branch of an SLD tree, and its end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lpe.engine.code import Code
from lpe.engine.goals import Moded
from lpe.engine.record import BodyLiteral, Call, Parameter, Resolvent, Step
from lpe.engine.store import NOTHING, Store
from lpe.program.rules import Site
from lpe.terms import Term, Var

Placed = Sequence[tuple[Term, Site | None]]


class Branch:
    """It is `nested` inside a condition, a negation or a meta-call, where it must reach `until`
    without branching. `recorded` counts the bindings that its steps have noted."""

    def __init__(
        self, resolvent: Resolvent, step: Step, before: Call | None, recorded: int
    ) -> None:
        self.resolvent = resolvent
        self.step = step
        self.before = before
        self.recorded = recorded
        self.code: Code = []
        self.until: Resolvent = None
        self.nested = False
        self.open = True

    @property
    def literal(self) -> BodyLiteral:
        """The leftmost literal."""
        assert self.resolvent is not None
        return self.resolvent[0]

    @property
    def rest(self) -> Resolvent:
        assert self.resolvent is not None
        return self.resolvent[1]

    def fork(self) -> Branch:
        return Branch(self.resolvent, self.step, self.before, self.recorded)


class Exit(NamedTuple):
    """A success leaf: the code that ends there, and the values of the inputs and outputs."""

    code: Code
    state: Moded
    origins: dict[Var, Parameter]
    holders: dict[int, Var]


def prepend(goals: Placed, parent: Call | None, rest: Resolvent) -> Resolvent:
    for goal, site in reversed(goals):
        rest = BodyLiteral(goal, site, parent), rest
    return rest


def origin_of(store: Store, var: Var) -> Parameter | None:
    origin = store.facts.get(var, NOTHING).origin
    return origin if isinstance(origin, Parameter) else None
