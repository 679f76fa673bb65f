"""Compares sets of answers, which is all that classical partial deduction promises."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lpe.errors import LpeError
from lpe.program.analysis.effects import Purity
from lpe.program.database import Database
from lpe.program.program import Program
from lpe.swi.behaviour import Agreement, ObservedAnswer
from lpe.swi.comparing import SLACK, Pair, PairedRun
from lpe.swi.running import GENERATED, Effects, Limits
from lpe.swi.sources import Query, as_query
from lpe.syntax import read_term
from lpe.terms import Atom, Term, list_items, substitute, variables


@dataclass(frozen=True)
class SetPair(Pair):
    """A `definite` program has no test that could be called before its arguments are bound."""

    definite: bool = True

    def trial(
        self, query: Query | Term | str, limits: Limits = GENERATED, effects: Effects = "none"
    ) -> PairedRun:
        trial = self._compared(as_query(query, self.original.syntax), limits, effects)
        if trial.comparison.kind == "different" and self._flounders(trial, limits):
            reason = "the original calls a test before its arguments are bound"
            return replace(trial, comparison=Agreement("cut off", reason))
        return trial

    def _compared(self, query: Query, limits: Limits, effects: Effects) -> PairedRun:
        """The answers that both give come first, so that a report shows one that is missing."""
        old = self.original.run(query, limits, effects)
        if old.end == "finished":
            work = max(limits.inferences, GENERATED.inferences) * SLACK
            limits = Limits(limits.answers * SLACK, work, limits.seconds * 4, limits.stack * 2)
        new = self.residual.run(self.for_residual(query), limits, effects)
        ours, theirs = ({answer.values: answer for answer in run.answers} for run in (old, new))
        shared = [answer for key, answer in ours.items() if self._among(answer, theirs.get(key))]
        lacking = [a for key, a in ours.items() if not self._among(a, theirs.get(key))]
        extra = [a for key, a in theirs.items() if not self._among(a, ours.get(key))]
        if extra and old.end == "finished":
            comparison, lacking = Agreement("different", "the residual has an extra answer"), []
        elif lacking and new.end == "finished":
            comparison, extra = Agreement("different", "the residual lacks an answer"), []
        elif old.complete and (old.end, old.detail) == (new.end, new.detail):
            comparison = Agreement("cut off" if lacking or extra else "same")
        elif old.end != "finished":  # Nothing is promised of a query that raises an error.
            comparison = Agreement("cut off", f"the original {old.ending()}")
        else:
            comparison = Agreement(
                "different" if new.complete else "undecided", f"the residual {new.ending()}"
            )
        old, new = (
            replace(old, answers=(*shared, *lacking)),
            replace(new, answers=(*shared, *extra)),
        )
        return PairedRun(query, old, new, replace(comparison, index=len(shared)))

    def _among(self, answer: ObservedAnswer, other: ObservedAnswer | None) -> bool:
        if other is None or answer.serialised == other.serialised:
            return other is not None
        whole = answer.serialised, other.serialised
        return not all(whole) or self.original.variants(*whole)

    def _flounders(self, trial: PairedRun, limits: Limits) -> bool:
        """`X \\== Y, X = Y` has an answer in Prolog, and none in logic. Such a difference is gone
        when the query is a ground instance of the answer."""
        at, unknown = trial.comparison.index, variables(trial.query.term)
        odd = [*trial.original.answers[at:], *trial.residual.answers[at:]]
        if self.definite or not unknown or not odd:
            return False
        try:
            values = read_term(f"[({'), ('.join(odd[0].values)})]", self.original.syntax)
        except LpeError:  # It is cyclic, or too large to be shown.
            return False
        values = substitute(values, {v: Atom(f"${n}") for n, v in enumerate(variables(values))})
        ground = substitute(
            trial.query.term, dict(zip(unknown, list_items(values)[0], strict=True))
        )
        return self._compared(as_query(ground), limits, "none").comparison.kind != "different"

    def outlast(self, stalled: PairedRun) -> PairedRun | None:
        trial = self.trial(stalled.query, replace(GENERATED, inferences=2_000_000, seconds=1.0))
        return trial if trial.comparison.kind == "different" else None


def by_sets(pair: Pair, program: Program, goals: Sequence[Term]) -> SetPair:
    database = Database(program)
    definite = all(map(Purity(database).is_logical, map(database.link, goals)))
    return SetPair(pair.original, pair.residual, pair.entries, definite)
