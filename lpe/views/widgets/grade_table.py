"""The grade table, in which a click on a cell opens that run."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from typing import Any

import anywidget
import ipywidgets
import traitlets

from lpe.grading.results import Results
from lpe.grading.tables import MEASURES, matrix_table
from lpe.online import Outcome
from lpe.views.grades.report import summary
from lpe.views.highlighting import coloured
from lpe.views.scene import RunScene, style
from lpe.views.theme import asset
from lpe.views.widgets.explorer import Explorer
from lpe.views.widgets.lasting import Lasting, Still
from lpe.views.widgets.notes import note, reporting

_SIGNS = {"wrong": "✗ ", "warning": "■ "}


class _Grid(anywidget.AnyWidget):
    _esm = asset("dom.js") + asset("grades.js")
    _css = style()
    table = traitlets.Dict().tag(sync=True)
    chosen: traitlets.List[str] = traitlets.List().tag(sync=True)


class GradeTable(Lasting, ipywidgets.VBox):  # type: ignore[misc]
    """`open_run` makes the run of a problem and a strategy again."""

    children: tuple[ipywidgets.Widget, ...]

    def __init__(self, results: Results, open_run: Callable[[str, str], Outcome]) -> None:
        self.results = results
        self.explorer: Explorer | None = None
        self._open_run = open_run
        options = [(title, measure) for measure, title in MEASURES.items()]
        self.measure = ipywidgets.Dropdown(options=options, description="Show")
        self.measure.style.description_width = "initial"
        self._grid = _Grid(table=self._table())
        self._note = note(coloured("Click a cell to open that run.", "muted"))
        super().__init__([self.measure, self._grid, self._note])
        self.measure.observe(lambda change: self._grid.set_trait("table", self._table()), "value")
        self._grid.on_msg(lambda widget, cell, buffers: self.choose(*cell))

    def choose(self, problem: str, strategy: str) -> None:
        """Opens a run, as a click on its cell does."""
        self._grid.chosen = [problem, strategy]
        self.children = self.measure, self._grid, self._note
        row = self.results.cells[problem, strategy]
        title = f"<b>{escape(problem)}</b> under <b>{escape(strategy)}</b>"
        facts = f"{title} · " + coloured(f"{escape(row.status)}, {escape(row.verdict)}", "muted")
        body = asset("source.html").format(code=escape(row.detail)) if row.detail else ""
        if row.status in ("timeout", "crashed"):  # Here it would take the kernel with it.
            heading = f"{facts}. This run did not end, so it has no trees."
            self._note.value = asset("card.html").format(heading=heading, body=body)
            return
        self._note.value = f"{title} · {coloured('specialising…', 'muted')}"
        with reporting(self._note):
            scene = RunScene(self._open_run(problem, strategy))
            if self.explorer is None:
                self.explorer = Explorer(scene)
            else:
                self.explorer.show(scene)
            self._note.value = asset("card.html").format(heading=facts, body=body)
            self.children = self.measure, self._grid, self._note, self.explorer

    def _table(self) -> dict[str, Any]:
        table = matrix_table(self.results, self.measure.value)
        body = [
            [{"text": _SIGNS.get(e.kind, "") + e.text, "kind": e.kind} for e in line]
            for line in table.body
        ]
        runs = len(self.results.strategies)
        return {"header": table.header, "body": body, "footer": table.footer, "runs": runs}

    def still(self) -> Still:
        return Still(summary(self.results))

    def __repr__(self) -> str:
        return f"<GradeTable: {len(self.results.rows):,} runs>"
