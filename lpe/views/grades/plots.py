"""The heat map, speed against size, and the cactus plot."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle, product
from math import ceil
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from lpe.grading.results import Results
from lpe.grading.scoring import RATIOS, Standing, failure
from lpe.grading.tables import entry, title_of
from lpe.views.charts import Plot

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
_MARKERS = "os^DvPX<>h*"
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.0f}" if value >= 100 else f"{value:.3g}")
MAX_LABEL = 60


def heat_map(results: Results, measure: str = "score") -> Plot:
    """Problems by strategies. Blue is better than the original program, and red worse."""
    title = title_of(measure, ("score", *RATIOS))
    problems, strategies = (
        list(map(_label, results.problems)),
        list(map(_label, results.strategies)),
    )
    rows = [[results.cells[p, s] for s in results.strategies] for p in results.problems]
    values = [
        [(not failure(row) and results.value(row, measure)) or float("nan") for row in line]
        for line in rows
    ]
    longest = max(map(len, strategies))
    slanted = longest > 11
    width = 1.6 + 0.075 * max(map(len, problems)) + 0.9 * len(strategies) + 0.05 * longest * slanted
    height = 0.7 + 0.24 * max(len(problems), 7) + 0.045 * longest * slanted
    plot = Plot((width, height), layout="constrained")
    axes = plot.subplots()
    colours = matplotlib.colormaps["RdBu_r" if measure == "size_ratio" else "RdBu"]
    norm = LogNorm(1 / 16, 16)
    mesh = axes.pcolormesh(
        values, cmap=colours.with_extremes(bad="#707070"), norm=norm, edgecolors="white", lw=0.8
    )
    for y, x in product(range(len(problems)), range(len(strategies))):
        ink = "black" if 1 / 5 < values[y][x] < 5 else "white"
        text = entry(results, rows[y][x], measure)
        axes.text(x + 0.5, y + 0.5, text, ha="center", va="center_baseline", size=8, color=ink)
    slant: dict[str, Any] = {"rotation": 35, "ha": "left", "rotation_mode": "anchor"}
    axes.xaxis.tick_top()
    axes.set_xticks(
        [x + 0.5 for x in range(len(strategies))], strategies, **slant if slanted else {}
    )
    axes.set_yticks([y + 0.5 for y in range(len(problems))], problems)
    axes.invert_yaxis()
    axes.tick_params(length=0, labelsize=9)
    axes.spines[:].set_visible(False)
    bar = plot.colorbar(mesh, label=title, extend="both", shrink=min(1, 3.5 / height), aspect=22)
    bar.set_ticks([1 / 16, 1 / 4, 1, 4, 16], labels=["1/16", "1/4", "1", "4", "16"], size=9)
    bar.minorticks_off()
    return plot


def pareto_front(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The (size, speed) points that no other beats in both, from the smallest up."""
    front: list[tuple[float, float]] = []
    for size, speed in sorted(points, key=lambda point: (point[0], -point[1])):
        if not front or speed > front[-1][1]:
            front.append((size, speed))
    return front


