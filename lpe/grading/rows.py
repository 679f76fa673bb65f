"""The settings of a sweep, and what it finds for one problem and one strategy."""

from __future__ import annotations

from dataclasses import dataclass

from lpe.engine.budget import Budget
from lpe.errors import LpeError

BUDGET = Budget(steps=100_000, nodes=2_000, comparisons=1_000_000)
"""Less than the specialiser's own, since many of the graded runs spend all of it."""


@dataclass(frozen=True)
class SweepSettings:
    """`timeout` is in seconds of CPU time and `memory` in megabytes, for specialising.
    `generated` queries are checked besides the problem's own. `timed` measures CPU time."""

    timeout: float = 60.0
    memory: int = 2048
    budget: Budget = BUDGET
    generated: int = 100
    timed: bool = True

    def __post_init__(self) -> None:
        if not (0 < self.timeout < float("inf") and self.memory > 0):
            raise LpeError("the timeout and the memory cap must be positive numbers")
        if self.generated < 0:
            raise LpeError("the number of generated queries cannot be negative")


@dataclass(frozen=True)
class Row:
    """`status` is finished, budget, timeout or crashed; `verdict` is same, different or
    inconclusive. A figure that could not be measured is None. Sizes are in symbols, and `seconds`
    is the CPU time of specialising. `detail` says what went wrong, or where precision was lost."""

    problem: str
    strategy: str
    status: str
    verdict: str = "inconclusive"
    steps: int | None = None
    comparisons: int | None = None
    generalizations: int | None = None
    versions: int | None = None
    size: int | None = None
    original_size: int | None = None
    seconds: float | None = None
    inferences: int | None = None
    original_inferences: int | None = None
    time_speedup: float | None = None
    detail: str = ""

    @property
    def inference_speedup(self) -> float | None:
        if self.inferences and self.original_inferences:
            return self.original_inferences / self.inferences
        return None

    @property
    def size_ratio(self) -> float | None:
        if self.size is None or not self.original_size:
            return None
        return max(self.size, 1) / self.original_size

    @property
    def work(self) -> int | None:
        return None if self.steps is None else self.steps + (self.comparisons or 0)
