"""Runs every strategy on every problem."""

from __future__ import annotations

import platform
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from importlib.metadata import version

from lpe import swi
from lpe.errors import LpeError
from lpe.files import AnyPath
from lpe.grading.cache import ResultCache
from lpe.grading.cell import Cell, Loading, Result, Searching
from lpe.grading.entrants import OFFLINE, Entrant
from lpe.grading.pools import Finished, run_here, run_on_dask
from lpe.grading.problems import Problem
from lpe.grading.results import ProblemNote, Results, StrategyNote
from lpe.grading.rows import SweepSettings
from lpe.grading.termination.verdicts import Termination


def software() -> dict[str, str]:
    """Raises if SWI-Prolog is missing, before any cell has to find that out."""
    with swi.loaded("") as prolog:
        number = int(prolog.run("current_prolog_flag(version, V)").answers[0].values[0])
    return {
        "lpe": version("lpe"),
        "SWI-Prolog": f"{number // 10000}.{number // 100 % 100}.{number % 100}",
        "Python": platform.python_version(),
        "machine": f"{platform.system()} {platform.machine()}",
    }


def sweep(
    problems: Sequence[Problem],
    entrants: Sequence[Entrant],
    settings: SweepSettings,
    *,
    warnings: Sequence[str] = (),
    counterexamples: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: AnyPath | None = None,
    fresh: bool = False,
    progress: bool = False,
) -> Results:
    """Results go to the folder `cache` as they come, and are taken from there unless `fresh`."""
    for entrant in entrants:
        if entrant.command and not scheduler and not shutil.which(entrant.command[0]):
            raise LpeError(f"cannot run {entrant.name}: there is no command {entrant.command[0]}")
    versions = software()
    earlier = ResultCache(cache, versions) if cache else None
    cells = [Cell(problem, entrant, settings) for problem in problems for entrant in entrants]
    searches = [
        Searching.of(entrant, settings)
        for entrant in entrants
        if counterexamples and not entrant.command and entrant.spec != OFFLINE
    ]
    found: dict[tuple[str, str], Result] = {}
    for cell in *cells, *searches:
        if earlier and not fresh and (kept := earlier.get(cell)):
            found[_key(cell)] = kept
    reused = sum(_key(cell) in found for cell in cells)
    run = partial(run_on_dask, address=scheduler) if scheduler else partial(run_here, jobs=jobs)

    def finished() -> Finished:
        yield from _loading_first([cell for cell in cells if _key(cell) not in found], run)
        ended = {
            name for (_, name), own in found.items() if own.row.status in ("finished", "budget")
        }
        waiting = [cell for cell in searches if _key(cell) not in found]
        for cell in waiting:
            if cell.entrant.name not in ended:
                yield cell, Result(cell.row("crashed", "the strategy ended on no problem"))
        yield from run([cell for cell in waiting if cell.entrant.name in ended])

    with (
        closing(finished()) as pool,
        progress_bar(len(cells) + len(searches), len(found), progress) as advance,
    ):
        for cell, result in pool:
            if earlier:
                earlier.put(cell, result)
            found[_key(cell)] = result
            advance()
    searched = [found[_key(cell)] for cell in searches]
    return Results(
        [found[_key(cell)].row for cell in cells],
        {
            p.name: ProblemNote(p.source, p.digest, list(p.tags), p.description, p.loaded)
            for p in problems
        },
        {
            e.name: StrategyNote(e.spec, e.axes, bool(e.command), e.digest, e.levelled, e.pure)
            for e in entrants
        },
        settings,
        versions,
        list(warnings),
        reused,
        {r.row.strategy: r.termination or Termination(detail=r.row.detail) for r in searched},
    )


def _key(cell: Cell) -> tuple[str, str]:
    return cell.problem.name, cell.entrant.name


def _loading_first(cells: Sequence[Cell], run: Callable[[Sequence[Cell]], Finished]) -> Finished:
    """Runs the cells, except that a file that does not load fails all of its own at once."""
    by_file: dict[str, list[Cell]] = {}
    for cell in cells:
        if cell.entrant.files.contents:
            by_file.setdefault(cell.entrant.name, []).append(cell)
    trials = [Loading(c.problem, c.entrant, c.settings) for c, *more in by_file.values() if more]
    with closing(run(trials)) as pool:
        failed = {c.entrant.name: found.row for c, found in pool if found.row.status != "finished"}
    for name, row in failed.items():
        for cell in by_file[name]:
            yield cell, Result(cell.row(row.status, row.detail))
    yield from run([cell for cell in cells if cell.entrant.name not in failed])


@contextmanager
def progress_bar(total: int, done: int, wanted: bool) -> Iterator[Callable[[], None]]:
    """Shows on a terminal and in a notebook, and leaves nothing behind."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    wanted = wanted and done < total
    columns = "Grading", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    in_terminal = wanted and console.is_terminal and not console.is_jupyter
    bar = Progress(
        *columns, console=console, transient=True, disable=not in_terminal, refresh_per_second=2
    )
    task = bar.add_task("", total=total, completed=done)
    if not (wanted and console.is_jupyter):
        with bar:
            yield lambda: bar.advance(task)
        return
    # In a notebook rich would use a widget, of which a saved notebook keeps only an error.
    from IPython.display import display

    place = display(bar.get_renderable(), display_id=True)  # type: ignore[no-untyped-call]

    def advance() -> None:
        bar.advance(task)
        place.update(bar.get_renderable())

    try:
        yield advance
    finally:
        place.update({"text/plain": ""}, raw=True)
