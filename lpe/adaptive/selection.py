"""One round of adaptation: ranks the hot predicates, makes versions, and keeps the faster ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from typing import NamedTuple

from lpe.adaptive.candidates import PREFIX
from lpe.adaptive.contest import Contest
from lpe.adaptive.monitor import DynamicState, Monitor
from lpe.adaptive.patterns import Pattern, PatternFinder
from lpe.adaptive.profiles import Profile, calls_within, profiles_of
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
FRUITLESS = 24
"""Each attempt takes time in step with the whole program. After so many predicates that gain
nothing, only those whose calls show some structure are tried, and after twice as many, none."""


class Policy(NamedTuple):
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
    covers: dict[Indicator, float] = field(default_factory=dict)
    """If it has versions: the part of each predicate's calls that are made within its own."""

    @property
    def part_saved(self) -> float:
        return sum(version.share * (1 - 1 / version.speedup) for version in self.kept)

    @property
    def saving(self) -> float:
        """In seconds, over all its calls."""
        return self.calls * sum(version.share * version.saving for version in self.kept)


class Selector:
    def __init__(self, monitor: Monitor, policy: Policy) -> None:
        self.monitor, self.policy = monitor, policy
        self._numbers = count(1)

    def round(self, calls: Mapping[Indicator, int], present: Sequence[Version]) -> list[Finding]:
        """Goes from the heaviest predicate down, and from callers to callees. A callee is passed
        over if its caller's versions already save about as much as its own could."""
        dynamic = self.monitor.dynamic()
        profiles = profiles_of(self.monitor, calls, dynamic)
        weights = {
            key: calls[key] * each.inferences / each.nested for key, each in profiles.items()
        }
        left = dict(weights)
        least = LEAST_WEIGHT * max(weights.values(), default=0)
        findings: list[Finding] = []
        versions = list(present)
        maker, fruitless = cache(partial(self._maker, dynamic)), 0
        while len(versions) < self.policy.most and fruitless < 2 * FRUITLESS:
            if (most := max(left.values(), default=0)) <= least:
                break
            heavy = [each for each in left if left[each] >= NEARLY * most]
            key = min(heavy, key=lambda each: (calls[each], -left[each]))
            del left[key]
            finding, profile = Finding(key, calls[key]), profiles[key]
            choosy = calls[key] < self.policy.threshold or fruitless >= FRUITLESS
            if not self._choose(finding, profile, maker(profile.changing), versions, choosy):
                continue
            findings.append(finding)
            if not finding.kept:
                fruitless += 1
                continue
            within = calls_within(self.monitor, profile)
            finding.covers = {k: min(1.0, calls[key] * within[k] / calls[k]) for k in calls}
            _prefer_callees(findings)
            versions = [*present, *(version for each in findings for version in each.kept)]
            saved = [(weights[f.predicate] * f.part_saved, f.covers) for f in findings if f.kept]
            left = {k: weights[k] - sum(work * covers[k] for work, covers in saved) for k in left}
        return findings

    def _maker(
        self, dynamic: Mapping[Indicator, DynamicState], changing: Sequence[Indicator]
    ) -> Maker:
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
        return Maker(monitor.program, facts, stable, self.policy.strategy, self.policy.budget)

    def _choose(
        self, finding: Finding, profile: Profile, maker: Maker, present: list[Version], choosy: bool
    ) -> bool:
        """Fills in the finding. False if it is `choosy`, and the calls show no structure, as when
        the predicate merely drives the workload."""
        key, samples = profile.predicate, self.monitor.samples(profile.predicate)
        finder = PatternFinder(maker.names)
        common = finder.common(samples)
        general = list(common.goal.args) == variables(common.goal)
        room = self.policy.most - len(present)
        if choosy and general:
            rest = finder.refinements(common, room)
            if not rest or sum(len(each.samples) for each in rest) < len(samples):
                return False
        if maker.hazards.fatal:
            finding.reason = maker.hazards.fatal
            return True
        own = [version for version in present if version.predicate == key]
        try:
            with self.monitor.aside():
                self.monitor.ask("remove_guards")
                contest = Contest(self.monitor, profile, samples, own)
                self._refine(finding, contest, maker, finder, common, room)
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
        finder: PatternFinder,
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
                finer = finder.refinements(pattern, room)
                pending += [(each, failures) for each in finer]


def _prefer_callees(findings: list[Finding]) -> None:
    """A caller's version has unfolded its callees, and so hides their versions. It goes if those
    save more, as when it cannot know the patterns that their guards find at run time."""
    visible: list[Finding] = []
    for caller in reversed([finding for finding in findings if finding.kept]):
        parts = [caller.covers[each.predicate] for each in visible]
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
