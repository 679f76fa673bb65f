"""What rules out generating code for a pattern, whatever the static values will be."""

from __future__ import annotations

from lpe.program.database import Database
from lpe.program.hazards import find_hazards, reach_of_goals, reach_of_loading
from lpe.program.reachability import Reach
from lpe.terms import Indicator, most_general


def reach_of(database: Database, key: Indicator) -> Reach:
    return reach_of_goals(Reach(database, enters_libraries=True), [most_general(key)])


def obstacle(reach: Reach, key: Indicator) -> str | None:
    """Why calls of the predicate must be left to the original program, if they must."""
    database = reach.database
    if database.procedure(key) is None:
        return database.excuse(key)
    hazards = find_hazards(reach, reach_of_loading(database))
    if hazards.mutation:  # The static values are the caller's own terms.
        return hazards.fatal or "some terms are changed in place"
    return hazards.fatal or ("a unification may wake suspended goals" if hazards.wakeups else None)
