"""A session that a person sits at: output arrives as it is written, and input is asked for."""

from __future__ import annotations

import codecs
import errno
import os
from collections.abc import Iterable
from typing import Any, Protocol

from lpe.swi.session import Session
from lpe.swi.sources import Source
from lpe.swi.worker import Ended
from lpe.terms import Indicator

_MOST_AT_ONCE = 100_000
"""Of a flood of output, that many bytes are taken from either end."""


class Screen(Protocol):
    def write(self, text: str, error: bool) -> None: ...

    def flush(self) -> None: ...

    def read(self) -> str:
        """A line with its line end, or nothing at the end of input."""


class Terminal(Session):
    """All output goes to the `screen`, and none is in an `QueryOutcome`."""

    _ASK = "converse"

    def __init__(self, screen: Screen, source: Source | None = None) -> None:
        self._screen = screen
        super().__init__(source)

    def keep_flag(self, flag: str, value: str) -> None:
        self._call("keep_flag", flag, value, seconds=None)

    def queries_interfere(self, text: str, defined: Iterable[Indicator]) -> bool:
        """Whether the queries so far might change what the text means, were it consulted now."""
        try:
            return bool(self._call("queries_interfere", text, [*defined], seconds=None))
        except Ended:
            return True

    @property
    def _keyboard(self) -> str:
        return os.path.join(self._worker.scratch, "keyboard")

    def _start(self) -> None:
        super()._start()
        os.mkfifo(self._keyboard)
        self._worker.call("attach_input", self._keyboard)

    def _call(self, name: str, *arguments: object, seconds: float | None) -> Any:
        self._shown = [0, 0]
        self._decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in self._shown]
        try:
            return super()._call(name, *arguments, seconds=seconds)
        finally:
            if self._worker.alive:
                self._show_output()
                self._worker.take_output()

    def _meanwhile(self) -> None:
        self._show_output()
        try:
            pipe = os.open(self._keyboard, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            if error.errno == errno.ENXIO:  # Nothing is reading.
                return
            raise
        with open(pipe, "w", encoding="utf-8") as keyboard:
            os.set_blocking(pipe, True)
            # With a new pipe, a reader that is slow to leave is not taken for the next one.
            os.unlink(self._keyboard)
            os.mkfifo(self._keyboard)
            self._show_output()
            try:
                keyboard.write(self._screen.read())
            except KeyboardInterrupt:
                self.interrupt()  # Before the pipe closes, or the query would go on.

    def _show_output(self) -> None:
        for stream, file in enumerate(self._worker.outputs):
            start, end = self._shown[stream], os.fstat(file.fileno()).st_size
            self._shown[stream] = end
            if end - start > 2 * _MOST_AT_ONCE:
                self._pass_on(stream, start, _MOST_AT_ONCE)
                start = end - _MOST_AT_ONCE
            if end > start:
                self._pass_on(stream, start, end - start)
        self._screen.flush()

    def _pass_on(self, stream: int, start: int, count: int) -> None:
        data = os.pread(self._worker.outputs[stream].fileno(), count, start)
        self._screen.write(self._decoders[stream].decode(data), error=bool(stream))
