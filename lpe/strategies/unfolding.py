"""Unfolding rules: which steps a local tree may take, until its whistle blows.

The engine takes the first step of every tree, whether or not it branches. The shapes of trees are
those of Leuschel and Bruynooghe's survey (TPLP, 2002).
"""

from __future__ import annotations

from dataclasses import dataclass, field

from lpe.engine.protocols import UnfoldingRule
from lpe.engine.record import Alarm, Call
from lpe.strategies.embeddings import OpenEmbedding
from lpe.strategies.whistles import AnyWhistle


@dataclass(frozen=True)
class OneStep(UnfoldingRule):
    """Only the first step: global control does all the work."""

    search: int = 0

    def stop(self, call: Call) -> Alarm | None:
        return Alarm("a tree has only one step")


@dataclass(frozen=True)
class Watched(UnfoldingRule):
    """A rule that unfolds what its shape allows, unless `whistle` blows."""

    whistle: AnyWhistle = field(default_factory=OpenEmbedding)
    lookahead: int = 1
    rightward: bool = False
    search: int = 0

    def objection(self, call: Call) -> str | None:
        """Why the step would give the tree the wrong shape."""
        raise NotImplementedError

    def stop(self, call: Call) -> Alarm | None:
        if reason := self.objection(call):
            return Alarm(reason)
        if not (alarm := self.whistle(call)):
            call.run.meter.measure(call.term)
        return alarm


@dataclass(frozen=True)
class Determinate(Watched):
    """Only steps that leave one branch, after `lookahead` calls. No work is ever duplicated."""

    def objection(self, call: Call) -> str | None:
        return "more than one clause matches" if call.choices > 1 else None


@dataclass(frozen=True)
class BranchFirst(Watched):
    """The first branching step that comes, and determinate steps before and after it."""

    def objection(self, call: Call) -> str | None:
        return "it would branch a second time" if call.choices > 1 and call.branchings else None


@dataclass(frozen=True)
class BranchLast(Watched):
    """Determinate steps, and one branching step that ends the tree."""

    def objection(self, call: Call) -> str | None:
        return "the tree has branched" if call.branchings else None


@dataclass(frozen=True)
class Leftmost(Watched):
    """The leftmost call, branching freely. What follows a call is copied into each of its branches,
    so `branchings` bounds the branching steps on one branch."""

    branchings: int = 6

    def objection(self, call: Call) -> str | None:
        crowded = call.choices > 1 and call.branchings >= self.branchings
        return "the tree has branched too often" if crowded else None


@dataclass(frozen=True)
class Whistled(Watched):
    """A `rule` that has no whistle of its own, with one: unfolding stops where either says so."""

    rule: UnfoldingRule = field(default_factory=OneStep)

    def objection(self, call: Call) -> str | None:
        return None

    def stop(self, call: Call) -> Alarm | None:
        return self.rule.stop(call) or super().stop(call)
