"""Which terms reach code that lpe cannot see: a plug-in's clause, an undefined predicate, or a goal
that a query supplies.

`Flow` makes one region of all that a library goal gets, which would leave no telling a counter from
the options beside it. Here only unification joins regions. A library goal is noted as a way by
which any part of one argument may come to stand in another.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from lpe.program import builtins
from lpe.program.analysis.graphs import reachable
from lpe.program.calls import goals_of, is_known, modes_in
from lpe.program.clauses import Clause
from lpe.program.database import Database
from lpe.program.flow import Field, Flow, Region, shares_terms
from lpe.program.lists import item_and_list
from lpe.program.loading.directives import unqualified
from lpe.program.loading.opacity import subjects
from lpe.program.opacity import OPEN, Opaque
from lpe.syntax.reserved import is_hidden, split_name
from lpe.terms import CallableTerm, Indicator, Struct, Term, Var, indicator, struct, subterms

_GLOBALS = {
    *[("b_setval", 2), ("nb_linkval", 2), ("b_getval", 2), ("nb_getval", 2), ("nb_current", 2)],
    *[("put_attr", 3), ("get_attr", 3)],
}
"""Any code can get at the very term that they have last."""
_TEXT = ("atom", "string", "number", "char", "text", "sub_")
"""How the names of the built-ins for text begin."""


class Unseen(Flow):
    """Of the user's clauses, and of the generated `code` if the goals are its heads."""

    def __init__(
        self, database: Database, goals: Sequence[Term], code: Iterable[Clause] = ()
    ) -> None:
        self.database, self._opened = database, False
        self.handed: list[Term] = []
        """The arguments that unseen code gets."""
        self.closures: list[Term] = []
        """The goals and closures that only run time will tell."""
        self.reused: set[int] = set()
        """The identities of closures' arguments, which each call of the closure gets again."""
        self.lent: Collection[str] = ()
        """The names of the terms that are mutable, in the regions that are marked so."""
        self.library_goals: list[CallableTerm] = []
        self._code: dict[Indicator, list[Clause]] = {}
        for clause in code:
            self._code.setdefault(indicator(clause.head), []).append(clause)
        self._ways: list[list[Region]] = []
        self._hooks: list[CallableTerm] = []
        self._globals_held: list[Term] = []
        self._asserted: set[Indicator] = set()
        self._start(goals, [])
        self._enter_closures()
        hooks = [call for call in self._hooks if self._is_for_plugins(call)]
        self.handed += [arg for call in hooks for arg in call.args]
        self.runs_any = bool(hooks) or self._calls_unknown
        """Whether any unseen code may run."""
        if self.runs_any:
            self.handed += self._globals_held
        for term in self.handed:
            self._cell(term)

    def compounds(self) -> Iterator[tuple[Struct, Region]]:
        """Those of the text."""
        return ((t, region.root) for t, region in list(self._cells.values()) if type(t) is Struct)

    def within_reach(self, terms: Iterable[Term]) -> set[Region]:
        """Their regions and parts, and all that a library goal may have put there."""
        ways: dict[Region, list[Region]] = {}
        for data in self._ways:
            for at, region in enumerate(regions := [each.root for each in data]):
                ways.setdefault(region, []).extend(regions[:at] + regions[at + 1 :])
        starts = [(self.region(term), True) for term in terms]
        holders: dict[Region, list[tuple[Region, Field]]] = {}
        alike: dict[Field, list[Region]] = {}
        for whole in reachable((region.root for _, region in self._cells.values()), parts_of):
            for field, part in whole.fields.items():
                holders.setdefault(part.root, []).append((whole, field))
                alike.setdefault(field, []).append(part.root)

        def next_to(place: tuple[Region, bool]) -> Iterator[tuple[Region, bool]]:
            """A region is reached itself, or is a list or pair that holds one which is. The `S` of
            `option(state(S), Options)` can only come from another `state/1`."""
            region, itself = place
            reached = [*ways.get(region, ()), *(parts_of(region) if itself else ())]
            for whole, field in holders.get(region, ()):
                if has_letters(field[0]):
                    reached += alike.pop(field, ())
                else:
                    yield whole, False
            yield from ((each, True) for each in reached)

        return {region for region, itself in reachable(starts, next_to) if itself}

    def lend(self, names: Collection[str], records: Iterable[Term]) -> None:
        self.lent = names
        for term in records:
            self.region(term).mutable = True
        self._involved.clear()

    def is_mutable(self, term: Term) -> bool:
        return super().is_mutable(term) and (type(term) is not Struct or term.name in self.lent)

    def clauses(self, key: Indicator) -> list[Clause]:
        return self._code.get(key) or super().clauses(key)

    def _is_for_plugins(self, call: CallableTerm) -> bool:
        """A dynamic predicate is a table of the program's own if the program fills it, and not
        just with a default such as `hook(_, none)`."""
        found = self.database.definition(key := indicator(call))
        assert found is not None
        heads = [clause.head.args for clause in self.clauses(key)]
        is_open = not heads or any({*map(type, each)} == {Var} for each in zip(*heads, strict=True))
        return bool(found.opaque & Opaque.MULTIFILE) or (
            is_open and found.key not in self._asserted
        )

    def _enter_closures(self) -> None:
        """If a closure is called, any term that is named after a predicate may be that closure."""
        named: dict[str, list[Indicator]] = {}
        for key in [*self.database.program.predicates, *self._code]:
            named.setdefault(key[0], []).append(key)
        done: set[Indicator] = set()
        while self.closures and (new := [key for key in self.parameters if key not in done]):
            done.update(new)
            parts = (t for key in new for c in self.clauses(key) for t in subterms(c.term))
            for term in [part for part in parts if isinstance(part, CallableTerm)]:
                for key in named.get(term.name, ()):
                    if key[1] > len(term.args) or (key not in done and key[1] == len(term.args)):
                        extra = [Var() for _ in range(key[1] - len(term.args))]
                        self._pending.append(struct(key[0], *term.args, *extra))
                        self.handed += extra
            self._settle()

    def _goal(self, goal: Term) -> None:
        if not isinstance(goal, CallableTerm):
            return self._unknown([goal])
        goal = struct(split_name(goal.name)[1], *goal.args) if is_hidden(goal) else goal
        database, key = self.database, indicator(goal)
        found, builtin = database.definition(key), builtins.lookup(key)
        is_private = found and found.origin == "library" and not found.exported
        if key in self._code or (found and (found.origin == "user" or is_private)):
            self._hooks += [goal] if found and found.opaque & OPEN and not is_private else []
            for cell, arg in zip(self._enter(key), goal.args, strict=True):
                self._join(cell, self._cell(arg))
        elif key == (":", 2):
            self._unknown([goal])
        elif found is None and builtin is None and not database.clauses(key):
            self._calls_unknown = True
            self.handed += goal.args
        elif key in (("=", 2), ("==", 2)):
            self._join(*map(self._cell, goal.args))
        elif key == ("arg", 3) or item_and_list(goal, database):
            super()._goal(goal)
        elif key in _GLOBALS:
            self._globals_held.append(goal.args[-1])
        elif goal.name in ("assert", "asserta", "assertz") and goal.args:
            is_fact = not builtins.calls_unknown(goal)
            self._asserted.update(each for _, each in subjects(goal, "") if is_fact)
        else:
            self._library(goal, builtin)
        return None

    def _library(self, goal: CallableTerm, builtin: builtins.Builtin | None) -> None:
        modes = self.database.modes(goal)
        self.library_goals.append(goal)
        for arg, mode in zip(goal.args, modes_in(goal, modes), strict=False):
            if mode and goal.name != "call" and type(plain := unqualified(arg, "")[0]) is Struct:
                self.reused.update(map(id, plain.args))
        before = len(self._ways)
        if builtins.calls_unknown(goal) and goal.name != ">>":
            self._unknown([goal.args[0] if goal.args else goal, *goal.args])
        elif goal.name == ">>" and not all(is_known(each) for each, _ in goals_of(goal, modes)):
            self._unknown(goal.args[1:])
        else:
            self._summary(goal, modes, mutates=False)
        if builtin and not modes and not _passes_terms(indicator(goal), builtin):
            del self._ways[before:]

    def _unknown(self, terms: Iterable[Term]) -> None:
        closure, *data = terms
        self._calls_unknown = True
        self.closures.append(closure)
        self.handed += [closure, *data]

    def _blend(self, terms: Iterable[Term], cell: Region | None = None) -> Region:
        self._ways.append([*map(self.region, terms)])
        return Region()


def has_letters(name: str) -> bool:
    """Unlike the name of a list cell, a pair or another operator term."""
    return any(map(str.isalpha, name))


def parts_of(region: Region) -> list[Region]:
    return [field.root for field in region.fields.values()]


def _passes_terms(key: Indicator, builtin: builtins.Builtin) -> bool:
    """Whether it may give back a term that it got, as `member/2` does."""
    return shares_terms(key, builtin) and not (builtin.effects or key[0].startswith(_TEXT))
