"""The SLD tree of a plain query, from the record of its derivation."""

from __future__ import annotations

from lpe.plain.derivation import Derivation, PlainNode
from lpe.syntax import Syntax
from lpe.terms import arguments
from lpe.views.diagram import Fact, Vertex, plain
from lpe.views.global_tree import brief
from lpe.views.local_tree import MOST_LITERALS, edge_label, show_answer, show_goal, show_rule
from lpe.views.terms import Printer


def plain_tree(derivation: Derivation, syntax: Syntax) -> list[Vertex]:
    """A variable keeps its name along a branch, and the name is free again on the next."""
    printer = Printer(syntax)
    for var in derivation.named:
        printer.name(var)
    vertices: list[Vertex] = []
    path: list[tuple[int, PlainNode, int]] = []
    for at, state in enumerate(derivation.states):
        while path and path[-1][0] != state.parent:
            _, left, names = path.pop()
            printer.undo(names)
            for var, _ in left.unifier:
                del printer.bindings[var]
        path.append((at, state, printer.mark()))
        printer.bindings.update(state.unifier)
        vertices.append(_vertex(state, printer))
    return vertices


def _vertex(state: PlainNode, printer: Printer) -> Vertex:
    label = edge_label(printer, state.title, state.unifier)
    vertex = Vertex(state.parent, label=label, edge=state.edge)
    if state.answer is not None:
        show_answer(printer, vertex, state.answer)
    elif literals := state.literals(MOST_LITERALS + 1):
        show_goal(printer, vertex, literals, range(state.edge != "pruned"))
    vertex.kind, vertex.caption = state.kind, state.remark
    if state.unknown:
        vertex.caption = brief(f"stopped: {state.unknown}")
        vertex.facts.append(Fact("Why", f"Not explored further: {state.unknown}."))
    if state.ball is not None:
        formal = (arguments(state.ball, "error", 2) or [state.ball])[0]
        vertex.caption = f"raises {plain(printer.spans(formal, 36))}"
        vertex.facts.append(Fact("Raises", printer.spans(state.ball, 200)))
    if state.rule is not None:
        show_rule(printer, vertex, state.rule)
    return vertex
