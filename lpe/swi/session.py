"""A lasting SWI-Prolog process, for a top level."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from types import TracebackType
from typing import Any, Self

from lpe.errors import LpeError
from lpe.swi.complaints import Complaint
from lpe.swi.sources import Source, loading
from lpe.swi.worker import Ended, Worker, WorkerLost
from lpe.syntax import read_term
from lpe.terms import Term, list_items


@dataclass(frozen=True)
class Solution:
    """`values` has the text of each named variable's value; an unbound one's is a name."""

    values: dict[str, str]
    constraints: tuple[str, ...]
    portable: str = field(repr=False)
    printed: tuple[str, ...] = field(repr=False)

    @property
    def bindings(self) -> dict[str, str]:
        """Those that a top level shows."""
        return {n: text for n, text in self.values.items() if n != text and not n.startswith("_")}

    @cached_property
    def terms(self) -> dict[str, Term]:
        """The values in full. Unbound variables are shared among them."""
        if not self.portable:
            raise LpeError("the answer is cyclic or too large to be read as a term")
        return dict(zip(self.values, list_items(read_term(self.portable))[0], strict=True))

    def __str__(self) -> str:
        """As SWI-Prolog's top level prints it, on one line."""
        return ", ".join(self.printed) or "true"


@dataclass(frozen=True)
class QueryOutcome:
    """What loading or a query did.

    `end` is finished, raised, limit, interrupted, halted or crashed, and `detail` is the message
    of the exception or what else stopped it. `more` says that there may be further answers.
    `reset` says that the process was lost, and with it what earlier queries had changed.
    """

    end: str
    detail: str = ""
    answers: tuple[Solution, ...] = ()
    output: str = ""
    errors: str = ""
    complaints: tuple[Complaint, ...] = ()
    more: bool = False
    reset: bool = False

    @property
    def ok(self) -> bool:
        """It ended by itself or at the limit on answers, and nothing failed to load."""
        clean = all(complaint.kind == "warning" for complaint in self.complaints)
        return clean and (self.end == "finished" or self.more)


class Session:
    """Queries keep their side effects, on files too. A `halt`, a crash or a killed process costs
    those effects and nothing else: the next query loads the program again.

    Ctrl-C during a call ends that call as `interrupted`; so does `interrupt` from another thread.
    """

    _ASK = "ask"

    def __init__(self, source: Source | None = None) -> None:
        self._worker = Worker()
        self._started = False
        self._source: tuple[Source, str] = "", "program"
        self._busy = False
        if source is not None:
            self.load(source)

    def load(
        self, source: Source, *, name: str = "program", seconds: float | None = None
    ) -> QueryOutcome:
        """Starts afresh with this program. If loading does not end well, the last one stays."""
        self._revive()
        self._worker.pop(0)
        self._worker.push()
        outcome = self._load(source, name, seconds)
        if not outcome.reset:
            self._source = source, name
        return outcome

    def consult(self, source: Source, *, name: str, seconds: float | None = None) -> QueryOutcome:
        """Loads more, and keeps the state. Text of the same `name` replaces what that had defined.

        It counts as a side effect, so it is lost in a reset.
        """
        self._prepare()
        return self._load(source, name, seconds)

    def query(
        self, text: str, max_answers: int = 10, *, seconds: float | None = None, depth: int = 0
    ) -> QueryOutcome:
        """`seconds` limits CPU time. `depth`, unless 0, abbreviates the texts of the values."""
        if max_answers < 1:
            raise LpeError("the limit on answers must be at least 1")
        self._prepare()
        try:
            *found, (end, detail) = self._call(self._ASK, text, max_answers, depth, seconds=seconds)
        except Ended as ended:
            return self._outcome(ended.how, ended.detail, reset=True)
        answers = tuple(
            Solution(dict(zip(names, texts, strict=True)), (*constraints,), portable, (*printed,))
            for names, texts, constraints, portable, printed in found
        )
        return self._outcome(end, detail, answers=answers, more=end == "limit")

    @property
    def lost(self) -> bool:
        """The process is gone, and with it all that was consulted or changed since the load."""
        return not self._worker.alive or self._worker.depth == 0

    def interrupt(self) -> None:
        if self._busy:
            self._worker.interrupt()

    def close(self) -> None:
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.close()

    def _revive(self) -> None:
        if not self._worker.alive:
            self._worker.close()
            self._worker, self._started = Worker(), False
        if not self._started:
            self._start()
            self._started = True

    def _start(self) -> None:
        """Sets up the bottom process, of which every load gets a copy."""
        self._worker.call("start_session")

    def _prepare(self) -> None:
        """Queries run in the process that loaded the program: a fork would lose its threads."""
        self._revive()
        if self._worker.depth == 0:
            source, name = self._source
            if (outcome := self.load(source, name=name)).reset:
                raise LpeError(f"loading the program again ends in {outcome.detail}")

    def _load(self, source: Source, name: str, seconds: float | None) -> QueryOutcome:
        try:
            complaints, _ = self._call("load_session", *loading(source, name=name), seconds=seconds)
        except Ended as ended:
            return self._outcome(ended.how, ended.detail, reset=True)
        return self._outcome("finished", "", complaints=tuple(Complaint(*c) for c in complaints))

    def _call(self, name: str, *arguments: object, seconds: float | None) -> Any:
        self._busy = True
        try:
            return self._worker.call(
                name, *arguments, seconds=seconds, interruptible=True, meanwhile=self._meanwhile
            )
        except WorkerLost as lost:
            raise Ended("crashed", str(lost)) from None
        finally:
            self._busy = False

    def _meanwhile(self) -> None:
        """Called again and again while SWI-Prolog works."""

    def _outcome(self, end: str, detail: str, **fields: Any) -> QueryOutcome:
        output, errors = (data.decode(errors="replace") for data in self._worker.take_output())
        return QueryOutcome(end, detail, output=output, errors=errors, **fields)
