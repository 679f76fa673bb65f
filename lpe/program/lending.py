"""Which terms code that lpe cannot see may change in place.

A plug-in's clause, or a goal that a query supplies, could call `setarg/3` on anything that it gets:

    p(Goal, R) :- S = count(0), call(Goal, S), arg(1, S, R).

So a *record* such as `count(0)` is treated like any other mutable term. Two things keep that from
making run-time values of an interpreter's data. The record must reach unseen code in the generated
clauses too, where closures and library calls have been unfolded. And what steers the program is
no record: the lists that it walks, and the syntax that it dispatches on.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from lpe.program import builtins
from lpe.program.analysis.graphs import cycles, reachable
from lpe.program.clauses import Clause
from lpe.program.control import subgoals
from lpe.program.database import Database
from lpe.program.flow import Flow, Region
from lpe.program.hazards import Hazards
from lpe.program.loading.directives import unqualified
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.program.unseen import Unseen, has_letters, parts_of
from lpe.syntax.reserved import split_name
from lpe.terms import (
    CONS,
    Atom,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    list_items,
    subterms,
    variables,
)

UNNAMED = ""
"""Stands for the name of a term that a library goal makes."""
_MAKERS = {
    *[("functor", 3), ("=..", 2), ("compound_name_arity", 3), ("compound_name_arguments", 3)],
    *[("dict_create", 3), ("dict_pairs", 3), ("rb_new", 1), ("rb_empty", 1)],
}
"""Each makes a record of its first argument."""
_LIST_MAKERS = {("length", 2): 0, ("numlist", 3): 2, ("findall", 3): 2}


def lent_records(
    reach: Reach, goals: Sequence[Term], code: Sequence[Clause], lent: Collection[str]
) -> Hazards:
    """`reach` is of the generated `code`, in which the records named `lent` are mutable already."""
    database, answers = reach.database, _changes_terms(reach.database.program)
    if reach.unknown is None and not reach.is_open and not answers:
        return Hazards()
    heads = [c.head for c in code if indicator(c.head) in reach.entries]
    residual = Unseen(database, heads, code)
    given = [arg for head in heads for arg in head.args]
    regions = residual.within_reach([*residual.handed, *(given if answers else ())])
    regions.update(map(residual.region, given if residual.runs_any else ()))
    # The forms that such a record is matched against do not go where it goes.
    regions -= {region for term, region in residual.compounds() if term.name in lent}
    names = {term.name for term, region in residual.compounds() if region in regions}
    if not names:
        return Hazards()
    lending = Lending(database, goals)
    names |= {UNNAMED} if names - lending.written else set()
    return Hazards(lent=frozenset(names & lending.records.keys()))


def _changes_terms(program: Program) -> bool:
    """Whether any of its code does, which a caller may then run on the goal's answers."""
    return any((b := builtins.lookup(key)) and b.hazard == "mutation" for key in program.functors)