def speed_against_size(results: Results, measure: str = "inference_speedup") -> Plot:
    """A point for each strategy, at its geometric means, and the Pareto front. The point of a
    strategy with failed runs is crossed out."""
    title = title_of(measure, ("inference_speedup", "time_speedup"))
    plot, axes = _canvas(results, "residual's size over the original's", title)
    points, failing, handles = [], [], []
    for standing, style in _styled(results):
        if speed := getattr(standing, measure):
            points.append((standing.size_ratio, speed))
            rows = (results.cells[problem, standing.strategy] for problem in results.problems)
            label = _label(standing.strategy)
            if failed := sum(bool(failure(row)) for row in rows):
                label += f" ({failed} failed)"
                failing.append(points[-1])
            handles += axes.plot(*points[-1], ls="", ms=9, mec="white", label=label, **style)
    if failing:
        cross: dict[str, Any] = {"ms": 14, "color": "black", "mew": 0.9}
        label = "has failed runs, which\ncount as the original"
        handles += axes.plot(*zip(*failing, strict=True), "x", label=label, **cross)
    original = axes.plot(1, 1, "o", ms=7, color="#777777", mfc="white", label="the original")
    front = pareto_front([*points, (1, 1)])
    line: dict[str, Any] = {"color": "#777777", "ls": "--", "lw": 1, "zorder": 1}
    steps = axes.plot(*zip(*front, strict=True), ds="steps-post", label="Pareto front", **line)
    axes.set(xscale="log", yscale="log")
    axes.margins(0.12)
    # The front goes on: nothing larger is faster than its last point, and nothing is smaller.
    right, bottom = axes.get_xlim()[1], axes.get_ylim()[0]
    axes.autoscale(False)
    steps[0].set_data(*zip((front[0][0], bottom), *front, (right, front[-1][1]), strict=True))
    for axis in axes.xaxis, axes.yaxis:
        _plain_ticks(axis)
    _legend(plot, handles + original + steps)
    return plot


def cactus(results: Results, measure: str = "work") -> Plot:
    """How many problems each strategy finishes within a cost. Lower and further right is better."""
    title = title_of(measure, ("work", "steps", "comparisons", "seconds"))
    plot, axes = _canvas(results, f"problems finished, of {len(results.problems)}", title)
    handles = []
    for standing, style in _styled(results):
        rows = (results.cells[problem, standing.strategy] for problem in results.problems)
        costs = [getattr(row, measure) for row in rows if not failure(row)]
        least = 0.001 if measure == "seconds" else 1  # The axis has no zero.
        ordered = sorted(max(cost, least) for cost in costs if cost is not None)
        if ordered or not costs:
            label = f"{_label(standing.strategy)} ({len(ordered)})"
            counts = range(1, len(ordered) + 1)
            handles += axes.plot(counts, ordered, ms=4, lw=1.2, label=label, **style)
    if all(failure(row) or getattr(row, measure) is None for row in results.rows):
        axes.set_ylim(1, 10)
    axes.set(yscale="log", xlim=(0.5, len(results.problems) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _plain_ticks(axes.yaxis)
    _legend(plot, handles)
    return plot


def _label(name: str) -> str:
    """Between two dollar signs, matplotlib would read a formula."""
    short = name if len(name) <= MAX_LABEL else "..." + name[3 - MAX_LABEL :]
    return short.replace("$", r"\$")


def _styled(results: Results) -> list[tuple[Standing, dict[str, Any]]]:
    styles = zip(results.strategies, cycle(_COLOURS), cycle(_MARKERS))
    of = {name: {"color": colour, "marker": marker} for name, colour, marker in styles}
    return [(standing, of[standing.strategy]) for standing in results.standings]


def _canvas(results: Results, x: str, y: str) -> tuple[Plot, Axes]:
    longest = max(22, *(len(_label(name)) + 10 for name in results.strategies))
    height = max(4.0, ceil(2.1 * (len(results.strategies) + 5)) / 10)
    plot = Plot((6.2 + 0.075 * longest, height), layout="constrained")
    axes = plot.subplots()
    axes.set(xlabel=x, ylabel=y)
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    return plot, axes


def _plain_ticks(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    if high / low < 3:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    else:
        fine = (1, 1.5, 2, 3, 5, 7) if high / low < 12 else (1, 2, 5)
        axis.set_major_locator(LogLocator(subs=fine if high / low < 300 else (1,)))
    axis.set_major_formatter(_PLAIN)
    axis.set_minor_formatter(NullFormatter())


def _legend(plot: Plot, handles: list[Line2D]) -> None:
    labels = [str(handle.get_label()) for handle in handles]
    plot.legend(handles, labels, loc="outside right upper", frameon=False, fontsize=9)


PLOTS = {"heat_map": heat_map, "pareto": speed_against_size, "cactus": cactus}
