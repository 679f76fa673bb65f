"""The SLD tree of one local unfolding, from the record of a run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from lpe.engine.record import Node, Step, literals_of
from lpe.program.clauses import Clause
from lpe.program.program import Program
from lpe.program.rules import Rule
from lpe.residual.comments import shown_key
from lpe.terms import TRUE, Atom, Struct, Term, Var, indicator
from lpe.views.contrast import THIS_GOAL, WIDTH, decision_facts, stop_facts
from lpe.views.diagram import Fact, Line, TextSpan, Vertex
from lpe.views.display import counted
from lpe.views.global_tree import brief, called, calls_program, chain, decision_at
from lpe.views.terms import Occurrence, Printer

WHY_STOPPED = "Why it stopped"
MOST_STEPS = 20_000
MOST_LITERALS = 12
MOST_SEARCHED = 3


def edge_label(printer: Printer, title: str, unifier: Iterable[tuple[Var, Term]]) -> list[Line]:
    """The clause, and what the unifier does to the variables that the reader has met."""
    pairs = [(printer.name(var), value) for var, value in unifier if printer.knows(var)]
    return [[TextSpan(title, "rule")]] * bool(title) + printer.equations(pairs)


def show_rule(printer: Printer, vertex: Vertex, rule: Rule) -> None:
    clause = rule.clause
    vertex.clauses = [clause]
    place = f", line {clause.position.line}" if clause.position else ""
    vertex.facts.append(Fact(f"Reached by clause {rule.number}{place}", _written(printer, clause)))


def _written(printer: Printer, clause: Clause) -> Line:
    term = clause.head if clause.body is TRUE else Struct(":-", (clause.head, clause.body))
    return Printer(printer.syntax).spans(term, WIDTH, 1200)


def show_goal(printer: Printer, vertex: Vertex, literals: Sequence[Term], selected: range) -> None:
    """Fills the box. `literals` may hold one more than is ever shown."""
    shown = literals[:MOST_LITERALS]

    def parts() -> list[Occurrence]:
        return [printer.part(term, "selected" * (at in selected)) for at, term in enumerate(shown)]

    vertex.calls = called(shown[selected.start : selected.stop])
    vertex.lines = printer.goal(parts(), selected, len(literals) > len(shown))
    if any("…" in span.text for line in vertex.lines for span in line):
        whole = printer.conjunction(parts(), 2 * WIDTH)
    else:
        whole = [span for line in vertex.lines for span in (*line, TextSpan(" "))]
    vertex.facts.insert(0, Fact("Goal", whole + [TextSpan(", …")] * (len(literals) > len(shown))))


def show_answer(printer: Printer, vertex: Vertex, variables: Sequence[Var]) -> None:
    bound = [(printer.name(var), var) for var in variables if var in printer.bindings]
    vertex.kind, vertex.caption = "success", "success"
    vertex.lines = printer.equations(bound, 4)
    for name, var in bound[:MOST_LITERALS]:
        line = [TextSpan(name, "variable"), TextSpan(" = "), *printer.spans(var, 2 * WIDTH, 699)]
        vertex.facts.append(Fact("Answer" if name == bound[0][0] else "", line))


def drawn_steps(node: Node) -> Iterator[tuple[Step, int | None, bool]]:
    """Each step that has a vertex, its parent's number, and whether it is in an inner tree."""
    stack: list[tuple[Step, int | None, bool]] = [(node.tree, None, False)] if node.tree else []
    here = 0
    while stack:
        step, _, nested = drawn = stack.pop()
        yield drawn
        if here < MOST_STEPS:
            # When nothing is left after a stop, that step is the leaf, as in the textbooks.
            if step.action != "stop" or any(child.resolvent for child in step.children):
                stack += [(child, here, nested) for child in reversed(step.children)]
            stack += [(inner, here, True) for inner in reversed(step.inner)]
        here += 1