class Lending:
    """`records` has the terms of the text that may be so changed, by their names. The `static`
    variables of the goals stand for values that are given later."""

    def __init__(
        self, database: Database, goals: Sequence[Term], static: Collection[Var] = ()
    ) -> None:
        self.flow = flow = Unseen(database, goals)
        self._terms: dict[Region, list[tuple[Term, str]]] = {}
        for term, name in [*((t, t.name) for t, _ in flow.compounds()), *_made(flow)]:
            self._terms.setdefault(flow.region(term), []).append((term, name))
        self.written = {term.name for term, _ in flow.compounds()}
        graph = {region: parts_of(region) for region in reachable(self._terms, parts_of)}
        self._recursive = {region for cycle in cycles(graph) for region in cycle}
        lists = [region for region in self._terms if CONS in self._names(region)]
        self._contained = set(reachable([*self._recursive, *lists], parts_of))
        self._static = {flow.region(t) for g in goals for t in subterms(g) if type(t) is Struct}
        self._in_heads, self._dispatching = _steering(flow)

        # A term that is written in the call itself is not seen again.
        reused = [term for term in flow.handed if id(term) in flow.reused]
        handed = [*variables(*flow.handed), *reused]
        direct = {*map(flow.region, handed)}
        regions = {*reachable(direct, parts_of), *filter(self._is_plain, flow.within_reach(handed))}
        regions |= self._through_the_caller(goals)
        regions -= {*self._programs(), *reachable(map(flow.region, static), parts_of)}
        self.records: dict[str, list[Term]] = {}
        for region, terms in self._terms.items():
            if region in regions and self._is_record(region, region in direct):
                for term, name in terms:
                    self.records.setdefault(name, []).append(term)

    def mark(self, names: Collection[str], beside: Flow | None) -> Flow:
        """A flow in which these records are mutable, and all that is in the one `beside` it."""
        self.flow.lent = names
        for name in names:
            for term in self.records.get(name, ()):
                self.flow.region(term).mutable = True
        if beside is not None:
            beside.also = self.flow
        return beside or self.flow

    def _through_the_caller(self, goals: Sequence[Term]) -> set[Region]:
        flow, found = self.flow, set[Region]()
        given = {*map(flow.region, variables(*goals))}
        if flow.runs_any:  # It may have given that code its own arguments: p(bump(S), S).
            found.update(filter(self._is_plain, (given & _used_twice(flow)) - self._in_heads))
        if _changes_terms(flow.database.program):
            # Of the answers, only what is made in one place and passed on can come to be copied.
            answers = reachable(given, parts_of)
            found.update(region for region in answers if len(self._terms.get(region, ())) == 1)
        return found

    def _programs(self) -> Iterator[Region]:
        """Closures, syntax, and all that is written inside it."""
        flow = self.flow
        syntax = [term for term, region in flow.compounds() if self._is_syntax(region)]
        forms = {indicator(term) for term in syntax if has_letters(term.name)}
        syntax += [term for term, _ in flow.compounds() if indicator(term) in forms]
        yield from (
            flow.region(t) for t in subterms(Struct("", tuple(syntax))) if type(t) is Struct
        )
        yield from (flow.region(unqualified(each, "")[0]) for each in flow.closures)

    def _names(self, region: Region) -> set[str]:
        return {name for _, name in self._terms[region]} - {UNNAMED}

    def _is_plain(self, region: Region) -> bool:
        """Whether it has one form, and so is worth following through library goals."""
        return region in self._terms and len(self._names(region)) <= 1

    def _is_syntax(self, region: Region) -> bool:
        """Whether it has several forms, and is a tree, or is told apart in a list or a tree."""
        told_apart = region in self._dispatching and region in self._contained
        return told_apart or (region in self._recursive and len(self._names(region)) > 1)

    def _is_record(self, region: Region, is_handed: bool) -> bool:
        names = self._names(region)
        if region in self._static:
            alone = region not in self._contained and len(names) == 1
            return alone and is_handed and has_letters(min(names))
        if all(map(has_letters, names)):
            return True
        # Lists and pairs are everywhere, so one counts only if it is plainly made for the purpose.
        return is_handed and region not in self._recursive and region not in self._in_heads


def _made(flow: Unseen) -> Iterator[tuple[Term, str]]:
    for goal in flow.library_goals:
        key = split_name(goal.name)[1], len(goal.args)
        if key in _LIST_MAKERS:
            yield goal.args[_LIST_MAKERS[key]], CONS
        elif key in _MAKERS:
            named = list_items(goal.args[1])[0] if goal.name == "=.." else goal.args[1:]
            is_named = named and type(named[0]) is Atom and not goal.name.startswith("dict")
            yield goal.args[0], named[0].name if is_named else UNNAMED  # type: ignore[attr-defined]


def _used_twice(flow: Unseen) -> set[Region]:
    """The regions of the variables that two goals of one clause have."""
    bodies = (clause.body for key in flow.parameters for clause in flow.clauses(key))
    found: set[Region] = set()
    for body in bodies:
        uses = Counter(var for goal in subgoals(body) for var in variables(goal))
        found.update(flow.region(var) for var, count in uses.items() if count > 1)
    return found


def _steering(flow: Unseen) -> tuple[set[Region], set[Region]]:
    """The regions that stand in the heads of predicates with several clauses, and those whose forms
    one predicate tells apart, by its heads or by equations."""
    in_heads, dispatching = set[Region](), set[Region]()
    for key in flow.parameters:
        clauses, forms = flow.clauses(key), dict[Region, set[frozenset[str]]]()
        for clause in clauses:
            equations = [goal for goal in subgoals(clause.body) if arguments(goal, "=", 2)]
            for test in clause.head, *equations:
                for region, names in _forms_in(flow, test).items():
                    forms.setdefault(region, set()).add(frozenset(names))
            in_heads.update(_forms_in(flow, clause.head) if len(clauses) > 1 else ())
        dispatching.update(r for r, sets in forms.items() if not frozenset.intersection(*sets))
    return in_heads, dispatching


def _forms_in(flow: Unseen, goal: Term) -> dict[Region, set[str]]:
    forms: dict[Region, set[str]] = {}
    for part in subterms(goal):
        if type(part) is Struct and part is not goal:
            forms.setdefault(flow.region(part), set()).add(part.name)
    return forms
