"""`lpe.grade`, and its result."""

from __future__ import annotations

import pickle
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from lpe.api.specialization import Specialization
from lpe.engine.budget import Budget
from lpe.errors import LpeError
from lpe.files import AnyPath, write_atomically
from lpe.grading import cell, saved, tables
from lpe.grading.cache import default_folder
from lpe.grading.entrants import OFFLINE, Entrant, entrant, find_entrants
from lpe.grading.feedback import Feedback, feedback
from lpe.grading.problems import Problem, find_problems
from lpe.grading.process import CellProcess
from lpe.grading.purity import only_pure
from lpe.grading.results import COLUMNS, Results
from lpe.grading.rows import SweepSettings
from lpe.grading.snapshots import FileCopies
from lpe.grading.sweep import sweep
from lpe.strategies.strategy import Strategy
from lpe.views.grades import exports, report

if TYPE_CHECKING:
    import pandas as pd

    from lpe.views.charts import Plot
    from lpe.views.widgets.grade_table import GradeTable


class Grades:
    """A row for each problem and strategy, with the ranking, feedback, plots and reports."""

    def __init__(
        self, results: Results, problems: Iterable[Problem] = (), entrants: Iterable[Entrant] = ()
    ) -> None:
        self.results = results
        self._problems = {problem.name: problem for problem in problems}
        self._entrants = {entrant.name: entrant for entrant in entrants}

    @property
    def frame(self) -> pd.DataFrame:
        """A figure that could not be measured is missing."""
        import pandas as pd

        kinds = {name: "Int64" if kind is int else kind for name, kind in COLUMNS.items()}
        return pd.DataFrame(self.results.records()).astype(kinds)

    @property
    def ranking(self) -> pd.DataFrame:
        """A row for each strategy, the best first."""
        import pandas as pd

        return pd.DataFrame(self.results.standings).astype({"time_speedup": float, "work": float})

    @property
    def feedback(self) -> dict[str, Feedback]:
        """For each strategy, the problems that it lost and why, and its counterexample."""
        return feedback(self.results.rows, self.results.scoring, self.results.terminations)

    @property
    def separation(self) -> pd.Series[float]:
        """For each problem, the share of the pairs of strategies that it sets over 5% apart."""
        import pandas as pd

        return pd.Series(self.results.separation, name="separates")

    def heat_map(self, measure: str = "score") -> Plot:
        """Also of `inference_speedup`, `time_speedup` or `size_ratio`."""
        return self._plot("heat_map", measure)

    def pareto(self, measure: str = "inference_speedup") -> Plot:
        """Speed against size, with the Pareto front. Also of `time_speedup`."""
        return self._plot("pareto", measure)

    def cactus(self, measure: str = "work") -> Plot:
        """Problems finished within a cost. Also of `steps`, `comparisons` or `seconds`."""
        return self._plot("cactus", measure)

    def _plot(self, name: str, measure: str) -> Plot:
        from lpe.views.grades.plots import PLOTS

        return PLOTS[name](self.results, measure)

    def to_csv(self, path: AnyPath | None = None) -> str | None:
        """Like the other exports, it writes the file `path`, or else gives the text."""
        return self._export(exports.as_csv(self.results), path)

    def to_latex(self, path: AnyPath | None = None, measure: str = "score") -> str | None:
        return self._export(exports.as_latex(self.results, measure), path)

    def to_html(self, path: AnyPath | None = None) -> str | None:
        return self._export(report.page(self.results), path)

    def to_json(self, path: AnyPath | None = None) -> str | None:
        return self._export(saved.to_json(self.results), path)

    def _export(self, text: str, path: AnyPath | None) -> str | None:
        if path is None:
            return str(text)
        inputs = input_files(self._problems.values(), self._entrants.values())
        write_atomically(path, text.encode(errors="replace"), inputs)
        return None

    def save(self, path: AnyPath) -> None:
        """Writes the JSON form, which `load` reads."""
        self.to_json(path)

    @classmethod
    def load(cls, path: AnyPath) -> Grades:
        name = fspath(path)
        return cls(saved.from_json(FileCopies.of([name]).contents[name], name))

    def rerun(self, problem: str, strategy: str) -> Specialization:
        """Repeats a run in this process, to look inside it. The run must have ended by itself."""
        results = self.results
        if (row := results.cells.get((problem, strategy))) is None:
            raise LpeError(f"there is no row for the problem {problem} and the strategy {strategy}")
        if results.strategies[strategy].external:
            raise LpeError(f"{strategy} is another specialiser, which leaves no record of its run")
        if row.status not in ("finished", "budget"):
            raise LpeError(f"that run is not safe to repeat here ({row.status}): {row.detail}")
        found, chosen = self._problem(problem), self._strategy(strategy)
        with tempfile.TemporaryDirectory() as scratch:
            program, goals = found.load(Path(scratch))
        start = time.perf_counter()
        outcome = cell.specialize(program, goals, chosen, results.settings.budget)
        return Specialization(outcome, time.perf_counter() - start)

    def _problem(self, name: str) -> Problem:
        if name in self._problems:
            return self._problems[name]
        note = self.results.problems[name]
        found = find_problems([note.source], note.loaded)[0][0]
        if found.digest != note.digest:
            raise LpeError(f"the problem {name} has changed since it was graded")
        return found

    def _strategy(self, name: str) -> Strategy | None:
        note = self.results.strategies[name]
        if not (note.spec or name in self._entrants):
            raise LpeError(f"{name} was an object, which saved grades do not hold: grade it again")
        found = self._entrants.get(name) or replace(
            entrant(name, note.spec, note.axes), levelled=note.levelled, pure=note.pure
        )
        if found.digest != note.digest:
            raise LpeError(f"the strategy {name} has changed since it was graded")
        if found.spec == OFFLINE:
            return None
        if not found.files.contents:
            return found.strategy(Path())
        fetched = CellProcess(partial(cell.fetch_strategy, found, self.results.settings)).result()
        strategy: Strategy = pickle.loads(fetched)
        return strategy

    def explore(self) -> GradeTable:
        """The table as a widget, in which a click on a cell opens that run."""
        from lpe.views.widgets.grade_table import GradeTable

        return GradeTable(self.results, lambda problem, name: self.rerun(problem, name).outcome)

    def __repr__(self) -> str:
        return "\n".join(
            [tables.as_text(tables.ranking_table(self.results).lines), *self.results.warnings]
        )

    def _repr_html_(self) -> str:
        return report.summary(self.results)


