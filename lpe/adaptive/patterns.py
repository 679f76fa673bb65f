"""From sampled calls to patterns: the most specific generalisation of all, and its refinements."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from lpe.terms import (
    CONS,
    NIL,
    Atom,
    CallableTerm,
    Struct,
    Term,
    Var,
    is_variant,
    match,
    msg,
    symbol,
    variant_key,
)

EVIDENCE = 8
"""Different calls that must agree on a piece of data before it is taken as static."""
LEAST_SHARE = 0.01
"""Of the samples, for a group to get a pattern."""
LEAST_COVERAGE = 0.5


class Sample(NamedTuple):
    """One call. `slot` names it in the worker."""

    slot: int
    call: CallableTerm


class Pattern(NamedTuple):
    """A goal without repeated variables, and the samples that are instances of it."""

    goal: CallableTerm
    samples: Sequence[Sample]


class PatternFinder:
    """`names` are the atoms that the program mentions. Any other constant, and every number and
    string, is *data*, which is unlikely to steer the program."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = names

    def common(self, samples: Sequence[Sample], data: bool = False) -> Pattern:
        calls: list[Term] = [sample.call for sample in samples]
        goal = self._linear(reduce(msg, calls), data)
        assert isinstance(goal, Atom | Struct)
        return Pattern(goal, samples)

    def refinements(self, pattern: Pattern, most: int) -> list[Pattern]:
        """Up to `most` disjoint instances, the most frequent first. The samples are split at the
        outermost places where they take a few symbols; failing that, constant data is kept."""
        rows = [(sample, match(pattern.goal, sample.call) or {}) for sample in pattern.samples]
        groups, split_at = [rows], None
        for depth, var in sorted(_places(pattern.goal), key=lambda place: place[0]):
            if split_at is not None and depth > split_at:
                break
            finer: dict[Hashable, list[tuple[Sample, dict[Var, Term]]]] = {}
            for number, group in enumerate(groups):
                for row in group:
                    finer.setdefault((number, self._symbol(row[1][var])), []).append(row)
            frequent = sorted(finer.values(), key=len, reverse=True)[:most]
            frequent = [group for group in frequent if len(group) >= LEAST_SHARE * len(rows)]
            if len(finer) > len(groups) and sum(map(len, frequent)) >= LEAST_COVERAGE * len(rows):
                groups, split_at = frequent, depth
        found = [self.common([sample for sample, _ in group]) for group in groups]
        if split_at is None:
            varied = len({variant_key(sample.call) for sample in pattern.samples}) >= EVIDENCE
            found = [self.common(pattern.samples, data=varied)]
        return [
            each
            for each in found
            if match(pattern.goal, each.goal) is not None
            and not is_variant(each.goal, pattern.goal)
        ]

    def _symbol(self, term: Term) -> Hashable:
        return None if self._is_data(term) else symbol(term)

    def _is_data(self, term: Term) -> bool:
        if type(term) is Atom:
            return term is not NIL and term.name not in self.names
        return type(term) is not Struct

    def _linear(self, term: Term, data: bool) -> Term:
        """Recursion is safe here: the worker cuts samples down to a few hundred symbols."""
        if type(term) is Struct:
            return Struct(term.name, tuple([self._linear(arg, data) for arg in term.args]))
        return Var() if type(term) is Var or (self._is_data(term) and not data) else term


def _places(goal: Term) -> Iterator[tuple[int, Var]]:
    """The variables with their depths. The elements of one list are equally deep."""
    stack = [(0, goal)]
    while stack:
        depth, term = stack.pop()
        if type(term) is Var:
            yield depth, term
        elif type(term) is Struct:
            for at, arg in reversed(list(enumerate(term.args))):
                cell = term.name == CONS and at == 1 and type(arg) is Struct
                stack.append((depth if cell else depth + 1, arg))
