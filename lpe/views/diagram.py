"""What every picture is made from: a tree of labelled boxes, with no geometry yet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from lpe.program.clauses import Clause
from lpe.views.theme import LOOKS

COLUMNS = 42
"""The most characters on a line of a box."""


class TextSpan(NamedTuple):
    """`style` is one of `theme.INKS`, and `mark` is empty or one of `theme.MARKS`."""

    text: str
    style: str = ""
    mark: str = ""


Line = list[TextSpan]


class Fact(NamedTuple):
    """A row of the explanation that a click on a vertex opens: Prolog text, or a sentence."""

    heading: str
    content: Line | str


@dataclass
class Vertex:
    """A box. `label`, `edge` and `clauses` belong to the edge from `parent`, an earlier vertex.

    `kind` is one of `theme.LOOKS`. `link` is the vertex that this one folds into, and `node` the
    number of the global node whose local tree it leads to. `calls` has the name and arity of each
    selected literal.
    """

    parent: int | None
    kind: str = "goal"
    lines: list[Line] = field(default_factory=list)
    caption: str = ""
    label: list[Line] = field(default_factory=list)
    edge: str = "step"
    link: int | None = None
    node: int | None = None
    clauses: Sequence[Clause] = ()
    calls: Sequence[str] = ()
    facts: list[Fact] = field(default_factory=list)

    @property
    def legend(self) -> str:
        """The caption after the sign of its kind."""
        return f"{LOOKS[self.kind].sign} {self.caption}".strip()


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def plain(line: Iterable[TextSpan]) -> str:
    return "".join(span.text for span in line)


def merged(spans: Iterable[TextSpan]) -> Line:
    line: Line = []
    for span in spans:
        if line and line[-1][1:] == span[1:]:
            line[-1] = span._replace(text=line[-1].text + span.text)
        elif span.text:
            line.append(span)
    return line


def wrapped(spans: Line, width: int = COLUMNS) -> list[Line]:
    """Breaks after spans that end in a space, as far outside the brackets as it can."""
    lines: list[Line] = []
    while columns(plain(spans)) > width + 4:
        used = depth = 0
        breaks: list[tuple[float, int]] = []
        for at, span in enumerate(spans[:-1], 1):
            used += columns(span.text)
            depth += span.text.endswith(("(", "[", "{")) - span.text.endswith((")", "]", "}"))
            if used > width + 4 and breaks:
                break
            if span.text.endswith(" ") and used > 2:
                bonus = 1.5 * (span.text in (" ; ", " -> ", " :- "))
                breaks.append((used / 12 - depth + bonus, at))
        if not breaks:
            break
        at = max(breaks)[1]
        lines.append([*spans[: at - 1], spans[at - 1]._replace(text=spans[at - 1].text.rstrip())])
        spans = [TextSpan("  "), *spans[at:]]
    return [merged(line) for line in (*lines, spans)]


def children_of(vertices: list[Vertex]) -> list[list[int]]:
    """The children of each vertex, and in the last place the roots."""
    children: list[list[int]] = [[] for _ in range(len(vertices) + 1)]
    for at, vertex in enumerate(vertices):
        children[-1 if vertex.parent is None else vertex.parent].append(at)
    return children


def restricted(vertices: list[Vertex], kept: Iterable[int]) -> list[Vertex]:
    """Only these vertices, among which are the parents of each."""
    new: dict[int | None, int] = {old: at for at, old in enumerate(sorted(kept))}
    return [
        replace(vertex, parent=new.get(vertex.parent), link=new.get(vertex.link))
        for at, vertex in enumerate(vertices)
        if at in new
    ]


def side_by_side(trees: Iterable[list[Vertex]]) -> list[Vertex]:
    forest: list[Vertex] = []
    for tree in trees:
        new: dict[int | None, int] = {at: len(forest) + at for at in range(len(tree))}
        forest += [replace(v, parent=new.get(v.parent), link=new.get(v.link)) for v in tree]
    return forest


def top(vertices: list[Vertex], most: int, widest: int) -> list[Vertex]:
    """The top of a large tree, with at most `widest` leaves and a count of what is left out."""
    children = children_of(vertices)
    kept = children[-1][:]
    leaves = len(kept)
    for at in kept:
        taken = children[at][: max(0, min(most - len(kept), widest - leaves + 1))]
        leaves += max(0, len(taken) - 1)
        kept += taken
    sizes = [1] * len(vertices)
    for at in reversed(range(len(vertices))):
        sizes[at] += sum(sizes[child] for child in children[at])
    shown = set(kept)
    left_out = {at: [child for child in children[at] if child not in shown] for at in kept}
    hidden = {at: sum(sizes[child] for child in below) for at, below in left_out.items()}
    kept += [left_out[at][0] for at in hidden if hidden[at] == 1]  # A count would take its room.
    result = restricted(vertices, kept)
    for new, at in enumerate(sorted(kept)):
        if hidden.get(at, 0) > 1:
            result.append(Vertex(new, "more", caption=f"{hidden[at]:,} more", edge="pruned"))
    return result
