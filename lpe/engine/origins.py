"""Where code comes from. Each block of it names the branches of local trees that it stands for.

A block keeps them while the passes move it about. A pass that makes a block out of others says so,
with `inheriting`. When a branch is found dead, its block goes, and the name with it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

from lpe.engine.code import Code, Instruction, blocks
from lpe.engine.record import Step


class Traced(list[Instruction]):
    """`steps` are the first of each branch, or the root of a whole tree."""

    __slots__ = ("steps",)

    def __init__(self, code: Iterable[Instruction], steps: Iterable[Step]) -> None:
        self.extend(code)
        self.steps = frozenset(steps)

    def __iadd__(self, other: Any) -> Self:  # type: ignore[misc, override]
        self.extend(other)
        if type(other) is Traced:
            self.steps |= other.steps
        return self


def inheriting(code: Code, *sources: Code) -> Code:
    """A copy of the code, which also comes from wherever the sources do."""
    steps = code.steps if type(code) is Traced else ()
    for source in sources:
        if type(source) is Traced and source.steps is not steps:
            steps = source.steps.union(steps) if steps else source.steps
    return Traced(code, steps)


def origins(code: Code) -> set[Step]:
    """Of the block and of all those inside it."""
    found: set[Step] = set()
    pending = [code]
    for block in pending:
        found |= block.steps if type(block) is Traced else set()
        pending += [inner for instruction in block for inner in blocks(instruction)]
    return found
