"""Which terms code that lpe cannot see may change in place.

A plug-in's clause, or a goal that a query supplies, could call `setarg/3` on anything. To expect
that of all it gets would leave nothing static. State that is meant to be changed has a plain form,
and is then treated like any other mutable term:

    p(Goal, R) :- S = count(0), call(Goal, S), arg(1, S, R).

A *record* has one functor wherever it flows, is no list or operator term, holds no term of its own
kind, and is no part of the goal. Programs, grammars and other static data are none.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from lpe.program import builtins
from lpe.program.analysis.graphs import reachable
from lpe.program.calls import goals_of, is_known
from lpe.program.clauses import Clause
from lpe.program.database import Database
from lpe.program.flow import Flow, Region, data_of
from lpe.program.hazards import Hazards
from lpe.program.loading.opacity import subjects
from lpe.program.opacity import OPEN, Opaque
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.terms import CONS, CallableTerm, Indicator, Struct, Term, indicator, subterms, variables


def lent_records(reach: Reach, goals: Sequence[Term], code: Iterable[Clause]) -> Hazards:
    """`reach` is of the generated `code`. A record that is not in it has been handed to nobody."""
    database = reach.database
    if reach.unknown is None and not reach.is_open and not _changes_terms(database.program):
        return Hazards()
    records = Lending(database, goals, reach.unknown is not None).records
    parts = (part for clause in code if records for part in subterms(clause.term))
    built = (indicator(part) for part in parts if type(part) is Struct)
    return Hazards(lent=frozenset(records.keys() & built))


def _changes_terms(program: Program) -> bool:
    """Whether any of its code does, which a caller may then run on the goal's answers."""
    return any((b := builtins.lookup(key)) and b.hazard == "mutation" for key in program.functors)


class Lending(Flow):
    """`records` has the terms of the text that may be so changed, by their functors. Only the
    user's own clauses are followed, and unknown goals pass nothing on."""

    def __init__(self, database: Database, goals: Sequence[Term], calls_unknown: bool) -> None:
        self.database, self._opened = database, False
        self._handed: list[Term] = []
        self._hooks: list[CallableTerm] = []
        self._asserted: set[Indicator] = set()
        self._start(goals, [])
        handed = self._handed if calls_unknown else []
        handed += [a for call in self._hooks if self._is_for_plugins(call) for a in call.args]
        terms: dict[Region, list[Struct]] = {}
        for term, region in self._cells.values():
            if type(term) is Struct:
                terms.setdefault(region.root, []).append(term)
        # A term that is written in the call itself is not seen again.
        regions = [self.region(var) for var in variables(*handed)]
        regions += [_elements(region) for region in regions]
        if _changes_terms(database.program):
            # Of the answers, only what is made in one place and passed on can come to be copied.
            answers = reachable(map(self.region, variables(*goals)), _fields)
            regions += [region for region in answers if len(terms.get(region, ())) == 1]
        parts = (part for goal in goals for part in subterms(goal))
        static = {self.region(part) for part in parts if type(part) is Struct}
        self.records: dict[Indicator, list[Struct]] = {}
        for region in dict.fromkeys(regions):
            if region not in static and _is_record(region, found := terms.get(region, [])):
                self.records.setdefault(indicator(found[0]), []).append(found[0])

    def mark(self, flow: Flow, functors: Collection[Indicator]) -> None:
        """Makes these records mutable in a flow of the same goals."""
        for key in functors:
            for term in self.records.get(key, ()):
                flow.region(term).mutable = True

    def _is_for_plugins(self, call: CallableTerm) -> bool:
        """A dynamic predicate that the program fills is a table of its own."""
        key = indicator(call)
        found = self.database.definition(key)
        is_filled = bool(self.database.clauses(key)) or (found and found.key in self._asserted)
        return bool(found and found.opaque & Opaque.MULTIFILE) or not is_filled

    def _goal(self, goal: Term) -> None:
        if not isinstance(goal, CallableTerm):
            return
        database, key = self.database, indicator(goal)
        found = database.definition(key)
        if found is None and builtins.lookup(key) is None and not database.clauses(key):
            self._handed += goal.args
        elif found and found.origin == "user":
            self._hooks += [goal] if found.opaque & OPEN else []
            super()._goal(goal)
        elif key in (("=", 2), ("arg", 3)):
            super()._goal(goal)
        elif goal.name in ("assert", "asserta", "assertz") and goal.args:
            self._asserted.update(each for _, each in subjects(goal, ""))
        else:
            modes = database.modes(goal)
            if not all(is_known(inside) for inside, _ in goals_of(goal, modes)):
                self._handed += data_of(goal, modes)
            self._summary(goal, modes, mutates=False)

    def _blend(self, terms: Iterable[Term], cell: Region | None = None) -> Region:
        return Region()


def _fields(region: Region) -> list[Region]:
    return [field.root for field in region.fields.values()]


def _elements(region: Region) -> Region:
    return region.fields.get((CONS, 2, 0), region).root


def _is_record(region: Region, terms: list[Struct]) -> bool:
    plain = len({*map(indicator, terms)}) == 1 and terms[0].name.isidentifier()
    return plain and region not in reachable(_fields(region), _fields)
