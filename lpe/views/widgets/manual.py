"""Manual mode as a widget."""

from __future__ import annotations

from typing import Any

from lpe.views.global_tree import chain
from lpe.views.manual import ManualRun, ManualScene
from lpe.views.scene import RunScene
from lpe.views.widgets.explorer import Explorer


class ManualExplorer(Explorer):
    """The buttons and the methods do the same. A method names a step by its node, and by its
    position in that local tree in preorder, from 0. It raises `LpeError` if the step is illegal."""

    scene: RunScene

    def __init__(self, manual_run: ManualRun, height: int = 460) -> None:
        self.manual_run = manual_run
        super().__init__(ManualScene(manual_run), height)

    def unfold(self, node: int, step: int) -> None:
        step = self.manual_run.unfold(node, step)
        scene = ManualScene(self.manual_run, node, step)
        below = enumerate(scene.local(node).vertices[step:], step)
        scene.select = next((at for at, vertex in below if vertex.kind == "open"), step)
        self.show(scene)

    def stop(self, node: int, step: int) -> None:
        """Makes the call a node of the global tree, with a local tree of its own."""
        self.manual_run.stop(node, step)
        self.show(ManualScene(self.manual_run, node, step))

    def generalize(self, node: int, step: int, goal: str | None = None) -> None:
        """Stops, and makes `goal` the node: by default, the msg with the nearest ancestor."""
        self.manual_run.generalize(node, step, goal)
        self.show(ManualScene(self.manual_run, node, step if step else None))

    def undo(self, node: int | None = 0) -> None:
        """Takes back the last choice, and shows that node."""
        self.manual_run.undo()
        self.show(ManualScene(self.manual_run, node))

    def _answer(self, question: dict[str, Any]) -> Any:
        if "action" not in question:
            return super()._answer(question)
        action, node = question["action"], question["node"]
        if action == "undo":
            return self.undo(node)
        vertex = question["vertex"]
        place: tuple[int, int] = (node, vertex) if node is not None else self._origin(vertex)
        if action == "options":
            return self.manual_run.options(*place)._asdict()
        if action == "generalize":
            return self.generalize(*place, goal=question["goal"].strip() or None)
        return self.unfold(*place) if action == "unfold" else self.stop(*place)

    def _origin(self, vertex: int) -> tuple[int, int]:
        """The step at which a goal of the global tree came up."""
        decision = self.scene.tree.decisions[vertex]
        if decision.parent is None:
            return 0, 0
        steps = self.scene.local(decision.parent.number).steps
        made = (s.decision and any(d is decision for d in chain(s.decision)) for s in steps)
        return decision.parent.number, next((at for at, found in enumerate(made) if found), -1)