class LocalDiagram:
    """`steps` has the step behind each of the `vertices`."""

    def __init__(self, node: Node, program: Program) -> None:
        self.node = node
        self.program = program
        self.printer = Printer(program.syntax)
        self.vertices: list[Vertex] = []
        self.steps: list[Step] = []
        for var in node.goal.variables[:1000]:
            self.printer.name(var)
        self._walk()

    def _walk(self) -> None:
        printer, bindings = self.printer, self.printer.bindings
        marks: list[tuple[int, int]] = []
        for step, parent, nested in drawn_steps(self.node):
            if parent is not None:
                bound, named = marks[parent]
                while len(bindings) > bound:
                    bindings.popitem()
                printer.undo(named)
            bindings.update(step.unifier)
            vertex = self._vertex(step, parent, nested)
            if len(self.vertices) >= MOST_STEPS and step.children:
                vertex.kind, vertex.caption = "more", f"not drawn past {MOST_STEPS:,} steps"
            self.vertices.append(vertex)
            self.steps.append(step)
            marks.append((len(bindings), printer.mark()))

    def _vertex(self, step: Step, parent: int | None, nested: bool) -> Vertex:
        printer, vertex = self.printer, Vertex(parent)
        if parent is not None:
            above = self.steps[parent]
            title = f"clause {step.rule.number}" if step.rule else step.label
            if step in above.inner:
                vertex.edge, title = "inner", "inside"
            elif above.action in ("stop", "keep"):
                vertex.edge, title = "inner", "afterwards"
            vertex.label = edge_label(printer, title, step.unifier)
        literals = [each.term for each in islice(literals_of(step.resolvent), MOST_LITERALS + 2)]
        if nested:  # An inner tree's goal ends in a literal that only keeps variables alive.
            literals = literals[:-1]
        if step.action == "done" or not literals:
            show_answer(printer, vertex, () if nested else self.node.goal.variables)
        else:
            selected = range(step.selected, step.selected + max(1, step.taken))
            show_goal(printer, vertex, literals, selected)
            self._judge(vertex, step, literals[step.selected : step.selected + 1])
        if step.rule is not None:
            show_rule(printer, vertex, step.rule)
        if searched := step.searched:
            vertex.clauses = [*vertex.clauses, *(rule.clause for rule in searched)]
            for at, rule in enumerate(searched[:MOST_SEARCHED]):
                heading = f"Solved by a search, with {counted(len(searched), 'clause')}"
                vertex.facts.append(Fact(heading * (at == 0), _written(printer, rule.clause)))
        return vertex

    def _judge(self, vertex: Vertex, step: Step, selected: list[Term]) -> None:
        spent = self.node.run.exhausted
        if (
            step.action == "keep"
            and spent
            and not step.inner
            and calls_program(selected[0], self.program)
        ):
            vertex.kind, vertex.caption = "stopped", "budget spent: calls the original"
            vertex.facts.append(Fact(WHY_STOPPED, f"The budget of {spent} ran out."))
        elif step.action == "keep":
            vertex.kind, vertex.caption = "kept", "left to run time"
            vertex.facts.append(Fact("Why it stays", why_kept(selected[0], self.program)))
        elif step.alarm is not None:
            vertex.kind, vertex.caption = "stopped", "stopped"
            facts = stop_facts(self.printer, step.alarm, selected, WHY_STOPPED)
            last = decision_at(self.node, step)
            for decision in chain(last) if last else ():
                facts += decision_facts(self.printer, decision)
            # An ancestor that stopped both local and global control is shown once.
            facts = [fact for at, fact in enumerate(facts) if fact not in facts[:at]]
            compared = any(fact.heading == THIS_GOAL for fact in facts)
            vertex.facts = facts if compared else vertex.facts + facts
            if step.decision is None:
                vertex.caption = "stopped, then rolled back"
                vertex.node = (
                    last.node.number if last and last.kind == "unfold" and last.node else None
                )
                return
            if (callee := step.decision.node) is None:
                vertex.caption = "stopped: calls the original"
            else:
                how = "generalised to" if step.decision.source else "calls"
                vertex.caption = brief(f"stopped: {how} node {callee.number}")
                vertex.node = callee.number
        elif step.action == "failure":
            vertex.kind, vertex.caption = "failure", "fails"


def why_kept(goal: Term, program: Program) -> str:
    assert isinstance(goal, Atom | Struct)
    key = indicator(goal)
    name, found = shown_key(key), program.definition(key)
    if found and found.opaque:
        return f"{name} is {found.opaque}, so its clauses may not be unfolded."
    if found and found.origin == "user":
        return f"The clauses of {name} cannot be unfolded here."
    return f"What {name} does here is not certain until run time, or it has a side effect."
