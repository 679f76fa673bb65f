"""Whistles that count or measure along a branch, instead of relating two goals."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass
from itertools import islice, pairwise

from lpe.engine.record import Alarm
from lpe.strategies.signature import signature_of
from lpe.strategies.whistles import VISIT, Criterion, Selected, argument_sizes, charge
from lpe.terms import Int, Number, Struct, Term, Var, symbol
from lpe.terms.embedding import same_symbol


@dataclass(frozen=True)
class Never(Criterion):
    """No whistle: the baseline that shows why one is needed. Only the budget ends a loop."""

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        return None


@dataclass(frozen=True)
class Always(Criterion):
    """Every goal is stopped, or generalised: the baseline at the other end."""

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        return Alarm("the whistle always blows", next(iter(earlier), None))


@dataclass(frozen=True)
class DepthBound(Criterion):
    """The branch has `depth` steps."""

    depth: int = 8

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        charge(goal, 1)
        if goal.depth < self.depth:
            return None
        return Alarm(f"its branch has reached depth {self.depth}", next(iter(earlier), None))


@dataclass(frozen=True)
class SamePredicate(Criterion):
    """`times` earlier goals have the goal's predicate."""

    times: int = 1

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        found = list(islice(earlier, self.times))
        charge(goal, len(found))
        if not found or len(found) < self.times:
            return None
        return Alarm("its predicate has come up too often", found[0])


@dataclass(frozen=True)
class TermSize(Criterion):
    """The size has not fallen since the nearest goal with that predicate.

    The simplest well-founded order. An accumulator that grows as the input shrinks defeats it.
    """

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        charge(goal, 1)
        nearest = next(iter(earlier), None)
        if nearest is None or goal.term.size < nearest.term.size:
            return None
        return Alarm("its size has not fallen", nearest)


@dataclass(frozen=True)
class WellFounded(Criterion):
    """No set of argument positions, refined as it goes, still shrinks.

    After Martens and De Schreye. The measure starts as the size of all arguments. Where it fails to
    fall, the arguments that grew are dropped, and what is left must fall at every step.
    """

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        chain = [goal, *earlier]
        steps = list(pairwise(map(argument_sizes, reversed(chain))))
        measured = list(range(len(steps[0][0]))) if steps else []
        charge(goal, VISIT * len(steps))
        while True:
            charge(goal, len(steps) * len(measured))
            stuck = next(
                ((a, b) for a, b in steps if sum(b[at] - a[at] for at in measured) >= 0), None
            )
            if stuck is None:
                return None
            refined = [at for at in measured if stuck[1][at] <= stuck[0][at]]
            if refined == measured:
                return Alarm("no set of its arguments keeps shrinking", chain[1])
            measured = refined


@dataclass(frozen=True)
class Mixtus(Criterion):
    """`maxrec` earlier goals have the same shape down to `max_depth`, and are no larger below.

    The loop prevention of Sahlin's Mixtus, as ECCE has it with `max_depth=2`. Only sizes count
    where the goal has a variable, a symbol that is not in the program, or a number other than an
    integer of magnitude under `maxfinite`.
    """

    maxrec: int = 2
    max_depth: int = 4
    maxfinite: int = 7

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        alike = list(islice((other for other in earlier if self._alike(other, goal)), self.maxrec))
        if not alike or len(alike) < self.maxrec:
            return None
        return Alarm("earlier goals have its shape, and are no larger", alike[0])

    def _alike(self, earlier: Selected, later: Selected) -> bool:
        charge(later, VISIT)
        known = signature_of(later).symbols
        stack = [(a, b, 0) for a, b in zip(earlier.atoms, later.atoms, strict=True)]
        while stack:
            a, b, depth = stack.pop()
            charge(later, 2)
            if a.size > b.size:
                return False
            if depth >= self.max_depth or (depth and self._is_open(b, known)):
                continue
            if not same_symbol(a, b):
                return False
            if type(a) is Struct and type(b) is Struct:
                stack += [(x, y, depth + 1) for x, y in zip(a.args, b.args, strict=True)]
        return True

    def _is_open(self, term: Term, known: Container[Hashable]) -> bool:
        if type(term) is Int:
            return abs(term.value) >= self.maxfinite
        return isinstance(term, Var | Number) or symbol(term) not in known
