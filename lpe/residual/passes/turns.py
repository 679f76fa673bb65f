"""One turn of a loop over a list, made so that it may run before the rest of the list exists.

Up to its recursive call, such a turn binds only variables of its own, cannot fail or raise, and
makes only tests whose outcome no later binding can change. A `guard` sees to that. After a producer
that only unifies, the turn may unify too, whatever that binds and even if it fails.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from lpe.engine.code import Code, If, Instruction
from lpe.engine.origins import inheriting
from lpe.program.builtins import expression_kind, may_raise
from lpe.program.knowledge import ATOMIC, INTEGER, NONVAR, TYPE_TESTS
from lpe.residual.known import COMPARISONS, OPEN, UNKNOWN, Known
from lpe.residual.predicates import Residual, called_with, cuts, is_call, sides, uses
from lpe.residual.simplifier import Mentions, Simplifier
from lpe.terms import Struct, Term, Var, indicator, make_list, subterms, variables

_GROWING, _BOUNDED = {"*", "<<", "^", "**"}, {"mod", "rem", "/\\"}
_TESTS = {INTEGER: "integer", ATOMIC: "atomic", NONVAR: "nonvar"}


class Reader(NamedTuple):
    """A call that gets a list at position `into`. Its `own` arguments are unbound variables that
    no goal before it can reach."""

    call: Struct
    into: int
    own: frozenset[int]

    def reading(self, items: list[Term], tail: Term) -> Struct:
        args = list(self.call.args)
        args[self.into] = make_list(items, tail)
        return Struct(self.call.name, tuple(args))


Continuation = Callable[[Reader], Code]
"""The code to put in place of the call that goes on with the rest of the list."""


class Turn(NamedTuple):
    guard: Code
    code: Code


class Producer(NamedTuple):
    """What the rest of the loop that builds the list is known to do no more than."""

    only_computes: bool
    only_unifies: bool


def early_turn(
    residual: Residual, reader: Reader, item: Term, producer: Producer, then: Continuation
) -> Turn | None:
    """That on a list which starts with `item`."""
    loop, tail = residual.predicates[reader.call.name], Var("Rest")
    if loop.head is not None or cuts(loop.body):
        return None
    args = reader.reading([item], tail).args
    known = Known()
    known.touch(*(arg for at, arg in enumerate(args) if at not in reader.own))
    plain = Simplifier(residual, lambda _, modes: [UNKNOWN] * len(modes))
    body = called_with(loop, args)
    for _ in range(2):  # A condition that the first walk decides leaves equations for the second.
        body = plain.block(body, known.copy(), Mentions(), [Struct("", args)])[0]
    walk = _Walk(residual, dict(known.modes), set(known.modes) - {*variables(item)}, *producer)
    try:
        return Turn(walk.guard, walk.path(body, known, tail, then))
    except _TooEarly:
        return None


def may_explode(expression: Term, carried: set[Var]) -> bool:
    """Whether it multiplies what other turns have computed. The producer may yet fail, and a
    product that the original is then spared could be far too large."""
    parts = [part for part in subterms(expression) if type(part) is Struct]
    grows = any(part.name in _GROWING and carried.intersection(variables(part)) for part in parts)
    return grows and not (type(expression) is Struct and expression.name in _BOUNDED)


class _TooEarly(Exception):
    """The turn needs the rest of the list first, or something could tell that it has not waited."""


@dataclass
class _Walk:
    """`given` has the variables that the guard can test, with the modes that it gives them. The
    `carried` ones depend on earlier turns. With `opens`, the guard may take the item apart.
    With `unifies`, any equation may come early."""

    residual: Residual
    given: dict[Var, int]
    carried: set[Var]
    opens: bool
    unifies: bool
    guard: Code = field(default_factory=list)

    def path(self, code: Code, known: Known, tail: Var, then: Continuation) -> Code:
        out = inheriting([], code)
        for at, each in enumerate(code if uses(code)[tail] == 1 else ()):
            rest = code[at + 1 :]
            if type(each) is If and not each.soft and not rest:
                return inheriting([*out, *self._choice(each, known, tail, then)], code)
            if type(each) is not Struct:
                break
            if is_call(each) and tail in each.args:
                alone = {var for var, count in uses([each]).items() if count == 1}
                own = (i for i, a in enumerate(each.args) if a in alone and known.is_fresh(a))
                reader = Reader(each, each.args.index(tail), frozenset(own))
                return inheriting([*out, *then(reader), *rest], code)
            out += self._goal(each, known)
        raise _TooEarly

    def _choice(self, test: If, known: Known, tail: Var, then: Continuation) -> Code:
        """If the loop has a quick path of its own, as behind `integer/1`, only that is taken."""
        goals = [self._test(each) for each in test.condition]
        kinds = {name: kind for kind, name in _TESTS.items()}
        if all(goal.name in kinds and goal.args[0] in self.given for goal in goals):
            for goal in goals:
                self._require(goal.args[0], kinds[goal.name], known)
            return self.path(test.then, known, tail, then)
        for goal in goals:
            for arg in goal.args:
                if goal.name in COMPARISONS:
                    self._evaluate(arg, known)
                else:
                    self._require(arg, ATOMIC, known)
        self.opens = False  # The guard holds for both branches, which may share a part's variable.
        yes, no = (self.path(block, known.copy(), tail, then) for block in test[1:3])
        return [If(test.condition, yes, no)]

    def _test(self, goal: Instruction) -> Struct:
        names = (*COMPARISONS, *TYPE_TESTS, "==", "\\==", "=")
        if type(goal) is not Struct or goal.name not in names:
            raise _TooEarly
        if not sides(goal) and not self.residual.builtin(goal):
            raise _TooEarly
        return goal

    def _goal(self, goal: Struct, known: Known) -> Code:
        if not sides(goal) and indicator(goal) != ("is", 2):
            raise _TooEarly
        left, right = goal.args
        if type(left) is not Var:
            raise _TooEarly
        if not known.is_fresh(left) and self.unifies and goal.name == "=":
            self.carried.update(variables(right))
            known.touch(goal)
            return [goal]
        if not known.is_fresh(left):
            return self._open(goal, known)
        if goal.name == "is":
            self._evaluate(right, known)
        if not self.carried.isdisjoint(variables(right)):
            self.carried.add(left)
        # `R = [X|T]` leaves `T` its own, unless an early equation may pass `R` on.
        known.touch(left if type(right) is Struct and not self.unifies else goal)
        known.narrow(
            left, expression_kind(right, known) if goal.name == "is" else known.mode(right)
        )
        return [goal]

    def _open(self, goal: Struct, known: Known) -> Code:
        """`X = K-V` binds nothing else if `X` is bound, and so can be a part of the guard."""
        var, pattern = goal.args
        parts = variables(pattern)
        flat = type(pattern) is Struct and list(pattern.args) == parts
        if not (self.opens and goal.name == "=" and flat and all(map(known.is_fresh, parts))):
            raise _TooEarly
        self._require(var, NONVAR, known)
        self.guard.append(goal)
        self.given |= dict.fromkeys(parts, UNKNOWN)
        self.carried.update(parts if var in self.carried else ())
        known.touch(pattern)
        return []

    def _evaluate(self, expression: Term, known: Known) -> None:
        for var in variables(expression):
            self._require(var, INTEGER, known)
        if may_raise(expression, known) or may_explode(expression, self.carried):
            raise _TooEarly

    def _require(self, term: Term, kind: int, known: Known) -> None:
        if known.within(term, kind):
            return
        if type(term) is not Var or term not in self.given:
            raise _TooEarly
        if self.given[term] & ~OPEN & ~kind:
            self.given[term] &= kind | OPEN
            self.guard.append(Struct(_TESTS[kind], (term,)))
        known.narrow(term, kind | OPEN)
