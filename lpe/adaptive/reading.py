"""Which frozen predicates a goal may call, by the call graph alone."""

from __future__ import annotations

from lpe.program.analysis.graphs import components, reachable
from lpe.program.database import Database
from lpe.program.reachability import Reach
from lpe.terms import Indicator, Term

Predicates = frozenset[Indicator]


class _Callees(Reach):
    """One step in the call graph: it follows the clauses of no predicate but the `caller`."""

    def __init__(self, database: Database, caller: Indicator | None = None) -> None:
        self.caller = caller
        self.callees: dict[Indicator, None] = {}
        super().__init__(database)

    def _enter(self, key: Indicator, is_called: bool = True) -> None:
        self.callees[key] = None
        if key == self.caller:
            super()._enter(key, is_called)


class Reading:
    """Looks at the clauses of each predicate once, however many goals are asked about."""

    def __init__(self, database: Database, frozen: Predicates) -> None:
        self.database, self.frozen = database, frozen
        self._reads: dict[Indicator, Predicates] = {}

    def of(self, goal: Term) -> Predicates:
        step = _Callees(self.database)
        step.add([goal])
        self._explore([key for key in step.callees if key not in self._reads])
        return self._through([step])

    def _explore(self, keys: list[Indicator]) -> None:
        steps: dict[Indicator, _Callees] = {}

        def new_callees(key: Indicator) -> list[Indicator]:
            steps[key] = _Callees(self.database, key)
            steps[key].add(predicates=[key])
            return [each for each in steps[key].callees if each not in self._reads]

        reachable(keys, new_callees)
        for part in reversed(components({key: step.callees for key, step in steps.items()})):
            self._reads |= dict.fromkeys(part, self._through([steps[key] for key in part]))

    def _through(self, steps: list[_Callees]) -> Predicates:
        if any(step.unknown is not None or step.inspects_any is not None for step in steps):
            return self.frozen
        callees = {key for step in steps for key in step.callees}
        further = [self._reads[key] for key in callees if key in self._reads]
        return self.frozen.intersection(callees).union(*further)
