"""What the code that a pattern reaches may do to terms, whatever the static values will be."""

from __future__ import annotations

from lpe.program.database import Database
from lpe.program.hazards import Hazards, find_hazards, reach_of_goals, reach_of_loading
from lpe.program.lending import Lending
from lpe.program.reachability import Reach
from lpe.terms import CallableTerm, Indicator, indicator, most_general


class Survey:
    """`hazards` are those of all that the entry may come to. `obstacle` says why its calls must be
    left to the original program, if they must."""

    def __init__(self, database: Database, key: Indicator) -> None:
        self.database = database
        self.reach = reach_of_goals(Reach(database, enters_libraries=True), [most_general(key)])
        self._loading = reach_of_loading(database)
        self.hazards = find_hazards(self.reach, self._loading)
        if self.reach.unknown is not None or self.reach.is_open:
            lent = Lending(database, [most_general(key)]).records
            self.hazards = self.hazards._replace(lent=frozenset(lent))
        self.obstacle = self.hazards.fatal if database.procedure(key) else database.excuse(key)
        self._by_predicate: dict[Indicator, Hazards] = {}

    def hazards_of(self, goal: CallableTerm) -> Hazards:
        """Those that running one of the goals reached may bring."""
        if not (self.hazards.changes_terms or self.hazards.wakeups):
            return self.hazards
        key = indicator(goal)
        if self.database.is_library(key) or self.database.modes(goal):
            return self._found(goal)
        if key not in self._by_predicate:
            self._by_predicate[key] = self._found(goal)
        return self._by_predicate[key]

    def _found(self, goal: CallableTerm) -> Hazards:
        reach = Reach(self.database, [goal], enters_libraries=True)
        if reach.unknown is not None or reach.is_open:
            return self.hazards
        return find_hazards(reach_of_goals(reach, ()), self._loading)
