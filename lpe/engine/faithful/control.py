"""The driver with the faithful local control, and the fixpoint that finds success patterns.

    len([], 0).                              len(L, N) :- ..., len(T, M), N = s(M).
    len([_|T], s(M)) :- len(T, M).

The recursive call needs the version's success pattern before there is one. It gets a guess from the
exits so far, here `N = 0`. When a later exit does not fit, the guess is widened and the tree is
built again.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from lpe.engine.context import Context
from lpe.engine.driver import Driver
from lpe.engine.faithful import probing
from lpe.engine.faithful.fixpoints import Fixpoints
from lpe.engine.faithful.handover import HandOver
from lpe.engine.faithful.success import bind_results, common_pattern
from lpe.engine.faithful.unfolding import Unfolder
from lpe.engine.goals import Goal, Moded, Success
from lpe.engine.record import Decision, Node, Run
from lpe.engine.sealing import amend
from lpe.terms import Struct

WIDEN_AFTER = 5
"""Rounds of a recursive goal's fixpoint, after which its success pattern is given up."""
NESTED_GUESSES = 4
"""Each guess that is open costs a round of all that is below it, if it turns out wrong."""


class FaithfulDriver(Driver):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._unfolders: dict[Node, Unfolder] = {}
        self._guesses: dict[Node, Success | None] = {}
        self._widened: dict[Hashable, Moded] = {}
        """For each goal, the widest pattern that was needed, so that no round is done twice."""
        if context.tabling and context.tabling.exist and context.strategy.unfold.search:
            context.from_tables = Fixpoints(context, context.tabling).outcome

    def specialize(self, goals: Sequence[Goal]) -> Run:
        self.run.roots += [self.decide(goal, None) for goal in goals]
        return self.run

    def decide(self, goal: Goal, parent: Node | None, source: Decision | None = None) -> Decision:
        if source is not None and self.context.stacks is not None:
            self.context.stacks.watch(source)
        return super().decide(goal, parent, source)

    def unfold(self, node: Node) -> None:
        goal = node.goal
        for attempt in range(WIDEN_AFTER + 2):
            exits = self._build(node).exits
            states = [each.state for each in exits]
            if node not in self._guesses:
                if states and not self.strategy.unfold.guesses_results(goal.atoms):
                    success: Success | None = Success.unknown(goal)
                else:
                    success = common_pattern(self.context, goal, states, loop=False)
                break
            success = guess = self._guesses.pop(node)
            if all(guess and guess.pattern.stands_for(state) for state in states):
                break
            wider = common_pattern(
                self.context, goal, [guess.pattern, *states] if guess else states
            )
            if wider is None or attempt >= WIDEN_AFTER or self.run.sparing:
                wider = Success.unknown(goal)
            self._widened[goal.key] = wider.pattern
            self.tree.abandon_from(node.number + 1)
        if success is not None:
            amend(node, success=success, answers=[bind_results(goal, success, e) for e in exits])

    def _build(self, node: Node) -> Unfolder:
        unfolder = self._unfolders[node] = Unfolder(
            self.context,
            node,
            lambda tree, branch: HandOver(self, tree, branch).carry_out(),
        )
        try:
            amend(node, code=unfolder.unfold())
        finally:  # The views also show a tree that a rollback has cut short.
            del self._unfolders[node]
            amend(node, tree=unfolder.root)
            node.sources.update(unfolder.store.identities.sources)
        return unfolder

    def success(self, callee: Node, caller: Node) -> Success | None:
        """The callee's success pattern, or while it is open the guess."""
        self.tree.note_call(caller, callee)
        if callee.status != "open":
            return callee.success
        if callee not in self._guesses:
            goal = callee.goal
            states = [each.state for each in self._unfolders[callee].exits]
            states += [self._widened[goal.key]] if goal.key in self._widened else []
            self._guesses[callee] = (
                common_pattern(self.context, goal, states)
                if self._is_worth_a_guess(goal)
                else Success.unknown(goal)
            )
        return self._guesses[callee]

    def _is_worth_a_guess(self, goal: Goal) -> bool:
        """In a large grammar, each `n(S0, S)` would have all the others built again, only to find
        that nothing is known of `S`. A goal such as `exec(Loop, [x-X], Env)` is worth it, if the
        budget allows."""
        if not goal.outputs or not self.strategy.unfold.guesses_results(goal.atoms):
            return False
        args = (arg for atom in goal.atoms if type(atom) is Struct for arg in atom.args)
        has_structure = any(type(arg) is Struct and not arg.ground for arg in args)
        nested = sum(node.status == "open" for node in self._guesses)
        return not self.run.sparing and (has_structure or nested < NESTED_GUESSES)

    def characteristic_tree(self, goal: Goal) -> tuple[Hashable, ...]:
        return probing.characteristic_tree(self.context, Node(goal, None, None, self.run))
