"""Which earlier version a goal reuses, when none is a variant of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from lpe.engine.record import Node
from lpe.strategies.whistles import charge, has_shrunk

LATEST = 100
"""The versions of a goal's predicates that are tried. All would take time in their square."""


@dataclass(frozen=True)
class Variant:
    """Folds only onto variants, which the engine finds by itself."""

    def __call__(self, node: Node) -> Node | None:
        return None


def _covering(node: Node) -> Iterator[Node]:
    for other in node.earlier[-LATEST:]:
        shrunk = has_shrunk(other, node)  # No argument of an instance is smaller.
        charge(node, 1 if shrunk else other.term.size)
        if not shrunk and other.goal.covers(node.goal) is not None:
            yield other


def _size(node: Node) -> int:
    return node.term.size


@dataclass(frozen=True)
class MoreGeneral:
    """Any more general node, and of several the largest. Fewer versions, and less precise ones."""

    def __call__(self, node: Node) -> Node | None:
        return max(_covering(node), key=_size, default=None)


@dataclass(frozen=True)
class SameTree:
    """A more general node with the same characteristic tree, which loses nothing locally."""

    def __call__(self, node: Node) -> Node | None:
        alike = (n for n in _covering(node) if n.characteristic_tree == node.characteristic_tree)
        return max(alike, key=_size, default=None)
