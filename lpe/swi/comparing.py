"""Puts one query to an original and its residual."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from lpe.swi.behaviour import Agreement, Behaviour, Change, changed_differently, compare
from lpe.swi.running import GENERATED, Effects, Limits, Loaded, loaded
from lpe.swi.sources import Entries, Query, Source, as_query
from lpe.terms import TRUE, Term

SLACK = 10
"""The residual may do this many times the work that the original is allowed."""

BRIEF = Limits(inferences=20_000, seconds=0.02, stack=2 << 20)
AMPLE = Limits(inferences=20_000_000, seconds=4.0, stack=400 << 20)
"""A residual that cannot do within `AMPLE` what the original does within `BRIEF` is different."""
_BUDGETS = {
    "the limit on inferences": f"{AMPLE.inferences:,} inferences",
    "the time limit": f"{AMPLE.seconds:g} s of CPU time",
    "the limit on memory": f"{AMPLE.stack >> 20} MB of stack",
}

UNSTEADY = "the original depends on the order of unbound variables, or on the world outside"


@dataclass(frozen=True)
class PairedRun:
    query: Query
    original: Behaviour
    residual: Behaviour
    comparison: Agreement


@dataclass(frozen=True)
class Pair:
    original: Loaded
    residual: Loaded
    entries: Entries | None = None

    def for_residual(self, query: Query) -> Query:
        return (self.entries and self.entries.translate(query)) or query

    def trial(
        self, query: Query | Term | str, limits: Limits = GENERATED, effects: Effects = "none"
    ) -> PairedRun:
        query = as_query(query, self.original.syntax)
        old = self.original.run(query, limits, effects)
        wider = Limits(
            limits.answers if old.complete else len(old.answers),
            max(limits.inferences, GENERATED.inferences) * SLACK,
            limits.seconds * 4,
            limits.stack * 2,
        )
        # Of a run that was cut off, only the answers can be compared.
        new = self.residual.run(self.for_residual(query), wider, effects) if wider.answers else old
        comparison = self.compare(old, new)
        if comparison.kind == "different":
            again = self.original.run(query, limits, effects, mirrored=True)
            comparison = self._confirm(comparison, old, again, new)
        return PairedRun(query, old, new, comparison)

    def for_show(
        self, trial: PairedRun, limits: Limits = GENERATED, effects: Effects = "none"
    ) -> PairedRun:
        """If the original was cut off before any answer, `trial` did not run the residual, as no
        verdict could come of it. A report still has to say what the residual does."""
        if trial.residual is not trial.original or trial.original.end == "crashed":
            return trial
        query, first = self.for_residual(trial.query), replace(limits, answers=1)
        return replace(trial, residual=self.residual.run(query, first, effects))

    def compare_loading(self) -> PairedRun:
        """Of what the directives printed, wrote and stored. A residual may lack a place that its
        goal does not need. A difference has the original loaded again."""
        stored = [program.stored(self.original) for program in (self.original, self.residual)]
        shared = [place for place in stored[0] if place in stored[1]]

        def loading(program: Loaded, found: dict[str, Change]) -> Behaviour:
            changes = (found[place] for place in shared if place in found)
            return replace(program.loading, changes=(*program.loading.changes, *changes))

        old, new = map(loading, (self.original, self.residual), stored)
        comparison = self.compare(old, new)
        if comparison.kind == "different":
            with loaded(self.original.source, reference=True, name="original") as again:
                repeated = loading(again, again.stored(again))
                comparison = self._confirm(comparison, old, repeated, new)
        return PairedRun(as_query(TRUE), old, new, comparison)

    def outlast(self, stalled: PairedRun) -> PairedRun | None:
        """Gives a residual that reached a limit a far larger one, for the step at which it stalled.

        The result is a difference, or None if there is still no telling.
        """
        query, answers = stalled.query, stalled.comparison.index + 1
        if stalled.residual.detail.startswith("the time limit"):  # Its answers were lost with it.
            answers = len(stalled.original.answers) + stalled.original.complete
        brief = replace(BRIEF, answers=answers)
        old, again = (self.original.run(query, brief, mirrored=flag) for flag in (False, True))
        if not all(run.complete or len(run.answers) == answers for run in (old, again)):
            return None
        new = self.residual.run(self.for_residual(query), replace(AMPLE, answers=answers))
        comparison = self.compare(old, new)
        if comparison.kind == "undecided" and new.end == "limit" and new.detail in _BUDGETS:
            step = "ends" if old.complete else f"gives answer {answers}"
            reason = f"the original {step} at once, and the residual not within "
            comparison = replace(comparison, kind="different", reason=reason + _BUDGETS[new.detail])
        if comparison.kind == "different":
            comparison = self._confirm(comparison, old, again, new)
        return PairedRun(query, old, new, comparison) if comparison.kind == "different" else None

    def compare(self, old: Behaviour, new: Behaviour) -> Agreement:
        comparison = compare(old, new, self.original.variants)
        if comparison.kind != "different" or not old.tabled:
            return comparison
        if old.complete:
            unordered = compare(old.in_any_order(), new.in_any_order(), self.original.variants)
            return comparison if unordered.kind == "different" else unordered
        if len(new.answers) < len(old.answers):
            return comparison
        return Agreement("cut off", f"the original {old.ending()}")

    def _confirm(
        self, difference: Agreement, old: Behaviour, again: Behaviour, new: Behaviour
    ) -> Agreement:
        """A difference counts only where the original repeats itself."""
        how: set[str] = set()
        whether: set[str] = set()
        for first, second in zip(old.all_changes, again.all_changes, strict=False):
            how.update(changed_differently(first, second, self.original.variants))
            whether |= {change.place for change in first} ^ {change.place for change in second}
        if how:
            old, again, new = (run.ignoring(how, whether) for run in (old, again, new))
            difference = self.compare(old, new)
        if self.compare(old, again).kind != "different":
            return difference
        old, again, new = (run.without_variable_names() for run in (old, again, new))
        comparison, unsteady = self.compare(old, new), self.compare(old, again)
        if comparison.kind == unsteady.kind == "different" and unsteady.index <= comparison.index:
            return replace(comparison, kind="unspecified", reason=UNSTEADY)
        return comparison


@contextmanager
def paired(
    original: Source, residual: Source, entries: Entries | None = None, reference: bool = True
) -> Iterator[Pair]:
    """Loads both, each in a worker of its own. `Pair.trial` then compares them on a query.

    The `reference` says what the original means. What it costs shows without that.
    """
    with (
        loaded(original, reference=reference, name="original") as old,
        loaded(residual, beside=original, name="residual") as new,
    ):
        new.scratch = old.scratch  # A query can see the name of its directory.
        yield Pair(old, new, entries)
