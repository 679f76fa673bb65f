"""Keeps an SWI-Prolog process in step with a notebook's program, and prints its answers."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from functools import cached_property

from lpe.errors import LpeError
from lpe.jupyter.cells import syntax_goals
from lpe.jupyter.listing import Listing
from lpe.jupyter.screen import CellScreen, clipped
from lpe.swi import Complaint, QueryOutcome
from lpe.swi.terminal import Terminal
from lpe.syntax import Syntax, write_term
from lpe.terms import Indicator, arguments

ANSWERS = 10


class Toplevel:
    def __init__(self) -> None:
        self._current = False
        self._listings: dict[str, Listing] = {}
        self._screen = CellScreen()

    @cached_property
    def _session(self) -> Terminal:
        return Terminal(self._screen)

    @property
    def current(self) -> bool:
        """Whether the process holds the program."""
        return self._current and not self._session.lost

    def outdate(self) -> None:
        self._current = False

    def can_add(self, listing: Listing, keys: Iterable[Indicator]) -> bool:
        """Whether the text, with these predicates, means in this process what it would afresh."""
        return self.current and not self._session.queries_interfere(listing.text, keys)

    def load(self, listing: Listing, syntax: Syntax, label: str, *, afresh: bool) -> None:
        """Loads a whole program, or adds to one. Errors in the cell `label` are raised."""
        self.outdate()
        if afresh:
            self._listings.clear()
        name = f"cells {len(self._listings)}"
        self._listings[os.path.abspath(f"<{name}>")] = listing
        load = self._session.load if afresh else self._session.consult
        with self._screen:
            outcome = load(listing.text, name=name)
        if outcome.end != "finished":
            raise LpeError(f"{label or 'the program'}: loading was ended by {outcome.detail}")
        errors = []
        for complaint in outcome.complaints:
            origin, message = self._describe(complaint)
            if complaint.kind != "warning" and label and origin in (label, None):
                errors.append(message)
            elif complaint.kind != "warning" or (label and origin in (label, None)):
                print(f"warning: {message}", file=sys.stderr)
        if errors:
            raise LpeError("\n".join(errors))
        self._set_flags(syntax)
        self._current = True

    def ask(self, query: str, limit: int, place: str) -> None:
        with self._screen:
            outcome = self._session.query(query, limit)
        _show_answers(outcome, place)

    def _set_flags(self, syntax: Syntax) -> None:
        """A flag such as `double_quotes` lasts for one file, but should for a whole notebook."""
        for goal in syntax_goals(syntax):
            if pair := arguments(goal, "set_prolog_flag", 2):
                self._session.keep_flag(*map(write_term, pair))

    def _describe(self, complaint: Complaint) -> tuple[str | None, str]:
        """The cell that a complaint is about, if any, and its text with places in cells."""
        message = str(complaint)
        for file, each in self._listings.items():
            message = each.relocate(message, file)
        listing = self._listings.get(complaint.file)
        return listing.origin(complaint.line)[0] if listing else None, message


def ask_once(program: str, query: str, limit: int, place: str) -> None:
    with CellScreen() as screen, Terminal(screen, program) as session:
        outcome = session.query(query, limit)
    _show_answers(outcome, place)


def _show_answers(outcome: QueryOutcome, place: str) -> None:
    """Prints as SWI-Prolog's top level does. A query that did not end well raises."""
    answers = [clipped(str(answer)) for answer in outcome.answers]
    if outcome.end == "finished":
        print(" ;\n".join(answers or ["false"]) + ".")
        return
    print("".join(f"{answer} ;\n" for answer in answers), end="")
    if outcome.more:
        print(f"% stopped after {len(answers):,}; there may be more (see %answers)")
        return
    cause = outcome.detail if outcome.end == "raised" else f"ended by {outcome.detail}"
    lost = "; the program is kept, but not what queries had asserted" if outcome.reset else ""
    raise LpeError(f"{place}: {clipped(cause)}{lost}")
