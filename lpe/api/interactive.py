"""`lpe.workbench`, `lpe.compare` and `lpe.manual`: widgets whose results are ordinary values."""

from __future__ import annotations

from collections.abc import Sequence

import ipywidgets

from lpe.api.specialization import Specialization, as_program, specialize
from lpe.engine.budget import Budget
from lpe.errors import LpeError
from lpe.files import AnyPath
from lpe.program.goals import read_goal
from lpe.program.program import Program
from lpe.residual.passes import PASSES
from lpe.strategies.registry import PRESETS
from lpe.strategies.strategy import Strategy
from lpe.swi import Report
from lpe.swi.programs import parse_program
from lpe.terms import Term
from lpe.views.display import card, report_html, summary
from lpe.views.highlighting import coloured, highlight, line
from lpe.views.manual import ManualRun
from lpe.views.theme import asset
from lpe.views.widgets.comparison import Runs, Side
from lpe.views.widgets.lasting import Lasting, Still
from lpe.views.widgets.manual import ManualExplorer
from lpe.views.widgets.menus import StrategyMenus, menu, name_of
from lpe.views.widgets.notes import note, reporting

BUDGET = Budget(steps=50_000, nodes=300, comparisons=500_000)
"""Small, so that a strategy which never stops costs a moment and not a minute."""
GENERATED = 200
EDITED = line(coloured("The program has been edited. Press Specialise.", "amber"))


class Comparison(Runs):
    """`results` has the two specialisations, and `parting` the first decision that differs."""

    def __init__(self, names: Sequence[str], results: Sequence[Specialization]) -> None:
        super().__init__(height=400)
        self.results = tuple(results)
        self.show(_sides(names, results))


class Manual(ManualExplorer):
    @property
    def result(self) -> Specialization:
        """The specialisation that the choices so far give."""
        return Specialization(self.manual_run.outcome, self.manual_run.seconds)


class Workbench(Lasting, ipywidgets.VBox):  # type: ignore[misc]
    """`result` is the specialisation on show, and `reports` has the check of each side."""

    def __init__(
        self, program: Program, goal: str, strategy: object, budget: Budget, pure: bool = False
    ) -> None:
        self.result: Specialization | None = None
        self.reports: list[Report] = []
        self._program, self._budget = program, budget
        wide = ipywidgets.Layout(width="auto", flex="1")
        self.source = ipywidgets.Textarea(program.text, rows=12, layout=wide, placeholder="Program")
        self.goal = ipywidgets.Text(goal, description="goal", layout=wide, continuous_update=False)
        self.menus = StrategyMenus(strategy, self.run, pure)
        self.rival = menu("compare with", [("(nothing)", ""), *zip(PRESETS, PRESETS, strict=True)])
        self.checked = ipywidgets.Checkbox(True, description="check in SWI-Prolog", indent=False)
        self.checked.layout = ipywidgets.Layout(width="auto", margin="2px 12px")
        self.goal.style.description_width = self.rival.style.description_width = "96px"
        button = ipywidgets.Button(description="Specialise", button_style="primary")
        button.on_click(lambda button: self.run())
        for control in self.goal, self.rival, self.checked:
            control.observe(lambda change: self.run(), "value")
        self.source.observe(lambda change: self._outdate(), "value")
        for editor in self.source, self.goal:
            editor.add_class("lpe-editor")
        self.status, self.runs = note(), Runs()
        rows = (
            ipywidgets.HBox([self.goal]),
            self.menus,
            ipywidgets.HBox([self.rival, self.checked, button]),
        )
        controls = ipywidgets.VBox(rows, layout=ipywidgets.Layout(flex="1.25", min_width="0"))
        super().__init__(
            [ipywidgets.HBox([self.source, controls]), self.menus.switches, self.status, self.runs]
        )
        self.run()

    def _outdate(self) -> None:
        """A program is half typed most of the time, so it is specialised only on request."""
        if self.status.value != EDITED:
            self.result, self.reports, self.status.value = None, [], EDITED
            self.runs.layout.display = "none"
            self.changed()

    def run(self) -> None:
        """Specialises what the controls now say. After bad input, nothing stale stays on show."""
        self.result, self.reports = None, []
        self.status.value = coloured("Specialising…", "muted")
        self.runs.add_class("lpe-outdated")
        with reporting(self.status):
            if not self.goal.value.strip():
                raise LpeError("type a goal, such as app([a, b], Y, Z), and press Enter")
            program = self._program
            if self.source.value != program.text:
                program = parse_program(
                    self.source.value,
                    str(program.path or "program"),
                    program.path,
                    program.modules.loaded,
                )
            named = [(self.menus.name, self.menus.strategy)]
            named += [(self.rival.value, PRESETS[self.rival.value])] if self.rival.value else []
            pure = self.menus.pure.value
            results = [
                specialize(program, self.goal.value, s, self._budget, pure=pure) for _, s in named
            ]
            self.runs.show(_sides([name for name, _ in named], results))
            self.result, self.status.value = results[0], ""
        self.runs.layout.display = None if self.result else "none"
        self.runs.remove_class("lpe-outdated")
        if self.result and self.checked.value:
            for result, place in zip(results, self.runs.checks, strict=False):
                place.value = coloured("Checking…", "muted")
                with reporting(place):
                    self.reports.append(result.check(generated=GENERATED, timed=False))
                    place.value = report_html(self.reports[-1])
        self.changed()

    def still(self) -> Still:
        below = self.runs.still() if self.result else Still(self.status.value)
        return below._replace(
            html=card("<b>Workbench</b>", highlight(self.source.value)) + below.html
        )

    def __repr__(self) -> str:
        return f"<Workbench: {self.goal.value}>"


def _sides(names: Sequence[str], results: Sequence[Specialization]) -> list[Side]:
    return [Side(n, r.outcome, summary(r.figures)) for n, r in zip(names, results, strict=True)]


def workbench(
    program: Program | AnyPath | None = None,
    goal: str = "",
    strategy: Strategy | str = "default",
    budget: Budget = BUDGET,
    *,
    pure: bool = False,
) -> Workbench:
    """Edit a program and a goal, pick each axis of the strategy, and see residual, trees and check.

    Without a program it opens on an example. Edits never reach the program's file.
    """
    if program is None:
        program, goal = parse_program(asset("example.pl")), goal or "match([a, a, b], Text)"
    return Workbench(as_program(program), goal, strategy, budget, pure)


def compare(
    program: Program | AnyPath,
    goal: str | Term,
    first: Strategy | str = "default",
    second: Strategy | str = "classic",
    budget: Budget = BUDGET,
    *,
    pure: bool = False,
) -> Comparison:
    """Two strategies side by side, opened at the first decision on which they part."""
    program = as_program(program)
    results = [
        specialize(program, goal, strategy, budget, pure=pure) for strategy in (first, second)
    ]
    return Comparison([name_of(first, "first"), name_of(second, "second")], results)


def manual(
    program: Program | AnyPath,
    goal: str | Term,
    passes: Sequence[str] = ("simplify", "dead"),
    *,
    pure: bool = False,
) -> Manual:
    """Specialise by hand: click a step, and unfold, stop or generalise it.

    Few `passes` are on, so that each branch of a tree can be seen in the residual. With `pure`,
    any call of a goal may be the one to unfold.
    """
    for name in passes:
        if name not in PASSES:
            raise LpeError(f"there is no pass {name}; there are {', '.join(PASSES)}")
    program = as_program(program)
    return Manual(ManualRun(program, read_goal(goal, program), passes, pure))
