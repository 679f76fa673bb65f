"""A strategy: one choice on each axis of control, and the passes over the residual."""

from __future__ import annotations

from dataclasses import dataclass, replace

from lpe.engine.protocols import (
    ComputationRule,
    Folder,
    Generalizer,
    Splitter,
    UnfoldingRule,
    Whistle,
)
from lpe.errors import LpeError
from lpe.residual.passes import PASSES, Rewrite


@dataclass(frozen=True)
class Strategy:
    """A whole experiment. `passes` names those of `PASSES` that are on, and may hold functions that
    rewrite the residual too. With a computation rule to `select` literals, it is classical partial
    deduction, for pure programs: see `lpe.pure`."""

    unfold: UnfoldingRule
    whistle: Whistle
    generalize: Generalizer
    fold: Folder
    split: Splitter
    passes: tuple[str | Rewrite, ...] = tuple(PASSES)
    select: ComputationRule | None = None

    def __post_init__(self) -> None:
        for each in self.passes:
            if callable(each) and self.select is not None:
                raise LpeError("the pure local control takes no passes of your own")
            if not callable(each) and each not in PASSES:
                raise LpeError(f"there is no pass {each}; there are {', '.join(PASSES)}")

    def without(self, *names: str) -> Strategy:
        return replace(self, passes=tuple(each for each in self.passes if each not in names))

    @property
    def success_patterns(self) -> bool:
        return "success" in self.passes

    @property
    def least_gain(self) -> float:
        """The speedup, as a fraction, that each doubling of a family's code must buy. With 0,
        versions are not weighed. Only the default whistle asks for it."""
        return float(getattr(self.whistle, "least_gain", 0))
