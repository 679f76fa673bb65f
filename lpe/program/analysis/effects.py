"""What running a goal may do beside giving answers. All is read from the table of built-ins.

| A goal that is | does no more than          | and so may be                       |
|----------------|----------------------------|-------------------------------------|
| logical        | unify                      | passed by bindings and by failure   |
| pure           | test, compute and raise    | run early, once its input is known  |
| repeatable     | that, through any library  | run again, unnoticed                |

A pure goal may still evaluate a *volatile* function, such as `random/1`, that it is given as data.
"""

from __future__ import annotations

from functools import cached_property

from lpe.program import builtins, library
from lpe.program.analysis.graphs import reachable, transposed
from lpe.program.analysis.logic import Logic
from lpe.program.builtins import VOLATILE, Builtin
from lpe.program.clauses import bodies_of
from lpe.program.database import Database
from lpe.program.reachability import DirectCalls, Reach
from lpe.syntax.reserved import split_name
from lpe.terms import CallableTerm, Indicator, Term, indicator, subterms

_REPEATABLE_LIBRARIES = {
    "aggregate", "apply", "assoc", "dcg/basics", "dcg/high_order", "error", "heaps", "lists",
    "occurs", "ordsets", "pairs", "rbtrees", "solution_sequences", "sort", "ugraphs", "yall",
}  # fmt: skip
"""Even their predicates without a row have no effects but those of their goals."""


def is_volatile(term: Term) -> bool:
    """Whether it names a function whose value changes from one evaluation to the next."""
    return any(isinstance(part, CallableTerm) and part.name in VOLATILE for part in subterms(term))


def passes_on(key: Indicator, builtin: Builtin) -> bool:
    """Whether the built-in is pure if its goals are. A goal that is run early is stopped by an
    exception if it takes too long, which `catch/3` could hide."""
    defined = bool(builtin.meta) and library.definition(key) is not None
    return defined or (builtin.touches == "goals" and key != ("catch", 3))


class Purity:
    """Says which goals are logical or pure, and remembers that for each predicate."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.is_logical = Logic(database).is_logical
        self._pure: dict[Indicator, bool] = {}
        self._pure_clauses: dict[Indicator, bool] = {}

    def is_pure(self, goal: Term) -> bool:
        if not isinstance(goal, CallableTerm):
            return False
        key = indicator(goal)
        builtin = self.database.builtin(key)
        if builtin is not None and builtin.meta:
            return self._reaches_only_pure(goal)
        if key not in self._pure:
            self._pure[key] = self._reaches_only_pure(goal)
        return self._pure[key]

    def _reaches_only_pure(self, goal: Term) -> bool:
        callees = self._callees([goal])
        if callees is None:
            return False
        self._find_pure(callees)
        return all(self._pure_clauses[key] for key in callees)

    def _find_pure(self, starts: list[Indicator]) -> None:
        """Settles all that they lead to at once, so that a chain of calls is walked only once."""
        callees: dict[Indicator, list[Indicator]] = {}
        impure, pending = [], list(starts)
        while pending:
            if (key := pending.pop()) in callees:
                continue
            found: list[Indicator] | None = [] if self._pure_clauses.get(key) else None
            if key not in self._pure_clauses and self.database.procedure(key) is not None:
                found = self._callees(bodies_of(self.database.clauses(key) or ()))
            impure += [key] if found is None else []
            callees[key] = found or []
            pending += callees[key]
        self._pure_clauses |= dict.fromkeys(callees, True)
        spoilt = reachable(impure, transposed(callees).__getitem__)
        self._pure_clauses |= dict.fromkeys(spoilt, False)

    def _callees(self, bodies: list[Term]) -> list[Indicator] | None:
        """The predicates with clauses that they call. None if another of their goals is impure."""
        reach = DirectCalls(self.database, bodies, enters_libraries=True)
        if reach.unknown is not None or reach.libraries:
            return None
        for key in reach.builtins:
            builtin = builtins.lookup(key)
            if builtin is None or builtin.hazard or key in self.database.declared:
                return None
            if builtin.effects and not passes_on(key, builtin):
                return None
        return list(reach.predicates)

    @cached_property
    def names_volatile(self) -> bool:
        """Whether the program names a volatile function, in code or in data."""
        database = self.database
        others = (c.term for key in database.linked_keys() for c in database.linked(key) or ())
        return any(map(is_volatile, (database.program.source, *others)))


class Effects(Reach):
    """What some code may do. `updated` has the predicates that it may change, and `unknown` is a
    goal that may change any."""

    def __init__(self, database: Database) -> None:
        self.updated: dict[Indicator, None] = {}
        self.repeatable = True
        super().__init__(database, enters_libraries=True)

    def _visit(self, goal: CallableTerm) -> None:
        key = indicator(goal)
        module, name = split_name(goal.name)
        plain = name.removeprefix(builtins.RESERVED), key[1]
        if key in self.known or key in self.database.declared or not self.database.is_library(key):
            super()._visit(goal)
            if key in self.libraries:
                self.repeatable, self.unknown = False, self.unknown or goal
            return None
        builtin = builtins.lookup(plain)
        if builtin is None:
            return super()._visit(goal)
        if builtin.touches == "clauses":
            return self._update(goal, module)
        if builtin.effects and builtin.touches != "goals":
            own = builtins.home(plain) not in _REPEATABLE_LIBRARIES
            self.repeatable &= not own
            self.unknown = self.unknown or (goal if own and builtin.touches == "any" else None)
        self.repeatable &= not is_volatile(goal)
        return super()._visit(goal)

    def _update(self, goal: CallableTerm, module: str | None) -> None:
        self.repeatable, fact = False, goal.args[0]
        if isinstance(fact, CallableTerm) and fact.name not in (":-", "=>", ":"):
            linked = self.database.link(fact, module)
            self.updated[indicator(linked if isinstance(linked, CallableTerm) else fact)] = None
        else:
            self.unknown = self.unknown or goal
