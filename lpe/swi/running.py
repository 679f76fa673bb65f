"""A program loaded in a worker, which runs each query from the same state."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

from lpe.program.program import Program
from lpe.swi.behaviour import Behaviour, Change, ObservedAnswer, without_addresses
from lpe.swi.complaints import Complaint
from lpe.swi.files import empty, file_changes
from lpe.swi.sources import Query, Source, as_query, loading
from lpe.swi.worker import MAX_OUTPUT, Ended, Worker, WorkerLost, borrowed_worker
from lpe.syntax import write_term
from lpe.terms import Term, make_list, struct

LOADING_SECONDS = 60.0
LOADED, GUARDED = 1, 2
"""The depths of the processes that hold a state. Queries run in a third."""
_FRAME = re.compile(r"^ +\[\d+\] .*\n|^\nNote: some frames are missing.*\n.*\n", re.MULTILINE)
"""A line of a backtrace, which the promise leaves open. A failed `assertion/1` prints one."""

Effects = Literal["allowed", "read", "none"]
"""What a query may do to files. With `none` it runs in an empty directory, which is its own."""


@dataclass(frozen=True)
class Limits:
    """Where a query is cut off. `seconds` is CPU time, and `stack` is in bytes."""

    answers: int = 10_000
    inferences: int = 100_000_000
    seconds: float = 20.0
    stack: int = 1 << 30


GIVEN = Limits()
GENERATED = Limits(answers=20, inferences=100_000, seconds=0.5, stack=64 << 20)


@dataclass(frozen=True)
class Cost:
    """`end` is finished, overflowed, out of time or stopped. `frames` and `terms` are the bytes
    that the local and the global stack grew to. `cells` are those that a watched list gained."""

    end: str
    inferences: int = 0
    seconds: float = 0.0
    frames: int = 0
    terms: int = 0
    cells: int = 0


class Loaded:
    """`loading` is what the directives did. `failure` says how loading ended the process, if it
    did. Every query then ends that way."""

    def __init__(
        self,
        worker: Worker,
        source: Source,
        beside: Source | None,
        name: str,
        reference: bool,
        optimise: bool,
    ) -> None:
        self._worker = worker
        self._effects: Effects = "none"
        self._preloaded: set[str] = set()
        self.source = source
        self.scratch = os.path.realpath(worker.scratch)
        self.syntax = next((s.syntax for s in (source, beside) if isinstance(s, Program)), None)
        self.complaints: list[Complaint] = []
        self.tabled = False
        self.stateful = False
        self.forks = 0
        self.failure: Ended | None = None
        self.loading = Behaviour((), (), "loaded")
        arguments = loading(source, name, beside, optimise_unify=not reference)
        worker.push()
        worker.call("watch_files")
        if optimise:
            worker.call("optimise")
        worker.take_output()
        try:
            complaints, tabled = worker.call("load", *arguments, seconds=LOADING_SECONDS)
        except Ended as ended:
            self.failure = ended
            return
        self.complaints = [Complaint(*fields) for fields in complaints]
        self.tabled = bool(tabled)
        self._name, own_name = arguments[1], os.fsencode(arguments[1])
        output, errors = (data.replace(own_name, b"<file>") for data in worker.take_output())
        changes = file_changes(worker.call("take_written_files"), os.getcwd())
        behaviour = _behaviour((), [["loaded", ""]], output, errors)
        self.loading = replace(behaviour, changes=changes, tabled=self.tabled)
        if reference and tabled:
            worker.call("watch_tables")

    def stored(self, original: Loaded) -> dict[str, Change]:
        """What loading has left in each place. The name of either file counts as the same."""
        if self.failure:
            return {}
        self._worker.pop(LOADED)
        found = self._worker.call("stored", seconds=LOADING_SECONDS)
        names = self._name, original._name
        return {c.place: replace(c, text=c.text.replace(*names)) for c in _changes(found)}

    def run(
        self,
        query: Query | Term | str,
        limits: Limits = GENERATED,
        effects: Effects = "none",
        mirrored: bool = False,
    ) -> Behaviour:
        """With `mirrored`, the query's variables have other names and the reverse order."""
        query = as_query(query, self.syntax)
        bounds = limits.answers, limits.inferences, limits.stack
        try:
            (events, work, changes, files, tabled), output, errors = self._ask(
                effects, "observe", query.text, *bounds, mirrored, seconds=limits.seconds
            )
        except Ended as ended:
            return Behaviour(query.names, (), ended.how, ended.detail)
        changes = _changes(changes) + file_changes(files, self._directory(effects))
        behaviour = _behaviour(query.names, events, output, errors)
        if behaviour.end == "limit":  # An autoload that is cut off leaves its predicate undefined.
            self.restore()
        return replace(behaviour, work=work, changes=changes, tabled=bool(tabled))

    def cost(
        self, query: Query, growths: Sequence[Term], size: int, limits: Limits, effects: Effects
    ) -> Cost:
        """`growths` tell costing.pl how to bind variables of the query to data of that `size`."""
        text = write_term(struct("-", make_list(growths), query.call))
        bounds = limits.answers, limits.inferences, limits.stack
        try:
            return Cost(*self._ask(effects, "cost", text, size, *bounds, seconds=limits.seconds)[0])
        except Ended as ended:
            late = ended.detail == "the time limit"
            return Cost("out of time", seconds=limits.seconds) if late else Cost("stopped")

    def _ask(
        self, effects: Effects, name: str, *arguments: object, seconds: float
    ) -> tuple[Any, bytes, bytes]:
        """A request that runs a query, with its output. What it changes is undone."""
        reply, changed, libraries = self.call(effects, name, *arguments, seconds=seconds)
        output, errors = self._worker.take_output()
        if changed and not libraries:
            self.stateful = True
        if changed:
            self.restore()
        if self._preload(libraries) and effects != "allowed":
            return self._ask(effects, name, *arguments, seconds=seconds)
        return reply, output, errors

    def _directory(self, effects: Effects) -> str:
        return self.scratch if effects == "none" else os.getcwd()

    def call(self, effects: Effects, name: str, *arguments: object, seconds: float) -> Any:
        """Makes a request in a process that can be spared."""
        worker = self._worker
        if self.failure:
            raise self.failure
        if worker.depth < LOADED:
            raise WorkerLost("the process that held the program was lost")
        if effects != self._effects:
            worker.pop(LOADED)
        if worker.depth == LOADED:
            self._effects = effects
            worker.push()
            if effects != "allowed":
                worker.call("guard", self._directory(effects), effects == "none")
            worker.call("remember_state")
        if worker.depth == GUARDED:
            self.forks += 1
            worker.push()
        worker.take_output()
        empty(self.scratch)
        return worker.call(name, *arguments, seconds=seconds)

    def restore(self) -> None:
        """Returns to the state after loading."""
        self._worker.pop(GUARDED)

    def variants(self, left: str, right: str) -> bool:
        return bool(self.call(self._effects, "variants", left, right, seconds=GIVEN.seconds))

    def _preload(self, libraries: list[str]) -> bool:
        new = [library for library in libraries if library not in self._preloaded]
        if new:
            self._preloaded.update(new)
            self._worker.pop(LOADED)
            self._worker.call("preload", new)
        return bool(new)


