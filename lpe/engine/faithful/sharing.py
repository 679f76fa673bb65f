"""Versions that do not pay for their code give way to one that they share.

    plot(F, Ys) :- numlist(1, 50, Xs), maplist(eval(F), Xs, Ys).

Each `eval(F, 7, Y)` gets a version, and knowing the 7 decides nothing in it. That shows only in
finished code, with all that it calls. So after a run, the msg of each large family is specialised
on trial, in a run of its own, and the two are weighed. If the family gains too little, the run
starts again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from math import log2

from lpe.engine.budget import Budget
from lpe.engine.context import Context
from lpe.engine.driver import Driver
from lpe.engine.faithful.control import FaithfulDriver
from lpe.engine.gains import Tally
from lpe.engine.goals import Goal
from lpe.engine.record import Alarm, Decision, Node, Run, versions_called
from lpe.terms import Struct, Term, is_instance, msg, substitute

FAMILY = 8
"""The fewest versions that are weighed."""
FREE_CODE, SYMBOLS_A_GOAL = 30, 4
"""The goals that a family may have for nothing, and one more for every few symbols of the input."""
TRIAL_STEPS = 2
"""The trials may take so many times the steps of the run that they follow."""


class VersionsDoNotPay(Exception):
    """More goals are to be shared, from the start of the run."""


class SharingDriver(FaithfulDriver):
    """Each `shared` goal stands in for its instances, with the reason why."""

    def __init__(self, context: Context, shared: Mapping[Goal, Alarm]) -> None:
        super().__init__(context)
        self._shared = shared

    def _judge(self, node: Node) -> Decision:
        for general, alarm in self._shared.items():
            if _stands_in(general, node.goal):
                return Decision("generalize", node.goal, node.parent, None, alarm, general)
        return super()._judge(node)


class _Trial(SharingDriver):
    decide = Driver.decide  # A stack that it loses is no reason to start again.


class Sharing:
    """The goals that are shared. It lasts from one attempt to the next."""

    def __init__(self, least_gain: float, new_context: Callable[[Budget], Context]) -> None:
        self.least_gain, self._new_context = least_gain, new_context
        self.shared: dict[Goal, Alarm] = {}
        self._tried: set[Hashable] = set()
        self._spent = 0
        """The steps of its trials, and of the attempts that it has ended."""

    def weigh(self, run: Run) -> None:
        """Raises `VersionsDoNotPay` if the run has a family that should be one version."""
        if self.least_gain and self._spent < run.meter.budget.steps and self._shares_more(run):
            self._spent += run.counts.steps
            raise VersionsDoNotPay
        run.counts.steps += self._spent  # All work counts, but this had a budget of its own.
        run.meter.overtime += self._spent

    def _shares_more(self, run: Run) -> bool:
        free = FREE_CODE + run.input_size // SYMBOLS_A_GOAL
        steps = min(TRIAL_STEPS * run.counts.steps, run.meter.given.steps)
        live, replaced = versions_called(root.node for root in run.roots), set[Node]()
        for found in _families(live):
            general = self._common_goal([node for node in found if node not in replaced], free)
            if general is None or steps <= 0:
                continue
            self._tried.add(general.key)
            context = self._new_context(replace(run.meter.given, steps=steps))
            trial = _Trial(context, {**self.shared, general: Alarm("it is on trial")})
            version = trial.decide(general, None).node
            steps -= context.counts.steps
            self._spent += context.counts.steps
            family = [node for node in live if _stands_in(general, node.goal)]
            if version and not trial.run.sparing and (alarm := self._loss(family, version, free)):
                self.shared[general] = alarm
                replaced.update(family)
        return bool(replaced)

    def _common_goal(self, family: list[Node], free: int) -> Goal | None:
        """Their msg, if they are worth weighing."""
        if len(family) < FAMILY or Tally(family).left <= free:
            return None
        goals = [node.goal for node in family]
        terms: list[Term] = [goal.term for goal in goals]
        terms.sort(key=lambda term: term.size)  # An msg costs as much as the smaller of the two.
        general = goals[0].generalized(reduce(msg, terms), *goals)
        return None if general is None or general.key in self._tried else general

    def _loss(self, family: list[Node], shared: Node, free: int) -> Alarm | None:
        """Each doubling of the code beyond what is free or needed must buy the `least_gain`."""
        if not all(_tells_as_much(shared, node) for node in family):
            return None
        needed = {node.goal.key: node for node in versions_called([shared])}
        own = Tally(node for node in versions_called(family) if node.goal.key not in needed)
        other = Tally(needed.values())
        gain, doublings = own.gain_over(other), log2(max(1, own.left / max(free, other.left)))
        if not doublings or gain >= 1 + self.least_gain * doublings:
            return None
        return Alarm(
            f"{len(family)} versions would take {own.left:,} goals, "
            f"to be about {gain:.1f} times as fast as one that they share"
        )


def _stands_in(general: Goal, goal: Goal) -> bool:
    """Whether the goal is a proper instance, with as many results."""
    alike = general.skeleton == goal.skeleton and len(general.outputs) == len(goal.outputs)
    return alike and general.key != goal.key and general.stands_for(goal)


def _families(nodes: list[Node]) -> Iterator[list[Node]]:
    """The versions of a predicate in one mode, and then those of them that use the same clauses:
    an interpreter's `solve/1` has a family for each predicate of the object program."""
    for key in _mode, _clauses:
        groups: dict[Hashable, list[Node]] = {}
        for node in nodes:
            groups.setdefault(key(node), []).append(node)
        yield from groups.values()


def _mode(node: Node) -> Hashable:
    return node.goal.skeleton, len(node.goal.outputs), len(node.goal.fresh)


def _clauses(node: Node) -> Hashable:
    return _mode(node), frozenset(id(step.rule) for step in node.steps)


def _tells_as_much(shared: Node, node: Node) -> bool:
    """Whether a caller would know as much of the results. It may go on unfolding with them."""
    if node.success is None or shared.success is None:
        return node.success is shared.success
    image = shared.goal.covers(node.goal) or {}
    given = {var: image[shared.goal.inputs[at]] for var, at in shared.success.inputs.items()}
    told = substitute(Struct("", shared.success.values), given)
    return is_instance(told, Struct("", node.success.values))
