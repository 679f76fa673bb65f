"""Which frozen predicates a goal may call, by the call graph alone."""

from __future__ import annotations

from lpe.program.analysis.graphs import components, reachable
from lpe.program.clauses import bodies_of
from lpe.program.database import Database
from lpe.program.reachability import DirectCalls
from lpe.terms import Indicator, Term

Predicates = frozenset[Indicator]


class Reading:
    """Looks at the clauses of each predicate once, however many goals are asked about."""

    def __init__(self, database: Database, frozen: Predicates) -> None:
        self.database, self.frozen = database, frozen
        self._reads: dict[Indicator, Predicates] = {}

    def of(self, goal: Term) -> Predicates:
        step = DirectCalls(self.database, [goal])
        self._explore([key for key in step.predicates if key not in self._reads])
        return self._through([step])

    def _explore(self, keys: list[Indicator]) -> None:
        steps: dict[Indicator, DirectCalls] = {}

        def new_callees(key: Indicator) -> list[Indicator]:
            steps[key] = DirectCalls(self.database, bodies_of(self.database.clauses(key) or ()))
            return [each for each in steps[key].predicates if each not in self._reads]

        reachable(keys, new_callees)
        for part in reversed(components({key: step.predicates for key, step in steps.items()})):
            self._reads |= dict.fromkeys(part, self._through([steps[key] for key in part]))

    def _through(self, steps: list[DirectCalls]) -> Predicates:
        if any(step.unknown is not None or step.inspects_any is not None for step in steps):
            return self.frozen
        callees = {key for step in steps for key in step.predicates}
        further = [self._reads[key] for key in callees if key in self._reads]
        return self.frozen.intersection(callees).union(*further)