@contextmanager
def loaded(
    source: Source,
    *,
    reference: bool = False,
    optimise: bool = False,
    beside: Source | None = None,
    name: str = "program",
) -> Iterator[Loaded]:
    """Loads a program in a worker. Workers are reused, so this costs milliseconds.

    A `reference` is compiled without `optimise_unify`, which changes what some clauses mean.
    Text without a file goes by `name`, and finds other files as if it stood `beside` a program.
    """
    with borrowed_worker() as worker:
        yield Loaded(worker, source, beside, name, reference, optimise)


def _changes(found: list[list[str]]) -> tuple[Change, ...]:
    return tuple(Change(place, without_addresses(text), whole) for place, text, whole in found)


def _behaviour(
    names: tuple[str, ...], events: list[Any], output: bytes, errors: bytes
) -> Behaviour:
    *found, (end, detail, *serialised) = events
    answers, start = [], 0
    for values, constraints, whole, stop, changes, choice in found:
        printed = output[start:stop].decode(errors="replace")
        texts = tuple(map(without_addresses, values))
        answers.append(
            ObservedAnswer(
                texts, tuple(constraints), printed, whole, _changes(changes), bool(choice)
            )
        )
        start = stop
    if max(len(output), len(errors)) >= MAX_OUTPUT:
        end, detail = "limit", "the limit on output"
    return Behaviour(
        names,
        tuple(answers),
        end,
        without_addresses(detail),
        output[start:].decode(errors="replace"),
        _FRAME.sub("", errors.decode(errors="replace")),
        serialised="".join(serialised),
    )
