"""Whether residual code is a mere test: it has one answer at most, and binds nothing.

Variables that the code is the first to mention are its own, and it may bind those. `P = X/Y, X > 0`
is such a test where `nonvar(P)` holds, and so that is its *demand*.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lpe.engine.code import Code, If, Instruction, Meta, equation, goals_in
from lpe.program.builtins import RESERVED, Builtin
from lpe.program.knowledge import ANY, ATOMIC, NONVAR, UNBOUND, Knowledge, kind_of
from lpe.terms import (
    CUT,
    FAIL,
    CallableTerm,
    Constant,
    Struct,
    Term,
    Var,
    indicator,
    symbol,
    variables,
)

_RESULTS = {
    ("is", 2): 0,
    ("compare", 3): 0,
    ("atom_length", 2): 1,
    ("string_length", 2): 1,
    ("arg", 3): 2,
    ("get_dict", 3): 2,
    ("between", 3): 2,
}
"""The one argument that each may bind, once it has been told which part to select."""
_COPY = RESERVED + "duplicate_term", 2
_COLLECTORS = ("findall", "aggregate_all")

Builtins = Callable[[CallableTerm], Builtin | None]


def is_semidet(code: Code, builtin: Builtins) -> bool:
    """It has one answer at most."""
    for each in code:
        if type(each) is If:
            certain = not each.soft and is_semidet(each.then + each.otherwise, builtin)
        elif isinstance(each, CallableTerm) and each is not CUT and (row := builtin(each)):
            certain = row.semidet or (row.selects and isinstance(each.args[0], Constant))
        else:
            certain = False
        if not certain:
            return False
    return True


def binds_nothing(code: Code, builtin: Builtins) -> bool:
    return all(row is not None and not row.binds for row in map(builtin, goals_in(code)))


def undone(test: Code) -> Code:
    """`\\+ \\+ Test`, which makes a mere test of any code."""
    return [If([If(test, [FAIL], [])], [FAIL], [])]


class Place(NamedTuple):
    """A part of what a variable holds, reached through these symbols and argument positions."""

    var: Var
    path: tuple[tuple[str, int, int], ...] = ()


class Demand(NamedTuple):
    """The term at the place, if there is one, is of this kind: `NONVAR` or `ATOMIC`."""

    place: Place
    kind: int

    def as_test(self) -> Instruction:
        var, opening = self.place.var, Code()
        for name, arity, at in self.place.path:
            parts = tuple(Var() for _ in range(arity))
            opening += [Struct("nonvar", (var,)), equation(var, Struct(name, parts))]
            var = parts[at]
        test = Struct("nonvar" if self.kind == NONVAR else "atomic", (var,))
        return If(opening, [test], []) if opening else test


def demands(code: Code, knowledge: Knowledge, builtin: Builtins) -> list[Demand] | None:
    """What must hold before the code for it to be a mere test. None if nothing would do."""
    walk = _Walk(knowledge, builtin)
    try:
        walk.block(code, False)
    except _MayBind:
        return None
    return walk.demands


def guard_of(needs: list[Demand]) -> Code:
    return [demand.as_test() for demand in dict.fromkeys(needs)]


class _MayBind(Exception):
    """Or may have a second answer."""


@dataclass
class _Walk:
    """`kinds` has the variables met so far, and `places` those of them that name a given part."""

    knowledge: Knowledge
    builtin: Builtins
    demands: list[Demand] = field(default_factory=list)
    kinds: dict[Var, int] = field(default_factory=dict)
    places: dict[Var, Place] = field(default_factory=dict)

    def block(self, code: Code, once: bool) -> None:
        """`once`: it is in a condition, which drops its other answers."""
        for each in code:
            if type(each) is If and not each.soft:
                self._choice(each, once)
            elif type(each) is Meta and each.name in _COLLECTORS:
                self._collected(each)
            elif not isinstance(each, CallableTerm) or not (row := self.builtin(each)):
                raise _MayBind
            elif type(each) is Struct:
                self._goal(each, row, once)
            elif row.binds or not row.semidet:
                raise _MayBind

    def _choice(self, test: If, once: bool) -> None:
        yes, no = (replace(self, kinds={**self.kinds}, places={**self.places}) for _ in range(2))
        if test.then != [FAIL]:  # A negation undoes whatever it binds.
            yes.block(test.condition, True)
            yes.block(test.then, once)
        no.block(test.otherwise, once)
        self._meet(*(var for var in (*yes.kinds, *no.kinds) if var not in self.kinds))

    def _collected(self, meta: Meta) -> None:
        """What its goal binds is undone."""
        _, _, result, *end = meta.args
        if end or not isinstance(result, Term) or not self._is_new(result):
            raise _MayBind
        self._meet(*goals_in([meta]))

    def _goal(self, goal: Struct, row: Builtin, once: bool) -> None:
        key, args = indicator(goal), goal.args
        if key == ("=", 2):
            return self._unify(*args)
        selected = row.selects and isinstance(args[0], Constant)
        result = args[_RESULTS[key]] if key in _RESULTS else None
        if key == ("between", 3) and not (once and self._is_new(args[2])):
            self._require(args[2], NONVAR)
        elif not (row.semidet or selected or once):
            raise _MayBind
        elif result is not None and not row.selects:
            if not self._is_new(result):
                self._require(result, NONVAR)  # It is atomic, so then it is only compared.
        elif result is not None and selected and self._is_new(result):
            pass
        elif key == _COPY and all(map(self._is_new, variables(args[1]))):
            self._meet(args[1])
        elif row.binds:
            closed = all(self._is_new(var) or self._is(var, ATOMIC) for var in variables(goal))
            if not (closed and row.only_computes):
                raise _MayBind
        self._meet(goal)
        for arg, kind in zip(args, row.kinds_after, strict=False):
            if type(arg) is Var and not kind & UNBOUND:
                self.kinds[arg] &= kind

    def _unify(self, left: Term, right: Term) -> None:
        if self._is_new(right) or type(left) is not Var:
            left, right = right, left
        if type(left) is not Var:
            if type(left) is Struct and type(right) is Struct and symbol(left) == symbol(right):
                for pair in zip(left.args, right.args, strict=True):
                    self._unify(*pair)
        elif self._is_new(left):
            self._meet(right)
            self.kinds[left] = self._kind(right)
            if place := self._place(right):
                self.places[left] = place
        elif type(right) is Var:
            left, right = (right, left) if self._is(right, ATOMIC) else (left, right)
            self._require(left, ATOMIC)
            self._require(right, NONVAR)
        else:
            self._require(left, NONVAR)
            if type(right) is Struct:
                self._open(self._place(left), right)

    def _open(self, whole: Place | None, pattern: Struct) -> None:
        for at, arg in enumerate(pattern.args):
            self.kinds[part := Var()] = ANY
            if whole:
                step = pattern.name, len(pattern.args), at
                self.places[part] = Place(whole.var, (*whole.path, step))
            self._unify(part, arg)

    def _require(self, term: Term, kind: int) -> None:
        if self._is(term, kind):
            return
        if type(term) is not Var or not (place := self._place(term)):
            raise _MayBind
        self.demands.append(Demand(place, kind))
        self.kinds[term] = self._kind(term) & kind

    def _meet(self, *terms: Term) -> None:
        for var in variables(*terms):
            self.kinds[var] = ANY if self._is_new(var) else self._kind(var)

    def _is_new(self, term: Term) -> bool:
        return type(term) is Var and term not in self.kinds and self.knowledge.is_fresh(term)

    def _kind(self, term: Term) -> int:
        if type(term) is not Var:
            return kind_of(term)
        return self.kinds[term] if term in self.kinds else self.knowledge.kind(term)

    def _is(self, term: Term, kind: int) -> bool:
        return not self._kind(term) & ~kind

    def _place(self, term: Term) -> Place | None:
        if type(term) is not Var:
            return None
        return self.places.get(term) if self.knowledge.is_fresh(term) else Place(term)
