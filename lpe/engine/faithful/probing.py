"""Characteristic trees: the choices that unfolding a goal makes, without the terms.

Two goals with the same characteristic tree specialise alike, so generalising them loses nothing
locally (Gallagher and Bruynooghe, 1991; Leuschel, Martens and De Schreye, 1998). Here the tree is
found by a probe, whatever the strategy's own rule: one step, then determinate ones. It is kept
flat, in preorder. The index given to a built-in such as `arg/3` or `nth0/3` counts as a choice,
which is what tells a program counter from a loop counter. So does knowing the operator of `=..` or
the template of `format/3`, or a rule that is copied or matched, which are code too.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from lpe.engine.context import Context
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.unfolding import Unfolder
from lpe.engine.protocols import Choices
from lpe.engine.record import Alarm, BodyLiteral, Call, Node, Step
from lpe.engine.store import Store
from lpe.program.control import is_control, skeleton
from lpe.terms import Atom, CallableTerm, Struct, Term, Var

FUEL_FOR_A_TREE, FUEL_FOR_A_LEAF = 128, 60
"""The calls that a probe may unfold. A large goal gets more; the literals of a leaf share it."""
ELEMENTS_A_CALL = 8
"""Those that a walk passes over at a glance take fuel too, or a probe would see a whole loop."""
LONGEST_LOOP = 8
"""The ancestors among which to look for the loop that a call goes back to."""
LARGEST_STATE = 40
"""The symbols of such a call in which to look for a state. A larger term is the machine's code."""
_TAKE_CODE = {"=..", "copy_term", "copy_term_nat", "subsumes_term"}


class _Probe(Unfolder):
    def __init__(self, context: Context, node: Node, fuel: int, store: Store | None = None) -> None:
        super().__init__(context, node, _pass_over, store)
        self.fuel, self._passed_over = fuel, context.skipper.elements
        self.expected: Sequence[Hashable] | None = None
        """It stops once its choices are not the start of these."""

    def advice(self, call: Call) -> Alarm | None:
        before, self._passed_over = self._passed_over, self.context.skipper.elements
        self.fuel -= 1 + (self._passed_over - before) // ELEMENTS_A_CALL
        trace = self.context.trace or []
        if self.expected is not None and trace != self.expected[: len(trace)]:
            self.fuel = -1
        at_root = call.ends_parent and call.parent is not None and call.parent.before is None
        return Alarm("probe") if (call.choices > 1 and not at_root) or self.fuel < 0 else None

    def emit_goal(self, branch: Branch, goal: CallableTerm, takes_goals: bool) -> None:
        """No pass reads a probe's code, so its size costs nothing."""
        branch.code.append(goal)
        if goal.name == "format" and goal.args and type(goal.args[len(goal.args) == 3]) is not Var:
            self.context.note("template")

    def replace(self, branch: Branch, body: Term) -> None:
        goal = branch.literal.term
        if type(goal) is Struct and goal.name in _TAKE_CODE:
            self.context.note(goal.name)
        super().replace(branch, body)


def _pass_over(probe: Unfolder, branch: Branch) -> None:
    probe.context.note(skeleton(branch.literal.term))
    probe.keep(branch)


def _goes_round(store: Store, node: Node, goal: Term, states: Collection[Term]) -> bool:
    """Whether the goal takes one of these atoms into the next turn of a loop. There it will be a
    machine's state, as `S1` is in `next(S0, E, S1), run(Es, S1)`, though it decides nothing yet."""
    around = (each.goal.skeleton for each in (node, *islice(node.branch, LONGEST_LOOP)))
    if is_control(goal) or not any(skeleton(goal) in shapes for shapes in around):
        return False
    pending = [goal]
    for part in map(store.deref, pending):
        if type(part) is Atom and part in states:
            return True
        if type(part) is Struct and len(pending) < LARGEST_STATE:
            pending += () if part.ground and part.size > LARGEST_STATE else part.args
    return False


@contextmanager
def _tracing(context: Context) -> Iterator[list[Hashable]]:
    counts = context.counts
    left = counts.emitted, counts.dear
    context.trace = []
    try:
        yield context.trace
    finally:
        context.trace, (counts.emitted, counts.dear) = None, left


def characteristic_tree(context: Context, node: Node) -> tuple[Hashable, ...]:
    with _tracing(context) as trace:
        # Enough to walk the goal's data, and rounded so that a growing goal is cut off alike.
        fuel = max(FUEL_FOR_A_TREE, 1 << node.term.size.bit_length())
        _Probe(context, node, fuel).unfold()
    return tuple(trace)


def choices_of(
    context: Context,
    node: Node,
    store: Store,
    literals: Sequence[BodyLiteral],
    like: Choices | None,
    states: Collection[Term],
) -> Choices:
    """The choices that each literal makes when they are unfolded in turn, determinately."""
    mark, probe, found = store.mark(), _Probe(context, node, FUEL_FOR_A_LEAF, store), []
    for at, literal in enumerate(literals if like is None else literals[: len(like)]):
        branch = Branch((literal, None), Step(None), None, len(store.bindings))
        branch.nested, probe.expected = True, like and like[at]
        with _tracing(context) as trace:
            found.append(trace)
            if states and _goes_round(store, node, literal.term, states):
                context.note("state")
            if not probe.solve(branch) or (like and trace != like[at]):
                break
    store.undo(mark)
    return found
