"""A running program whose calls are counted, and into which versions are put."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lpe.adaptive.freezing import FrozenClauses
from lpe.adaptive.guards import Guards, counter, guard_name
from lpe.adaptive.patterns import Sample
from lpe.adaptive.versions import Version
from lpe.errors import LpeError
from lpe.program.clauses import Clause, Directive
from lpe.program.database import Database
from lpe.program.loading.bodies import join_rule
from lpe.program.program import Program
from lpe.residual.assembly import Item
from lpe.swi import Session, SwiError
from lpe.swi.worker import PATIENCE
from lpe.syntax import read_term, write_clause, write_term
from lpe.terms import (
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    indicator,
    list_items,
    most_general,
)


class DynamicState(NamedTuple):
    """A dynamic predicate. `generation` dates its last update. A `plain` one may be frozen."""

    generation: int
    rules: int
    plain: bool


class Monitor(Session):
    """Queries run as in any `Session`. After a reset, `start` must be called again."""

    def __init__(self, program: Program, seconds: float | None) -> None:
        super().__init__()
        self.program = program
        self._database = Database(program)
        self._seconds_aside = 0.0
        try:
            text = Guards(program).whole([], True, program.folder)
            loading = self.load(Program((), program.syntax, text, program.path), seconds=seconds)
            if loading.reset:
                raise LpeError(f"loading the program ends in {loading.detail}")
            # Their line numbers would be those of the text that was loaded, not the user's.
            self.warnings = [each.message for each in loading.complaints if each.kind != "warning"]
            self.start()
        except BaseException:
            self.close()
            raise

    def start(self) -> None:
        self.guarded: dict[Indicator, None] = {}
        self._guards = Guards(self.program)
        self._defined: set[Version] = set()
        self._snapshots: dict[tuple[Indicator, int], FrozenClauses | None] = {}
        self._texts = 0
        for file in "watching.pl", "racing.pl":
            path = write_term(Atom(str(Path(__file__).with_name(file))))
            self.query(f"lpe_driver:use_module({path})")

    def ask(self, name: str, *arguments: object, seconds: float = PATIENCE) -> Any:
        """A request of watching.pl or racing.pl."""
        try:
            # Ctrl-C may end a copy, but must not cost the session its state.
            copy = self._worker.depth > 1
            return self._worker.call(name, *arguments, seconds=seconds, interruptible=copy)
        finally:
            self._worker.take_output()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Requests go to a copy of the process, which cannot write files and is thrown away."""
        depth = self._worker.depth
        kept = dict(self.guarded), self._guards.copy(), set(self._defined)
        self._worker.push()
        try:
            self.ask("stand_aside")
            self.ask("guard", os.getcwd(), False)
            start = self.ask("clock")[0]
            yield
            self._seconds_aside += self.ask("clock")[0] - start
        finally:
            self.guarded, self._guards, self._defined = kept
            self._worker.pop(depth)

    def seconds(self) -> float:
        """A clock of the CPU time of Python, of SWI-Prolog, and of its copies so far."""
        return time.process_time() + float(self.ask("clock")[0]) + self._seconds_aside

    # Observing.

    def counts(self, subjects: Sequence[Indicator | str]) -> list[int]:
        """The calls of each predicate that no version took, or the hits of each named version."""
        return list(self.ask("counts", [counter(each) for each in subjects]))

    def forget_calls(self, subjects: Iterable[Indicator | str]) -> None:
        self.ask("forget_calls", [counter(each) for each in subjects])

    def samples(self, key: Indicator) -> list[Sample]:
        found = ((slot, read_term(text)) for slot, text in self.ask("samples", counter(key)))
        return [Sample(slot, call) for slot, call in found if isinstance(call, CallableTerm)]

    def dynamic(self) -> dict[Indicator, DynamicState]:
        rows = sorted(self.ask("dynamic_predicates"))
        return {
            self._key(*address): DynamicState(at, rules, plain == 1)
            for *address, at, rules, plain in rows
        }

    def addresses(self, keys: Iterable[Indicator]) -> list[tuple[str, str, int]]:
        """The module, name and arity of each, as a request takes them."""
        return [self._database.address(key) for key in keys]

    def _key(self, module: str, name: str, arity: int) -> Indicator:
        goal = self._database.link(most_general((name, arity)), module)
        assert isinstance(goal, CallableTerm)
        return indicator(goal)

    def snapshot(self, key: Indicator, generation: int) -> FrozenClauses | None:
        """None if the clauses are too large, or hold something that has no text."""
        if (key, generation) not in self._snapshots:
            texts = self.ask("present_clauses", *self._database.address(key))
            pairs = [pair for text in texts for pair in list_items(read_term(text))[0]]
            clauses = tuple(Clause(*pair.args) for pair in pairs)  # type: ignore[attr-defined]
            self._snapshots[key, generation] = FrozenClauses(key, clauses) if texts else None
        return self._snapshots[key, generation]

    # Changing.

    def watch(self, caches: dict[Indicator, list[Version]]) -> None:
        """Gives each predicate a guard for these versions, which counts hits and misses."""
        self.forget_calls(key for key in caches if key not in self.guarded)
        self.forget_calls(
            v.name for each in caches.values() for v in each if v not in self._defined
        )
        items: list[Item] = []
        wrappings = []
        for key, versions in caches.items():
            name, code = self._guard(key, versions, counted=True)
            items += code
            wrappings.append(self._guards.wrapping(name, key))
            self.guarded[key] = None
        self._define([*items, *wrappings])

    def unwatch(self, key: Indicator) -> None:
        """The guard stays, but no longer counts."""
        name, code = self._guard(key, [], counted=False)
        self._define([*code, self._guards.wrapping(name, key)])
        del self.guarded[key]

    def define_guard(self, key: Indicator, versions: list[Version]) -> str:
        """Gives the name of a predicate that does what a new guard's wrapper would."""
        name, code = self._guard(key, versions, counted=False)
        wrapper = self._guards.wrapper(name, key, versions)
        self._define([*code, wrapper])
        return wrapper.head.name

    def _guard(
        self, key: Indicator, versions: list[Version], counted: bool
    ) -> tuple[str, list[Item]]:
        name = f"{guard_name(key)}_{self._texts}"
        items = self._guards.guard(name, key, versions, counted)
        items += [item for each in versions if each not in self._defined for item in each.items]
        self._defined.update(versions)
        return name, items

    def switch_on(self, versions: Sequence[Version]) -> dict[Version, list[Indicator]]:
        """Gives the versions that cannot be used any more, and the predicates to blame."""
        bases = {each: self._guards.basis(each.snapshots, each.static).name for each in versions}
        broken: dict[str, list[Indicator]] = {}
        for basis, *address in self.ask("switch_on", sorted(set(bases.values()))):
            broken.setdefault(basis, []).append(self._key(*address))
        return {version: broken[basis] for version, basis in bases.items() if basis in broken}

    def _define(self, items: Iterable[Item]) -> None:
        items = [*self._guards.take_facts(), *items]
        terms = [self._qualified(item) for item in items if isinstance(item, Clause | Directive)]
        self._texts += 1
        if self.ask("define", f"lpe_text_{self._texts}", "".join(map(write_clause, terms))):
            raise SwiError("SWI-Prolog does not load the code of a version")

    def _qualified(self, item: Clause | Directive) -> Term:
        if isinstance(item, Directive):
            return item.term
        module = self._guards.module
        if item.guard is None:
            return Struct(":", (module, item.term))
        # SWI-Prolog does not see the guard in `Module:(Head, Guard => Body)`.
        return join_rule(*[Struct(":", (module, t)) for t in (item.head, item.guard, item.body)])
