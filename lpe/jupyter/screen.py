"""Where a query's output goes, and where its input comes from."""

from __future__ import annotations

import re
import sys
from html import escape
from typing import Self, TextIO
from uuid import uuid4

from IPython.core.error import StdinNotImplementedError
from IPython.display import publish_display_data

from lpe.jupyter.request import cell_id
from lpe.views.theme import asset

PLAIN_LINES, PLAIN_CHARACTERS = 20, 2_000
SHOWN = 20_000
"""Characters of one answer, or in one box of output."""


class CellScreen:
    """The start of the output is printed. The rest goes into one box that scrolls, and is replaced
    as it grows, so that a query which prints for ever does not swamp the page."""

    def __init__(self) -> None:
        self._begin()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end()

    def _begin(self) -> None:
        self._printed = self._rest = self._in_box = ""
        self._box = uuid4().hex
        self._unended: dict[TextIO, bool] = {}

    def write(self, text: str, error: bool) -> None:
        lines = PLAIN_LINES - self._printed.count("\n")
        if not self._rest and (fitting := re.match(rf"(.*\n?){{0,{lines}}}", text)):
            plain = fitting[0][: PLAIN_CHARACTERS - len(self._printed)]
            self._print(plain, sys.stderr if error else sys.stdout)
            self._printed, text = self._printed + plain, text[len(plain) :]
        self._rest = clipped(self._rest + text)

    def _print(self, text: str, stream: TextIO) -> None:
        if text:
            print(text, end="", file=stream, flush=True)
            self._unended[stream] = not text.endswith("\n")

    def flush(self) -> None:
        # A console cannot replace what it has shown, so it gets the rest at the end.
        if self._rest != self._in_box and cell_id():
            box = asset("output.html").format(text=escape(self._rest))
            publish_display_data(  # type: ignore[no-untyped-call]
                {"text/plain": self._rest, "text/html": box},
                transient={"display_id": self._box},
                update=bool(self._in_box),
            )
            self._in_box = self._rest

    def read(self) -> str:
        self._end()
        try:
            return input("|: ") + "\n"
        except (EOFError, StdinNotImplementedError):
            return ""

    def _end(self) -> None:
        """What comes next starts on a new line, and has room of its own."""
        self.flush()
        self._print("" if self._in_box else self._rest, sys.stdout)
        for stream, unended in self._unended.items():
            self._print("\n" * unended, stream)
        self._begin()


def clipped(text: str) -> str:
    if len(text) <= SHOWN:
        return text
    return f"{text[: SHOWN // 2]}\n% ... left out ...\n{text[-SHOWN // 2 :]}"
