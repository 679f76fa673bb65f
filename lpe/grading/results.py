"""All that a sweep found."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

from lpe.grading.rows import Row, SweepSettings
from lpe.grading.scoring import Scoring, Standing, standings
from lpe.grading.termination.verdicts import Termination

APART = 1.05
_OPTIONAL = {"optional": True}
"""A saved file may lack such a field."""

COLUMNS = {
    "problem": str,
    "strategy": str,
    "status": str,
    "verdict": str,
    "score": float,
    "steps": int,
    "comparisons": int,
    "generalizations": int,
    "versions": int,
    "size": int,
    "original_size": int,
    "size_ratio": float,
    "seconds": float,
    "inferences": int,
    "original_inferences": int,
    "inference_speedup": float,
    "time_speedup": float,
    "detail": str,
}


@dataclass(frozen=True)
class ProblemNote:
    """What is saved of a problem: enough to find it again, and to see whether it has changed."""

    source: str
    digest: str
    tags: list[str]
    description: str
    loaded: bool = field(default=False, metadata=_OPTIONAL)


@dataclass(frozen=True)
class StrategyNote:
    """What is saved of a strategy. It holds none of a user's code."""

    spec: str
    axes: dict[str, str]
    external: bool
    digest: str
    levelled: bool = field(default=False, metadata=_OPTIONAL)
    pure: bool = field(default=False, metadata=_OPTIONAL)


@dataclass(frozen=True)
class Results:
    """`rows` has each problem with each strategy, in order. `reused` came from earlier runs.
    `terminations` has the strategies against which a counterexample was sought."""

    rows: list[Row]
    problems: dict[str, ProblemNote]
    strategies: dict[str, StrategyNote]
    settings: SweepSettings
    versions: dict[str, str]
    warnings: list[str]
    reused: int = field(default=0, metadata=_OPTIONAL)
    terminations: dict[str, Termination] = field(default_factory=dict, metadata=_OPTIONAL)

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring(with_cost=not any(note.external for note in self.strategies.values()))

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.rows, self.scoring, self.terminations)

    @cached_property
    def separation(self) -> dict[str, float]:
        """For each problem, the share of the pairs of strategies whose scores are well apart."""
        found = {}
        for problem in self.problems:
            scores = sorted(self.scoring.score(self.cells[problem, s]) for s in self.strategies)
            apart = [high > APART * low for low, high in combinations(scores, 2)]
            found[problem] = sum(apart) / max(len(apart), 1)
        return found

    @cached_property
    def cells(self) -> dict[tuple[str, str], Row]:
        return {(row.problem, row.strategy): row for row in self.rows}

    def value(self, row: Row, column: str) -> Any:
        return self.scoring.score(row) if column == "score" else getattr(row, column)

    def records(self) -> list[dict[str, Any]]:
        return [{column: self.value(row, column) for column in COLUMNS} for row in self.rows]

    def conditions(self) -> dict[str, str]:
        """Versions and settings, in words."""
        settings = self.settings
        budget = ", ".join(f"{k} {v:,}" for k, v in asdict(settings.budget).items())
        if any(note.pure for note in self.strategies.values()):
            search = "none, as the local control is the pure one"
        elif any(note.levelled for note in self.strategies.values()):
            search = "on, unless a strategy's name says otherwise"
        else:
            search = "as set"
        return self.versions | {
            "static search": search,
            "budget": budget,
            "limits": f"{settings.timeout:g} s of CPU time and {settings.memory} MB for each run",
            "check": f"the problem's queries, and up to {settings.generated} generated ones",
        }
