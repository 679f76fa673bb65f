"""The tables of a sweep. The terminal, the widget, HTML and LaTeX all draw these."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import log2
from typing import NamedTuple

from lpe.errors import LpeError
from lpe.grading.results import Results
from lpe.grading.rows import Row
from lpe.grading.scoring import Standing, failure, mean

MEASURES = {
    "score": "score",
    "inference_speedup": "speedup in inferences",
    "time_speedup": "speedup in CPU time",
    "size_ratio": "size over the original's",
    "size": "size in symbols",
    "steps": "unfolding steps",
    "comparisons": "the whistle's work",
    "work": "work (steps and comparisons)",
    "generalizations": "generalisations",
    "versions": "versions",
    "seconds": "seconds of specialising",
}
WHOLE = ("size", "steps", "comparisons", "work")
"""Counts that run into hundreds, so that the decimals of their means say nothing."""


class TableEntry(NamedTuple):
    """`kind` is best, or for a failure wrong or warning. `shade` counts the doublings of a run's
    score, and `note` is for a tooltip."""

    text: str
    kind: str = ""
    shade: int | None = None
    note: str = ""


@dataclass(frozen=True)
class Table:
    header: list[str]
    body: list[list[TableEntry]]
    footer: list[list[str]] = field(default_factory=list)

    @property
    def lines(self) -> list[list[str]]:
        return [self.header, *([each.text for each in line] for line in self.body), *self.footer]


def title_of(measure: str, allowed: Sequence[str] = tuple(MEASURES)) -> str:
    if measure not in allowed:
        raise LpeError(f"cannot show {measure}; give one of {', '.join(allowed)}")
    return MEASURES[measure]


def figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if isinstance(value, int) or value >= 100 else f"{value:.2f}"


def mean_figure(value: float | None, measure: str) -> str:
    return figure(round(value) if measure in WHOLE and value is not None else value)


def entry(results: Results, row: Row, measure: str) -> str:
    """The figure, or the kind of failure. A question mark is an inconclusive verdict."""
    return failure(row) or figure(results.value(row, measure)) + "?" * (row.verdict != "same")


def ranking_table(results: Results) -> Table:
    """The score, and the marks that it is the product of."""
    columns: dict[str, Callable[[Standing], str]] = {
        "rank": lambda each: str(each.rank),
        "score": lambda each: figure(each.score),
        "termination": lambda each: figure(each.termination),
        "precision": lambda each: figure(each.precision),
        "size": lambda each: figure(each.size),
        "cost": lambda each: figure(each.cost),
        "finished": lambda each: f"{each.finished}/{len(results.problems)}",
        "counterexample": lambda each: each.counterexample,
    }
    if not results.terminations:
        del columns["counterexample"]
    return _by_strategy(results, columns)


def means_table(results: Results) -> Table:
    """The figures behind the marks."""
    columns: dict[str, Callable[[Standing], str]] = {
        "inferences": lambda each: _times(each.inference_speedup),
        "CPU time": lambda each: _times(each.time_speedup),
        "size ratio": lambda each: _times(each.size_ratio),
        "work": lambda each: mean_figure(each.work, "work"),
        "different": lambda each: str(each.different),
    }
    if not any(each.time_speedup for each in results.standings):
        del columns["CPU time"]
    return _by_strategy(results, columns)


def _by_strategy(results: Results, columns: dict[str, Callable[[Standing], str]]) -> Table:
    body = [
        [TableEntry(each.strategy), *(TableEntry(show(each)) for show in columns.values())]
        for each in results.standings
    ]
    return Table(["strategy", *columns], body)


def _times(ratio: float | None) -> str:
    return figure(ratio) + "x" * (ratio is not None)


def matrix_table(results: Results, measure: str = "score") -> Table:
    """A line for each problem, and a column for each strategy."""
    title_of(measure)
    names = list(results.strategies)
    columns = [[results.cells[problem, name] for problem in results.problems] for name in names]
    body = [
        [TableEntry(problem, note=note.description), *_entries(results, rows, measure)]
        for (problem, note), *rows in zip(results.problems.items(), *columns, strict=True)
    ]
    header = ["problem", *names]
    means = (mean(column, measure, results.scoring) for column in columns)
    footer = [["geometric mean", *(mean_figure(each, measure) for each in means)]]
    if measure == "score" and any(each.counterexample for each in results.terminations.values()):
        scores = {each.strategy: each.score for each in results.standings}
        footer += [["score, with counterexamples", *(figure(scores[name]) for name in names)]]
    if measure == "score" and len(names) > 2:
        header.append("separates")
        for line, share in zip(body, results.separation.values(), strict=True):
            line.append(TableEntry(f"{share:.0%}"))
        footer = [[*line, ""] for line in footer]
    return Table(header, body, footer)


def _entries(results: Results, rows: Sequence[Row], measure: str) -> list[TableEntry]:
    better = max if measure == "score" or measure.endswith("speedup") else min
    values = [None if failure(row) else results.value(row, measure) for row in rows]
    known = [value for value in values if value is not None]
    best = figure(better(known)) if len(set(map(figure, known))) > 1 else None
    found = []
    for row, value in zip(rows, values, strict=True):
        figures = (
            f"speedup {figure(row.inference_speedup)}, size ratio {figure(row.size_ratio)}, "
            f"work {figure(row.work)}"
        )
        if failed := failure(row):
            kind, shade = "wrong" if failed in ("different", "crashed") else "warning", None
        else:
            kind, shade = "best" * (figure(value) == best), round(log2(results.scoring.score(row)))
        note = f"{figures}\n{row.detail}".strip()
        found.append(TableEntry(entry(results, row, measure), kind, shade, note))
    return found


def as_text(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in lines
    )
