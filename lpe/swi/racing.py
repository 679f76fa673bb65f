"""Times rivals in interleaved rounds, so that a busy machine slows them all alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from statistics import median

Lap = Callable[[int], float]
"""Does a rival's work so many times over, and gives the CPU seconds that this took."""

SLOW = 0.5
"""If one pass of some rival takes longer than this, there are at most three rounds."""


def race(
    laps: Sequence[Lap], rounds: int, batch: float, alike: Callable[[], bool] = lambda: False
) -> list[list[float]]:
    """For each rival, its seconds for one pass in each round. It runs for about `batch` seconds a
    round. If `alike()` holds after the first passes, all are repeated equally often."""
    once = [_calibrate(lap, batch) for lap in laps]
    repeats = [math.ceil(batch / each) for each in once]
    if alike():
        repeats = [min(repeats)] * len(laps)
    rows = [
        [_pass(lap, count) for lap, count in zip(laps, repeats, strict=True)]
        for _ in range(min(rounds, 3) if max(once) > SLOW else rounds)
    ]
    return [list(column) for column in zip(*rows, strict=True)]


def speedup(times: Sequence[float], *references: Sequence[float]) -> float:
    """The median over the rounds of the quickest reference's time over this one's."""
    rounds = zip(times, *references, strict=True)
    ratios: list[float] = [min(others) / own for own, *others in rounds]
    return median(ratios)


def _calibrate(lap: Lap, batch: float) -> float:
    """The time of one pass, from enough of them to measure."""
    repeats = 1
    while (once := _pass(lap, repeats)) * repeats < batch / 4:
        repeats *= 4
    return once


def _pass(lap: Lap, repeats: int) -> float:
    return max(lap(repeats), 1e-9) / repeats
