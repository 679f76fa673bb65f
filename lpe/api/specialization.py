"""`lpe.specialize`, and its result."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lpe import online
from lpe.engine.budget import Budget
from lpe.engine.record import Node, Run
from lpe.engine.recursion import deep_recursion
from lpe.errors import LpeError
from lpe.files import AnyPath, folder_of, write_atomically
from lpe.program.clauses import size_of, written
from lpe.program.goals import goals_for, read_assumptions
from lpe.program.program import Program
from lpe.strategies.default import DEFAULT
from lpe.strategies.strategy import Strategy
from lpe.swi.programs import as_program as as_program
from lpe.terms import Term

if TYPE_CHECKING:
    from lpe.pure.deduction import Deduction
    from lpe.swi import Report
    from lpe.views.diagram import Vertex
    from lpe.views.scene import RunScene
    from lpe.views.stages import Stages
    from lpe.views.tree import Tree
    from lpe.views.widgets.explorer import Explorer


class Specialization:
    """A residual program, with the record of how it came about."""

    def __init__(self, outcome: online.Outcome, seconds: float) -> None:
        self.outcome = outcome
        self.seconds = seconds

    @property
    def program(self) -> Program:
        return self.outcome.program

    @property
    def residual(self) -> str:
        """The residual program's text, for a file in the original's folder."""
        return self.outcome.text

    @property
    def run(self) -> Run:
        """The record: every node, and every decision with its reason."""
        return self.outcome.run

    @property
    def nodes(self) -> list[Node]:
        """The finished nodes of the global tree. Each has its local SLD `tree`."""
        return [node for node in self.run.nodes if node.status == "done"]

    @property
    def figures(self) -> dict[str, Any]:
        outcome, counts = self.outcome, self.run.counts
        return {
            "status": "budget" if self.run.exhausted else "finished",
            "kept_original": outcome.kept,
            "fallback": outcome.fallback,
            "missed": list(self.program.modules.missed),
            "steps": counts.steps,
            "comparisons": counts.comparisons,
            "generalizations": counts.generalizations,
            "versions": len(self.nodes),
            "predicates": len({(c.head.name, len(c.head.args)) for c in written(outcome.items)}),
            "clauses": len(written(outcome.items)),
            "size": size_of(outcome.items),
            "original_size": size_of(self.program.items),
            "seconds": self.seconds,
        }

    @property
    def global_tree(self) -> Tree:
        """The goals that were specialised, with folding and generalisation edges."""
        from lpe.views.global_tree import GlobalDiagram

        return self._tree(GlobalDiagram(self.outcome).vertices, "Global tree", None)

    def local_tree(self, node: int | Node | None = None) -> Tree:
        """The SLD tree of the global node with this number; by default, of the first goal's."""
        from lpe.views.local_tree import LocalDiagram

        nodes = self.run.nodes
        if node is None:
            node = next((root.node for root in self.run.roots if root.node), 0)
        number = node.number if isinstance(node, Node) else node
        if not 0 <= number < len(nodes):
            known = f"the nodes are 0 to {len(nodes) - 1}" if nodes else "nothing was unfolded"
            raise LpeError(f"there is no node {number}: {known}")
        vertices = LocalDiagram(nodes[number], self.program).vertices
        return self._tree(vertices, f"Local tree of node {number}", number)

    def _tree(self, vertices: list[Vertex], title: str, start: int | None) -> Tree:
        from lpe.views.tree import Tree

        return Tree(vertices, title, source_files(self.program), lambda: self._scene(start))

    def _scene(self, start: int | None) -> RunScene:
        from lpe.views.scene import RunScene

        return RunScene(self.outcome, start)

    def explore(self, height: int = 460) -> Explorer:
        """A widget with the trees, a replay of the run, the reasons, and the residual's origins."""
        from lpe.views.widgets.explorer import Explorer

        return Explorer(self._scene(None), height=height)

    @property
    def stages(self) -> Stages:
        """Of a pure specialisation: its atoms, trees, resultants, closedness and renaming."""
        from lpe.views.stages import Stages

        return Stages(self._deduction, self.residual)

    @property
    def slice(self) -> str:
        """Of a pure specialisation: the source, without the clauses that the goals cannot use."""
        from lpe.pure.slicing import sliced

        with deep_recursion():
            return sliced(self._deduction)

    @property
    def _deduction(self) -> Deduction:
        if self.outcome.deduction is None:
            why = self.outcome.kept if self.outcome.strategy.select else "it needs --pure"
            raise LpeError(f"there is no partial deduction to show: {why}")
        return self.outcome.deduction

    def explain(self) -> str:
        """Where static data was lost, and why."""
        from lpe.views.explanation import explain

        return explain(self.outcome)

    def check(self, *queries: str | Term, **options: Any) -> Report:
        """Compares the residual with the original in SWI-Prolog. See `lpe.swi.check`."""
        from lpe.swi import check

        options.setdefault("pure", self.outcome.strategy.select is not None)
        return check(self.program, self.residual, self.outcome.goals, queries, **options)

    def save(self, path: AnyPath) -> None:
        """Writes the residual, whole or not at all, and never over a file of the program. It
        loads the program's other files by paths that start where it is."""
        write_atomically(path, self.outcome.text_in(folder_of(path)), source_files(self.program))

    def __str__(self) -> str:
        return self.residual

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from lpe.views.display import residual_html

        return {
            "text/plain": self.residual,
            "text/html": residual_html(self.residual, self.figures),
        }


def specialize(
    program: Program | AnyPath,
    goal: str | Term | Sequence[str | Term] = (),
    strategy: Strategy | str = "default",
    budget: Budget | None = None,
    *,
    fallback: bool = False,
    assume: str | None = None,
    exports: bool = False,
    load: bool = False,
    pure: bool = False,
) -> Specialization:
    """Specialises a program, or the file at a path, for one goal or several.

    `name/2` is that predicate's most general goal, and `exports` adds one for each export. With no
    goal, the lines `% lpe: specialize GOAL` of the source serve. With `load`, SWI-Prolog loads the
    program first, which runs its directives and macros.

    With `fallback`, calls that are not instances of a goal run the original instead of raising an
    error. `assume` has tests of the goal's variables, such as `ground(S), integer(N)`, under which
    the residual has a quicker path.

    With `pure`, or a strategy that has a computation rule, it is classical partial deduction.
    """
    chosen = _chosen(strategy, pure)
    program = as_program(program, load)
    goals = goals_for(program, [goal] if isinstance(goal, str | Term) else goal, exports)
    assumptions = read_assumptions(assume, goals, program) if assume else ()
    start = time.perf_counter()
    outcome = online.specialize(program, goals, chosen, budget, fallback, assumptions)
    return Specialization(outcome, time.perf_counter() - start)


def _chosen(spec: object, pure: bool) -> Strategy:
    if spec == "default" and not pure:
        return DEFAULT  # To import the other strategies would add a tenth to a small run.
    from lpe.strategies.registry import as_pure, as_strategy

    return as_pure(spec) if pure else as_strategy(spec)


def source_files(program: Program) -> list[AnyPath | None]:
    return list(program.files)
