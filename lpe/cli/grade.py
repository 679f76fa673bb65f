"""`lpe grade`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

import click

from lpe.api import options
from lpe.api.grading import Grades, input_files
from lpe.errors import LpeError
from lpe.files import AnyPath, refuse_to_overwrite, write_atomically
from lpe.grading import tables
from lpe.grading.cache import default_folder
from lpe.grading.entrants import find_entrants
from lpe.grading.problems import find_problems
from lpe.grading.purity import only_pure
from lpe.grading.rows import SweepSettings
from lpe.grading.sweep import sweep
from lpe.strategies.varying import vary_budget

SHOWN_LOSSES = 3
WIDEST_MATRIX = 100


def _file(name: str, help: str) -> options.Option:
    return click.option(f"--{name}", type=click.Path(dir_okay=False), help=help)


@click.command("grade", context_settings={"show_default": True})
@click.argument("wanted", metavar="[FILES, FOLDERS or TAGS]...", nargs=-1)
@options.repeated(
    "--strategy", "-s", "specs", metavar="S", help="A preset, FILE.py:NAME or offline."
)
@options.repeated(
    "--grid", metavar="AXIS=A,B", help="Vary each strategy; - leaves the axis as it is."
)
@options.repeated(
    "--external",
    metavar="NAME=COMMAND",
    help="Another specialiser; COMMAND has {program}, {goal} and {out}.",
)
@options.load
@_file("csv", "Write every row here.")
@_file("html", "Write a report here.")
@_file("json", "Write all results here.")
@_file("latex", "Write the tables here.")
@click.option(
    "--plots", type=click.Path(file_okay=False), help="Write the plots here, as PDF and PNG."
)
@click.option(
    "--show", type=click.Choice(list(tables.MEASURES)), metavar="COLUMN", default="score",
    help="The figure in the table of problems.",
)  # fmt: skip
@click.option("--feedback", "in_full", is_flag=True, help="Print every problem that was lost.")
@options.pure(help="Grade on the pure local control, and the pure problems.")
@click.option("--list", "listing", is_flag=True, help="List the problems and their tags, and stop.")
@options.budget(SweepSettings.budget)
@click.option("--timeout", default=SweepSettings.timeout, help="Seconds of CPU time for each run.")
@click.option("--memory", default=SweepSettings.memory, help="Megabytes for each run.")
@click.option(
    "--generated", default=SweepSettings.generated, help="Generated queries in each check."
)
@click.option("--time/--no-time", "timed", default=True, help="Measure speedups in CPU time.")
@click.option(
    "--counterexamples/--no-counterexamples",
    default=True,
    help="Seek a program on which each strategy never stops.",
)
@click.option("--jobs", "-j", type=click.IntRange(1), help="Runs at once.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False),
    help="Keep results here as they come.  [default: lpe/grades in your cache folder]",
)
@click.option("--fresh", is_flag=True, help="Use no result of an earlier run.")
def command(
    wanted: tuple[str, ...],
    specs: tuple[str, ...],
    grid: tuple[str, ...],
    external: tuple[str, ...],
    load: bool,
    plots: str | None,
    show: str,
    in_full: bool,
    pure: bool,
    listing: bool,
    budget: tuple[str, ...],
    timeout: float,
    memory: int,
    generated: int,
    timed: bool,
    counterexamples: bool,
    jobs: int | None,
    scheduler: str | None,
    cache: str | None,
    fresh: bool,
    **reports: str | None,
) -> None:
    """Compare and rank strategies on a suite of problems.

    Problems are .bm files, folders of them, or names and tags in lpe's suite. With no arguments,
    the main presets are graded on the whole suite. An interrupted run resumes where it stopped.

    Each run has a process of its own. That contains accidents, and is no sandbox: a strategy
    file can do whatever you can.

    Exit status: 0 done, 1 some verdict is different, 2 bad input.
    """
    problems, warnings = find_problems(wanted, load)
    if pure:
        problems, warnings = only_pure(problems, warnings)
    for warning in warnings:
        click.echo(f"warning: {warning}", err=True)
    if listing:
        width = max(len(problem.name) for problem in problems)
        for problem in problems:
            click.echo(f"{problem.name:{width}}  [{', '.join(problem.tags)}] {problem.description}")
        return
    settings = SweepSettings(
        timeout, memory, vary_budget(SweepSettings.budget, budget), generated, timed
    )
    axes = {axis: values.split(",") for axis, values in _pairs("--grid", grid).items()}
    entrants = find_entrants(specs, axes, _pairs("--external", external), levelled=True, pure=pure)
    inputs = input_files(problems, entrants)
    files = {kind: path for kind, path in reports.items() if path}
    _check_outputs(files.values(), inputs)
    if plots:
        os.makedirs(plots, exist_ok=True)

    results = sweep(
        problems,
        entrants,
        settings,
        warnings=warnings,
        counterexamples=counterexamples,
        jobs=jobs,
        scheduler=scheduler,
        cache=cache or default_folder(),
        fresh=fresh,
        progress=True,
    )
    grades = Grades(results, problems, entrants)
    for kind, path in files.items():
        if kind == "latex":
            grades.to_latex(path, show)
        else:
            getattr(grades, f"to_{kind}")(path)
    if plots:
        _write_plots(grades, Path(plots), inputs)
    _print(grades, show, in_full)
    raise SystemExit(int(any(row.verdict == "different" for row in results.rows)))


def _pairs(option: str, given: Iterable[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise LpeError(f"{option} takes NAME=VALUE, not {text}")
        if name in pairs:
            raise LpeError(f"{option} names {name} twice")
        pairs[name] = value
    return pairs


def _check_outputs(paths: Iterable[str], inputs: list[AnyPath]) -> None:
    """Before the sweep, which takes minutes."""
    seen = set()
    for path in paths:
        refuse_to_overwrite(path, inputs)
        if not os.path.isdir(os.path.dirname(path) or "."):
            raise LpeError(f"cannot write {path}: there is no such folder")
        if os.path.realpath(path) in seen:
            raise LpeError(f"cannot write two reports to {path}")
        seen.add(os.path.realpath(path))


def _write_plots(grades: Grades, folder: Path, inputs: list[AnyPath]) -> None:
    from lpe.views.grades.plots import PLOTS

    for name, draw in PLOTS.items():
        plot = draw(grades.results)
        for kind in "pdf", "png":
            write_atomically(folder / f"{name}.{kind}", plot.image(kind), inputs)


def _print(grades: Grades, measure: str, in_full: bool) -> None:
    results = grades.results
    table = tables.matrix_table(results, measure).lines
    table[0] = [measure, *table[0][1:]]
    matrix = tables.as_text(table)
    if _width(matrix) > WIDEST_MATRIX:  # A grid's long names fit better down the side.
        turned = [list(column) for column in zip(*table, strict=True)]
        matrix = min(matrix, tables.as_text(turned), key=_width)
    click.echo(f"{matrix}\n")
    lost = grades.feedback
    for standing in results.standings:
        own = lost[standing.strategy]
        lines = own.lines()
        if not in_full and len(lines) > SHOWN_LOSSES + 1:
            lines[SHOWN_LOSSES:] = ["... (--feedback prints all)"]
        click.echo(own.text(lines))
    for summary in tables.means_table(results), tables.ranking_table(results):
        click.echo(f"\n{tables.as_text(summary.lines)}")
    click.echo(f"\n{results.scoring}")
    if results.reused:
        kept = f"{results.reused} of {len(results.rows)} rows"
        click.echo(f"{kept} were kept from earlier runs; --fresh runs all again.", err=True)


def _width(text: str) -> int:
    return len(text.partition("\n")[0])
