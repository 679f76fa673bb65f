"""Guesses what a program uses its terms for, from where they flow and where they are matched.

    run([add(1), neg], count(0))

The list is walked and its elements are told apart, so these are *syntax*, and steer the program.
`count(0)` has one form, and is only passed on: it is a *record*.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lpe.program.analysis.graphs import cycles, reachable
from lpe.program.control import subgoals
from lpe.program.flow import Region
from lpe.program.loading.directives import unqualified
from lpe.program.unseen import Unseen, has_letters, parts_of
from lpe.syntax.reserved import split_name
from lpe.terms import CONS, Atom, Struct, Term, arguments, indicator, list_items, subterms

UNNAMED = ""
"""Stands for the name of a term that a library goal makes."""
_MAKERS = {
    *[("functor", 3), ("=..", 2), ("compound_name_arity", 3), ("compound_name_arguments", 3)],
    *[("dict_create", 3), ("dict_pairs", 3), ("rb_new", 1), ("rb_empty", 1)],
}
"""Each makes a record of its first argument."""
_LIST_MAKERS = {("length", 2): 0, ("numlist", 3): 2, ("findall", 3): 2}


class Roles:
    def __init__(self, flow: Unseen, goals: Sequence[Term]) -> None:
        self.flow = flow
        self.terms: dict[Region, list[tuple[Term, str]]] = {}
        """Those that are written or made in each region, with their names."""
        for term, name in [*((t, t.name) for t, _ in flow.compounds()), *_made(flow)]:
            self.terms.setdefault(flow.region(term), []).append((term, name))
        graph = {region: parts_of(region) for region in reachable(self.terms, parts_of)}
        self._recursive = {region for cycle in cycles(graph) for region in cycle}
        lists = [region for region in self.terms if CONS in self._names(region)]
        self._contained = set(reachable([*self._recursive, *lists], parts_of))
        self._static = {flow.region(t) for g in goals for t in subterms(g) if type(t) is Struct}
        self.in_heads, self._dispatching = _steering(flow)

    def programs(self) -> Iterator[Region]:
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
        return {name for _, name in self.terms[region]} - {UNNAMED}

    def is_plain(self, region: Region) -> bool:
        """Whether it has one form, and so is worth following through library goals."""
        return region in self.terms and len(self._names(region)) <= 1

    def _is_syntax(self, region: Region) -> bool:
        """Whether it has several forms, and is a tree, or is told apart in a list or a tree."""
        told_apart = region in self._dispatching and region in self._contained
        return told_apart or (region in self._recursive and len(self._names(region)) > 1)

    def is_record(self, region: Region, is_handed: bool) -> bool:
        names = self._names(region)
        if region in self._static:
            alone = region not in self._contained and len(names) == 1
            return alone and is_handed and has_letters(min(names))
        if all(map(has_letters, names)):
            return True
        # Lists and pairs are everywhere, so one counts only if it is plainly made for the purpose.
        return is_handed and region not in self._recursive and region not in self.in_heads


def _made(flow: Unseen) -> Iterator[tuple[Term, str]]:
    for goal in flow.library_goals:
        key = split_name(goal.name)[1], len(goal.args)
        if key in _LIST_MAKERS:
            yield goal.args[_LIST_MAKERS[key]], CONS
        elif key in _MAKERS:
            named = list_items(goal.args[1])[0] if goal.name == "=.." else goal.args[1:]
            is_named = named and type(named[0]) is Atom and not goal.name.startswith("dict")
            yield goal.args[0], named[0].name if is_named else UNNAMED  # type: ignore[attr-defined]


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
