"""A program that is made of cells, each of which may be changed and run again, or forgotten."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path

from lpe.errors import LpeError
from lpe.jupyter.cells import PrologCell, read_cell
from lpe.jupyter.changes import only_grew, stamps
from lpe.jupyter.listing import Listing, list_cells
from lpe.jupyter.toplevel import Toplevel
from lpe.program.loading.directives import syntax_after
from lpe.program.program import Program
from lpe.swi import SwiError
from lpe.syntax import PrologSyntaxError, Syntax, write_term
from lpe.terms import Atom, Indicator, arguments


class Workspace:
    """Cells stand in the order in which they were first run. Of the cells that define a predicate,
    the one that was run last counts, as with files that are consulted one after another."""

    def __init__(self) -> None:
        self._cells: dict[str, PrologCell] = {}
        self._runs: list[str] = []
        self._toplevel = Toplevel()
        self._files: dict[Path, int | None] = {}
        """The files that the cells load, with the time of their last change."""
        self.listing: Listing = list_cells([])

    def read(self, key: str, text: str, label: str, commands: Collection[str]) -> PrologCell:
        """Reads a cell with the operators of those before it, and makes it part of the program.

        If that fails, the program stays as it was.
        """
        cells = dict(self._cells)
        before = _syntax(cells[other] for other in takewhile(key.__ne__, cells))
        try:
            cell = read_cell(text, label, before, commands)
        except PrologSyntaxError:
            if cells.pop(key, None) is None:
                raise
            # It may use operators of cells that were first run after it, and must follow those.
            cell = read_cell(text, label, _syntax(cells.values()), commands)
        for doubt in cell.doubts:
            print(f"warning: {doubt}", file=sys.stderr)
        self._follow_files()
        if cell.has_program:
            self._define(key, cell, cells | {key: cell})
        else:
            self.forget(key)
        return cell

    def forget(self, *keys: str) -> None:
        """Takes cells out of the program, if they are part of it."""
        if not self._cells.keys().isdisjoint(keys):
            cells = {key: cell for key, cell in self._cells.items() if key not in keys}
            runs = [key for key in self._runs if key in cells]
            self._toplevel.outdate()
            self._become(cells, runs, _listing(cells, runs))

    def program(self) -> Program:
        self._follow_files()
        return self.listing.program

    def ask(self, query: str, limit: int, place: str) -> None:
        self._follow_files()
        if not self._toplevel.current:
            self._toplevel.load(self.listing, _syntax(self._cells.values()), "", afresh=True)
        self._toplevel.ask(query, limit, place)

    def cells(self) -> dict[str, tuple[PrologCell, list[Indicator]]]:
        """Each cell by its key, with the predicates that have their clauses from it."""
        pairs = zip(self._cells, _with_replaced(self._cells, self._runs), strict=True)
        return {
            key: (cell, [name for name in cell.defined if name not in replaced])
            for key, (cell, replaced) in pairs
        }

    def watch(self, goal: str) -> Callable[[], bool]:
        """A test, for later, of whether what is now true of the goal still holds."""
        holds, files = lru_cache(1)(partial(only_grew, self.listing, goal)), self._files
        return lambda: stamps(self._files) == files and holds(self.listing)

    def _define(self, key: str, cell: PrologCell, cells: dict[str, PrologCell]) -> None:
        is_module = any(arguments(goal, "module", 2) for goal in cell.directives)
        if is_module and key != next(iter(cells)):
            raise LpeError(f"{cell.label}: all cells are one file, so `:- module` must come first")
        runs = [*(other for other in self._runs if other != key), key]
        listing = _listing(cells, runs)
        addition = list_cells([(cell, ())])
        try:
            adds = self._only_adds(key, cell) and self._toplevel.can_add(addition, _mentioned(cell))
            loaded = addition if adds else listing
            self._toplevel.load(loaded, _syntax(cells.values()), cell.label, afresh=not adds)
        except SwiError as error:  # Specialising needs no SWI-Prolog, so the cell still counts.
            print(f"warning: {error}", file=sys.stderr)
        if cell.defined:
            print(f"% defined {names(cell.defined)}")
        self._become(cells, runs, listing)

    def _only_adds(self, key: str, cell: PrologCell) -> bool:
        """Whether it can be loaded into the running process, which keeps what queries asserted."""
        cells = self._cells.values()
        if any(arguments(goal, "module", 2) for each in (*cells, cell) for goal in each.directives):
            return False
        known = {name for other in cells for name in _mentioned(other)}
        return key not in self._cells and known.isdisjoint(_mentioned(cell))

    def _become(self, cells: dict[str, PrologCell], runs: list[str], listing: Listing) -> None:
        """Says what the change does to the definitions of other cells."""
        before = self.cells()
        self._cells, self._runs, self.listing = cells, runs, listing
        self._note_files()
        after = self.cells()
        owned = dict(before.values())
        for cell, now in after.values():
            then = owned.get(cell, now)
            if lost := [name for name in then if name not in now]:
                print(f"% this replaces {names(lost)} of {cell.label}")
            if back := [name for name in now if name not in then]:
                print(f"% this brings back {names(back)} of {cell.label}")
        left = {name for _, now in after.values() for name in now}
        if gone := [name for _, then in before.values() for name in then if name not in left]:
            print(f"% no longer defined: {names(gone)}")

    def _note_files(self) -> None:
        paths: Iterable[Path] = ()
        if any(cell.loads_files for cell in self._cells.values()):
            paths = self._files
            with suppress(LpeError):  # The next command on the program reports it.
                paths = self.listing.program.files
        self._files = stamps(paths)

    def _follow_files(self) -> None:
        """Queries and the specialiser both go by the files as they now are."""
        now = stamps(self._files)
        if changed := [path.name for path in now if now[path] != self._files[path]]:
            print(f"% reading the program again, after a change to {', '.join(changed)}")
            self.listing = _listing(self._cells, self._runs)
            self._toplevel.outdate()
            self._note_files()


def _syntax(cells: Iterable[PrologCell]) -> Syntax:
    syntax = Syntax()
    for cell in cells:
        for setting in cell.settings:
            syntax = syntax_after(setting, syntax)
    return syntax


def _mentioned(cell: PrologCell) -> list[Indicator]:
    return [*cell.defined, *(key for key, _ in cell.declarations)]


def _with_replaced(
    cells: dict[str, PrologCell], runs: list[str]
) -> list[tuple[PrologCell, set[Indicator]]]:
    owners = {name: cells[key] for key in runs for name in cells[key].defined}
    spread = {name for cell in cells.values() for name in cell.spread}
    return [
        (cell, {name for name in cell.defined if owners[name] is not cell} - spread)
        for cell in cells.values()
    ]


def _listing(cells: dict[str, PrologCell], runs: list[str]) -> Listing:
    return list_cells(_with_replaced(cells, runs))


def names(keys: list[Indicator], most: int = 12) -> str:
    listed = ", ".join(f"{write_term(Atom(name))}/{arity}" for name, arity in keys[:most])
    return listed if len(keys) <= most else f"{listed} and {len(keys) - most:,} more"
