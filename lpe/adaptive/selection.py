"""One round of adaptation: ranks the hot predicates, makes versions, and keeps the faster ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from statistics import median_low
from typing import NamedTuple

from lpe.adaptive.candidates import PREFIX
from lpe.adaptive.contest import SECONDS, Contest, Profile
from lpe.adaptive.guards import counter
from lpe.adaptive.monitor import Dynamic, Monitor
from lpe.adaptive.patterns import Generalizer, Pattern
from lpe.adaptive.versions import Maker, Version
from lpe.engine.budget import Budget
from lpe.program.database import Database
from lpe.program.opacity import Opaque
from lpe.strategies.strategy import Strategy
from lpe.swi.worker import Ended
from lpe.terms import CallableTerm, Indicator, is_variant, variables

LEAST_WEIGHT = 0.05
"""Of the heaviest predicate's work, for another to be worth specialising."""
NEARLY = 0.7
"""Weights are rough. Among those this close to the greatest, the caller goes first."""


class Settings(NamedTuple):
    """`threshold` calls make a predicate hot, and there are at most `most` versions."""

    strategy: Strategy
    budget: Budget
    threshold: int
    most: int


@dataclass
class Finding:
    """What became of a hot predicate. `tried` has every pattern that was specialised."""

    predicate: Indicator
    calls: int
    tried: list[CallableTerm] = field(default_factory=list)
    kept: list[Version] = field(default_factory=list)
    reason: str = ""

    @property
    def saving(self) -> float:
        """In seconds, over all its calls."""
        return self.calls * sum(version.share * version.saving for version in self.kept)


class Selector:
    def __init__(self, monitor: Monitor, settings: Settings) -> None:
        self.monitor, self.settings = monitor, settings
        self._numbers = count(1)

    def round(self, calls: Mapping[Indicator, int], present: Sequence[Version]) -> list[Finding]:
        """Goes from the heaviest predicate down, and from callers to callees. A callee is passed
        over if its caller's versions already save about as much as its own could."""
        dynamic = self.monitor.dynamic()
        profiles = {key: profile for key in calls if (profile := self._profile(key, dynamic))}
        weights = {
            key: calls[key] * each.inferences / each.nested for key, each in profiles.items()
        }
        left = dict(weights)
        least = LEAST_WEIGHT * max(weights.values(), default=0)
        findings: list[Finding] = []
        versions = list(present)
        while (most := max(left.values(), default=0)) > least and len(
            versions
        ) < self.settings.most:
            heavy = [each for each in left if left[each] >= NEARLY * most]
            key = min(heavy, key=lambda each: (calls[each], -left[each]))
            del left[key]
            finding, profile = Finding(key, calls[key]), profiles[key]
            if not self._choose(finding, profile, self._maker(dynamic, profile.changing), versions):
                continue
            findings.append(finding)
            versions += finding.kept
            saved = weights[key] * sum(each.share * (1 - 1 / each.speedup) for each in finding.kept)
            for other in left:
                left[other] -= saved * _inside(finding, profile, other, calls[other])
        _prefer_callees(findings, profiles)
        return findings

    def _profile(self, key: Indicator, dynamic: Mapping[Indicator, Dynamic]) -> Profile | None:
        """A dynamic predicate is stable if most of the samples saw it as it is now."""
        monitor, watched = self.monitor, list(self.monitor.guarded)
        samples = monitor.samples(key)
        if not samples:
            return None
        middle = median_low(sample.generation for sample in samples)
        changing = [each for each in dynamic if dynamic[each].generation > middle]
        trials = counter(key), [sample.slot for sample in samples], monitor.addresses(changing)
        try:
            with monitor.aside():
                reply = monitor.ask("profile", *trials, [*map(counter, watched)], seconds=SECONDS)
        except Ended:
            return None
        if not reply:
            return None
        runs, inferences, extent, calls = reply
        inner = {each: number / runs for each, number in zip(watched, calls, strict=True)}
        return Profile(key, samples, changing, inferences / runs, inner, extent)

    def _maker(self, dynamic: Mapping[Indicator, Dynamic], changing: list[Indicator]) -> Maker:
        monitor, database = self.monitor, Database(self.monitor.program)
        stable = {
            key: snapshot
            for key, each in dynamic.items()
            if each.plain
            and key not in changing
            and not database.why_kept(key) & ~(Opaque.DYNAMIC | Opaque.CHANGED)
            and (snapshot := monitor.snapshot(key, each.generation))
        }
        facts = {key: not each.rules for key, each in dynamic.items()}
        return Maker(monitor.program, facts, stable, self.settings.strategy, self.settings.budget)

    def _choose(
        self, finding: Finding, profile: Profile, maker: Maker, present: list[Version]
    ) -> bool:
        """Fills in the finding. False if the predicate merely drives the workload."""
        key, samples = profile.predicate, profile.samples
        generalizer = Generalizer(maker.names)
        common = generalizer.common(samples)
        general = list(common.goal.args) == variables(common.goal)
        room = self.settings.most - len(present)
        if finding.calls < self.settings.threshold and general:
            rest = generalizer.refinements(common, room)
            if not rest or sum(len(each.samples) for each in rest) < len(samples):
                return False
        if maker.hazards.fatal:
            finding.reason = maker.hazards.fatal
            return True
        own = [version for version in present if version.predicate == key]
        try:
            with self.monitor.aside():
                self.monitor.ask("remove_guards")
                contest = Contest(self.monitor, profile, own)
                self._refine(finding, contest, maker, generalizer, common, room)
                finding.kept = contest.winners()
        except Ended as ended:
            finding.reason = f"its calls cannot be timed, since they end in {ended.detail}"
        if not finding.kept:
            finding.reason = finding.reason or "no version measured faster"
        return True

    def _refine(
        self,
        finding: Finding,
        contest: Contest,
        maker: Maker,
        generalizer: Generalizer,
        common: Pattern,
        room: int,
    ) -> None:
        """From the general to the specific. A line ends after two steps that gain nothing."""
        pending = [(common, 0)]
        while pending and len(finding.tried) < 2 * room:
            pattern, failures = pending.pop(0)
            if not any(is_variant(pattern.goal, each.pattern) for each in contest.present):
                finding.tried.append(pattern.goal)
                name = f"{PREFIX}{finding.predicate[0]}_v{next(self._numbers)}"
                version = maker.make(pattern.goal, name)
                gains = version is not None and contest.enter(version, pattern.samples, room)
                failures = 0 if gains else failures + 1
            if failures < 2:
                finer = generalizer.refinements(pattern, room)
                pending += [(each, failures) for each in finer]


def _inside(caller: Finding, profile: Profile, callee: Indicator, calls: int) -> float:
    """The part of the callee's calls that are made within the caller's."""
    return min(1.0, caller.calls * profile.calls[callee] / profile.nested / calls)


def _prefer_callees(findings: list[Finding], profiles: Mapping[Indicator, Profile]) -> None:
    """A caller's version has unfolded its callees, and so hides their versions. It goes if those
    save more, as when it cannot know the patterns that their guards find at run time."""
    visible: list[Finding] = []
    for caller in reversed([finding for finding in findings if finding.kept]):
        profile = profiles[caller.predicate]
        parts = [_inside(caller, profile, each.predicate, each.calls) for each in visible]
        if (
            sum(part * each.saving for part, each in zip(parts, visible, strict=True))
            > caller.saving
        ):
            caller.kept, caller.reason = (
                [],
                "the versions of the predicates that it calls gain more",
            )
        else:
            visible = [each for part, each in zip(parts, visible, strict=True) if part < 0.5]
            visible.append(caller)
