"""Finds the preset whose residual is fastest on a user's own queries."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from lpe import swi
from lpe.engine.budget import Budget
from lpe.errors import LpeError
from lpe.grading.cell import Cell
from lpe.grading.entrants import find_entrants
from lpe.grading.pools import run_here
from lpe.grading.problems import Problem
from lpe.grading.rows import Row, SweepSettings
from lpe.grading.tables import as_text, figure
from lpe.program.goals import read_assumptions, read_goal
from lpe.program.program import Program
from lpe.strategies.registry import PRESETS
from lpe.strategies.strategy import Strategy
from lpe.syntax import write_term
from lpe.terms import Term, is_instance

SETTINGS = SweepSettings(timeout=30, budget=Budget(), generated=300, timed=False)
"""The budget is the specialiser's own, so that the winner gives the same residual again."""
NOISE = 1.05
"""An earlier preset wins against one that is faster by less than this."""


@dataclass(frozen=True)
class Tuning:
    name: str
    rows: tuple[Row, ...]

    @property
    def best(self) -> Strategy:
        return PRESETS[self.name]

    def __str__(self) -> str:
        return f"{_table(self.rows)}\nThe fastest is {self.name}."


def _table(rows: Sequence[Row]) -> str:
    return as_text(
        [["strategy", "status", "verdict", "size", "inferences", "speedup"]]
        + [
            [r.strategy, r.status, r.verdict, *map(figure, (r.size, r.inferences, r.time_speedup))]
            for r in rows
        ]
    )


def _repeatable(program: Program, queries: Sequence[Term]) -> list[Term]:
    """Those that end and change nothing outside SWI-Prolog. Others are stopped before they do."""
    with swi.loaded(program, reference=True) as original:
        return [query for query in queries if original.run(query, swi.GIVEN, "read").complete]


def tune(
    program: Program,
    goals: Sequence[str | Term],
    queries: Sequence[str | Term],
    fallback: bool = False,
    assume: str | None = None,
) -> Tuning:
    """Tries each preset that has a whistle. Only residuals that check as the same are raced."""
    if not queries:
        raise LpeError("tuning needs a query to time")
    terms = [read_goal(goal, program) for goal in goals]
    asked = [read_goal(query, program) for query in queries]
    if assume:
        read_assumptions(assume, terms, program)
    for query in asked:
        if not fallback and not any(is_instance(query, goal) for goal in terms):
            shown = write_term(query, program.syntax)
            raise LpeError(f"the query {shown} is not an instance of the goal")
    asked = _repeatable(program, asked)
    if not asked:
        raise LpeError("no query could be timed: it must end, and must write no file")

    problem = Problem.of("tuning", program, terms, timed_queries=asked)
    names = [name for name in PRESETS if name != "none"]
    cells = [Cell(problem, e, SETTINGS, fallback, assume, True) for e in find_entrants(names)]
    with closing(run_here(cells)) as pool:
        results = {cell.entrant.name: result for cell, result in pool}
    rows = {name: results[name].row for name in names}
    faithful = {n: results[n].residual or "" for n in names if rows[n].verdict == "same"}
    if not faithful:
        cause = rows[names[0]].detail
        raise LpeError(f"no residual checks as the same ({cause})\n{_table([*rows.values()])}")

    # All run in one race, in which equal residuals are one runner.
    texts = list(dict.fromkeys(faithful.values()))
    measured = dict(zip(texts, swi.measure([program, *texts], asked, goals=terms)[1:], strict=True))
    speedups = {}
    for name, text in faithful.items():
        found = measured[text]
        rows[name] = replace(rows[name], inferences=found.inferences, time_speedup=found.speedup)
        speedups[name] = found.speedup or 0.0
    if not (fastest := max(speedups.values())):
        raise LpeError("no residual could be timed")
    winner = next(name for name, speedup in speedups.items() if speedup * NOISE >= fastest)
    return Tuning(winner, tuple(rows.values()))
