"""Two runs side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

import ipywidgets

from lpe.online import Outcome
from lpe.residual.comments import shown
from lpe.views.comparing import Parting, Turn, first_parting
from lpe.views.diagram import Vertex, side_by_side
from lpe.views.display import card, counted
from lpe.views.global_tree import GlobalDiagram
from lpe.views.highlighting import coloured, highlight
from lpe.views.pictures import picture
from lpe.views.scene import RunScene
from lpe.views.theme import asset
from lpe.views.widgets.explorer import Explorer
from lpe.views.widgets.lasting import Lasting, Still
from lpe.views.widgets.notes import note


class Side(NamedTuple):
    name: str
    outcome: Outcome
    summary: str


class Runs(Lasting, ipywidgets.VBox):  # type: ignore[misc]
    """One run, or two that open at their `parting`. Each has a note below, for its check."""

    def __init__(self, height: int = 460) -> None:
        super().__init__()
        self.parting: Parting | None = None
        self.explorers: list[Explorer] = []
        self.checks = [note(), note()]
        self._sides: Sequence[Side] = ()
        self._height = height
        self._headings, self._verdict = [note(), note()], note()
        self._columns = [
            ipywidgets.VBox(layout=ipywidgets.Layout(flex="1 1 0", min_width="0", margin="0 2px"))
            for _ in range(2)
        ]
        self._row = ipywidgets.HBox()

    def show(self, sides: Sequence[Side]) -> None:
        self._sides = sides
        paired = len(sides) == 2
        self.parting = first_parting(sides[0].outcome, sides[1].outcome) if paired else None
        for at, side in enumerate(sides):
            scene = _scene(side.outcome, self.parting and self.parting.choices[at])
            if at < len(self.explorers):
                self.explorers[at].show(scene)
            else:
                self.explorers.append(Explorer(scene, self._height))
            goal = shown(side.outcome.goals[0], side.outcome.program)
            about = f"<b>{escape(side.name)}</b> for <code>{escape(goal)}</code>"
            self._headings[at].value = f"{about} · {coloured(side.summary, 'muted')}"
            self.checks[at].value = ""
            self._columns[at].children = self._headings[at], self.explorers[at], self.checks[at]
        self._verdict.value = self._describe(sides) if paired else ""
        self._row.children = self._columns[: len(sides)]
        self.children = (self._verdict, self._row) if paired else (self._row,)

    def _describe(self, sides: Sequence[Side]) -> str:
        if self.parting is None:
            same = sides[0].outcome.text == sides[1].outcome.text
            ending = "." if same else ", and differ only in what the passes made of them."
            return asset("card.html").format(
                heading=f"<b>They make the same decisions</b>{ending}", body=""
            )
        heading = (
            f"<b>They part</b> at <code>{escape(self.parting.goal)}</code>, "
            f"after {counted(self.parting.agreed, 'decision')} in common."
        )
        rows = (
            asset("row.html").format(name=escape(side.name), value=f"{escape(action)}.")
            for side, action in zip(sides, self.parting.actions, strict=True)
        )
        return asset("card.html").format(heading=heading, body="".join(rows))

    def still(self) -> Still:
        """The global trees, each below its strategy's name, and then each residual and check."""
        trees = []
        cards: list[str] = []
        for side, heading, check in zip(self._sides, self._headings, self.checks, strict=False):
            roots = side_by_side(
                [[Vertex(None, "more", caption=side.name)], GlobalDiagram(side.outcome).vertices]
            )
            trees.append([roots[0], *(replace(v, parent=v.parent or 0) for v in roots[1:])])
            cards += card(heading.value, highlight(side.outcome.text)), check.value
        image, png = picture(side_by_side(trees), "Global trees")
        return Still("".join([self._verdict.value, image, *cards]), png)

    def __repr__(self) -> str:
        return str(self.parting or "<Runs>")


def _scene(outcome: Outcome, choice: Turn | None) -> RunScene:
    scene = RunScene(outcome)
    if choice is not None and choice.decision is not None:
        scene.start, scene.select = None, scene.tree.index[id(choice.decision)]
    elif choice is not None and choice.node is not None:
        steps = scene.local(choice.node.number).steps
        scene.start = choice.node.number
        scene.select = steps.index(choice.step) if choice.step in steps else None
    return scene
