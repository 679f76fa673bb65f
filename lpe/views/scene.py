"""What the explorer shows, as JSON. The browser lays it out, and puts every string in as text."""

from __future__ import annotations

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cached_property
from html import escape
from typing import Any

from lpe.engine.record import Decision, Node, Step
from lpe.engine.recursion import deep_recursion
from lpe.online import Outcome
from lpe.program.clauses import Clause
from lpe.program.program import Program
from lpe.residual.assembly import Generated
from lpe.views import drawing, layout, theme
from lpe.views.diagram import Vertex, merged
from lpe.views.global_tree import GlobalDiagram
from lpe.views.highlighting import LONGEST, tokens
from lpe.views.local_tree import LocalDiagram, drawn_steps
from lpe.views.provenance import Provenance
from lpe.views.source import Source

Json = dict[str, Any]

SCRIPTS = (
    "dom",
    "layout",
    "shapes",
    "canvas",
    "panels",
    "finder",
    "choices",
    "explorer",
    "embedding",
)
IN_WIDGET, IN_NOTEBOOK, IN_PAGE = 400, 2_000, 40_000
"""Steps of local trees that are sent at once. A widget asks its kernel for the rest."""


def script() -> str:
    return "\n".join(theme.asset(f"{name}.js") for name in SCRIPTS)


def style() -> str:
    return theme.asset("theme.css") + theme.asset("explorer.css")


def packed(data: Json) -> str:
    """Boxes repeat each other so much that this takes a small part of the room."""
    return b64encode(gzip.compress(json.dumps(data).encode(), 6, mtime=0)).decode()


class Scene:
    """One tree, above its program."""

    def __init__(self, title: str, vertices: list[Vertex], program: Program) -> None:
        self.title = title
        self.vertices = vertices
        self.program = program

    @cached_property
    def _source(self) -> Source:
        return Source(self.program, self._used())

    def _used(self) -> Iterable[Clause]:
        return (clause for vertex in self.vertices for clause in vertex.clauses)

    @property
    def picture(self) -> list[Vertex]:
        """What stands in for the explorer where no script can run."""
        return self.vertices

    def to_json(self, room: int = IN_WIDGET) -> Json:
        return {
            "title": self.title,
            "metrics": {name: value for name, value in vars(layout).items() if name.isupper()}
            | {"MOST_LINKS": drawing.MOST_LINKS, "BEND": drawing.BEND},
            "looks": {kind: look._asdict() for kind, look in theme.LOOKS.items()},
            "edges": {kind: look._asdict() for kind, look in theme.EDGES.items()},
            "inks": theme.INKS,
            "marks": theme.MARKS,
            "tree": self._tree(self.vertices),
            "source": _coloured(self._source.blocks),
            "clauses": self._source.clauses,
            "parts": {},
        }

    def part(self, name: str) -> Any:
        """What `to_json` had no room for."""
        raise KeyError(name)

    def embedded(self, room: int, height: int = 0, picture: str = "") -> str:
        """The explorer as HTML that needs no kernel. `picture` shows where no script may run."""
        data = packed(self.to_json(room))
        fields = {"HEIGHT": height, "PICTURE": picture, "STYLE": style(), "SCRIPT": script()}
        return theme.template("embedded.html", DATA=data, **fields)

    def page(self, scheme: str | None = None) -> str:
        """`scheme` is light or dark. By default the page follows the reader's choice."""
        if scheme is not None:
            theme.palette(scheme)
        title, body = escape(self.title), self.embedded(IN_PAGE)
        return theme.template("page.html", TITLE=title, SCHEME=scheme or "light dark", BODY=body)

    def _tree(self, vertices: list[Vertex]) -> list[Json]:
        return [self._vertex(vertex) for vertex in vertices]

    def _vertex(self, vertex: Vertex) -> Json:
        box = layout.measure(vertex)
        fields = vars(vertex) | {
            "caption": vertex.legend,
            "label": [merged(line) for line in vertex.label],
            "facts": [(h, c if isinstance(c, str) else merged(c)) for h, c in vertex.facts],
            "clauses": self._source.find(vertex.clauses),
            "size": (box.width, box.height, box.reach, box.label),
        }
        return {name: value for name, value in fields.items() if value is not None}


