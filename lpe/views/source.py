"""The explorer's listing of the source, and where in it each clause stands."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from itertools import groupby

from lpe.program.builtins import RESERVED
from lpe.program.clauses import Clause
from lpe.program.library import plain_name
from lpe.program.program import Program
from lpe.syntax import Position, write_clause

_INTERNAL = re.compile(rf"'({re.escape(RESERVED)}[\w$]+)'")


class Source:
    """`blocks` has the main file's text, and then those `used` clauses that come from elsewhere.
    `clauses` says which of the blocks are clauses."""

    def __init__(self, program: Program, used: Iterable[Clause]) -> None:
        self.blocks: list[str] = []
        # By position, since linking a clause makes a new one.
        self._written: dict[Position | None, int] = {}
        text, done = program.text, 0
        for span in program.spans:
            place = span.position
            if any(isinstance(item, Clause) for item in span.items):
                self.blocks += text[done : place.start], text[place.start : place.end]
                self._written[place], done = len(self.blocks) - 1, place.end
        self.blocks.append(text[done:])
        self._foreign: dict[Clause, int] = {}
        others = [clause for clause in dict.fromkeys(used) if clause.position not in self._written]
        for file, clauses in groupby(sorted(others, key=_order), lambda clause: _order(clause)[0]):
            self.blocks.append(f"\n% From {os.path.basename(file)}\n")
            for clause in clauses:
                self._foreign[clause] = len(self.blocks)
                text = write_clause(clause.term, program.syntax)
                self.blocks.append(_INTERNAL.sub(lambda name: f"lpe:{plain_name(name[1])}", text))
        self.clauses = [*self._written.values(), *self._foreign.values()]

    def find(self, clauses: Iterable[Clause]) -> list[int]:
        found = {self._written.get(each.position, self._foreign.get(each)) for each in clauses}
        return sorted(at for at in found if at is not None)


def _order(clause: Clause) -> tuple[str, int]:
    return (
        (clause.position.file, clause.position.line)
        if clause.position
        else ("lpe's own library", 0)
    )
