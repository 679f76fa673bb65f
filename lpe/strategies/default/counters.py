"""Telling a loop's counter from a program counter."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from lpe.engine.record import Node
from lpe.terms import Int, subterms


def only_count(nodes: Sequence[Node]) -> bool:
    """Whether their numbers move on in even strides, as in `loop(1), loop(2), loop(3)`. A program
    counter does so too, but it is a key into a table, such as `instr/2`, and so is bounded."""
    moves = [_moves(*pair) for pair in pairwise(nodes)]
    strides = {tuple(new.value - old.value for old, new in each) for each in moves}
    if len(strides) > 1 or not moves[0]:
        return False
    return not any(map(nodes[0].run.meter.keys.issuperset, moves[0]))


def _moves(earlier: Node, later: Node) -> list[tuple[Int, Int]]:
    pairs = zip(subterms(earlier.term), subterms(later.term), strict=False)
    return [(a, b) for a, b in pairs if type(a) is Int and type(b) is Int and a != b]
