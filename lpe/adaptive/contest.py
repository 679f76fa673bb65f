"""Races the versions of one predicate against the original, on its sampled calls."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from lpe.adaptive.guards import counter, most_specific_first
from lpe.adaptive.monitor import Monitor
from lpe.adaptive.patterns import Sample
from lpe.adaptive.versions import Version
from lpe.terms import Indicator, is_instance

GAIN = 1.15
"""How much faster a version must measure than what would run without it."""
ROUNDS = 5
SECONDS = 10.0
"""CPU time for one measurement."""


class Profile(NamedTuple):
    """A predicate's samples, and the dynamic predicates that were `changing` under them.

    An average call makes so many `inferences`, and so many `calls` of each watched predicate.
    `extent` says whether that is for all its answers, or the first.
    """

    predicate: Indicator
    samples: Sequence[Sample]
    changing: list[Indicator]
    inferences: float
    calls: dict[Indicator, float]
    extent: str

    @property
    def nested(self) -> float:
        """How often the work of a call is counted, since it may call itself through a closure."""
        return max(1.0, self.calls[self.predicate])


class Contest:
    """`present` are the versions that the predicate has already."""

    def __init__(self, monitor: Monitor, profile: Profile, present: list[Version]) -> None:
        self.monitor, self.profile, self.present = monitor, profile, present
        self.samples = profile.samples
        self.kept: list[Version] = []

    def enter(self, version: Version, samples: Sequence[Sample], room: int) -> bool:
        """Keeps it if it beats the original, and the more general version that it would hide."""
        start = self.monitor.seconds()
        wider = [v for v in self.present + self.kept if is_instance(version.pattern, v.pattern)]
        rivals = [[version], *([rival] for rival in most_specific_first(wider)[:1])]
        rows = self._race(samples, rivals)
        version.seconds += self.monitor.seconds() - start
        if not rows or median(min([row[0], *row[2:]]) / row[1] for row in rows) < GAIN:
            return False
        if version.branches and not version.replays and self._leaves_choices(version, samples):
            return False
        version.speedup = median(row[0] / row[1] for row in rows)
        version.saving = median(row[0] for row in rows) * (1 - 1 / version.speedup)
        kept = self._useful([*self.kept, version])
        if len(kept) <= room:
            self.kept = kept
            for each in wider:
                each.fallback = True
        return version in self.kept

    def winners(self) -> list[Version]:
        """Nothing, unless they also gain together, with the guard's cost for the other calls."""
        if not self.kept:
            return []
        rows = self._race(self.samples, [self.present + self.kept])
        gains = rows and median(row[0] / row[1] for row in rows) >= (1 + GAIN) / 2
        return self._useful(self.kept) if gains else []

    def _useful(self, versions: list[Version]) -> list[Version]:
        """Sets their shares. Of those that get no calls, only the first, most general, stays."""
        ordered = most_specific_first(versions)
        for version in versions:
            version.share = 0.0
        for sample in self.samples:
            if taker := next((v for v in ordered if is_instance(sample.call, v.pattern)), None):
                taker.share += 1 / len(self.samples)
        return [version for at, version in enumerate(versions) if version.share or not at]

    def _leaves_choices(self, version: Version, samples: Sequence[Sample]) -> bool:
        """Where the original does not. A race cannot see what they cost in the caller's loop."""
        guard = self.monitor.define_guard(self.profile.predicate, [version])
        self.monitor.switch_on([version])
        return bool(self.monitor.ask("undecided", *self._trials(samples), guard, seconds=SECONDS))

    def _trials(self, samples: Sequence[Sample]) -> tuple[object, ...]:
        profile = self.profile
        slots = [sample.slot for sample in samples]
        return counter(profile.predicate), slots, self.monitor.addresses(profile.changing)

    def _race(self, samples: Sequence[Sample], caches: list[list[Version]]) -> list[list[float]]:
        """Each round has the original's time for a call, and then each cache's."""
        monitor, profile = self.monitor, self.profile
        guards = ["", *[monitor.define_guard(profile.predicate, cache) for cache in caches]]
        monitor.switch_on([version for cache in caches for version in cache])
        trials = self._trials(samples)
        return list(monitor.ask("race", *trials, profile.extent, guards, ROUNDS, seconds=SECONDS))
