"""Which variables of a residual body belong to one branch alone."""

from __future__ import annotations

from collections import Counter

from lpe.engine.code import Code
from lpe.engine.origins import inheriting
from lpe.residual.known import Known
from lpe.residual.predicates import Uses
from lpe.terms import Var


class Block:
    """A sequence of instructions being rewritten into `out`. `later` has the variables that the
    enclosing construct uses afterwards."""

    def __init__(
        self, code: Code, uses: Uses, outer: Block | None, later: Counter[Var], known: Known
    ) -> None:
        self.outer = outer
        self.later = later
        self.depth: int = outer.depth + 1 if outer else 0
        self.uses = uses.within(code)
        self.remaining = self.uses.copy()
        self.inherited = set(known.modes)
        self.out = inheriting([], code)

    def escapes(self, var: Var) -> bool:
        block = self
        while var not in block.later:
            if block.outer is None:
                return False
            block = block.outer
            if block.remaining[var] > 0:
                return True
        return True

    def owns(self, var: Var, known: Known) -> bool:
        """Whether the variable begins and ends its life in this block."""
        pinned = known.pinned.get(var, self.depth) < self.depth
        return not (pinned or var in self.inherited or self.escapes(var))
