"""Adapts a program while its queries run, and keeps the history."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from lpe.adaptive.candidates import candidates
from lpe.adaptive.monitor import Monitor
from lpe.adaptive.selection import Policy, Selector
from lpe.adaptive.versions import Version
from lpe.program.program import Program
from lpe.swi import QueryOutcome
from lpe.terms import Indicator

WARM = 20
"""A round also looks at the predicates that are short of their threshold by this factor."""


@dataclass
class Career:
    """A version that was `made` after one query, and `dropped` after another for a `cause`."""

    version: Version
    made: int
    hits: int = 0
    dropped: int | None = None
    cause: str = ""

    @property
    def break_even(self) -> int:
        """The hits after which it has saved the time that it cost."""
        return math.ceil(self.version.seconds / self.version.saving)


@dataclass
class Asked:
    """One query. `seconds` is its CPU time, and `saved` an estimate from its hits. `adapting` is
    the time then spent on new versions, including those that were not kept."""

    number: int
    query: str
    seconds: float = 0.0
    hits: int = 0
    saved: float = 0.0
    adapting: float = 0.0
    made: list[Career] = field(default_factory=list)
    dropped: list[Career] = field(default_factory=list)


class Live:
    """Versions change only between queries. Within one, the guards keep them right."""

    def __init__(self, program: Program, policy: Policy, seconds: float | None) -> None:
        self.program, self.policy = program, policy
        self.entries: list[Career] = []
        self.history: list[Asked] = []
        self._keys = candidates(program)
        self._thresholds = dict.fromkeys(self._keys, policy.threshold)
        self._resting: dict[Indicator, int] = {}
        self.monitor = Monitor(program, seconds)
        self._selector = Selector(self.monitor, policy)
        self._watch(self._keys)

    @property
    def active(self) -> list[Career]:
        return [entry for entry in self.entries if entry.dropped is None]

    def query(self, text: str, max_answers: int, seconds: float | None) -> QueryOutcome:
        monitor, asked = self.monitor, Asked(len(self.history) + 1, text)
        if monitor.lost:
            self._restart(asked, "the process was lost")
        start = monitor.ask("clock")[0]
        outcome = monitor.query(text, max_answers, seconds=seconds)
        self.history.append(asked)
        if outcome.reset:
            self._restart(asked, f"the process ended in {outcome.detail}")
            return outcome
        asked.seconds = monitor.ask("clock")[0] - start
        self._count(asked)
        self._invalidate(asked)
        if outcome.end != "interrupted":
            self._adapt(asked)
        return outcome

    def _restart(self, asked: Asked, cause: str) -> None:
        for entry in self.active:
            self._drop(entry, asked, cause)
        self._resting.clear()
        self.monitor.start()
        self._watch(self._keys)

    def _count(self, asked: Asked) -> None:
        active = self.active
        counts = self.monitor.counts([entry.version.name for entry in active])
        for entry, hits in zip(active, counts, strict=True):
            asked.hits += hits - entry.hits
            asked.saved += (hits - entry.hits) * entry.version.saving
            entry.hits = hits

    def _invalidate(self, asked: Asked) -> None:
        """Drops the versions whose assumptions the query has left broken."""
        broken = self.monitor.switch_on([entry.version for entry in self.active])
        if any(entry.version.facts for entry in self.active):
            ruled = [key for key, each in self.monitor.dynamic().items() if each.rules]
            for entry in self.active:
                if culprits := [key for key in entry.version.facts if key in ruled]:
                    broken.setdefault(entry.version, culprits)
        for entry in self.active:
            if entry.version in broken:
                names = ", ".join(f"{name}/{arity}" for name, arity in broken[entry.version])
                self._drop(entry, asked, f"{names} changed")
        keys = list(dict.fromkeys(entry.version.predicate for entry in asked.dropped))
        for key in keys:
            # Versions that keep dying young are made later. The samples then show the changes.
            lost = [entry for entry in asked.dropped if entry.version.predicate == key]
            if all(asked.number - entry.made <= 1 for entry in lost):
                self._thresholds[key] *= 4
        if keys:
            self._watch(keys)
            self.monitor.forget_calls(self.monitor.guarded)

    def _drop(self, entry: Career, asked: Asked, cause: str) -> None:
        entry.dropped, entry.cause = asked.number, cause
        asked.dropped.append(entry)

    def _adapt(self, asked: Asked) -> None:
        monitor, start = self.monitor, self.monitor.seconds()
        if rested := [key for key, until in self._resting.items() if until <= asked.number]:
            self._resting = {k: until for k, until in self._resting.items() if k not in rested}
            self._watch(rested)
        keys = list(monitor.guarded)
        calls = {key: n for key, n in zip(keys, monitor.counts(keys), strict=True) if n}
        hot = {key: n for key, n in calls.items() if n >= self._thresholds[key]}
        if not hot:
            return
        # The callers of a hot predicate have fewer calls, and are the better place for a version.
        warm = {key: n for key, n in calls.items() if n * WARM >= self._thresholds[key]}
        findings = self._selector.round(warm, [entry.version for entry in self.active])
        asked.made = [Career(v, asked.number) for finding in findings for v in finding.kept]
        self.entries += asked.made
        improved = [finding.predicate for finding in findings if finding.kept]
        self._watch(improved)
        monitor.forget_calls(warm)
        # Counting costs time too, so a predicate that gained nothing is left alone for a while.
        served = {entry.version.predicate for entry in self.active}
        for key in hot:
            if key not in improved:
                self._thresholds[key] *= 2
                if key not in served:
                    monitor.unwatch(key)
                    self._resting[key] = 2 * asked.number + 2
        asked.adapting = monitor.seconds() - start

    def _watch(self, keys: list[Indicator]) -> None:
        versions = [entry.version for entry in self.active]
        self.monitor.watch({key: [v for v in versions if v.predicate == key] for key in keys})
        self.monitor.switch_on(versions)
