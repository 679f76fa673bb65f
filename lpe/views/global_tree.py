"""The global tree: one vertex for each decision of global control, in order of time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from textwrap import shorten

from lpe.engine.record import Decision, Node, Step
from lpe.online import Outcome
from lpe.program.control import subgoals
from lpe.program.library import plain_name
from lpe.program.program import Program
from lpe.syntax.writer import quote_atom
from lpe.terms import Atom, Struct, Term, indicator
from lpe.views.contrast import WIDTH, decision_facts, mark_differences
from lpe.views.diagram import Fact, Line, TextSpan, Vertex, restricted
from lpe.views.terms import Printer

CAPTION = 56


def chain(decision: Decision) -> list[Decision]:
    """The decisions that led to this one, oldest first, and then itself."""
    found = [decision]
    while (source := found[-1].source) is not None:
        found.append(source)
        if source.kind == "rollback" and source.node is not None:
            # It was taken on a descendant. What it replaces is the decision that made the node.
            found.append(next(d for d in source.node.run.decisions if d.node is source.node))
    return found[::-1]


def decision_at(node: Node, step: Step) -> Decision | None:
    """What became of a stopped step, also where a rollback cut the tree short before it knew."""
    if step.decision is not None or step.alarm is None:
        return step.decision
    return next((each for each in reversed(node.run.decisions) if each.parent is node), None)


def calls_program(goal: Term, program: Program) -> bool:
    """Whether the goal calls a predicate whose clauses could have been unfolded."""
    keys = (indicator(leaf) for leaf in subgoals(goal) if isinstance(leaf, Atom | Struct))
    found = map(program.definition, keys)
    return any(each and each.origin == "user" and not each.opaque for each in found)


def called(atoms: Iterable[Term]) -> list[str]:
    keys = (
        indicator(leaf)
        for atom in atoms
        for leaf in subgoals(atom)
        if isinstance(leaf, Atom | Struct)
    )
    return [f"{plain_name(name)}/{arity}" for name, arity in dict.fromkeys(keys)]


def brief(text: str) -> str:
    return shorten(text, CAPTION, placeholder=" …")


class GlobalDiagram:
    """`history` has a vertex for every decision. `final` lists those that the residual rests on.

    The others were rolled back, were tried on the way to a success pattern, or repeat a sibling.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.decisions = outcome.run.decisions
        self.index = {id(decision): at for at, decision in enumerate(self.decisions)}
        self.home = {d.node: at for at, d in enumerate(self.decisions) if d.kind == "unfold"}
        self.rollbacks = {d.node: d for d in self.decisions if d.kind == "rollback"}
        self.names: dict[Node | None, str] = {}
        for each in outcome.generated:  # An entry comes first, so that its version's name wins.
            if each.clauses and not each.predicate.part:
                head = each.clauses[0].head
                self.names[each.predicate.node] = f"{quote_atom(head.name)}/{len(head.args)}"
        self.used, repeats = self._used()
        self.history = [self._vertex(d, repeats[at]) for at, d in enumerate(self.decisions)]
        final: set[int] = set()
        for start in self.used:
            at: int | None = start
            while at is not None and at not in final:
                final.add(at)
                at = self.history[at].parent
        self.final = sorted(final)

    @property
    def vertices(self) -> list[Vertex]:
        return restricted(self.history, self.final)

    def _used(self) -> tuple[dict[int, None], Counter[int]]:
        used: dict[int, None] = {}
        repeats: Counter[int] = Counter()
        first: dict[Hashable, int] = {}
        reached: set[Node] = set()
        pending = list(self.outcome.run.roots)
        for last in pending:
            decisions = chain(last)
            at = self.index[id(decisions[0])]
            twin = first.setdefault((last.parent, decisions[0].goal.key, last.node), at)
            repeats[twin] += 1
            if twin == at:
                used |= dict.fromkeys(self.index[id(each)] for each in decisions)
            if last.node is not None and last.node not in reached:
                reached.add(last.node)
                used[self.home[last.node]] = None
                pending += [step.decision for step in last.node.steps if step.decision]
        # A rollback stays in view through the ancestor that it replaced.
        return {at: None for at in used if self.decisions[at].kind != "rollback"}, repeats

    def _vertex(self, decision: Decision, repeats: int) -> Vertex:
        printer = Printer(self.outcome.program.syntax)
        node, source, atoms = decision.node, decision.source, decision.goal.atoms
        vertex = Vertex(self.home.get(decision.parent), lines=self._lines(printer, decision))
        vertex.calls = called(atoms)
        if source is not None:
            rolled_back = source.kind == "rollback"
            vertex.parent = self.home[source.node] if rolled_back else self.index[id(source)]
            vertex.edge, vertex.label = "general", [[TextSpan("generalise", "muted")]]
        vertex.facts = decision_facts(printer, decision)
        if decision.alarm is None or decision.alarm.ancestor is None:
            whole = printer.conjunction([printer.part(atom) for atom in atoms], 3 * WIDTH)
            vertex.facts.insert(0, Fact("Goal", whole))
        reason = decision.alarm.reason if decision.alarm else ""
        if decision.kind == "close":
            vertex.kind, vertex.caption = "kept", "left to the original program"
        elif decision.kind == "generalize" or node is None:
            vertex.kind, vertex.caption = "whistle", brief(reason)
        elif decision.kind == "rollback":
            vertex.kind, vertex.caption = "whistle", f"rolls back to node {node.number}"
        elif decision.kind == "fold":
            vertex.kind, vertex.link, vertex.node = "fold", self.home[node], node.number
            vertex.caption = f"node {node.number}" + f", {repeats} times" * (repeats > 1)
            vertex.facts.append(Fact("Folded", f"Node {node.number} already covers this goal."))
        else:
            self._describe(vertex, node, printer)
        return vertex

    def _lines(self, printer: Printer, decision: Decision) -> list[Line]:
        """What a generalisation changes is marked. What differs from an ancestor stays in view."""
        goal, node = printer.part(decision.goal.term), decision.node
        cause = self.rollbacks.get(node) if decision.kind == "unfold" else None
        if general := (cause or decision).general:
            mark_differences(printer, goal, printer.part(general.term))
        elif source := decision.source:
            replaced = source.node.goal if source.node else source.goal
            mark_differences(printer, goal, printer.part(replaced.term))
        elif decision.kind == "unfold" and node is not None and node.previous is not None:
            mark_differences(printer, goal, printer.part(node.previous.term), mark="")
        return printer.goal(printer.arguments(goal), range(0))

    def _is_cut_short(self, node: Node) -> bool:
        steps = node.steps if node.run.exhausted else ()
        kept = (
            step.resolvent[0].term
            for step in steps
            if step.action == "keep" and step.resolvent and not step.inner
        )
        return any(calls_program(goal, self.outcome.program) for goal in kept)

    def _describe(self, vertex: Vertex, node: Node, printer: Printer) -> None:
        vertex.kind, vertex.node, vertex.caption = "version", node.number, f"node {node.number}"
        if node in self.rollbacks:
            vertex.kind = "whistle"
            vertex.caption += ", rolled back"
            vertex.facts = decision_facts(printer, self.rollbacks[node])
        elif self.home[node] not in self.used:
            vertex.kind = "discarded"
            vertex.caption += ", not used"
        elif self._is_cut_short(node):
            vertex.kind = "stopped"
            vertex.caption += ": budget spent, calls the original"
            vertex.facts.append(
                Fact("Why it stopped", f"The budget of {node.run.exhausted} ran out.")
            )
        elif node in self.names:
            vertex.caption = brief(f"node {node.number} · {self.names[node]}")
        if node.status == "done" and node.success is None:
            vertex.facts.append(Fact("Answers", "No call of this goal succeeds."))
        # Two nodes can show the same goal and differ only in this.
        if fresh := [printer.name(v) for v in node.goal.variables if v in node.goal.fresh]:
            vertex.facts.append(
                Fact("Unbound at every call", [TextSpan(", ".join(fresh), "variable")])
            )
