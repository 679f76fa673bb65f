"""Puts strategies on equal terms, so that a table compares their control and nothing else."""

from __future__ import annotations

from dataclasses import dataclass, replace

from lpe.engine.record import Alarm
from lpe.strategies.strategy import Strategy
from lpe.strategies.unfolding import Watched
from lpe.strategies.varying import altered, part
from lpe.strategies.whistles import Against, AnyWhistle, Selected, tariff


@dataclass(frozen=True)
class Metered:
    """A whistle that pays the tariff, in place of what it says that it did. Only built-in whistles
    count their own work, and each in its own way."""

    whistle: AnyWhistle

    def __call__(self, node: Selected) -> Alarm | None:
        whistle, counts = self.whistle, node.run.counts
        before = counts.comparisons
        alarm = whistle(node)
        ancestors = node.ancestors
        shown = whistle.shown(node, ancestors) if isinstance(whistle, Against) else ancestors
        counts.comparisons = before + tariff(node, shown)
        return alarm


def on_equal_terms(strategy: Strategy, search: bool) -> Strategy:
    """With metered whistles, with no dead code to count as size, and with static `search` on."""
    rule = strategy.unfold
    if isinstance(rule, Watched):
        rule = altered(rule, whistle=Metered(rule.whistle))
    if search and not rule.search:
        rule = altered(rule, search=part("search", "on"))
    passes = tuple(dict.fromkeys((*strategy.passes, "dead")))
    return replace(strategy, unfold=rule, whistle=Metered(strategy.whistle), passes=passes)
