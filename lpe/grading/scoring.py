"""The score of a run, and the ranking. Both come from counts alone, so they repeat exactly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import NamedTuple

from lpe.grading.rows import Row
from lpe.grading.termination.verdicts import Termination

FLOOR = 0.1
"""The score of a failure, and the least for any run. The original program, at no cost, has 1."""
SIZE_WEIGHT = 1 / 4
COST_WEIGHT = 1 / 8
FREE_WORK = 1000
USEFUL = 0.6
"""The share of a rival's score below which being a little sounder earns no place above it."""
RATIOS = ("inference_speedup", "time_speedup", "size_ratio")


class Factors(NamedTuple):
    """A score is their product."""

    precision: float
    size: float
    cost: float


def failure(row: Row) -> str | None:
    """In a word, why the run does not count. A budget and a timeout cost the same, so that a
    slow machine, which turns one into the other, gives the same score."""
    if row.verdict == "different":
        return "different"
    if row.status != "finished":
        return row.status
    return "diverges" if row.original_inferences and not row.inferences else None


@dataclass(frozen=True)
class Scoring:
    """Other specialisers report no work, so a table that has one leaves cost out for all."""

    with_cost: bool = True

    def factors(self, row: Row) -> Factors:
        work = (row.work or 0) if self.with_cost else 0
        size = (row.size_ratio or 1.0) ** -SIZE_WEIGHT
        return Factors(
            row.inference_speedup or 1.0,
            size if row.inference_speedup else min(size, 1.0),  # No reward for what was never run.
            (1 + work / FREE_WORK) ** -COST_WEIGHT,
        )

    def score(self, row: Row) -> float:
        precision, size, cost = self.factors(row)
        return FLOOR if failure(row) else max(FLOOR, precision * size * cost)

    def __str__(self) -> str:
        cost = f" / (1 + work/{FREE_WORK})^(1/{1 / COST_WEIGHT:g})" if self.with_cost else ""
        note = "" if self.with_cost else " Work is left out, as an external specialiser has none."
        return (
            f"A run scores its speedup in inferences / size ratio^(1/{1 / SIZE_WEIGHT:g}){cost}, "
            f"or {FLOOR} if it fails. A strategy scores the geometric mean, which is the product "
            "of its four marks. A counterexample lowers the mark for termination, and puts it "
            f"below useful strategies that are sounder.{note}"
        )


class Standing(NamedTuple):
    """A strategy's line in the ranking. Its four marks multiply to its score."""

    rank: int
    strategy: str
    score: float
    finished: int
    different: int
    inference_speedup: float
    time_speedup: float | None
    size_ratio: float
    work: float | None
    termination: float
    precision: float
    size: float
    cost: float
    counterexample: str


def mean(rows: Sequence[Row], measure: str, scoring: Scoring) -> float | None:
    """The geometric mean, in which the figures of a failed run have no part.

    In a ratio such a run counts as the original program, so that all strategies are judged on the
    same problems. A count can be zero, so its mean is that of one more, less one.
    """
    if measure == "score":
        return geometric_mean(map(scoring.score, rows))
    values = [None if failure(row) else getattr(row, measure) for row in rows]
    if measure in RATIOS:
        untimed = measure == "time_speedup" and not any(row.time_speedup for row in rows)
        return None if untimed else geometric_mean(value or 1.0 for value in values)
    unit = 0.001 if measure == "seconds" else 1
    shifted = [value + unit for value in values if value is not None]
    return max(geometric_mean(shifted) - unit, 0.0) if shifted else None


def standings(
    rows: Sequence[Row], scoring: Scoring, terminations: Mapping[str, Termination] | None = None
) -> list[Standing]:
    """The best first. Equal places share a rank."""
    by_strategy: dict[str, list[Row]] = {}
    for row in rows:
        by_strategy.setdefault(row.strategy, []).append(row)
    searched = {name: (terminations or {}).get(name, Termination()) for name in by_strategy}
    found = [_standing(own, scoring, searched[name]) for name, own in by_strategy.items()]
    places = _places(found, searched)
    ranked = [
        each._replace(rank=1 + sum(other > places[each.strategy] for other in places.values()))
        for each in found
    ]
    return sorted(ranked, key=lambda standing: standing.rank)


def _standing(rows: Sequence[Row], scoring: Scoring, searched: Termination) -> Standing:
    factors = [Factors(1, 1, 1) if failure(row) else scoring.factors(row) for row in rows]
    precision, size, cost = map(geometric_mean, zip(*factors, strict=True))
    return Standing(
        rank=0,
        strategy=rows[0].strategy,
        score=searched.mark * geometric_mean(map(scoring.score, rows)),
        finished=sum(row.status == "finished" for row in rows),
        different=sum(row.verdict == "different" for row in rows),
        inference_speedup=precision,
        time_speedup=mean(rows, "time_speedup", scoring),
        size_ratio=mean(rows, "size_ratio", scoring) or 1.0,
        work=mean(rows, "work", scoring),
        termination=searched.mark * geometric_mean(FLOOR if failure(r) else 1 for r in rows),
        precision=precision,
        size=size,
        cost=cost,
        counterexample=searched.word,
    )


def _places(
    found: Sequence[Standing], searched: Mapping[str, Termination]
) -> dict[str, tuple[float, ...]]:
    """By score, but none with a counterexample stands above a useful one that is sounder."""
    places: dict[str, tuple[float, ...]] = {}
    for each in sorted(found, key=lambda standing: -searched[standing.strategy].mark):
        own = searched[each.strategy]
        above = [
            places[other.strategy][0]
            for other in found
            if searched[other.strategy].is_sounder_than(own) and _is_useful(other, each)
        ]
        places[each.strategy] = min([each.score, *above]), own.mark, each.score
    return places


def _is_useful(sounder: Standing, rival: Standing) -> bool:
    if rival.counterexample != "functors":
        return sounder.score > 1
    # Embedding itself assumes finitely many functors. To stop at once, or to count, is no better.
    return sounder.termination == 1 and sounder.score > max(1, USEFUL * rival.score)
