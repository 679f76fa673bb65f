"""The line above a command's result. It names the program and the goal, and is rewritten to say
so when the program is no longer the one that the result was made from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

from IPython.display import publish_display_data

from lpe.jupyter.request import cell_id
from lpe.views.highlighting import coloured, line

OUT_OF_DATE = "⚠ Out of date: the program has changed since. Run this cell again."


@dataclass
class Heading:
    text: str
    holds: Callable[[], bool]
    cell: str | None
    current: bool = True
    display: str = field(default_factory=lambda: uuid4().hex)

    def show(self, update: bool) -> None:
        warning = "" if self.current else f" {OUT_OF_DATE}"
        markup = coloured(self.text, "muted") + f"<b>{coloured(warning, 'red')}</b>" * bool(warning)
        publish_display_data(  # type: ignore[no-untyped-call]
            {"text/plain": f"% {self.text}{warning}", "text/html": line(markup)},
            transient={"display_id": self.display},
            update=update,
        )


class Headings:
    def __init__(self) -> None:
        self._shown: list[Heading] = []

    def add(self, text: str, holds: Callable[[], bool]) -> None:
        heading = Heading(text, holds, cell_id())
        heading.show(update=False)
        if heading.cell:  # A console cannot change what it has shown.
            self._shown.append(heading)

    def drop(self, cell: str | None) -> None:
        """Running a cell clears its output."""
        self._shown = [heading for heading in self._shown if heading.cell != cell]

    def revise(self) -> None:
        for heading in self._shown:
            if heading.current != heading.holds():
                heading.current = not heading.current
                heading.show(update=True)
