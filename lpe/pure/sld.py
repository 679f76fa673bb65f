"""The pure local control: one finite, perhaps incomplete, SLD tree for a goal.

A step applies its unifier to the whole goal, and at a leaf the bindings reach the head. Built-ins
and negations are evaluated wherever they stand, as soon as they are instantiated enough. Of the
calls, the computation rule selects one, and the unfolding rule, with its whistle, may refuse it.

Start at `SldBuilder._extend`. The `Step`s are the tree as the views show it, and whatever touches
`counts` or `meter` only charges the budget.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from lpe.engine.context import Context
from lpe.engine.costs import resolvent_steps
from lpe.engine.record import Alarm, BodyLiteral, Call, Node, Resolvent, Step
from lpe.engine.store import Store
from lpe.errors import LpeError
from lpe.pure.logic import Logic, Way
from lpe.syntax import write_term
from lpe.terms import Term, substitute

SURROUNDINGS = 8
"""The literals on each side of a call that the lookahead sees."""
NOT_SELECTED = Alarm("the computation rule selects no call")


class SldBranch(NamedTuple):
    """A derivation so far: the literals that are left, and its last `step` in the record.

    `bound` counts the bindings before that step. `before` is the call that was unfolded last. The
    branch is `fair` once a leftmost call has been unfolded on it, and may not end earlier.
    """

    body: list[BodyLiteral]
    step: Step
    bound: int = 0
    before: Call | None = None
    fair: bool = False


class BranchEnd(NamedTuple):
    """The end of a branch that does not fail. `head :- body` is its resultant."""

    head: Term
    body: list[BodyLiteral]
    step: Step


class Selectable:
    """A call in the body of a branch, as a computation rule gets it. A rule reads `atom`,
    `position`, `leftmost` and `choices`."""

    def __init__(self, tree: SldBuilder, branch: SldBranch, position: int, leftmost: bool) -> None:
        self._tree, self._branch = tree, branch
        self.position, self.leftmost = position, leftmost
        self.atom = branch.body[position].term

    def __repr__(self) -> str:
        return f"<{write_term(self.atom)} at {self.position}>"

    @cached_property
    def ways(self) -> list[Way]:
        """A unifier and a body for each clause that matches, and survives the lookahead."""
        ways = list(self._tree.logic.resolve(self.atom))
        if len(ways) < 2:
            return ways
        at, fails = min(self.position, SURROUNDINGS), self._tree.logic.fails
        near = self._branch.body[self.position - at : self.position + 1 + SURROUNDINGS]
        goals = [each.term for each in near]
        return [way for way in ways if not fails(way.applied(goals, at), self._tree.lookahead)]

    @property
    def choices(self) -> int:
        return len(self.ways)


class SldBuilder:
    """Builds the tree of a node, from its `root`. The `leaves` are from left to right."""

    def __init__(self, context: Context, logic: Logic, node: Node) -> None:
        self.context, self.logic, self.node = context, logic, node
        self.lookahead = context.strategy.unfold.lookahead
        body = [BodyLiteral(*placed, None) for placed in zip(node.atoms, node.sites, strict=True)]
        self.root = Step(linked(body))
        self.leaves: list[BranchEnd] = []
        self._store = Store()
        """The bindings of the branch in hand. Its body has them applied already; the head not."""
        self._pending = [SldBranch(body, self.root)]
        self._earlier: dict[Call, tuple[SldBranch, int, int]] = {}
        """For a rollback to a call: its branch, and how long `_pending` and `leaves` were then."""
        while self._pending:
            self._extend(self._pending.pop())

    def _extend(self, branch: SldBranch) -> None:
        """Evaluates a built-in or a negation; or else unfolds a call; or else ends the branch."""
        context = self.context
        context.counts.steps += resolvent_steps(branch.body)
        self._go_to(branch)
        for position, literal in enumerate(branch.body):
            binders = partial(self._binders, branch, position)
            if (ways := self.logic.evaluate(literal.term, binders)) is not None:
                return self._take(branch, position, ways, None)

        calls = self._calls(branch)
        offered, alarms = list(calls), {}
        while offered and not context.meter.ran_out() and (chosen := self._select(offered)):
            call = self._as_call(branch, chosen)
            at_root = branch.before is None and chosen.leftmost
            alarm = None if at_root else context.strategy.unfold.stop(call)
            if not alarm:
                return self._unfold(branch, chosen, call)
            if alarm.rollback and self._roll_back(call, alarm):
                return None
            alarms[chosen.position] = alarm
            offered.remove(chosen)

        # A tree that took no step would give `p :- p`. And if `q(c)` fails, always selecting on
        # the right of `q(c), nat(N)` would give a loop in place of that finite failure.
        if calls and not branch.fair:
            return self._unfold(branch, calls[0], self._as_call(branch, calls[0]))
        return self._stop(branch, alarms[min(alarms)] if alarms else NOT_SELECTED)

    def _go_to(self, branch: SldBranch) -> None:
        """Backtracks to the branch's parent, and makes the bindings of its own step."""
        self._store.undo((branch.bound, 0))
        self._store.bindings.update(branch.step.unifier)

    def _binders(self, branch: SldBranch, position: int) -> list[Term]:
        """The head, and the literals to the left: all that can bind a variable of this one.
        `atom_codes(ab, X)` waits if one of them has `X`, since `X = [a, b]` would pass too."""
        return [self._store.resolve(self.node.term), *(g.term for g in branch.body[:position])]

    def _stop(self, branch: SldBranch, alarm: Alarm) -> None:
        head = self._store.resolve(self.node.term)
        self.context.counts.steps += self._store.effort()
        self.context.meter.measure(head)
        branch.step.alarm = alarm
        self.leaves.append(BranchEnd(head, branch.body, branch.step))

    def _calls(self, branch: SldBranch) -> list[Selectable]:
        kinds = (self.logic.kind(literal.term) for literal in branch.body)
        places = [position for position, kind in enumerate(kinds) if kind == "call"]
        return [Selectable(self, branch, position, position == places[0]) for position in places]

    def _select(self, offered: list[Selectable]) -> Selectable | None:
        assert self.context.strategy.select is not None
        chosen = self.context.strategy.select(tuple(offered))
        if chosen is not None and chosen not in offered:
            raise LpeError("a computation rule must return one of the calls it is given, or None")
        return next((each for each in offered if each is chosen), None)

    def _as_call(self, branch: SldBranch, chosen: Selectable) -> Call:
        """The selected literal as unfolding rules and whistles know it, with its ancestors."""
        rest = linked(branch.body[chosen.position :])
        call = Call(rest, self._store, self.node, branch.before, chosen.choices)
        call.leftmost = chosen.leftmost
        self.context.meter.measure(call.term)
        self.context.counts.steps += self._store.effort()
        return call

    def _unfold(self, branch: SldBranch, chosen: Selectable, call: Call) -> None:
        if branch.fair:
            self._earlier[call] = branch, len(self._pending), len(self.leaves)
        branch = branch._replace(before=call, fair=branch.fair or chosen.leftmost)
        self._take(branch, chosen.position, chosen.ways, call)

    def _take(self, branch: SldBranch, position: int, ways: list[Way], call: Call | None) -> None:
        """One derivation step, with a child for each way to solve the selected literal. `call` is
        None if the literal is evaluated; otherwise it is the covering ancestor of the new ones."""
        step, selected = branch.step, branch.body[position]
        step.selected = position
        step.action = "failure" if not ways else "unfold" if call else "evaluate"
        children, bound = [], len(self._store.bindings)
        for way in ways:
            placed = zip(way.body, way.sites(selected.site), strict=True)
            new = [BodyLiteral(goal, site, call or selected.parent) for goal, site in placed]
            body = [*branch.body[:position], *new, *branch.body[position + 1 :]]
            body = [each._replace(term=substitute(each.term, way.unifier)) for each in body]
            step.children.append(Step(linked(body), tuple(way.unifier.items()), way.rule))
            children.append(branch._replace(body=body, step=step.children[-1], bound=bound))
        self._pending += reversed(children)

    def _roll_back(self, call: Call, alarm: Alarm) -> bool:
        """Throws away the subtree of the ancestor that the alarm names, and ends the branch there.
        If the branch was not yet fair there, a later ancestor serves. False if none does."""
        oldest = None
        for ancestor in call.ancestors:
            oldest = self._earlier.get(ancestor, oldest)
            if ancestor is alarm.ancestor:
                break
        if oldest is not None:
            branch, pending, leaves = oldest
            del self._pending[pending:], self.leaves[leaves:], branch.step.children[:]
            self._go_to(branch)
            self._stop(branch, alarm)
        return oldest is not None


def linked(literals: Sequence[BodyLiteral]) -> Resolvent:
    resolvent: Resolvent = None
    for literal in reversed(literals):
        resolvent = literal, resolvent
    return resolvent
