"""Manual specialisation: the user's choices, replayed as a strategy through the ordinary engine.

The engine keeps every step legal, so the residual is faithful whatever is chosen. A call on which
the user has not decided is left to the original program. With the pure local control each call of a
leaf has a step of its own, so to unfold one is to select it.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from typing import NamedTuple

from lpe import online
from lpe.engine.protocols import Candidate, Generalization, UnfoldingRule
from lpe.engine.record import Alarm, BodyLiteral, Call, Node, Step, literals_of
from lpe.errors import LpeError
from lpe.program.control import skeleton
from lpe.program.program import Program
from lpe.residual.comments import shown
from lpe.strategies.folders import Variant
from lpe.strategies.splitters import Atoms
from lpe.strategies.strategy import Strategy
from lpe.syntax import read_term, write_term
from lpe.terms import (
    Struct,
    Term,
    conjoin,
    conjuncts,
    is_instance,
    is_variant,
    msg,
    variables,
    variant_key,
)
from lpe.views.diagram import Fact
from lpe.views.global_tree import chain
from lpe.views.local_tree import LocalDiagram, why_kept
from lpe.views.scene import IN_WIDGET, Json, RunScene

UNDECIDED = Alarm("you have not unfolded it")
UNACCEPTED = Alarm("you have not made it a node")
GENERALIZED = Alarm("you generalised it")
LONGEST_SUGGESTION = 300


class Refusal(LpeError):
    """A choice that is not legal. The message says why."""


class Move(NamedTuple):
    """`call` names a place in a local tree, and `goal` the literal there, up to renaming.

    Without a `goal`, the call is unfolded. With one it stops, and it or `general` becomes a node.
    """

    call: Hashable
    goal: Hashable | None = None
    general: Term | None = None


class Options(NamedTuple):
    """What can be done at a step, a more general goal to offer, and why an action is missing."""

    actions: list[str]
    general: str
    why: str


def is_open(step: Step) -> bool:
    return step.decision is not None and step.decision.node is None


def _is_most_general(atom: Term) -> bool:
    return type(atom) is not Struct or list(atom.args) == variables(atom)


def _place(node: Node, literal: BodyLiteral, resolve: Callable[[Term], Term]) -> Hashable:
    """The same for a call in every replay, whatever is chosen on other branches."""
    state = resolve(Struct("", (node.term, literal.term)))
    return node.goal.key, literal.site, literal.parent and literal.parent.depth, variant_key(state)


class Script(UnfoldingRule):
    """The unfolding rule, the whistle and the generaliser that make these moves."""

    def __init__(self, moves: Sequence[Move], pure: bool) -> None:
        self.pure = pure
        self.unfolded = {move.call: move.goal is None for move in moves}
        self.general = {move.goal: move.general for move in moves if move.goal is not None}
        for move in moves:
            if move.general is not None:
                self.general.setdefault(variant_key(move.general), None)

    def stop(self, call: Call) -> Alarm | None:
        place = _place(call.node, call.literal, call.store.resolve)
        place = (place, call.depth, len([*literals_of(call.rest)])) if self.pure else place
        return None if self.unfolded.get(place) else UNDECIDED._replace(ancestor=call.previous)

    def select(self, calls: Sequence[Candidate]) -> Candidate:
        """Each call in turn, until `stop` lets one pass."""
        return calls[0]

    def whistle(self, node: Node) -> Alarm | None:
        key = variant_key(node.term)
        if self.general.get(key) is not None:
            return GENERALIZED._replace(ancestor=node.previous)
        return None if key in self.general or node.parent is None else UNACCEPTED

    def generalize(self, node: Node, alarm: Alarm) -> Generalization | None:
        general = self.general.get(variant_key(node.term))
        return None if general is None else Generalization(general)


class ManualRun:
    """A step is named by its node's number, and its position in that local tree in preorder."""

    def __init__(
        self, program: Program, goal: Term, passes: Sequence[str], pure: bool = False
    ) -> None:
        self.pure = pure
        self.program, self.goal, self.passes = program, goal, tuple(passes)
        self.moves: list[Move] = []
        self._replay()

    def _replay(self) -> None:
        script, start = Script(self.moves, self.pure), time.perf_counter()
        select = script.select if self.pure else None
        strategy = Strategy(
            script, script.whistle, script.generalize, Variant(), Atoms(), self.passes, select
        )
        self.outcome = online.specialize(self.program, [self.goal], strategy)
        self.seconds = time.perf_counter() - start

    def _make(self, move: Move) -> None:
        self.moves = [*self.moves, move]
        self._replay()

    def undo(self) -> None:
        if not self.moves:
            raise Refusal("There is nothing to undo.")
        self.moves = self.moves[:-1]
        self._replay()

    def unfold(self, node: int, position: int) -> int:
        """Gives the position of the step that is now unfolded."""
        step, place, goal = self._call(node, position)
        if step.action == "unfold":
            raise Refusal("This call is unfolded already.")
        if self.pure:
            assert step.resolvent is not None
            if skeleton(step.resolvent[0].term) != skeleton(goal.args[0]):
                raise Refusal("A negation cannot be selected until it is decided. Stop instead.")
            steps = LocalDiagram(self.outcome.run.nodes[node], self.program).steps
            while steps[position] in steps[position - 1].children and steps[
                position - 1
            ].action in ("stop", "keep"):
                position -= 1
            self._make(Move(place))
            return position
        self._make(Move(place))
        # The engine has the last word. All before this step is as it was, so its place is too.
        alarm = self._call(node, position)[0].alarm
        if alarm is not None:
            self.undo()
            raise Refusal(f"This call cannot be unfolded here: {alarm.reason}. Stop instead.")
        return position

    def stop(self, node: int, position: int) -> None:
        step, place, goal = self._call(node, position)
        if position == 0:
            raise Refusal("The root must be unfolded, or its new predicate would only call itself.")
        if step.decision and step.decision.node and not step.decision.source:
            raise Refusal(
                f"This call stops already, and node {step.decision.node.number} covers it."
            )
        self._make(Move(place, variant_key(goal)))

    def generalize(self, node: int, position: int, text: str | None = None) -> None:
        """`text` is the more general goal; by default, the msg with the nearest ancestor."""
        _, place, goal = self._call(node, position)
        owner = self.outcome.run.nodes[node]
        general = suggestion(owner, goal)
        if text is not None:
            general = Struct("goal", tuple(conjuncts(read_term(text, self.program.syntax))))
        other = shown(conjoin(general.args), self.program)
        if not is_instance(goal, general):
            raise Refusal(f"{other} would not cover this call, which is not an instance of it.")
        if [*map(skeleton, goal.args)] != [*map(skeleton, general.args)]:
            raise Refusal(f"{other} does not call the same predicates.")
        if is_variant(goal, general):
            raise Refusal(
                f"{other} is no more general. Put a variable in place of some part of it."
            )
        self._make(Move(place, variant_key(goal), general))

    def options(self, node: int, position: int) -> Options:
        """Each action is tried on a copy, since the engine has the last word."""
        try:
            step, _, goal = self._call(node, position)
        except Refusal:
            return Options([], "", "")
        actions, why = [], ""
        tried: list[Callable[[ManualRun, int, int], object]] = [ManualRun.unfold, ManualRun.stop]
        for action in tried:
            try:
                action(copy(self), node, position)
                actions.append(action.__name__)
            except Refusal as refusal:
                why = why or str(refusal) * is_open(step)
        if not all(map(_is_most_general, goal.args)):
            actions.append("generalize")
        general = conjoin(suggestion(self.outcome.run.nodes[node], goal).args)
        short = general.size <= LONGEST_SUGGESTION
        return Options(actions, write_term(general, self.program.syntax) if short else "", why)

    def _call(self, number: int, position: int) -> tuple[Step, Hashable, Struct]:
        nodes = self.outcome.run.nodes
        steps = LocalDiagram(nodes[number], self.program).steps if 0 <= number < len(nodes) else []
        if not 0 <= position < len(steps):
            raise Refusal(f"There is no step {position} in a tree of node {number}.")
        node, step = nodes[number], steps[position]
        if step.resolvent is None or step.action in ("success", "done"):
            raise Refusal("This branch has succeeded: no literal is left to select.")
        literal, *later = [*literals_of(step.resolvent)][step.selected if self.pure else 0 :]
        if step.action == "failure":
            raise Refusal("This branch fails, so it gives no residual code.")
        if step.action == "keep":
            raise Refusal(f"This literal must stay. {why_kept(literal.term, self.program)}")
        if step.action == "evaluate":
            raise Refusal("The result of this built-in is certain, so it is always evaluated.")
        depths: dict[Step | None, int] = {}
        for each, parent, resolve in steps[0].walk():  # noqa: B007 - it holds for the last step.
            depths[each] = depths[parent] + (parent.action == "unfold") if parent else 0
            if each is step:
                break
        goal = node.term if position == 0 else Struct("goal", (resolve(literal.term),))
        place = _place(node, literal, resolve)
        if not self.pure:
            return step, place, goal
        goal = chain(step.decision)[0].goal.term if step.decision else goal
        return step, (place, depths[step], len(later)), goal