class RunScene(Scene):
    """A whole run. It opens on the local tree of node `start`, if given, and at vertex `select`."""

    def __init__(
        self, outcome: Outcome, start: int | None = None, select: int | None = None
    ) -> None:
        self.outcome = outcome
        self.start, self.select = start, select
        with deep_recursion():  # It also keeps the garbage collector off the large record.
            self.tree = GlobalDiagram(outcome)
        if start is None and len(self.tree.history) == 1:  # One box would say little.
            self.start = self.tree.history[0].node
        self._locals: dict[int, LocalDiagram] = {}
        self._places: dict[Node, dict[Step, int]] = {}
        self._residual, self._clauses = _residual_blocks(outcome)
        super().__init__("Global tree", self.tree.history, outcome.program)

    @property
    def picture(self) -> list[Vertex]:
        return self.tree.vertices if self.start is None else self.local(self.start).vertices

    def _used(self) -> Iterable[Clause]:
        return _clauses_of(step for node in self.outcome.run.nodes for step in node.steps)

    def local(self, number: int) -> LocalDiagram:
        if number not in self._locals:
            self._locals[number] = LocalDiagram(self.outcome.run.nodes[number], self.program)
        return self._locals[number]

    @deep_recursion()
    def to_json(self, room: int = IN_WIDGET) -> Json:
        nodes = [self.tree.history[at].node for at in self.tree.final]
        nodes += range(len(self.outcome.run.nodes))
        parts, traced = {}, room > IN_WIDGET  # A widget asks for the origins of each clause.
        for number in dict.fromkeys(n for n in (self.start, *nodes) if n is not None):
            if room > 0:
                parts[f"node:{number}"] = self.part(f"node:{number}")
                room -= len(parts[f"node:{number}"])
        if traced:
            parts |= {f"clause:{block}": self.part(f"clause:{block}") for block in self._clauses}
        return super().to_json() | {
            "final": self.tree.final,
            "replay": [_narration(decision) for decision in self.tree.decisions],
            "rollbacks": {
                self.tree.home[node]: self.tree.index[id(decision)]
                for node, decision in self.tree.rollbacks.items()
                if node is not None
            },
            "residual": _coloured(self._residual),
            "traced": list(self._clauses),
            "start": self.start,
            "select": self.select,
            "note": self.outcome.kept and f"The original program was kept: {self.outcome.kept}.",
            "parts": parts,
        }

    def part(self, name: str) -> Any:
        kind, _, number = name.partition(":")
        if kind == "node":
            return self._tree(self.local(int(number)).vertices)
        generated, position = self._clauses[int(number)]
        predicate = generated.predicate
        origin = self._provenance.trace(predicate.written[position], predicate.node)
        steps = [step for each in origin.values() for step in each]
        return {
            "branches": [
                (node.number, self._vertices(node, each)) for node, each in origin.items()
            ],
            "source": self._source.find(_clauses_of(steps)),
        }

    def _vertices(self, node: Node, steps: set[Step]) -> list[int]:
        if node not in self._places:
            self._places[node] = {step: at for at, (step, _, _) in enumerate(drawn_steps(node))}
        places = self._places[node]
        return sorted(places[step] for step in steps if step in places)

    @cached_property
    def _provenance(self) -> Provenance:
        return Provenance(self.outcome.run)


def _clauses_of(steps: Iterable[Step]) -> Iterator[Clause]:
    return (rule.clause for step in steps for rule in (step.rule, *step.searched) if rule)


def _narration(decision: Decision) -> str:
    number = decision.node.number if decision.node else None
    reason = decision.alarm.reason if decision.alarm else ""
    return {
        "unfold": f"The goal becomes node {number}, and is unfolded.",
        "fold": f"The goal folds into node {number}.",
        "generalize": f"The goal is generalised, because {reason}.",
        "rollback": f"Node {number} is rolled back and generalised, because {reason}.",
        "close": f"The goal is left to the original program, because {reason}.",
    }[decision.kind]


def _coloured(blocks: list[str]) -> list[list[tuple[str, str]]]:
    room, coloured = LONGEST, []
    for block in blocks:
        coloured.append(tokens(block) if room > 0 else [(block, "")])
        room -= len(block)
    return coloured


def _residual_blocks(outcome: Outcome) -> tuple[list[str], dict[int, tuple[Generated, int]]]:
    """The text in blocks, and for those that are generated clauses, which clause each is."""
    blocks = re.split(r"(?<=\n)(?=[^ ])", outcome.text)
    by_comment = {id(each.comment): each for each in outcome.generated}
    remaining: Iterator[tuple[int, str]] = enumerate(blocks)
    clauses = {}
    for item in outcome.items:
        if (generated := by_comment.get(id(item))) is not None:
            next((at for at, block in remaining if block.rstrip() == f"% {item}"), None)
            texts = (at for at, block in remaining if not block.startswith((":- ", "%", "\n")))
            for position, at in zip(range(len(generated.clauses)), texts, strict=False):
                clauses[at] = generated, position
    return blocks, clauses
