"""The abstract state inside one clause: a binding type for each variable, and how it came about."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from lpe.offline.annotations import BindingTime, Point, Sources
from lpe.offline.types import (
    DYNAMIC,
    FRESH,
    PARTIAL,
    Type,
    bounded,
    is_static,
    join,
    join_at_run_time,
    leaves_of,
    meet,
    needs_run_time,
    parts_of,
    type_of,
)
from lpe.terms import Struct, Substitution, Term, Var, occurs, resolve, variables


class AbstractValue(NamedTuple):
    """`why` says what made it dynamic. `calculated`: a built-in made it, by arithmetic say."""

    type: Type
    why: str = ""
    sources: Sources = frozenset()
    calculated: bool = False


class Environment:
    """A variable without a value is fresh. `tests` says what decides the tests made so far."""

    def __init__(self) -> None:
        self.values: dict[Var, AbstractValue] = {}
        self.bindings: Substitution = {}
        self.opened: Substitution = {}
        """The static parts of the head that an equation has taken apart, as `L = [K|Ks]` does."""
        self.tests = BindingTime.STATIC

    def branch(self) -> Environment:
        other = Environment()
        other.values, other.bindings = dict(self.values), dict(self.bindings)
        other.opened = self.opened
        return other

    def test(self, control: BindingTime) -> None:
        self.tests = max(self.tests, control)

    def resolve(self, term: Term) -> Term:
        return resolve(term, self.bindings)

    def spelt(self, term: Term) -> Term:
        """The term as it would be if those equations were in the head."""
        return resolve(self.resolve(term), self.opened)

    def open(self, head: Term, left: Term, right: Term) -> None:
        """Notes an equation that has been done."""
        left, right = self.spelt(left), self.spelt(right)
        for var, term in (left, right), (right, left):
            if type(var) is not Var or type(term) is not Struct or var in variables(term):
                continue
            if is_static(self.value(var).type) and var in variables(self.spelt(head)):
                self.opened = {**self.opened, var: term}

    def value(self, term: Term) -> AbstractValue:
        term = self.resolve(term)
        if type(term) is Var:
            return self.values.get(term) or AbstractValue(FRESH)
        parts = [self.values[var] for var in variables(term) if var in self.values]
        type_ = type_of(term, lambda var: self.values[var].type if var in self.values else FRESH)
        return AbstractValue(type_, reason_of(parts), sources_of(parts))

    def unify(self, left: Term, right: Term) -> None:
        left, right = self.resolve(left), self.resolve(right)
        for var, term in (left, right), (right, left):
            if type(var) is Var and var not in self.values and not occurs(var, term, {}):
                self.bindings[var] = term
                return
        values = self.value(left), self.value(right)
        self.match(right, values[0])
        self.match(left, values[1])

    def match(self, term: Term, value: AbstractValue) -> None:
        """Unifies the term with one of which `value` is known, and counts that as a test."""
        self.test(max(self._assign(term, value), default=BindingTime.STATIC))

    def learn(self, term: Term, value: AbstractValue) -> None:
        self._assign(term, value)

    def _assign(self, whole: Term, value: AbstractValue) -> list[BindingTime]:
        tests = []
        stack = [(self.resolve(whole), value.type)]
        while stack:
            term, type_ = stack.pop()
            if type_ == FRESH:
                continue
            if type(term) is not Var:
                tests.append(control_of(type_))
                if type(term) is Struct and not term.ground:
                    stack += zip(term.args, parts_of(type_, term.name, len(term.args)), strict=True)
            elif (old := self.values.get(term)) is None or old.type == FRESH:
                self.values[term] = value._replace(type=type_)
            else:
                tests += control_of(type_), control_of(old.type)
                why, sources = old.why or value.why, old.sources | value.sources
                met = bounded(meet(old.type, type_))
                self.values[term] = old._replace(type=met, why=why, sources=sources)
        return tests

    def merge(self, exits: list[Environment], changed: Iterable[Var], how: Branching) -> None:
        """Takes in what the branches agree on."""
        if len(exits) == 1:
            self.values, self.bindings = exits[0].values, exits[0].bindings
            return
        for var in changed:
            values = [each.value(var) for each in exits]
            before = self.values.get(var)
            if before is not None and FRESH not in leaves_of(before.type):
                if all(value.type == values[0].type for value in values):
                    self.values[var] = before._replace(type=values[0].type)
            elif (value := how.join(values)).type != FRESH:
                self.values[var] = value


class Branching(NamedTuple):
    """With a `point`, a run-time test picks the branch. If that is `split`, each branch goes on by
    itself, and so nothing is lost."""

    point: Point | None = None
    split: bool = False
    why: str = ""

    def join(self, values: list[AbstractValue]) -> AbstractValue:
        types = [value.type for value in values]
        sources = sources_of(values)
        if self.point is not None and (self.split or all(map(is_static, types))):
            sources |= {self.point}
        lossy = self.point is not None and not self.split
        type_ = bounded(reduce(join_at_run_time if lossy else join, types))
        why = reason_of(values) or (self.why if needs_run_time(type_) else "")
        return AbstractValue(type_, why, sources, any(value.calculated for value in values))


def reason_of(values: Iterable[AbstractValue]) -> str:
    return next((value.why for value in values if value.why and needs_run_time(value.type)), "")


def sources_of(values: Iterable[AbstractValue]) -> Sources:
    return frozenset().union(*(value.sources for value in values))


def control_of(type_: Type) -> BindingTime:
    """What decides a test of the outermost symbol."""
    return {DYNAMIC: BindingTime.DYNAMIC, PARTIAL: BindingTime.PARTIAL}.get(
        type_, BindingTime.STATIC
    )
