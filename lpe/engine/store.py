"""What is known on one branch of an SLD tree.

A variable is *fresh* until residual code mentions it. A fresh variable is certainly unbound, so
binding it is only bookkeeping. Any other is a *run-time* variable, which may hold anything: binding
it also gives an equation, which stays in its place in the residual. That one rule is why no
binding ever moves to the left of a goal that could notice.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from lpe.engine.code import equation
from lpe.engine.identity import Identities
from lpe.program.knowledge import ANY, UNBOUND, kind_of
from lpe.terms import Struct, Substitution, Term, Var, resolve, symbol, unifiable, variables


class Learnt(NamedTuple):
    """About a run-time variable: its possible kinds, the outermost symbols that it cannot have,
    and the residual call that it was last an argument of, as a `Parameter` of the record."""

    kind: int = ANY
    excluded: frozenset[Hashable] = frozenset()
    origin: object = None


NOTHING = Learnt()
Mark = tuple[int, int]
WALK = 16
"""Walking over this many compound terms takes about as long as a step."""
LONG_TERM = 4 * WALK
"""Resolving a term of up to so many symbols is not charged."""


class Unsolved(Exception):
    """The unifier is a cyclic term, or could wake a suspended goal: it is left to run time."""


@dataclass
class _Resolved:
    """The `value` of a term under the first `count` bindings, until one of `unbound` is bound."""

    term: Term
    value: Term
    rebuilt: dict[int, Term]
    count: int

    @cached_property
    def unbound(self) -> list[Var]:
        return variables(self.value)


class Store:
    def __init__(self, wakeups: bool = False) -> None:
        self.bindings: Substitution = {}
        self.facts: dict[Var, Learnt] = {}
        self.wakeups = wakeups
        self.identities = Identities(self.bindings)
        self._trail: list[tuple[Var, Learnt | None]] = []
        self._bound: list[Var] = []
        self._postponed: list[tuple[Var, Term]] | None = None
        self._walked = 0
        self._latest = Moment(self, None)
        self._resolved: dict[int, _Resolved] = {}
        """Long terms by their `id`, oldest first."""

    def moment(self) -> Moment:
        if self._latest.count < len(self.bindings):
            self._latest = Moment(self, self._latest)
        return self._latest

    def mark(self) -> Mark:
        return len(self.bindings), len(self._trail)

    def undo(self, mark: Mark) -> None:
        bindings, trail = self.bindings, self._trail
        bound, learnt = mark
        while len(bindings) > bound:
            bindings.popitem()
        while self._latest.count > bound:
            self._latest = self._latest.leave()
        while self._resolved and next(reversed(self._resolved.values())).count > bound:
            self._resolved.popitem()
        while len(trail) > learnt:
            var, old = trail.pop()
            if old is None:
                del self.facts[var]
            else:
                self.facts[var] = old

    def bound_since(self, count: int) -> tuple[tuple[Var, Term], ...]:
        return tuple(islice(reversed(self.bindings.items()), len(self.bindings) - count))[::-1]

    def deref(self, term: Term) -> Term:
        while type(term) is Var and term in self.bindings:
            term = self.bindings[term]
        return term

    def resolve(self, term: Term) -> Term:
        """A long term is remembered, since an interpreter looks at its environment many times."""
        term = self.deref(term)
        if term.ground or type(term) is Var:
            return term
        known = self._resolved.get(id(term))
        if known is not None and self.bindings.keys().isdisjoint(known.unbound):
            self.identities.carry_over(known.rebuilt)
            return known.value
        value, rebuilt = self.walk(term)
        if len(rebuilt) > LONG_TERM:
            self._resolved.pop(id(term), None)
            self._resolved[id(term)] = _Resolved(term, value, rebuilt, len(self.bindings))
        return value

    def walk(self, term: Term) -> tuple[Term, dict[int, Term]]:
        """The term with its bindings filled in, and what has become of each part."""
        rebuilt: dict[int, Term] = {}
        value = resolve(term, self.bindings, rebuilt)
        self.identities.carry_over(rebuilt)
        if value.size > LONG_TERM:
            self._walked += len(rebuilt)
        return value, rebuilt

    def effort(self) -> int:
        """The steps that the long walks since the last call are worth. A loop that builds ever
        longer terms is slow in few steps, and fuel and budgets must see that."""
        steps, self._walked = self._walked // WALK, 0
        return steps

    def charge(self, compounds: int) -> None:
        self._walked += compounds

    def _reaches(self, term: Term, var: Var) -> bool:
        """The occurs check."""
        stack, seen = [term], set()
        while stack and (term := self.deref(stack.pop())) is not var:
            if type(term) is Struct and not term.ground and id(term) not in seen:
                seen.add(id(term))
                stack += term.args
        self._walked += len(seen)
        return term is var

    def is_fresh(self, var: Var) -> bool:
        return var not in self.facts

    def kind(self, term: Term) -> int:
        term = self.deref(term)
        if type(term) is not Var:
            return kind_of(term)
        return self.facts[term].kind if term in self.facts else UNBOUND

    def learn(self, var: Var, facts: Learnt) -> None:
        self._trail.append((var, self.facts.get(var)))
        self.facts[var] = facts

    def narrow(self, term: Term, kind: int) -> None:
        """Notes that a term is of one of these kinds. Being unbound does not last."""
        var = self.deref(term)
        if type(var) is Var and var in self.facts:
            kind &= self.facts[var].kind
            if kind and not kind & UNBOUND:
                self.learn(var, self.facts[var]._replace(kind=kind))

    def exclude(self, var: Var, key: Hashable) -> None:
        old = self.facts[var]
        self.learn(var, old._replace(excluded=old.excluded | {key}))

    def expose(self, term: Term) -> Term:
        """The term as residual code will have it. Its variables are fresh no longer."""
        term = self.resolve(term)
        for var in variables(term):
            if var not in self.facts:
                self.learn(var, NOTHING)
        return term

    def passed(self, term: Term) -> Term:
        """As `expose`, for data: a part that a run-time variable holds is not built again."""
        return self.identities.named(self.expose(term))

    def bind(self, var: Var, value: Term) -> None:
        """With no equation. What the variable held on another branch, it holds no longer."""
        self.identities.release(var)
        self.bindings[var] = value

    def unify(self, left: Term, right: Term, *, in_place: bool = False) -> list[Struct] | None:
        """The equations left for run time, or None on failure, after which the caller undoes.
        With `wakeups` there may be none, unless they will stand `in_place` of this unification."""
        self._start(in_place)
        return self._equations() if self._unify(left, right) else None

    def unify_head(
        self, head: Term, goal: Term, renaming: Substitution, *, in_place: bool = False
    ) -> list[Struct] | None:
        """As `unify`, for a clause's head, whose variables are collected in `renaming`."""
        self._start(in_place)
        return self._equations() if self._unify_parts((head,), (goal,), renaming) else None

    def _start(self, in_place: bool) -> None:
        self._bound = []
        self._postponed = [] if in_place and self.wakeups else None

    def _unify_parts(
        self, patterns: tuple[Term, ...], terms: tuple[Term, ...], renaming: Substitution
    ) -> bool:
        bindings = self.bindings
        for at, pattern in enumerate(patterns):
            term = terms[at]
            while type(term) is Var and term in bindings:
                term = bindings[term]
            if type(pattern) is Var and pattern not in renaming:
                renaming[pattern] = self.identities.built(term) if term.ground else term
                if type(term) is Var and term.name == "_":
                    term.name = pattern.name
            elif type(pattern) is Struct and type(term) is Struct and not pattern.ground:
                same = pattern.name == term.name and len(pattern.args) == len(term.args)
                if not (same and self._unify_parts(pattern.args, term.args, renaming)):
                    return False
            elif pattern is not term and not self._unify(term, instantiate(pattern, renaming)):
                return False
        return True

    def _equations(self) -> list[Struct] | None:
        if self._postponed:
            return [_joined(self._postponed)]
        if self._bound and self.wakeups:
            raise Unsolved
        equations = []
        for var in self._bound:
            equations.append(equation(var, self.passed(var)))
            self.identities.hold(var)
        return equations

    def _unify(self, left: Term, right: Term) -> bool:
        stack, seen = [(left, right)], set()
        while stack:
            a, b = stack.pop()
            a, b = self.deref(a), self.deref(b)
            if a is b:
                continue
            if type(b) is Var and (type(a) is not Var or self._yields(b, a)):
                a, b = b, a
            if type(a) is Var:
                if type(b) is Struct and not b.ground and self._reaches(b, a):
                    if unifiable(self.resolve(left), self.resolve(right)):
                        raise Unsolved
                    return False
                if a in self.facts:
                    if not self._admits(self.facts[a], b):
                        return False
                    if self._postponed is not None:
                        self._postponed.append((a, self.passed(b)))
                        continue
                    self._bound.append(a)
                self.bind(a, self.identities.built(b))
            elif type(a) is Struct and type(b) is Struct:
                if a.name != b.name or len(a.args) != len(b.args):
                    return False
                if (id(a), id(b)) not in seen:
                    seen.add((id(a), id(b)))
                    self._walked += len(seen) > WALK
                    stack += zip(a.args[::-1], b.args[::-1], strict=True)
            elif a != b:
                return False
        return True

    def _yields(self, var: Var, other: Var) -> bool:
        """Whether `var = other` binds `var`. A fresh variable goes first, as that needs no
        equation; then one of which nothing is known, as that loses nothing."""
        return var not in self.facts or (other in self.facts and self.facts[var] is NOTHING)

    def _admits(self, facts: Learnt, value: Term) -> bool:
        if type(value) is not Var:
            return bool(facts.kind & kind_of(value)) and symbol(value) not in facts.excluded
        other = self.facts[value]
        kind = facts.kind & other.kind
        self.learn(value, Learnt(kind, facts.excluded | other.excluded, other.origin))
        return bool(kind)


