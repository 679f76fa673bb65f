"""Versions that do not pay for their code give way to one that they share.

    plot(F, Ys) :- numlist(1, 50, Xs), maplist(eval(F), Xs, Ys).

Each `eval(F, 7, Y)` gets a version, and knowing the 7 decides nothing in it. That shows only in
finished code, with all that it calls. So after a run, the msg of each large family is specialised
on trial, and the two are weighed. If the family gains too little, its callers are built again.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import reduce
from math import log2

from lpe.engine.driver import Driver
from lpe.engine.gains import Tally
from lpe.engine.goals import Goal
from lpe.engine.record import Alarm, Decision, Node, versions_called
from lpe.terms import Struct, is_instance, msg, substitute

FAMILY = 8
"""The fewest versions that are weighed."""
FREE_CODE, SYMBOLS_A_GOAL = 30, 4
"""The goals that a family may have for nothing, and one more for every few symbols of the input."""
LAST_TRIAL = 1 / 3
"""The share of the steps after which no trial starts. Building the callers again takes as many."""


class Sharing:
    def __init__(self, driver: Driver) -> None:
        self.driver, self.run = driver, driver.run
        self.free_code = FREE_CODE + self.run.input_size // SYMBOLS_A_GOAL
        self.tried: set[Hashable] = set()

    def judge(self, node: Node) -> Decision | None:
        """The decision on a goal that is shared, or that a shared one stands in for."""
        goal, parent = node.goal, node.parent
        for general, alarm in () if self.run.exhausted else self.run.shared.items():
            if general.key == goal.key:
                known = self.driver.tree.variant_of(goal)
                return Decision("fold" if known else "unfold", goal, parent, known or node)
            if _stands_in(general, goal):
                return Decision("generalize", goal, parent, None, alarm, general)
        return None

    def prune(self) -> bool:
        """Abandons the families that do not pay, and their callers. True if there are any."""
        run, replaced = self.run, set[Node]()
        live = versions_called(root.node for root in run.roots)
        for found in _families(live):
            if run.counts.steps > LAST_TRIAL * run.meter.budget.steps:
                break
            if general := self._common_goal([node for node in found if node not in replaced]):
                family = [node for node in live if _stands_in(general, node.goal)]
                replaced.update(family if self._replaces(general, family) else ())
        if not replaced or run.sparing:
            return False
        self.driver.tree.abandon_with_callers(replaced)
        return True

    def _common_goal(self, family: list[Node]) -> Goal | None:
        """Their msg, if they are worth weighing."""
        if len(family) < FAMILY or self.run.sparing or Tally(family).left <= self.free_code:
            return None
        goals = [node.goal for node in family]
        general = goals[0].generalized(reduce(msg, (goal.term for goal in goals)), *goals)
        return None if general is None or general.key in self.tried else general

    def _replaces(self, general: Goal, family: list[Node]) -> bool:
        """Specialises the goal on trial. It stays shared if the family does not pay."""
        run, start = self.run, len(self.run.nodes)
        self.tried.add(general.key)
        run.shared[general] = Alarm("it is weighed against a version for its whole family")
        version = self.driver.decide(general, None).node
        if alarm := version and self._weigh(family, version):
            run.shared[general] = alarm
            return True
        del run.shared[general]
        self.driver.tree.abandon_with_callers(run.nodes[start:])
        return False

    def _weigh(self, family: list[Node], shared: Node) -> Alarm | None:
        """Each doubling of the code beyond what is free must buy the strategy's `least_gain`."""
        if not all(_tells_as_much(shared, node) for node in family):
            return None
        needed = dict.fromkeys(versions_called([shared]))
        own = Tally(node for node in versions_called(family) if node not in needed)
        gain, doublings = own.gain_over(Tally(needed)), log2(max(1, own.left / self.free_code))
        if not doublings or gain >= 1 + self.driver.strategy.least_gain * doublings:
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
