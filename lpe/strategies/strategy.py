"""A strategy: one choice on each axis of control, and the passes over the residual."""

from __future__ import annotations

from dataclasses import dataclass

from lpe.engine.protocols import (
    ComputationRule,
    Folder,
    Generalizer,
    Splitter,
    UnfoldingRule,
    Whistle,
)
from lpe.residual.passes import PASSES


@dataclass(frozen=True)
class Strategy:
    """A whole experiment. `passes` names those of `PASSES` that are on. With a computation rule to
    `select` literals, it is classical partial deduction, for pure programs: see `lpe.pure`."""

    unfold: UnfoldingRule
    whistle: Whistle
    generalize: Generalizer
    fold: Folder
    split: Splitter
    passes: tuple[str, ...] = tuple(PASSES)
    select: ComputationRule | None = None

    @property
    def success_patterns(self) -> bool:
        return "success" in self.passes