def suggestion(node: Node, goal: Struct) -> Struct:
    """The msg with the nearest comparable node on the branch that differs from the goal."""
    shape = tuple(map(skeleton, goal.args))
    for ancestor in (node, *node.branch):
        if ancestor.goal.skeleton == shape:
            general = msg(ancestor.term, goal)
            assert type(general) is Struct
            if not is_variant(general, goal):
                return general
    return goal


class ManualScene(RunScene):
    """The run so far, with the undecided calls open."""

    def __init__(
        self,
        manual_run: ManualRun,
        start: int | None = 0,
        select: int | None = None,
    ) -> None:
        nodes = manual_run.outcome.run.nodes
        start = None if start is None or not nodes else min(start, len(nodes) - 1)
        super().__init__(manual_run.outcome, start, select)
        self.start = start
        used = (node for node, at in self.tree.home.items() if node and at in self.tree.used)
        undecided = sum(is_open(step) for node in used for step in node.steps)
        self.manual = {"moves": len(manual_run.moves), "open": undecided}
        for vertex, decision in zip(self.tree.history, self.tree.decisions, strict=True):
            if decision.kind == "close":
                vertex.kind, vertex.caption = "open", "open: calls the original"

    def to_json(self, room: int = IN_WIDGET) -> Json:
        return super().to_json(room) | {"manual": self.manual, "replay": []}

    def local(self, number: int) -> LocalDiagram:
        tree = super().local(number)
        for vertex, step in zip(tree.vertices, tree.steps, strict=True):
            if vertex.kind == "stopped" and is_open(step):
                vertex.kind, vertex.caption = "open", "open: click to decide"
                vertex.facts = [f for f in vertex.facts if not f.heading.startswith("Why")]
                vertex.facts.append(Fact("", "Until you decide, it calls the original program."))
        return tree
