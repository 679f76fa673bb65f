"""Which terms code that lpe cannot see may change in place.

A plug-in's clause, or a goal that a query supplies, could call `setarg/3` on anything. To expect
that of all it gets would leave nothing static. State that is meant to be changed has a plain form,
and is then treated like any other mutable term:

    p(Goal, R) :- S = count(0), call(Goal, S), arg(1, S, R).

A *record* has one functor wherever it flows, is no list, operator term or goal, holds no term of
its own kind, and is no part of the goal. Programs, grammars and other static data are none.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from lpe.program import builtins
from lpe.program.analysis.graphs import reachable
from lpe.program.calls import goals_of, is_known
from lpe.program.clauses import Clause
from lpe.program.control import subgoals
from lpe.program.database import Database
from lpe.program.flow import Flow, Region, data_of, shares_terms
from lpe.program.hazards import Hazards
from lpe.program.loading.directives import unqualified
from lpe.program.loading.opacity import subjects
from lpe.program.opacity import OPEN, Opaque
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.terms import (
    CONS,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    indicator,
    list_items,
    subterms,
    variables,
)

_STORING = {("b_setval", 2), ("nb_linkval", 2)}
"""They put the term itself where any code finds it."""
_TEXT = ("atom", "string", "number", "char", "text", "sub_")
"""How the names of the built-ins for text begin."""


def lent_records(reach: Reach, goals: Sequence[Term], code: Iterable[Clause]) -> Hazards:
    """`reach` is of the generated `code`. A record that is not in it has been handed to nobody."""
    database = reach.database
    if reach.unknown is None and not reach.is_open and not _changes_terms(database.program):
        return Hazards()
    records = Lending(database, goals, reach.unknown is not None).records
    parts = (part for clause in code if records for part in _data_in(clause))
    built = {part.name for part in parts if type(part) is Struct}
    return Hazards(lent=frozenset(key for key in records if key[0] in built))


def _data_in(clause: Clause) -> Iterator[Term]:
    goals = (clause.head, *subgoals(clause.guard or TRUE), *subgoals(clause.body))
    args = (arg for goal in goals if type(goal) is Struct for arg in goal.args)
    return (part for arg in args for part in subterms(arg))


def _changes_terms(program: Program) -> bool:
    """Whether any of its code does, which a caller may then run on the goal's answers."""
    return any((b := builtins.lookup(key)) and b.hazard == "mutation" for key in program.functors)


class Lending(Flow):
    """`records` has the terms of the text that may be so changed, by their functors. Only the
    user's own clauses join regions, and unknown goals pass nothing on."""

    def __init__(self, database: Database, goals: Sequence[Term], calls_unknown: bool) -> None:
        self.database, self._opened = database, False
        self._handed: list[Term] = []
        self._closures: list[Term] = []
        self._mixed: list[list[Region]] = []
        """The data of each library goal, which may pass any part of it to any other."""
        self._made: list[tuple[Term, Indicator]] = []
        self._hooks: list[CallableTerm] = []
        self._asserted: set[Indicator] = set()
        self._start(goals, [])
        handed, closures = (self._handed, self._closures) if calls_unknown else ([], [])
        handed += [a for call in self._hooks if self._is_for_plugins(call) for a in call.args]
        written = [(t, indicator(t)) for t, _ in self._cells.values() if type(t) is Struct]
        terms: dict[Region, list[tuple[Term, Indicator]]] = {}
        for term, key in written + self._made:
            terms.setdefault(self.region(term), []).append((term, key))
        called = {self.region(unqualified(each, "")[0]) for each in closures}
        # A term that is written in the call itself is not seen again.
        starts = [self.region(var) for var in variables(*handed, *closures)]
        regions = [region for region in self._within_reach(starts) if region not in called]
        if _changes_terms(database.program):
            # Of the answers, only what is made in one place and passed on can come to be copied.
            answers = reachable(map(self.region, variables(*goals)), _fields)
            regions += [region for region in answers if len(terms.get(region, ())) == 1]
        parts = (part for goal in goals for part in subterms(goal))
        static = {self.region(part) for part in parts if type(part) is Struct}
        program = database.program
        self.records: dict[Indicator, list[Term]] = {}
        for region in dict.fromkeys(regions):
            found = terms.get(region, [])
            if region not in static and _is_record(region, {key for _, key in found}):
                term, key = found[0]
                # `X mod 3` and `holds(G)`, in an interpreter's rules, are code.
                if not (program.syntax.is_operator(key[0]) or key in program.predicates):
                    self.records.setdefault(key, []).append(term)

    def _within_reach(self, starts: list[Region]) -> list[Region]:
        """With their parts, and the terms that a library goal may have put there."""
        others: dict[Region, list[Region]] = {}
        for data in self._mixed:
            roots = [region.root for region in data]
            for region in {*roots, *map(_elements, roots)}:
                others.setdefault(region, []).extend(roots)
        return reachable(starts, lambda region: _fields(region) + others.get(region, []))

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
            return self._closures.append(goal)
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
            if key in _STORING or not all(is_known(each) for each, _ in goals_of(goal, modes)):
                data = data_of(goal, modes)
                self._handed += data
                self._closures += [arg for arg in goal.args if arg not in data]
            self._made += _made_by(goal)
            before = len(self._mixed)
            self._summary(goal, modes, mutates=False)
            if "//" in modes or not (modes or _passes_terms(key)):  # Tokens are text too.
                del self._mixed[before:]

    def _blend(self, terms: Iterable[Term], cell: Region | None = None) -> Region:
        self._mixed.append([*map(self.region, terms)])
        return Region()


def _fields(region: Region) -> list[Region]:
    return [field.root for field in region.fields.values()]


def _elements(region: Region) -> Region:
    return region.fields.get((CONS, 2, 0), region).root


def _passes_terms(key: Indicator) -> bool:
    """Whether a library goal may give back a term that it got, as `member/2` does."""
    builtin = builtins.lookup(key)
    if builtin is None:
        return True
    return shares_terms(key, builtin) and not (builtin.effects or key[0].startswith(_TEXT))


def _made_by(goal: CallableTerm) -> list[tuple[Term, Indicator]]:
    """The term that `functor/3` or `=../2` may make, if its name is written. Any arity is 0."""
    key = indicator(goal)
    if key in (("functor", 3), ("compound_name_arity", 3), ("compound_name_arguments", 3)):
        names = [goal.args[1]]
    else:
        names = list_items(goal.args[1])[0][:1] if key == ("=..", 2) else []
    return [(goal.args[0], (name.name, 0)) for name in names if type(name) is Atom]


def _is_record(region: Region, functors: set[Indicator]) -> bool:
    names = {name for name, _ in functors}
    plain = len(names) == 1 and len({key for key in functors if key[1]}) <= 1
    return plain and min(names).isidentifier() and region not in reachable(_fields(region), _fields)
