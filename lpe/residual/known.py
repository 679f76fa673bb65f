"""What is certain at one point of a residual body, and the tests that this decides."""

from __future__ import annotations

from collections.abc import Hashable

from lpe.program.builtins import may_raise
from lpe.program.knowledge import (
    ANY,
    ATOMIC,
    COMPOUND,
    FLOAT,
    INTEGER,
    NONVAR,
    NUMBER,
    TYPE_TESTS,
    UNBOUND,
    kind_of,
    kinds_after,
    ruled_out,
)
from lpe.residual.ranges import (
    EQUAL,
    EVERY_NUMBER,
    GREATER,
    LESS,
    UNORDERED,
    Range,
    between,
    compared,
    mirrored,
)
from lpe.terms import (
    Float,
    Int,
    Struct,
    Substitution,
    Term,
    Var,
    resolve,
    symbol,
    unifiable,
    variables,
)

OPEN = ANY + 1
"""A bit beside the kinds: the term may have variables in it."""
UNKNOWN = ANY | OPEN
FREE = UNBOUND | OPEN
"""The mode of an argument that is unbound and shares with nothing."""

COMPARISONS = {
    "<": LESS,
    "=:=": EQUAL,
    ">": GREATER,
    "=<": LESS | EQUAL,
    ">=": GREATER | EQUAL,
    "=\\=": LESS | GREATER | UNORDERED,
}

_NOT_RATIONAL = INTEGER | FLOAT

REMEMBERED = 8
"""Failed identity tests that may yet show two terms to be apart for good."""


