"""The bookkeeping of the global tree, and the checks that keep a strategy's advice legal."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from lpe.engine.costs import goal_steps
from lpe.engine.goals import Goal
from lpe.engine.protocols import Generalization
from lpe.engine.record import Alarm, Decision, Node, Run
from lpe.engine.sealing import amend
from lpe.errors import LpeError
from lpe.program.database import Database
from lpe.terms import Struct, Term, Var, indicator, variables

NAMING_CLAUSES = 8
"""The clauses of a predicate in which to look for the names of its arguments."""


class Rollback(Exception):
    """Ends the local trees up to that of `decision.node`, which a more general goal replaces."""

    def __init__(self, decision: Decision) -> None:
        self.decision = decision


class GlobalTree:
    """A node is open while its SLD tree is being built, so the open nodes are one branch."""

    def __init__(self, run: Run, database: Database) -> None:
        self.run, self.database = run, database
        self._variants: dict[Hashable, Node] = {}
        self._nearest: dict[Hashable, Node | None] = {}
        self._rollbacks: dict[Hashable, Decision] = {}
        self._awaits: dict[Node, Node] = {}
        """The highest open node that each node calls, itself or through others."""

    def candidate(self, goal: Goal, parent: Node | None) -> Node:
        """A node that is not in the tree yet, but knows its ancestors. The budget pays for it."""
        run = self.run
        node = Node(goal, parent, self._nearest.get(goal.skeleton), run)
        run.counts.steps += goal_steps(goal, run.input_size)
        run.counts.comparisons += node.repeats
        run.meter.measure(goal.term)
        return node

    @contextmanager
    def adding(self, node: Node, generalized: bool) -> Iterator[None]:
        """Has the node open in the tree. A rollback to it ends the block, and abandons it."""
        goal, run = node.goal, self.run
        amend(node, number=len(run.nodes), generalized=generalized)
        run.nodes.append(node)
        run.counts.nodes += 1
        run.comparable.setdefault(goal.skeleton, []).append(node)
        if node.parent is not None:
            node.parent.children.append(node)
        self._variants[goal.key] = self._nearest[goal.skeleton] = node
        steps, emitted, dear = run.counts.steps, run.counts.emitted, run.counts.dear
        try:
            yield
            amend(node, status="done")
        except Rollback as rollback:
            if rollback.decision.node is not node:
                raise
            self._rollbacks[goal.key] = rollback.decision
            self.abandon_from(node.number)
        finally:
            self._nearest[goal.skeleton] = node.previous
            if node.parent is not None:
                node.parent.below.steps += run.counts.steps - steps
                node.parent.below.emitted += run.counts.emitted - emitted
                node.parent.below.dear += run.counts.dear - dear

    def rollback_of(self, node: Node) -> Decision | None:
        """The rollback that has just ended the node's unfolding, if one has."""
        return self._rollbacks[node.goal.key] if node.status == "abandoned" else None

    def variant_of(self, goal: Goal) -> Node | None:
        return self._variants.get(goal.key)

    def covers(self, node: Node | None, goal: Goal) -> bool:
        """Whether the goal may be folded onto the node."""
        if not isinstance(node, Node | None):
            raise LpeError("a folder must return one of node.earlier, or None")
        if node is None or self.variant_of(node.goal) is not node:
            return False
        return node.goal.skeleton == goal.skeleton and node.goal.stands_for(goal)

    def as_before(self, node: Node) -> Decision | None:
        """A goal that was rolled back once is generalised at once: the same work would only lead
        to the same rollback."""
        before = self._rollbacks.get(node.goal.key)
        if before is None:
            return None
        return Decision("generalize", node.goal, node.parent, None, before.alarm, before.general)

    def generalization(self, node: Node, alarm: Alarm, proposal: Generalization | None) -> Decision:
        """What comes of the generaliser's proposal. With no legal one, the original must serve."""
        goal, parent = node.goal, node.parent
        if proposal is None:
            return Decision("close", goal, parent, alarm=alarm)
        if not isinstance(proposal, Generalization):
            raise LpeError("a generaliser must return Generalization(term), or None")
        _name_variables(proposal.term, self.database)
        general, ancestor = None, proposal.replaces
        if ancestor and ancestor.status == "open" and self.variant_of(ancestor.goal) is ancestor:
            general = goal.generalized(proposal.term, ancestor.goal)
            if general is not None and general.key != ancestor.goal.key:
                self.run.counts.generalizations += 1
                return Decision("rollback", goal, parent, ancestor, alarm, general)
        elif isinstance(alarm.ancestor, Node):
            general = goal.generalized(proposal.term, alarm.ancestor.goal)
        general = general or goal.generalized(proposal.term)
        if general is None:
            alarm = alarm._replace(reason="the generaliser's proposal does not cover it")
            return Decision("close", goal, parent, alarm=alarm)
        if general.key == goal.key:
            return Decision("unfold", goal, parent, node, alarm)
        self.run.counts.generalizations += 1
        return Decision("generalize", goal, parent, None, alarm, general)

    def note_call(self, caller: Node, callee: Node) -> None:
        """If the callee is open, or calls a node that is, the caller is abandoned with that one:

        p :- q.    q :- p.      % The finished version of q is useless after a rollback of p.
        """
        awaited = callee if callee.status == "open" else self._awaited(callee)
        if awaited is None:
            return
        waiting: Node | None = caller
        while waiting is not None:
            waiting.loops.add(awaited)
            known = self._awaits.get(waiting)
            if waiting is awaited or (known and known.depth <= awaited.depth):
                break
            self._awaits[waiting] = awaited
            waiting = waiting.parent

    def abandon_from(self, number: int) -> None:
        """Forgets the nodes from this number on that are open, or call one that is."""
        nodes = [node for node in self.run.nodes[number:] if node.status != "abandoned"]
        for node in [each for each in nodes if each.status == "open" or self._awaited(each)]:
            amend(node, status="abandoned")
            del self._variants[node.goal.key]
            self.run.comparable[node.goal.skeleton].remove(node)

    def _awaited(self, node: Node) -> Node | None:
        awaited = self._awaits.get(node)
        while awaited is not None and awaited.status != "open":
            awaited = self._awaits.get(awaited)
        return awaited


def _name_variables(general: Term, database: Database) -> None:
    """Gives an argument that has just become a variable the name that its clauses use."""
    taken = {var.name for var in variables(general)} | {"_"}
    for atom in general.args if type(general) is Struct else ():
        if type(atom) is not Struct:
            continue
        for clause in reversed((database.clauses(indicator(atom)) or [])[:NAMING_CLAUSES]):
            for arg, own in zip(atom.args, clause.head.args, strict=True):
                if type(arg) is type(own) is Var and arg.name == "_" and own.name not in taken:
                    arg.name = own.name
                    taken.add(own.name)
