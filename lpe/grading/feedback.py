"""For each strategy, the problems that it lost, and why."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import NamedTuple

from lpe.grading.rows import Row
from lpe.grading.scoring import Scoring, failure
from lpe.grading.termination.verdicts import EndlessRun, Termination

MARGIN = 0.8
"""A run loses when it scores less than this share of the best on its problem."""


class Loss(NamedTuple):
    """`cause` is termination, crash, correctness, precision, size or cost."""

    problem: str
    cause: str
    explanation: str


@dataclass(frozen=True, repr=False)
class Feedback:
    """`losses` has the failures first, and then the others from the widest margin down.
    `termination` is what the search for a counterexample found, if there was one."""

    strategy: str
    problems: int
    losses: tuple[Loss, ...]
    termination: Termination | None = None

    @property
    def counterexample(self) -> EndlessRun | None:
        return self.termination.counterexample if self.termination else None

    @property
    def summary(self) -> str:
        defeated = ", and has a counterexample" if self.counterexample else ""
        return f"lost {len(self.losses) or 'none'} of {self.problems}{defeated}"

    def lines(self) -> list[str]:
        """Problems that were lost in the same way, as when a file does not load, share a line."""
        grouped: dict[tuple[str, str], list[str]] = {}
        for loss in self.losses:
            grouped.setdefault((loss.cause, loss.explanation), []).append(loss.problem)
        return [
            f"{'every problem' if len(names) == self.problems > 1 else ', '.join(names)} "
            f"({cause}): {explanation}"
            for (cause, explanation), names in grouped.items()
        ]

    def text(self, lines: Sequence[str]) -> str:
        """The summary and the search's result, above these of the `lines`."""
        searched = [str(self.termination)] if self.termination else []
        if self.counterexample:
            searched.append(indent(str(self.counterexample).rstrip(), "    "))
        below = [indent(part, "  ") for part in (*searched, *lines)]
        return "\n".join([f"{self.strategy} {self.summary}", *below])

    def __repr__(self) -> str:
        return self.text(self.lines())


def feedback(
    rows: Sequence[Row], scoring: Scoring, terminations: Mapping[str, Termination] | None = None
) -> dict[str, Feedback]:
    best: dict[str, Row] = {}
    for row in sorted(rows, key=scoring.score, reverse=True):
        best.setdefault(row.problem, row)
    losses: dict[str, list[tuple[float, Loss]]] = {row.strategy: [] for row in rows}
    for row in rows:
        rival = best[row.problem]
        if scoring.score(rival) < 1:
            rival = _original(row)
        share = scoring.score(row) / scoring.score(rival)
        if failure(row):
            losses[row.strategy].append((0, _failure(row)))
        elif share < MARGIN:
            losses[row.strategy].append((share, _shortfall(row, rival, scoring)))
    return {
        name: Feedback(
            name,
            len(best),
            tuple(loss for _, loss in sorted(own, key=lambda x: x[0])),
            (terminations or {}).get(name),
        )
        for name, own in losses.items()
    }


def _original(row: Row) -> Row:
    """Leaving the program alone is always a rival."""
    return Row(row.problem, "the original", "finished", "same", steps=0)


def _failure(row: Row) -> Loss:
    match failure(row):
        case "different":
            return Loss(row.problem, "correctness", row.detail)
        case "diverges":
            return Loss(row.problem, "correctness", "the residual does not finish the queries")
        case kind:
            return Loss(row.problem, "crash" if kind == "crashed" else "termination", row.detail)


def _shortfall(row: Row, rival: Row, scoring: Scoring) -> Loss:
    own, theirs = scoring.factors(row), scoring.factors(rival)
    _, cause = min((a / b, name) for a, b, name in zip(own, theirs, own._fields, strict=True))
    if cause == "precision":
        figures = f"a speedup of {own.precision:.2f}", f"{theirs.precision:.2f}"
        why = f"; {row.detail}" if row.detail else ""
    elif cause == "size":
        figures = f"{row.size:,} symbols", f"{rival.size or row.original_size:,}"
        why = f"; it made {row.versions:,} versions" if (row.versions or 0) > 1 else ""
    else:
        figures = f"work of {row.work:,}", f"{rival.work:,}"
        why = f"; {row.comparisons:,} of it in the whistle"
    return Loss(row.problem, cause, f"{figures[0]}, against {figures[1]} for {rival.strategy}{why}")