class Known:
    """A variable that is not in `modes` is fresh. Everything but `differing` stays true however
    the variables are bound later on."""

    def __init__(self) -> None:
        self.modes: dict[Var, int] = {}
        self.replaced: Substitution = {}
        """Variables that later goals no longer mention: after `X = a`, `p(X)` is `p(a)`."""
        self.values: dict[Var, Struct] = {}
        """After `X = f(Y)`, `X` stays, so that no goal builds the term again."""
        self.holders: dict[Term, Term] = {}
        """For a compound term, or a pure computation, a variable that holds it already."""
        self.excluded: dict[Var, frozenset[Hashable]] = {}
        """Symbols that a variable will never have."""
        self.relations: dict[tuple[Term, Term], int] = {}
        self.ranges: dict[Term, Range] = {}
        """Each holds if its variable is a number, and not `random(9)`, say."""
        self.apart: set[tuple[Term, Term]] = set()
        """Pairs that will never unify."""
        self.differing: list[tuple[Term, Term]] = []
        """Pairs that are not identical, until the next binding."""

    def copy(self) -> Known:
        other = Known.__new__(Known)
        other.__dict__ = {name: table.copy() for name, table in vars(self).items()}
        return other

    def become(self, other: Known) -> None:
        self.__dict__ = other.__dict__

    def current(self, term: Term) -> Term:
        same = term.ground or not self.replaced or (type(term) is Var and term not in self.replaced)
        return term if same else resolve(term, self.replaced)

    def is_fresh(self, var: Var) -> bool:
        return var not in self.modes

    def kind(self, term: Term) -> int:
        return self.modes.get(term, FREE) & ANY if type(term) is Var else kind_of(term)

    def mode(self, term: Term) -> int:
        """The kind, and `OPEN` unless the term is ground."""
        if type(term) is Var:
            return self.modes.get(term, UNKNOWN)
        if term.ground:
            return kind_of(term)
        closed = all(not self.modes.get(var, OPEN) & OPEN for var in variables(term))
        return kind_of(term) | (0 if closed else OPEN)

    def within(self, term: Term, kinds: int) -> bool:
        return not self.kind(term) & ~kinds

    def touch(self, *terms: Term) -> None:
        for var in variables(*terms):
            self.modes.setdefault(var, UNKNOWN)

    def narrow(self, term: Term, mode: int) -> None:
        """Being unbound does not last, so a mode that allows it says nothing."""
        if type(term) is Var:
            mode &= self.modes.get(term, UNKNOWN)
            if mode & NONVAR and not mode & UNBOUND:
                self.modes[term] = mode if mode & COMPOUND else mode & ANY
        elif not mode & OPEN:
            for var in variables(term):
                self.narrow(var, NONVAR)

    def may_unify(self, left: Term, right: Term) -> bool:
        if (left, right) in self.apart or (right, left) in self.apart:
            return False
        for var, other in (left, right), (right, left):
            if type(var) is not Var or var not in self.modes:
                continue
            if symbol(other) in self.excluded.get(var, ()):
                return False
            if (
                type(other) is Int
                and var in self.ranges
                and not self.range(var).outcomes(self.range(other)) & EQUAL
            ):
                return False
            if not (self.modes[var] & UNBOUND or self.kind(other) & (self.kind(var) | UNBOUND)):
                return False
        left, right = self.value(left), self.value(right)
        return type(left) is Var or type(right) is Var or unifiable(left, right)

    def value(self, term: Term) -> Term:
        value = self.values.get(term) if type(term) is Var else None
        return term if value is None else self.current(value)

    def decide(self, test: Struct) -> bool | None:
        name, args = test.name, test.args
        if len(args) == 1 and name in TYPE_TESTS:
            kind = self.kind(args[0])
            return (
                None
                if kind & TYPE_TESTS[name] and kind & ~TYPE_TESTS[name]
                else bool(kind & TYPE_TESTS[name])
            )
        if len(args) == 1 and name == "ground":
            return None if self.mode(args[0]) & OPEN else True
        if len(args) == 2 and name in ("==", "\\=="):
            if args[0] == args[1]:
                return name == "=="
            if args in self.differing or args[::-1] in self.differing or not self.may_unify(*args):
                return name != "=="
        if len(args) == 2 and name in COMPARISONS and self._are_numbers(*args):
            possible = self._relation(*args)
            if not possible & COMPARISONS[name] or not possible & ~COMPARISONS[name]:
                return bool(possible & COMPARISONS[name])
        return None

    def learn(self, test: Struct, holds: bool) -> None:
        """Takes in the outcome of a test that binds nothing, or the failure of an equation."""
        name, args = test.name, test.args
        if len(args) == 1 and name in TYPE_TESTS:
            self.narrow(args[0], OPEN | kinds_after(name, holds))
        elif len(args) == 1 and name == "ground" and holds:
            self.narrow(args[0], NONVAR)
        elif len(args) != 2:
            return
        elif name in ("==", "\\==") and holds == (name == "=="):
            var, other = args if type(args[0]) is Var else args[::-1]
            if type(var) is Var and var is not other and var not in variables(other):
                self.identify(var, other)
        elif name in ("==", "\\=="):
            self.differing = [*self.differing, (args[0], args[1])][-REMEMBERED:]
        elif name in COMPARISONS:
            self._learn_order(args[0], args[1], COMPARISONS[name] if holds else ~COMPARISONS[name])
        for left, right in self.differing:
            modes = self.mode(left), self.mode(right)
            closed = not (modes[0] | modes[1]) & OPEN
            if closed or any(not a & ~ATOMIC and not b & UNBOUND for a, b in (modes, modes[::-1])):
                self.separate(left, right)

    def _learn_order(self, left: Term, right: Term, outcomes: int) -> None:
        for var, limit, order in (left, right, outcomes), (right, left, mirrored(outcomes)):
            if type(limit) is Int or (type(limit) is Float and self.within(var, _NOT_RATIONAL)):
                self.bound(var, compared(order, limit.value))
        if self._are_numbers(left, right):
            self.relations[left, right] = self._relation(left, right) & outcomes

    def bound(self, term: Term, limits: Range) -> None:
        if type(term) is Var:
            self.ranges[term] = self.ranges.get(term, EVERY_NUMBER) & limits

    def range(self, term: Term) -> Range:
        if type(term) is Float:
            return compared(EQUAL, term.value)
        return self.range_of_integer(term) or self.ranges.get(term, EVERY_NUMBER)

    def range_of_integer(self, term: Term) -> Range | None:
        if type(term) is Int:
            return between(term.value, term.value)
        if type(term) is Var and self.within(term, INTEGER):
            return between(*self.ranges.get(term, EVERY_NUMBER).integers)
        return None

    def separate(self, left: Term, right: Term) -> None:
        """The terms do not unify, and so never will."""
        if not any(map(self.is_fresh, variables(left, right))):
            self.apart.add((left, right))
        if (found := ruled_out(left, right, self)) is not None:
            var, key = found
            self.excluded[var] = self.excluded.get(var, frozenset()) | {key}

    def identify(self, var: Var, term: Term) -> None:
        """The two are now the same term. A variable or a constant takes the variable's place."""
        mode = self.modes.get(var, UNKNOWN)
        self.touch(var, term)
        self.narrow(term, mode)
        self.narrow(var, self.mode(term))
        if type(term) is Struct:
            self.values[var] = term
            self.holders.setdefault(term, var)
        else:
            if type(term) is Var and var in self.values:
                self.values.setdefault(term, self.values[var])
            self.replaced[var] = term

    def _are_numbers(self, *operands: Term) -> bool:
        """Any other operand could be `random(9)`, and have another value next time."""
        return all(
            self.within(operand, NUMBER)
            or (type(operand) is Struct and not may_raise(operand, self))
            for operand in operands
        )

    def _relation(self, left: Term, right: Term) -> int:
        possible = self.relations.get((left, right), LESS | EQUAL | GREATER | UNORDERED)
        if (right, left) in self.relations:
            possible &= mirrored(self.relations[right, left])
        # A rational is rounded to be compared with a float, so their bounds prove nothing.
        exact = self.within(left, _NOT_RATIONAL) and self.within(right, _NOT_RATIONAL)
        if exact or self.within(left, INTEGER) or self.within(right, INTEGER):
            possible &= self.range(left).outcomes(self.range(right))
        return possible
