"""Orders on goals. The survey is Leuschel and Bruynooghe, "Logic program specialisation through
partial deduction: control issues", TPLP 2002."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from lpe.strategies.whistles import Order, Selected, charge
from lpe.terms import Number, Term, is_instance, is_variant, subterms, symbol


def strictly_more_general(general: Term, specific: Term) -> bool:
    return is_instance(specific, general) and not is_instance(general, specific)


@dataclass(frozen=True)
class IsVariant(Order):
    """An earlier goal is the same up to renaming. It catches only exact loops."""

    reason = "it is a variant of an earlier goal"

    def precedes(self, earlier: Selected, later: Selected) -> bool:
        return is_variant(earlier.term, later.term)

    def cost(self, earlier: Selected, later: Selected) -> int:
        return later.term.size if earlier.term.size == later.term.size else 1


@dataclass(frozen=True)
class IsInstance(Order):
    """An earlier goal is at least as general. It misses ground terms that grow."""

    reason = "it is an instance of an earlier goal"

    def precedes(self, earlier: Selected, later: Selected) -> bool:
        return is_instance(later.term, earlier.term)

    def cost(self, earlier: Selected, later: Selected) -> int:
        return earlier.term.size if earlier.term.size <= later.term.size else 1


@dataclass(frozen=True)
class NotMoreGeneral(Order):
    """The goal is not strictly more general than an earlier one. From ECCE.

    It terminates because a term has finitely many generalisations.
    """

    reason = "it is not strictly more general than an earlier goal"

    def precedes(self, earlier: Selected, later: Selected) -> bool:
        return not strictly_more_general(later.term, earlier.term)


@dataclass(frozen=True)
class TagBags(Order):
    """An earlier goal has the same set of tags, and no more of them.

    From the supercompilers of Mitchell and Bolingbroke, where a tag is a place in the source. Here
    literals are tagged by their place, and terms by their symbols; all numbers share one tag.
    """

    reason = "an earlier goal has the same tags, and no more of them"

    def precedes(self, earlier: Selected, later: Selected) -> bool:
        return (
            earlier.term.size <= later.term.size
            and _places(earlier) == _places(later)
            and self._symbols(earlier) == self._symbols(later)
        )

    def cost(self, earlier: Selected, later: Selected) -> int:
        return 1

    def _symbols(self, goal: Selected) -> set[Hashable]:
        parts = list(subterms(goal.term))
        charge(goal, len(parts))
        return {Number if isinstance(part, Number) else symbol(part) for part in parts}


def _places(goal: Selected) -> set[Hashable]:
    return {site and (id(site.clause), site.index) for site in goal.sites}