def _joined(pairs: list[tuple[Var, Term]]) -> Struct:
    """One unification, which wakes goals when and in the order that the original's does."""
    if len(pairs) == 1:
        return equation(*pairs[0])
    return equation(*(Struct("v", side) for side in zip(*pairs, strict=True)))


def is_joined(equations: list[Struct]) -> bool:
    return any(type(each.args[0]) is not Var for each in equations)


class Moment:
    """A store's bindings as they once were. Resolving every call as it is selected would cost its
    size at each step, and most calls are never looked at. So this keeps only the way back."""

    __slots__ = ("added", "count", "previous", "store", "undone")

    def __init__(self, store: Store, previous: Moment | None) -> None:
        self.store, self.previous, self.undone = store, previous or self, False
        self.count = len(store.bindings)
        self.added = store.bound_since(self.previous.count)

    def leave(self) -> Moment:
        self.undone = True
        return self.previous

    def resolve(self, term: Term) -> Term:
        bindings, shared, own = self.store.bindings, self, Substitution()
        while shared.undone:
            own.update(shared.added)
            shared = shared.previous
        later = [bindings.popitem() for _ in range(len(bindings) - shared.count)]
        bindings.update(own)
        resolved, _ = self.store.walk(term)
        for _ in own:
            bindings.popitem()
        bindings.update(reversed(later))
        return resolved


class StoreView:
    """A store as strategies see it: they can ask, and cannot bind."""

    __slots__ = ("deref", "is_fresh", "kind", "resolve")

    def __init__(self, store: Store) -> None:
        self.deref, self.resolve = store.deref, store.resolve
        self.is_fresh, self.kind = store.is_fresh, store.kind


def instantiate(term: Term, renaming: Substitution) -> Term:
    """A clause's term under `renaming`, which gains a new variable for each one not yet met."""
    if term.ground:
        return term
    if type(term) is Var:
        value = renaming.get(term)
        if value is None:
            value = renaming[term] = Var(term.name)
        return value
    assert type(term) is Struct
    args = []
    for arg in term.args:
        if type(arg) is Var and arg in renaming:
            arg = renaming[arg]
        elif not arg.ground:
            arg = instantiate(arg, renaming)
        args.append(arg)
    return Struct(term.name, tuple(args))
