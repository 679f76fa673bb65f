"""Inferences and CPU time of several programs on the same queries."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import median
from typing import Any

from lpe.swi.racing import race, speedup
from lpe.swi.running import GIVEN, Effects, Limits, Loaded, loaded
from lpe.swi.sources import Entries, Query, Source, as_query, as_term, program_of
from lpe.swi.worker import Ended
from lpe.terms import Term

ROUNDS = 9
BATCH = 0.015
"""Seconds for which a program runs in one round."""


@dataclass(frozen=True)
class Measurement:
    """For one pass over the queries. A figure is None if it could not be, or was not, measured.

    `speedup` is the median over the rounds of the first program's CPU time over this one's.
    """

    inferences: int | None = None
    seconds: float | None = None
    speedup: float | None = None


class _Runner:
    def __init__(self, program: Loaded, effects: Effects, limits: Limits) -> None:
        self.program, self.effects, self.limits = program, effects, limits
        self.queries: list[tuple[str, bool]] = []
        self.inferences = 0

    def add(self, query: Query) -> bool:
        """Warms up and counts, unless the query does not finish."""
        behaviour = self.program.run(query, self.limits, self.effects)
        if not behaviour.complete:
            return False
        try:
            inferences, changed = self._call("count", query.text)
        except Ended:
            return False
        if changed:
            self.program.restore()
        self.inferences += inferences
        self.queries.append((query.text, behaviour.end == "raised"))
        return True

    def time(self, repeats: int) -> float:
        seconds = self._call("time_queries", self.queries, repeats, self.program.tabled)
        if self.program.stateful:
            self.program.restore()
        return float(seconds)

    def _call(self, name: str, *arguments: object) -> Any:
        seconds = self.limits.seconds * (1 + len(self.queries))
        return self.program.call(self.effects, name, *arguments, seconds=seconds)


def measure(
    programs: Sequence[Source | Loaded],
    queries: Sequence[Query | Term | str],
    *,
    goals: Sequence[Term | str] = (),
    rounds: int = ROUNDS,
    limits: Limits = GIVEN,
    effects: Effects = "read",
    optimise: bool = False,
) -> list[Measurement]:
    """Runs each query through all its answers, in each program, in interleaved rounds.

    The first program is the original: queries that it does not finish are left out, as are those
    that would write files, since they are repeated many times. Another program that does not
    finish gets no figures. `goals` are needed only for the entries of conjunctive goals. With
    `rounds=0` only inferences are counted. With `optimise` all are loaded under that flag.
    """
    first = programs[0].source if isinstance(programs[0], Loaded) else programs[0]
    first = program_of(first) if goals else first
    with ExitStack() as stack:
        runners = []
        for each in programs[0] if isinstance(programs[0], Loaded) else first, *programs[1:]:
            if not isinstance(each, Loaded):
                each = stack.enter_context(loaded(each, beside=first, optimise=optimise))
            runners.append(_Runner(each, effects, limits))
        syntax = runners[0].program.syntax
        asked = [q for query in queries if runners[0].add(q := as_query(query, syntax))]
        if not asked:
            return [Measurement()] * len(programs)
        if goals:
            entries = Entries([as_term(goal, syntax, "goal") for goal in goals], program_of(first))
            asked = [entries.translate(query) or query for query in asked]
        able = [runners[0], *(runner for runner in runners[1:] if all(map(runner.add, asked)))]
        times = dict(zip(able, _race(able, rounds), strict=True))
    return [
        _measurement(runner.inferences, times[runner], times[runners[0]])
        if runner in times
        else Measurement()
        for runner in runners
    ]


def _race(runners: list[_Runner], rounds: int) -> list[list[float]]:
    if not rounds:
        return [[] for _ in runners]

    def stateful() -> bool:
        """A repeat then starts from the state that the last one left."""
        return any(runner.program.stateful for runner in runners)

    try:
        return race([runner.time for runner in runners], rounds, BATCH, stateful)
    except Ended:
        return [[] for _ in runners]


def _measurement(inferences: int, times: list[float], reference: list[float]) -> Measurement:
    if not times:
        return Measurement(inferences)
    return Measurement(inferences, median(times), speedup(times, reference))
