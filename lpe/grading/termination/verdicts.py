"""What a search for a counterexample found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Kind(NamedTuple):
    """`mark` multiplies the score of a strategy that such a program defeats."""

    mark: float
    needs: str


KINDS = {
    "terms": Kind(0.25, "no new symbol"),
    "numbers": Kind(0.5, "new numbers"),
    "atoms": Kind(0.6, "new atoms or strings"),
    "functors": Kind(0.9, "new functors or arities, which the textbooks rule out"),
}
"""The gravest first. Fewer programs make new functors than new numbers."""


@dataclass(frozen=True)
class EndlessRun:
    """Specialising `program` for `goal` spends the budget on one branch. `kind` is of `KINDS`."""

    kind: str
    program: str
    goal: str
    explanation: str

    def __str__(self) -> str:
        return f"% Specialise for {self.goal}\n{self.program}"


@dataclass(frozen=True)
class Termination:
    """`tried` programs ran to their end, and the `skipped` ones could not: `detail` says why."""

    tried: int = 0
    skipped: int = 0
    detail: str = ""
    counterexample: EndlessRun | None = None

    @property
    def mark(self) -> float:
        return KINDS[self.counterexample.kind].mark if self.counterexample else 1.0

    def is_sounder_than(self, other: Termination) -> bool:
        return self.tried > 0 and self.mark > other.mark

    @property
    def word(self) -> str:
        if self.counterexample:
            return self.counterexample.kind
        return "not sought" if not self.tried else "none found" + "?" * bool(self.detail)

    def __str__(self) -> str:
        if found := self.counterexample:
            return (
                f"This program defeats it, and makes {KINDS[found.kind].needs}. {found.explanation}"
            )
        if not self.tried:
            return f"No counterexample could be sought: {self.detail}."
        left = f" Another {self.skipped:,} were left out: {self.detail}." if self.skipped else ""
        return f"None of {self.tried:,} endless programs defeats it, which is no proof.{left}"
