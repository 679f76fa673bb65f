"""Global control: the tree of goals, with folding, the whistle and generalisation.

This is the algorithm of Leuschel and Bruynooghe's survey (TPLP, 2002), run depth first, so that a
goal's success pattern is known before the goals after it are unfolded.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import reduce

from lpe.engine.code import equation, spelled_out
from lpe.engine.context import Context
from lpe.engine.faithful.branches import Exit
from lpe.engine.faithful.handover import Leaf
from lpe.engine.faithful.probing import characteristic_tree
from lpe.engine.faithful.unfolding import Unfolder
from lpe.engine.goals import Goal, Moded, Success, without_open_lists
from lpe.engine.identity import with_holders
from lpe.engine.protocols import Alarm, Budget, Control
from lpe.engine.record import Decision, Node, Run
from lpe.engine.store import RECURSION
from lpe.program.database import Database
from lpe.program.hazards import Hazards
from lpe.terms import Struct, Term, Var, indicator, variables, variant_key

WIDEN_AFTER = 5
"""Rounds of a recursive goal's fixpoint, after which its success pattern is given up."""
MOST_CASES = 6
MOST_RESULTS = 200


class _Rollback(Exception):
    def __init__(self, decision: Decision) -> None:
        self.decision = decision


class Driver:
    def __init__(
        self,
        database: Database,
        strategy: Control,
        budget: Budget,
        input_size: int,
        hazards: Hazards,
    ) -> None:
        self.strategy = strategy
        self.run = Run(self._characteristic_tree, input_size, database.program)
        self.context = Context(database, strategy, budget, self.run, hazards)
        self._variants: dict[Hashable, Node] = {}
        self._nearest: dict[Hashable, Node | None] = {}
        self._open: set[Node] = set()
        self._unfolders: dict[Node, Unfolder] = {}
        self._assumed: dict[Node, Success | None] = {}
        # What earlier attempts found, so that a rollback does not repeat the search for it.
        self._rolled_back: dict[Hashable, Decision] = {}
        self._patterns: dict[Hashable, Moded] = {}
        self._trees: dict[Hashable, tuple[Hashable, ...]] = {}

    def specialize(self, goals: Sequence[Goal]) -> Run:
        self.run.roots += [self.decide(goal, None) for goal in goals]
        return self.run

    def decide(self, goal: Goal, parent: Node | None) -> Decision:
        """Finds or makes a version that covers the goal: fold, else generalise, else unfold."""
        decision = None
        while True:
            node = Node(goal, parent, self._nearest.get(goal.skeleton), self.run)
            decision = self._judge(node)._replace(source=decision)
            self.run.decisions.append(decision)
            if decision.kind == "rollback":
                raise _Rollback(decision)
            if decision.kind == "unfold":
                node.generalized = decision.source is not None
                try:
                    self._unfold(node)
                except _Rollback as rollback:
                    if rollback.decision.node is not node:
                        raise
                    decision = self._rolled_back[goal.key] = rollback.decision
                    self._abandon(node.number)
            if decision.general is None:
                return decision
            goal = decision.general

    def _judge(self, node: Node) -> Decision:
        goal, parent = node.goal, node.parent
        # A goal costs time in proportion to its variables, here and in every pass.
        self.run.counts.steps += 1 + 4 * max(0, len(goal.variables) - 16)
        # So does one that has outgrown the input for each of its atoms, as only a runaway's do.
        allowed = self.run.input_size * min(len(goal.atoms), 4)
        self.run.counts.steps += min(max(0, goal.term.size - allowed), 2_000)
        self.run.counts.comparisons += node.repeats
        self.context.measure(goal.term)
        if self.context.exhausted():
            alarm = Alarm(f"the budget of {self.run.exhausted} ran out")
            return Decision("close", goal, parent, alarm=alarm)
        earlier = self._variants.get(goal.key) or self.strategy.fold(node)
        if self._covers(earlier, goal):
            return Decision("fold", goal, parent, earlier)
        if (before := self._rolled_back.get(goal.key)) is not None:
            return Decision("generalize", goal, parent, None, before.alarm, before.general)
        found = self.strategy.whistle(node)
        return self._generalize(node, found) if found else Decision("unfold", goal, parent, node)

    def _covers(self, node: Node | None, goal: Goal) -> bool:
        if node is None or self._variants.get(node.goal.key) is not node:
            return False
        return node.goal.skeleton == goal.skeleton and node.goal.stands_for(goal)

    def _generalize(self, node: Node, alarm: Alarm) -> Decision:
        goal, parent = node.goal, node.parent
        proposal = self.strategy.generalize(node, alarm)
        general = None
        if proposal is not None:
            self._name_variables(proposal.term)
            ancestor = proposal.replaces
            if ancestor is not None and ancestor in self._open:
                general = goal.generalized(proposal.term, ancestor.goal)
                if general is not None and general.key != ancestor.goal.key:
                    self.run.counts.generalizations += 1
                    return Decision("rollback", goal, parent, ancestor, alarm, general)
            elif isinstance(alarm.ancestor, Node):
                general = goal.generalized(proposal.term, alarm.ancestor.goal)
            general = general or goal.generalized(proposal.term)
        if general is None:
            if proposal is not None:
                alarm = alarm._replace(reason="the generaliser's proposal does not cover it")
            return Decision("close", goal, parent, alarm=alarm)
        if general.key == goal.key:
            return Decision("unfold", goal, parent, node, alarm)
        self.run.counts.generalizations += 1
        return Decision("generalize", goal, parent, None, alarm, general)

    def _name_variables(self, general: Term) -> None:
        """Gives an argument that has just become a variable the name that its clauses use."""
        taken = {var.name for var in variables(general)} | {"_"}
        for atom in general.args if type(general) is Struct else ():
            if type(atom) is not Struct:
                continue
            for clause in (self.context.database.clauses(indicator(atom)) or [])[:8][::-1]:
                for arg, own in zip(atom.args, clause.head.args, strict=True):
                    if type(arg) is type(own) is Var and arg.name == "_" and own.name not in taken:
                        arg.name = own.name
                        taken.add(own.name)

    def _unfold(self, node: Node) -> None:
        goal, run = node.goal, self.run
        node.number = len(run.nodes)
        run.nodes.append(node)
        run.counts.nodes += 1
        run.comparable.setdefault(goal.skeleton, []).append(node)
        self._variants[goal.key] = self._nearest[goal.skeleton] = node
        self._open.add(node)
        try:
            self.grow(node)
        finally:
            self._open.remove(node)
            self._nearest[goal.skeleton] = node.previous
        node.status = "done"

    def grow(self, node: Node) -> None:
        """Local control, which `lpe.pure` replaces. Builds the node's tree, again and again while
        it outgrows the success pattern that its own recursive calls were given."""
        goal, run = node.goal, self.run
        try:
            for attempt in range(WIDEN_AFTER + 2):
                unfolder = self._unfolders[node] = Unfolder(
                    self.context, node, lambda tree, branch: Leaf(self, tree, branch).hand_over()
                )
                try:
                    node.code = unfolder.unfold()
                finally:
                    node.tree = unfolder.root
                    node.sources |= unfolder.store.identities.sources
                states = [exit.state for exit in unfolder.exits]
                if node not in self._assumed:
                    node.success = self._join(goal, states, loop=False)
                    break
                node.success = assumed = self._assumed.pop(node)
                if all(assumed and assumed.pattern.stands_for(state) for state in states):
                    break
                wider = self._join(goal, [assumed.pattern, *states] if assumed else states)
                if wider is None or attempt >= WIDEN_AFTER or run.exhausted:
                    wider = Success.unknown(goal)
                self._patterns[goal.key] = wider.pattern
                self._abandon(node.number + 1)
        finally:
            del self._unfolders[node]
        self._finish(node, unfolder.exits)

    def rely_on(self, node: Node, caller: Node) -> None:
        """Notes a call, so that the caller is abandoned if the node ever is."""
        awaited = node if node.status == "open" else _awaited(node)
        if awaited is not None:
            for waiting in (caller, *caller.branch):
                waiting.recursive = True
                waiting.fused |= len(awaited.atoms) > 1
                known = waiting.awaits
                if waiting is awaited or (known and known.depth <= awaited.depth):
                    break
                waiting.awaits = awaited

    def success(self, node: Node, caller: Node) -> Success | None:
        """The node's success pattern; while it is open, a hopeful guess that is checked later."""
        self.rely_on(node, caller)
        if node.status != "open":
            return node.success
        if node not in self._assumed:
            goal = node.goal
            states = [exit.state for exit in self._unfolders[node].exits]
            states += [self._patterns[goal.key]] if goal.key in self._patterns else []
            self._assumed[node] = (
                self._join(goal, states) if goal.outputs else Success.unknown(goal)
            )
        return self._assumed[node]

    def _join(self, goal: Goal, states: list[Moded], loop: bool = True) -> Success | None:
        if not states:
            return None
        if not goal.outputs or not self.strategy.success_patterns:
            return Success.unknown(goal)
        pattern = reduce(Moded.join, states)
        # Callers copy the pattern without its sharing, and a chain of calls can double it.
        if sum(a.size for a in pattern.term.args if not a.ground) > 1_000 + self.run.input_size:
            return Success.unknown(goal)
        success = Success(goal, without_open_lists(pattern) if loop else pattern)
        return success if len(success.results) <= MOST_RESULTS else Success.unknown(goal)

    def _finish(self, node: Node, exits: list[Exit]) -> None:
        """Has each exit bind the results, and notes the values on which the exits differ."""
        if node.parent and len(node.atoms) > 1:
            node.parent.fused |= node.fused
        if node.success is None:
            return
        cases: dict[Var, dict[Hashable, Term]] = {}
        partial, unbound = set(), set()
        for code, state, inherited, holders in exits:
            image = node.success.pattern.covers(state)
            assert image is not None
            values = {result: image[result] for result in node.success.results}
            for result, value in values.items():
                code += spelled_out(equation(result, with_holders(value, holders.get)))
            values |= zip(node.goal.inputs, state.term.args, strict=False)
            for var, value in values.items():
                seen = cases.setdefault(var, {})
                found = inherited.get(value, ()) if type(value) is Var else [value]
                if not found:
                    unbound.add(var)
                if not found or not all(case.ground or case is RECURSION for case in found):
                    partial.add(var)
                for case in found:
                    if case is not RECURSION and len(seen) < MOST_CASES:
                        seen.setdefault(variant_key(case), case)
        node.values = {var: tuple(seen.values()) for var, seen in cases.items()}
        # An impure loop cannot be fused, so only a flag that it always sets is worth following.
        fuses = not node.recursive or all(map(self.context.purity.is_logical, node.atoms))
        node.cases = {
            var: tuple(seen.values())
            for var, seen in cases.items()
            if seen
            and (fuses or var not in partial)
            and var not in unbound.intersection(node.goal.inputs)
        }

    def _abandon(self, first: int) -> None:
        """Forgets the nodes from this number on that are unfinished, or rest on one that is."""
        nodes = [n for n in self.run.nodes[first:] if n.status != "abandoned"]
        for node in [n for n in nodes if n.status == "open" or _awaited(n)]:
            node.status = "abandoned"
            del self._variants[node.goal.key]
            self.run.comparable[node.goal.skeleton].remove(node)
            self._assumed.pop(node, None)

    def _characteristic_tree(self, goal: Goal) -> tuple[Hashable, ...]:
        if goal.key not in self._trees:
            self._trees[goal.key] = self.probe(goal)
        return self._trees[goal.key]

    def probe(self, goal: Goal) -> tuple[Hashable, ...]:
        return characteristic_tree(self.context, goal)


def _awaited(node: Node) -> Node | None:
    awaited = node.awaits
    while awaited is not None and awaited.status != "open":
        awaited = awaited.awaits
    return awaited
