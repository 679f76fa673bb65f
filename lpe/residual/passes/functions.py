"""Copies of predicates that compute their results from their other arguments, or else fail.

    sum(leaf(X), X).                           sum(leaf(X), X).
    sum(node(L, R), S) :-                      sum(node(L, R), S) :-
        sum(L, A), sum(R, B), S is A+B.            nonvar(L), sum(L, A), nonvar(R), sum(R, B),
                                                   integer(A), integer(B), S is A+B.

Such a copy binds nothing that it is given, leaves no new variable in its results, and cannot raise.
If it succeeds, the predicate has just that answer. Its failure says nothing.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from lpe.engine.code import Code, If, Instruction, Or, equation
from lpe.engine.origins import inheriting
from lpe.program.builtins import may_raise
from lpe.program.knowledge import INTEGER
from lpe.residual.choices import keys_of
from lpe.residual.known import COMPARISONS, Known
from lpe.residual.passes.turns import may_explode
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    calls_in,
    is_call,
    sides,
    size_of,
)
from lpe.terms import Struct, Term, Var, indicator, variables

LARGEST = 200
"""Goals in the predicates that are copied for one purpose."""
_TESTS = {("integer", 1), *((name, 2) for name in COMPARISONS)}


class NoFunction(Exception):
    """It may have several answers or an effect, or it needs a value before it has one."""


def clauses(code: Code) -> list[Code]:
    return code[0].branches if len(code) == 1 and type(code[0]) is Or else [code]


def switches(predicate: Predicate) -> list[int]:
    """The places of the arguments whose outermost symbol picks one clause."""
    keys = [keys_of(clause) for clause in clauses(predicate.body)]
    symbols = ({each.get(var) for each in keys} - {None} for var in predicate.params)
    return [at for at, found in enumerate(symbols) if len(found) == len(keys)]


class Copier:
    """Makes new predicates from old ones. `names` has each by its source and its kind."""

    def __init__(self, residual: Residual) -> None:
        self.residual = residual
        self.names: dict[tuple[str, Hashable], str] = {}
        self._size = 0

    def general(self, call: Struct) -> Struct:
        params = self.residual.predicates[call.name].params
        return Struct(call.name, tuple(Var(var.name) for var in params))

    def declare(self, key: tuple[str, Hashable], params: tuple[Term, ...]) -> Predicate:
        source = self.residual.predicates[key[0]]
        new = Predicate(variables(*params), [], source.node)
        new.fused, self.names[key] = source.fused, self.residual.add(new)
        return new

    def body(self, call: Struct) -> Code:
        callee = self.residual.predicates[call.name]
        self._size += size_of(callee.body)
        # One that is still being made has no body.
        if self._size > LARGEST or not callee.body or callee.head is not None:
            raise NoFunction
        return called_with(callee, call.args)


class Functions(Copier):
    def call(self, goal: Struct, results: tuple[int, ...]) -> Code:
        """The call of the copy that has its results in those places, behind the test under which
        an index picks its clause."""
        source, key = self.residual.predicates[goal.name], (goal.name, results)
        switch = [at for at in switches(source) if at not in results][:1]
        if not switch and len(clauses(source.body)) > 1:
            raise NoFunction
        if key not in self.names:
            general = self.general(goal)
            copy = self.declare(key, general.args)
            data, holes = ({copy.params[at] for at in places} for places in (switch, results))
            start = _Flow(self, {*copy.params} - holes, data, set(), holes)
            copy.body = [Or([start.copy().clause(each) for each in clauses(self.body(general))])]
        tests = (Struct("nonvar", (goal.args[at],)) for at in switch)
        return [*tests, Struct(self.names[key], goal.args)]


@dataclass
class _Flow:
    """Follows one clause. The `given` variables have their values, and may be read but not bound.
    The `data` among them come from the term that picked the clause, and only those may be taken
    apart. A `promised` one is bound to a term that is not complete yet. None of the `holes` may be
    left: later calls could pass a value through one, and so depend on their order."""

    functions: Functions
    given: set[Var]
    data: set[Var]
    promised: set[Var]
    holes: set[Var]

    def copy(self) -> _Flow:
        return _Flow(self.functions, {*self.given}, {*self.data}, {*self.promised}, {*self.holes})

    def clause(self, code: Code) -> Code:
        """Operands are tested ahead of the calls, so that a try on floats ends at the first."""
        at = next((at for at, each in enumerate(code) if is_call(each)), len(code))
        start = self._guarded(code[:at])
        tests = [Struct("integer", (var,)) for var in self.data]
        rest = self._guarded(code[at:])
        if self.holes:
            raise NoFunction
        return inheriting(start + sorted(rest, key=lambda each: each not in tests), code)

    def _guarded(self, code: Code) -> Code:
        return inheriting([goal for each in code for goal in self._goal(each)], code)

    def _goal(self, goal: Instruction) -> Code:
        if type(goal) is If and not goal.soft and not any(calls_in([goal])):
            return self._choice(goal)
        if type(goal) is not Struct:
            raise NoFunction
        if pair := sides(goal):
            return self._equation(*pair)
        if is_call(goal):
            results = tuple(at for at, arg in enumerate(goal.args) if self._is_new(arg))
            self._read(*(arg for at, arg in enumerate(goal.args) if at not in results))
            for at in results:
                self._give(goal.args[at])
            return self.functions.call(goal, results)
        if indicator(goal) != ("is", 2):
            return [*self._operands(goal), goal]
        tests = self._integers(goal.args[1])
        self._give(goal.args[0], goal.args[1])
        return [*tests, goal]

    def _choice(self, test: If) -> Code:
        """If it has a quick path for integers, only that is taken."""
        if all(type(e) is Struct and indicator(e) == ("integer", 1) for e in test.condition):
            return self._guarded(inheriting(test.condition + test.then, test.then))
        tests = [each for goal in test.condition for each in self._operands(goal)]
        other = self.copy()
        choice = If(test.condition, self._guarded(test.then), other._guarded(test.otherwise))
        self.promised |= other.promised | (self.given ^ other.given)
        self.given &= other.given
        self.data &= other.data
        self.holes |= other.holes
        return [*tests, choice]

    def _operands(self, test: Instruction) -> Code:
        """The guard under which the test cannot raise, and no later binding changes its outcome."""
        if type(test) is not Struct or indicator(test) not in _TESTS:
            raise NoFunction
        return [each for arg in test.args for each in self._integers(arg)]

    def _integers(self, expression: Term) -> Code:
        self._read(expression)
        known = Known()
        known.modes = dict.fromkeys(variables(expression), INTEGER)
        if may_raise(expression, known) or may_explode(expression, self.given - self.data):
            raise NoFunction
        return [Struct("integer", (var,)) for var in known.modes]

    def _equation(self, left: Term, right: Term) -> Code:
        if self._is_new(right):
            left, right = right, left
        if left in self.data:
            return self._match(left, right)
        self._give(left, right)
        return [equation(left, right)]

    def _match(self, term: Term, pattern: Term) -> Code:
        if type(pattern) is Var:
            self._give(pattern, term)
            return [equation(pattern, term)]
        parts = {Var(): arg for arg in pattern.args} if type(pattern) is Struct else {}
        self.given.update(parts)
        self.data.update(parts)
        shell = Struct(pattern.name, tuple(parts)) if type(pattern) is Struct else pattern
        inner = [goal for pair in parts.items() for goal in self._match(*pair)]
        return [Struct("nonvar", (term,)), equation(term, shell), *inner]

    def _give(self, var: Term, value: Term | None = None) -> None:
        parts = [] if value is None else variables(value)
        if type(var) is not Var or not self._is_new(var) or var in parts:
            raise NoFunction
        (self.given if self.given.issuperset(parts) else self.promised).add(var)
        self.holes = self.holes.union(parts) - self.given - {var}
        if value is not None and self.data.issuperset(parts):
            self.data.add(var)

    def _read(self, *terms: Term) -> None:
        if not self.given.issuperset(variables(*terms)):
            raise NoFunction

    def _is_new(self, term: Term) -> bool:
        return type(term) is Var and term not in self.given and term not in self.promised