def input_files(problems: Iterable[Problem], entrants: Iterable[Entrant]) -> list[AnyPath]:
    """What no report may overwrite."""
    return [
        *(path for problem in problems for path in (problem.file, *problem.files.contents) if path),
        *(path for each in entrants for path in (*each.files.contents, *each.tools)),
    ]


def grade(
    problems: AnyPath | Problem | Sequence[AnyPath | Problem] = (),
    strategies: object = (),
    *,
    grid: Mapping[str, Sequence[object]] | None = None,
    external: Mapping[str, str] | None = None,
    load: bool = False,
    budget: Budget = SweepSettings.budget,
    timeout: float = SweepSettings.timeout,
    memory: int = SweepSettings.memory,
    generated: int = SweepSettings.generated,
    timed: bool = True,
    counterexamples: bool = True,
    pure: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: AnyPath | bool = True,
    fresh: bool = False,
    progress: bool = True,
) -> Grades:
    """Runs each strategy on each problem, each run in a process of its own.

    `problems` are `.bm` files, folders, and names or tags in the suite; by default, the suite.
    `strategies` is one, a list, or a dict by name, of presets, `Strategy` values, whistles,
    `mine.py:name` or `offline`; by default, the main presets. `grid` varies each along axes, as in
    `{"order": ["embedding", "size"], "without": ["-", "all"]}`. `external` has the commands of
    other specialisers by name, with `{program}`, `{goal}` and `{out}`. With `counterexamples`, a
    program on which it never stops is sought for each strategy. With `load`, SWI-Prolog loads each
    program first, which runs its directives and macros.

    With `pure`, each has the pure local control, and problems that are not pure are left out.

    `timeout` is in seconds of CPU time and `memory` in megabytes. Results are kept in `cache` as
    they come, and used again unless `fresh`. `scheduler` is the address of a Dask cluster.
    """
    settings = SweepSettings(timeout, memory, budget, generated, timed)
    given = strategies if isinstance(strategies, list | tuple | Mapping) else [strategies]
    entrants = find_entrants(given, grid, external, levelled=True, pure=pure)
    wanted = [problems] if isinstance(problems, str | PathLike | Problem) else list(problems)
    found, warnings = find_problems(wanted, load)
    if pure:
        found, warnings = only_pure(found, warnings)
    results = sweep(
        found,
        entrants,
        settings,
        warnings=warnings,
        counterexamples=counterexamples,
        jobs=jobs,
        scheduler=scheduler,
        cache=default_folder() if cache is True else cache or None,
        fresh=fresh,
        progress=progress,
    )
    return Grades(results, found, entrants)
