"""Races the versions of one predicate against the original, on its sampled calls."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from statistics import median

from lpe.adaptive.guards import counter, most_specific_first
from lpe.adaptive.monitor import Monitor
from lpe.adaptive.patterns import Sample
from lpe.adaptive.profiles import SECONDS, Profile
from lpe.adaptive.versions import Version
from lpe.swi.racing import race, speedup
from lpe.terms import is_instance

GAIN = 1.15
"""How much faster a version must measure than what would run without it."""
ROUNDS = 5
BATCH = 0.002
"""Seconds for which a rival runs in one round."""


class Contest:
    """`present` are the versions that the predicate has already."""

    def __init__(
        self, monitor: Monitor, profile: Profile, samples: Sequence[Sample], present: list[Version]
    ) -> None:
        self.monitor, self.profile, self.present = monitor, profile, present
        self.samples = samples
        self.kept: list[Version] = []

    def enter(self, version: Version, samples: Sequence[Sample], room: int) -> bool:
        """Keeps it if it beats the original, and the more general version that it would hide."""
        start = self.monitor.seconds()
        wider = [v for v in self.present + self.kept if is_instance(version.pattern, v.pattern)]
        rivals = [[version], *([rival] for rival in most_specific_first(wider)[:1])]
        times = self._race(samples, rivals)
        version.seconds += self.monitor.seconds() - start
        if not times or speedup(times[1], times[0], *times[2:]) < GAIN:
            return False
        if version.branches and not version.replays and self._leaves_choices(version, samples):
            return False
        version.speedup = speedup(times[1], times[0])
        version.saving = median(times[0]) * (1 - 1 / version.speedup)
        kept = self._useful([*self.kept, version])
        if len(kept) <= room:
            self.kept = kept
            for each in wider:
                each.fallback = True
        return version in self.kept

    def winners(self) -> list[Version]:
        """Nothing, unless they also gain together, with the guard's cost for the other calls.
        Choosing among several takes time too, so they must beat the most general one alone."""
        if not self.kept:
            return []
        teams = [self.kept, self.kept[:1]] if self.kept[1:] and not self.present else [self.kept]
        times = self._race(self.samples, [self.present + team for team in teams])
        gains = [speedup(each, times[0]) for each in times[1:]]
        if max(gains, default=0) < (1 + GAIN) / 2:
            return []
        if gains[0] >= gains[-1]:
            return self._useful(self.kept)
        self.kept[0].fallback = False
        return self._useful(self.kept[:1])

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
        """The original's time for a call in each round, and then each cache's. Nothing if the
        samples take too long."""
        monitor, profile = self.monitor, self.profile
        guards = ["", *[monitor.define_guard(profile.predicate, cache) for cache in caches]]
        monitor.switch_on([version for cache in caches for version in cache])
        calls = monitor.ask("line_up", *self._trials(samples), seconds=SECONDS)
        if not calls:
            return []

        def lap(guard: str, repeats: int) -> float:
            return float(monitor.ask("lap", guard, repeats, seconds=SECONDS))

        laps = [partial(lap, guard) for guard in guards]
        for each in laps:  # The first calls build indexes.
            each(1)
        return [[time / calls for time in times] for times in race(laps, ROUNDS, BATCH)]
