"""The stages of a classical partial deduction, as the textbook has them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import combinations

from lpe.engine.record import Node
from lpe.pure.clauses import ENTRIES, rewritten
from lpe.pure.deduction import Deduction, Resultant
from lpe.pure.renaming import Renamed
from lpe.syntax import variable_names, write_clause, write_term
from lpe.terms import Struct, Term, conjoin, match, rename, struct, unifiable
from lpe.views import exports
from lpe.views.diagram import Vertex
from lpe.views.display import STAGES, card
from lpe.views.global_tree import chain
from lpe.views.highlighting import highlight
from lpe.views.local_tree import LocalDiagram

MOST_PICTURES = 12
MOST_LINES = 200


@dataclass(frozen=True)
class TextbookStage:
    """`str` gives its text. A notebook shows the `trees` as pictures, if it has any."""

    title: str
    text: str
    trees: Sequence[tuple[str, list[Vertex]]] = ()

    def __repr__(self) -> str:
        return f"== {self.title} ==\n{self.text}".rstrip()

    def _repr_html_(self) -> str:
        from lpe.views.pictures import picture

        body = highlight(self.text)
        if 0 < len(self.trees) <= MOST_PICTURES:
            body = "".join(card(escape(name), picture(tree, name)[0]) for name, tree in self.trees)
        return card(f"<b>{escape(self.title)}</b>", body)


class Stages:
    """Has each of `STAGES` as an attribute, and shows them all."""

    def __init__(self, deduction: Deduction, residual: str) -> None:
        self._deduction, self._residual = deduction, residual
        self._renamed = Renamed(deduction)
        self._program = deduction.context.database.program
        nodes = self._renamed.nodes
        live = (nodes[key] for key in self._renamed.program if key in nodes)
        self._nodes = sorted(live, key=lambda node: node.number)

    def __iter__(self) -> Iterator[TextbookStage]:
        return (getattr(self, name) for name in STAGES)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self))

    def _repr_html_(self) -> str:
        return "".join(stage._repr_html_() for stage in self)

    @property
    def atoms(self) -> TextbookStage:
        lines = [f"{self._goal(node)}  % node {node.number}" for node in self._nodes]
        return TextbookStage("The set of atoms, or of conjunctions", "\n".join(lines))

    @property
    def trees(self) -> TextbookStage:
        trees = [(f"Node {n.number}", LocalDiagram(n, self._program).vertices) for n in self._nodes]
        text = "\n".join(f"% {name}\n{exports.to_text(tree)}" for name, tree in trees)
        return TextbookStage("An SLD tree for each", text, trees)

    @property
    def resultants(self) -> TextbookStage:
        parts = []
        for node in self._nodes:
            own = self._deduction.resultants[node]
            text = "".join(self._clause(conjoin(each.head.args), each) for each in own)
            parts.append(
                f"% Node {node.number}{'' if own else ' has none: its tree fails'}\n{text}"
            )
        return TextbookStage("Resultants, one for each branch that does not fail", "\n".join(parts))

    @property
    def closedness(self) -> TextbookStage:
        lines = (line for node in self._nodes for line in self._covered(node))
        text = "\n".join(dict.fromkeys(lines)) or "% No resultant has a call in its body."
        return TextbookStage("Closedness: each call in a resultant is an instance of a node", text)

    def _covered(self, node: Node) -> Iterator[str]:
        for decision in filter(None, (step.decision for step in node.steps)):
            goal, cover = chain(decision)[0].goal, decision.node
            if cover is None:
                call = self._written(conjoin(goal.atoms))[0]
                yield f"{call}  % no node: it calls a copy of the original"
                continue
            general = rename(cover.term)
            image = match(general, goal.term) or {}
            names = variable_names(general)
            call, *values = self._written(conjoin(goal.atoms), *image.values())
            pairs = zip((names[var] for var in image), values, strict=True)
            bindings = ", ".join(f"{name}/{value}" for name, value in pairs if name != value)
            yield f"{call}  % node {cover.number}{f', with {{{bindings}}}' * bool(bindings)}"

    @property
    def independence(self) -> TextbookStage:
        shared = [
            f"% Nodes {one.number} and {other.number} have a common instance."
            for one, other in combinations(self._nodes, 2)
            if one.goal.skeleton == other.goal.skeleton and unifiable(one.term, rename(other.term))
        ]
        if len(shared) > MOST_LINES:
            shared[MOST_LINES:] = [f"% So have {len(shared) - MOST_LINES:,} more pairs."]
        lines = [*shared, "% Renaming keeps them apart."]
        text = "\n".join(lines) if shared else "% No two nodes have a common instance."
        return TextbookStage("Independence", text)

    @property
    def renaming(self) -> TextbookStage:
        lines = []
        for node in self._nodes:
            head = struct(self._renamed.names[node.name], *node.goal.variables)
            lines.append("  ~>  ".join(self._written(conjoin(node.atoms), head)))
        return TextbookStage(
            "Renaming: a new predicate for each node, over its variables", "\n".join(lines)
        )

    @property
    def renamed(self) -> TextbookStage:
        names = self._renamed.names
        program = rewritten(self._renamed.program, lambda a: struct(names[a.name], *a.args))
        parts = [
            "".join(self._clause(each.head, each) for each in own)
            or f"% {names[key] if key != ENTRIES else 'The entry'} has no clause.\n"
            for key, own in program.items()
        ]
        return TextbookStage("The renamed program", "\n".join(parts))

    @property
    def filtered(self) -> TextbookStage:
        title = "The residual: most specific versions, post-unfolding and argument filtering"
        return TextbookStage(title, self._residual)

    def _goal(self, node: Node) -> str:
        return self._written(conjoin(node.atoms))[0]

    def _written(self, *terms: Term) -> list[str]:
        names = variable_names(Struct("", terms))
        return [write_term(term, self._program.syntax, names) for term in terms]

    def _clause(self, head: Term, clause: Resultant) -> str:
        term = Struct(":-", (head, conjoin(clause.body))) if clause.body else head
        return write_clause(term, self._program.syntax)
