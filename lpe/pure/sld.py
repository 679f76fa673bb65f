"""The pure local control: one finite, perhaps incomplete, SLD tree for a goal.

A step applies its unifier to the whole goal, and at a leaf the bindings reach the head. Built-ins
and negations are evaluated wherever they stand, as soon as they are instantiated enough. Of the
calls, the computation rule selects one, and the unfolding rule, with its whistle, may refuse it.

A goal of hundreds of literals is worked on from left to right, a `WINDOW` at a time.

Start at `SldBuilder._extend`. The `Step`s are the tree as the views show it, and whatever touches
`counts` or `meter` only charges the budget.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from lpe.engine.context import Context
from lpe.engine.costs import resolvent_steps
from lpe.engine.record import Alarm, BodyLiteral, Call, Node, Resolvent, Step, literals_of
from lpe.engine.store import Store
from lpe.errors import LpeError
from lpe.pure.logic import Logic, Way
from lpe.syntax import write_term
from lpe.terms import TRUE, Struct, Term, substitute

WINDOW = 64
"""The literals that one step looks at. To look at all would take time in their square."""
SURROUNDINGS = 8
"""The literals on each side of a call that the lookahead sees."""
LARGE_LITERAL = 100
"""It passes over one with variables and more symbols, which it would copy for each clause."""
LARGE_TABLE = 64
"""A call on the right that may match more clauses than these is taken to match them all."""
NOT_SELECTED = Alarm("the computation rule selects no call")


class SldBranch(NamedTuple):
    """A derivation so far: the literals that are left, and its last `step` in the record.

    `bound` counts the bindings before that step. `before` is the call that was unfolded last. The
    branch is `fair` once a leftmost call has been unfolded on it, and may not end earlier.

    `body` is the window. The literals to its `left`, last first, are `passed` in number, and
    `passed_call` if one is a call. They and those to its `right` do not have the bindings applied.
    """

    body: list[BodyLiteral]
    step: Step
    bound: int = 0
    before: Call | None = None
    fair: bool = False
    left: Resolvent = None
    right: Resolvent = None
    passed: int = 0
    passed_call: bool = False


class BranchEnd(NamedTuple):
    """The end of a branch that does not fail. `head :- body` is its resultant."""

    head: Term
    body: list[BodyLiteral]
    step: Step


class Selectable:
    """A call in the body of a branch, as a computation rule gets it. A rule reads `atom`,
    `position`, `leftmost` and `choices`."""

    def __init__(self, tree: SldBuilder, branch: SldBranch, at: int, first: bool) -> None:
        self._tree, self._branch, self.at = tree, branch, at
        self.position, self.leftmost = branch.passed + at, first and not branch.passed_call
        self.atom = branch.body[at].term

    def __repr__(self) -> str:
        return f"<{write_term(self.atom)} at {self.position}>"

    @cached_property
    def ways(self) -> list[Way]:
        """A unifier and a body for each clause that matches, and survives the lookahead."""
        ways = list(self._tree.logic.resolve(self.atom))
        if len(ways) < 2:
            return ways
        at, fails = min(self.at, SURROUNDINGS), self._tree.logic.fails
        near = self._branch.body[self.at - at : self.at + 1 + SURROUNDINGS]
        goals = [g.term if g.term.ground or g.term.size <= LARGE_LITERAL else TRUE for g in near]
        return [way for way in ways if not fails(way.applied(goals, at), self._tree.lookahead)]

    @cached_property
    def choices(self) -> int:
        clauses = 0 if self.leftmost else len(self._tree.logic.rules(self.atom))
        return clauses if clauses > LARGE_TABLE else len(self.ways)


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
        self._pending = [SldBranch(body[:WINDOW], self.root, right=linked(body[WINDOW:]))]
        self._earlier: dict[Call, tuple[SldBranch, int, int]] = {}
        """For a rollback to a call: its branch, and how long `_pending` and `leaves` were then."""
        while self._pending:
            self._extend(self._pending.pop())

    def _extend(self, branch: SldBranch) -> None:
        """Evaluates a built-in or a negation; or else unfolds a call; or else ends the branch."""
        context = self.context
        self._go_to(branch)
        branch = self._filled(branch)
        context.counts.steps += resolvent_steps(branch.body)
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
        if branch.right is not None:
            return self._move_on(branch, calls)
        return self._stop(branch, alarms[min(alarms)] if alarms else NOT_SELECTED)

    def _go_to(self, branch: SldBranch) -> None:
        """Backtracks to the branch's parent, and makes the bindings of its own step."""
        self._store.undo((branch.bound, 0))
        self._store.bindings.update(branch.step.unifier)

    def _filled(self, branch: SldBranch) -> SldBranch:
        """With as many literals from the right as its window has room for."""
        body, right = list(branch.body), branch.right
        while right is not None and len(body) < WINDOW:
            literal, right = right
            body.append(self._resolved(literal))
        return branch._replace(body=body, right=right)

    def _move_on(self, branch: SldBranch, calls: list[Selectable]) -> None:
        """Nothing can be done in the window, so its first half is left for the leaf."""
        half = WINDOW // 2
        branch = branch._replace(
            body=branch.body[half:],
            left=linked(branch.body[:half][::-1], branch.left),
            passed=branch.passed + half,
            passed_call=branch.passed_call or any(call.at < half for call in calls),
        )
        branch.step.resolvent = linked(branch.body, branch.right)
        self._pending.append(branch)

    def _resolved(self, literal: BodyLiteral) -> BodyLiteral:
        return literal._replace(term=self._store.resolve(literal.term))

    def _passed(self, branch: SldBranch) -> list[BodyLiteral]:
        literals = [*map(self._resolved, literals_of(branch.left))]
        self.context.counts.steps += resolvent_steps(literals) if literals else 0
        return literals[::-1]

    def _binders(self, branch: SldBranch, position: int) -> list[Term]:
        """The head, and the literals to the left: all that can bind a variable of this one.
        `atom_codes(ab, X)` waits if one of them has `X`, since `X = [a, b]` would pass too."""
        literals = *self._passed(branch), *branch.body[:position]
        return [self._store.resolve(self.node.term), *(each.term for each in literals)]

    def _stop(self, branch: SldBranch, alarm: Alarm) -> None:
        head = self._store.resolve(self.node.term)
        body = [*self._passed(branch), *branch.body]
        body += map(self._resolved, literals_of(branch.right))
        self.context.counts.steps += self._store.effort()
        self.context.meter.measure(head)
        branch.step.alarm, branch.step.resolvent = alarm, linked(body)
        self.leaves.append(BranchEnd(head, body, branch.step))

    def _calls(self, branch: SldBranch) -> list[Selectable]:
        kinds = (self.logic.kind(literal.term) for literal in branch.body)
        places = [at for at, kind in enumerate(kinds) if kind == "call"]
        return [Selectable(self, branch, at, at == places[0]) for at in places]

    def _select(self, offered: list[Selectable]) -> Selectable | None:
        assert self.context.strategy.select is not None
        chosen = self.context.strategy.select(tuple(offered))
        if chosen is not None and chosen not in offered:
            raise LpeError("a computation rule must return one of the calls it is given, or None")
        return next((each for each in offered if each is chosen), None)

    def _as_call(self, branch: SldBranch, chosen: Selectable) -> Call:
        """The selected literal as unfolding rules and whistles know it, with its ancestors."""
        rest = linked(branch.body[chosen.at :])
        call = Call(rest, self._store, self.node, branch.before, chosen.choices)
        call.leftmost, call.term = chosen.leftmost, Struct("goal", (chosen.atom,))
        self.context.meter.measure(call.term)
        return call

    def _unfold(self, branch: SldBranch, chosen: Selectable, call: Call) -> None:
        if branch.fair:
            self._earlier[call] = branch, len(self._pending), len(self.leaves)
        branch = branch._replace(before=call, fair=branch.fair or chosen.leftmost)
        self._take(branch, chosen.at, chosen.ways, call)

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
            right = linked(body[WINDOW:], branch.right)
            body = [g._replace(term=substitute(g.term, way.unifier)) for g in body[:WINDOW]]
            child = Step(linked(body, right), tuple(way.unifier.items()), way.rule)
            step.children.append(child)
            children.append(branch._replace(body=body, right=right, step=child, bound=bound))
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


def linked(literals: Sequence[BodyLiteral], resolvent: Resolvent = None) -> Resolvent:
    """The literals, in front of those of the resolvent."""
    for literal in reversed(literals):
        resolvent = literal, resolvent
    return resolvent
