"""One program text out of many cells, with the way back from its lines to theirs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from lpe.jupyter.cells import CellPart, PrologCell
from lpe.program.program import Program
from lpe.swi.programs import parse_program
from lpe.syntax import PrologSyntaxError
from lpe.terms import Indicator

NAME = "<notebook>"


@dataclass(frozen=True, eq=False)
class Listing:
    """`origins` has the label of a cell and a line in it, for each line of `text`.
    `parts` are its clauses and directives."""

    text: str
    origins: tuple[tuple[str, int], ...]
    parts: tuple[CellPart, ...]

    def origin(self, line: int) -> tuple[str, int]:
        return self.origins[min(line, len(self.origins)) - 1]

    def relocate(self, message: str, file: str = NAME) -> str:
        """The message, with places in cells for its places in this text."""
        return re.sub(
            rf"'?{re.escape(file)}'?:(\d+)",
            lambda found: "{}:{}".format(*self.origin(int(found[1]))),
            message,
        )

    @cached_property
    def program(self) -> Program:
        try:
            return parse_program(self.text, NAME)
        except PrologSyntaxError as error:
            if error.position.file != NAME:
                raise
            label, line = self.origin(error.position.line)
            position = error.position._replace(file=label, line=line)
            raise PrologSyntaxError(error.cause, position, error.source_line) from None


def list_cells(cells: Iterable[tuple[PrologCell, Collection[Indicator]]]) -> Listing:
    """Each cell comes with those of its predicates that another cell has replaced."""
    lines: list[str] = []
    origins, parts = [], []
    for cell, replaced in cells:
        parts += [part for part in cell.parts if part.is_program and part.defines not in replaced]
        numbered = list(_lines(cell, replaced))
        if lines and numbered:
            numbered.insert(0, (numbered[0][0], ""))
        lines += [f"{line}\n" for _, line in numbered]
        origins += [(cell.label, number) for number, _ in numbered]
    return Listing("".join(lines), tuple(origins), tuple(parts))


def _lines(cell: PrologCell, replaced: Collection[Indicator]) -> Iterator[tuple[int, str]]:
    """The lines from the first comment to the last clause, with the rest blanked or left out."""
    pieces, at, last = [], 0, 0
    blanked: set[int] = set()
    for part in cell.parts:
        place = part.position
        pieces.append(cell.text[at : place.start])
        at = place.end
        if part.is_program and part.defines not in replaced:
            pieces.append(part.text)
            last = len(pieces)
        else:
            rows = cell.text[place.start : place.end].split("\n")
            pieces.append("\n".join(" " * len(row) for row in rows))
            blanked.update(range(place.line, place.end_line + 1))
    started = False
    for number, line in enumerate("".join(pieces[:last]).split("\n"), 1):
        if line.strip() or (started and number not in blanked):
            started = True
            yield number, line
