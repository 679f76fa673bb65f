"""Goals as global control sees them, and the patterns in which they succeed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property

from lpe.engine.identity import kept_apart
from lpe.engine.sealing import Sealed
from lpe.program.control import skeleton
from lpe.program.rules import Site
from lpe.terms import (
    Struct,
    Substitution,
    Term,
    Var,
    list_items,
    match,
    msg,
    substitute,
    subterms,
    symbol,
    variables,
    variant_key,
)


class Moded(Sealed):
    """A term, and which of its variables are fresh: unbound, and shared with nothing outside."""

    def __init__(self, term: Struct, fresh: Iterable[Var] = ()) -> None:
        self.term = term
        self.fresh = frozenset(fresh)

    @cached_property
    def variables(self) -> tuple[Var, ...]:
        return tuple(variables(self.term))

    def still_fresh(self, image: Substitution) -> set[Var]:
        """Those variables of a more general term that stand for a fresh variable, and alone."""
        uses = Counter(var for value in image.values() for var in variables(value))
        return {var for var, value in image.items() if value in self.fresh and uses[value] == 1}

    def covers(self, other: Moded) -> Substitution | None:
        """The substitution that gives `other`, if all that is said here holds for it."""
        image = match(self.term, other.term)
        if image is None or (self.fresh and not self.fresh <= other.still_fresh(image)):
            return None
        return image

    def stands_for(self, other: Moded) -> bool:
        """Whether it covers `other`, and takes no two of its compound terms for one."""
        return self.covers(other) is not None and kept_apart(self.term, other.term) is self.term

    def join(self, other: Moded) -> Moded:
        """The most specific generalisation."""
        if self.stands_for(other):
            return self
        term = kept_apart(kept_apart(msg(self.term, other.term), self.term), other.term)
        assert type(term) is Struct
        mine, theirs = (side.still_fresh(match(term, side.term) or {}) for side in (self, other))
        return Moded(term, mine & theirs)


class Goal(Moded):
    """A conjunction to specialise; an atom is a conjunction of one.

    `term` holds the atoms as its arguments, so that orders and `msg` apply to it directly. The
    `outputs` are the fresh variables that the caller goes on to use. `excluded` has, for some
    run-time variables, outermost symbols that earlier tests have ruled out.
    """

    def __init__(
        self,
        atoms: Sequence[Term],
        sites: Sequence[Site | None] = (),
        fresh: Iterable[Var] = (),
        outputs: Iterable[Var] = (),
        excluded: Mapping[Var, frozenset[Hashable]] | None = None,
    ) -> None:
        super().__init__(Struct("goal", tuple(atoms)), fresh)
        self.atoms = self.term.args
        self.sites = tuple(sites) or (None,) * len(atoms)
        used = set(outputs)
        self.outputs = tuple(var for var in self.variables if var in used)
        self.inputs = tuple(var for var in self.variables if var not in self.fresh)
        self.excluded: Mapping[Var, frozenset[Hashable]] = dict(excluded or {})

    @cached_property
    def skeleton(self) -> tuple[Hashable, ...]:
        """Goals are comparable if they agree in this: the same predicates, in the same order."""
        return tuple(map(skeleton, self.atoms))

    @cached_property
    def key(self) -> Hashable:
        """The same for two goals exactly if they are variants, with the same modes."""
        outputs = set(self.outputs)
        modes = [(v in self.fresh, v in outputs, self.excluded.get(v)) for v in self.variables]
        return variant_key(self.term), tuple(modes)

    def covers(self, other: Moded) -> Substitution | None:
        assert isinstance(other, Goal)
        image = super().covers(other)
        if image is None:
            return None
        if any(image[var] in other.outputs for var in self.fresh.difference(self.outputs)):
            return None
        if all(other.rules_out(image[var], keys) == keys for var, keys in self.excluded.items()):
            return image
        return None

    def rules_out(self, term: Term, keys: frozenset[Hashable]) -> frozenset[Hashable]:
        """Those of the symbols that `term`, a part of this goal, cannot have."""
        if type(term) is Var:
            return keys & self.excluded.get(term, frozenset())
        return keys - {symbol(term)}

    def generalized(self, term: Term, *others: Goal) -> Goal | None:
        """`term` as a goal, with the modes that hold for this goal and the others. None if it is
        not a generalisation of them all, with the same predicates."""
        if type(term) is not Struct or Goal(term.args).skeleton != self.skeleton:
            return None
        for goal in (self, *others):
            term = kept_apart(term, goal.term)
        assert type(term) is Struct
        fresh, outputs = set(variables(term)), set()
        excluded: dict[Var, frozenset[Hashable]] = {}
        for goal in (self, *others):
            image = match(term, goal.term)
            if image is None:
                return None
            fresh &= goal.still_fresh(image)
            outputs |= {var for var in fresh if image[var] in goal.outputs}
            if goal is self:
                excluded = {
                    var: self.excluded[value]
                    for var, value in image.items()
                    if type(value) is Var and value in self.excluded
                }
            excluded = {var: goal.rules_out(image[var], keys) for var, keys in excluded.items()}
        excluded = {var: keys for var, keys in excluded.items() if keys}
        return Goal(term.args, self.sites, fresh, outputs & fresh, excluded)


def is_open_list(term: Term) -> bool:
    """A list with an unknown tail, and nothing static in its first cells but their shape."""
    return type(list_items(term)[1]) is Var and not any(part.ground for part in subterms(term))


class Success:
    """A success pattern: the structure that every answer gives to a goal's outputs.

    The pattern's arguments are the goal's inputs and then its outputs. The caller builds `values`
    for itself, so the version returns only the `results`, the parts that vary.
    """

    def __init__(self, goal: Goal, pattern: Moded) -> None:
        count = len(goal.inputs)
        new = {var: Var(var.name) for var in pattern.variables}
        args = [substitute(arg, new) for arg in pattern.term.args]
        args[:count] = [arg if type(arg) is Var else Var() for arg in args[:count]]
        pattern = self.pattern = Moded(
            Struct("exit", tuple(args)), map(new.__getitem__, pattern.fresh)
        )
        self.values = pattern.term.args[count:]
        self.inputs = {
            value: position
            for position, value in reversed(list(enumerate(pattern.term.args[:count])))
            if type(value) is Var
        }
        self.results = tuple(
            var
            for var in variables(*self.values)
            if var not in self.inputs and var not in pattern.fresh
        )

    @staticmethod
    def unknown(goal: Goal) -> Success:
        """The pattern that says nothing."""
        holes = tuple(Var(var.name) for var in goal.inputs + goal.outputs)
        return Success(goal, Moded(Struct("exit", holes)))
