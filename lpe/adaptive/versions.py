"""Makes the version for one pattern, as optimistic as can be proved safe."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from lpe import online
from lpe.adaptive.freezing import ClauseLog, FrozenClauses, freeze
from lpe.adaptive.resumption import late_calls
from lpe.engine.budget import Budget, Meter
from lpe.engine.context import Context
from lpe.engine.recursion import deep_recursion
from lpe.program.analysis.effects import Effects
from lpe.program.calls import builtin_modes, map_calls, within
from lpe.program.clauses import Clause, Directive
from lpe.program.control import if_then_else
from lpe.program.database import Database
from lpe.program.entries import entry_head
from lpe.program.hazards import find_hazards, reach_of_goals, reach_of_loading
from lpe.program.loading.directives import loads
from lpe.program.opacity import Opaque
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.residual.hosts import is_import
from lpe.residual.targets.swi_optimise import switches_optimise
from lpe.strategies.strategy import Strategy
from lpe.terms import (
    TRUE,
    CallableTerm,
    Indicator,
    Struct,
    arguments,
    indicator,
    most_general,
    rename,
    struct,
    subterms,
    variables,
)

_ASYNCHRONOUS = (
    "thread_", "concurrent", "first_solution", "alarm", "on_signal", "prolog_listen", "http_server"
)  # fmt: skip
"""A program with such names may update the database at any moment."""


@dataclass(eq=False)
class Version:
    """The code for the calls that are instances of `pattern`, which `entry` runs.

    It assumes the clauses in `snapshots`, that the `static` predicates stay as they are, that
    the dynamic ones in `facts` have no rules, and that the `flags` have their default values. If it
    `replays`, it must look out for updates between its answers. `seconds` is the CPU time that it
    took to make. `speedup`, and the `saving` in seconds a call, are measured against the original
    on the `share` of calls that it was made for. A `fallback` stands behind more specific versions.
    With `optimise` its arithmetic is compiled.
    """

    name: str
    pattern: CallableTerm
    entry: CallableTerm
    items: list[Clause | Directive | str]
    snapshots: list[FrozenClauses]
    static: list[Indicator]
    facts: list[Indicator]
    optimise: bool
    flags: frozenset[str] = frozenset()
    replays: bool = False
    seconds: float = 0.0
    speedup: float = 1.0
    saving: float = 0.0
    share: float = 0.0
    fallback: bool = False

    @property
    def predicate(self) -> Indicator:
        return indicator(self.pattern)

    @property
    def branches(self) -> bool:
        """Whether its own code may leave a choice point."""
        clauses = [item for item in self.items if isinstance(item, Clause)]
        choices = [t for c in clauses for t in subterms(c.body) if arguments(t, ";", 2)]
        alone = len({indicator(clause.head) for clause in clauses}) == len(clauses)
        return not (alone and all(map(if_then_else, choices)))

    @property
    def relies_on(self) -> list[Indicator]:
        """The dynamic predicates whose update switches it off."""
        return [snapshot.predicate for snapshot in self.snapshots]


class Maker:
    """Makes versions for one state of the database. `dynamic` says of each dynamic predicate
    whether it has only facts, and `stable` has those that may be frozen."""

    def __init__(
        self,
        program: Program,
        dynamic: Mapping[Indicator, bool],
        stable: Mapping[Indicator, FrozenClauses],
        strategy: Strategy,
        budget: Budget,
    ) -> None:
        self.program, self.dynamic, self.snapshots = program, dynamic, stable
        self.strategy, self.budget = strategy, budget
        present = freeze(program, dynamic, stable)
        self.size = present.source.size
        self.names = {name for name, _ in present.functors}
        # A version may be given terms that any other part of the program has made.
        database = Database(present)
        everything = [
            within(module.name, most_general(key))
            for module in program.modules.read.values()
            for key in module.predicates
        ]
        reach = Reach(database)
        reach.add_directives()
        reach_of_goals(reach, [*everything, *map(most_general, present.predicates)])
        self.hazards = find_hazards(reach, reach_of_loading(database))
        self._reflective = "clause" in self.names
        optimistic = not self.hazards.wakeups and not any(
            name.startswith(_ASYNCHRONOUS) for name, _ in reach.builtins
        )
        self._stable = [
            key
            for key in sorted(stable)
            if optimistic and (stable[key].clauses or not self._reflective)
        ]

    def make(self, pattern: CallableTerm, name: str) -> Version | None:
        """Each attempt that is unsafe *thaws* the predicates that made it so."""
        start, frozen = time.process_time(), self._stable
        while not (self.hazards.fatal or self.hazards.mutation):
            consulted = ClauseLog(self._frozen(frozen))
            version = self._specialize(consulted.program, pattern, name)
            if version is None:
                break
            with deep_recursion():
                thawed = self._assume(version, consulted, frozen)
            if not thawed:
                version.seconds = time.process_time() - start
                return version
            frozen = [key for key in frozen if key not in thawed]
        return None

    def _frozen(self, frozen: Collection[Indicator]) -> Program:
        """Of the directives only those matter that the loader has understood."""
        program = freeze(self.program, self.dynamic, {key: self.snapshots[key] for key in frozen})
        items = [item for item in program.items if isinstance(item, Clause) or not item.runs]
        return replace(program, items=tuple(items), exports=())

    def _specialize(self, program: Program, pattern: CallableTerm, name: str) -> Version | None:
        goal = Struct(",", (rename(pattern), TRUE))  # A conjunction gets an entry of its own.
        strategy = self.strategy.without("tabling")  # Every version shares the program's tables.
        outcome = online.specialize(
            program, [goal], strategy, self.budget, wakeups=self.hazards.wakeups
        )
        root = None if outcome.kept else outcome.run.roots[0].node
        if root is None or root.tree is None or root.tree.action == "keep":
            return None
        comments = {each.key: each.comment for each in outcome.generated if not each.predicate.head}
        items: list[Clause | Directive | str] = []
        for item in outcome.items:
            if isinstance(item, Clause) and (key := indicator(item.head)) not in program.predicates:
                items += [comments.pop(key), item] if key in comments else [item]
            elif isinstance(item, Directive) and item.position is None:
                needed = loads(item.goal or TRUE) or is_import(item) or switches_optimise(item)
                items += [item] if needed else []
        items = _prefixed(items, indicator(entry_head(goal, program)), name)
        unfolded = filter(outcome.database.is_users, outcome.database.unfolded())
        elsewhere = [key for key in unfolded if key not in program.predicates]
        entry = struct(name, *variables(pattern))
        optimise = "optimise" in self.strategy.passes
        return Version(name, pattern, entry, items, [], elsewhere, [], optimise, outcome.flags)

    def _assume(
        self, version: Version, consulted: ClauseLog, frozen: Collection[Indicator]
    ) -> Collection[Indicator]:
        """Fills in what the version assumes. Gives the frozen predicates that it must not."""
        database, opaque = Database(consulted.program), consulted.program.opaque
        if consulted.asked.keys() & frozen:
            # No update in the middle of a call: neither the version nor what it calls makes one.
            clauses = [item for item in version.items if isinstance(item, Clause)]
            effects = Effects(database)
            effects.known = {indicator(clause.head) for clause in clauses}
            effects.add(clause.body for clause in clauses)
            live = [key for key in effects.predicates if database.why_kept(key)]
            version.facts = [key for key in live if self.dynamic.get(key)]
            if effects.unknown is not None or any(
                key not in version.facts and database.why_kept(key) != Opaque.TABLED for key in live
            ):
                return frozen
            if updated := consulted.asked.keys() & frozen & effects.updated.keys():
                return updated

            # Between two answers the caller may update. Only calls that begin later see it.
            context = Context(database, self.strategy, Meter(self.budget, self.size), self.hazards)
            late = late_calls(context, version.pattern, frozen)
            matching = any(c.guard for key in list(consulted.asked) for c in consulted[key][:1])
            if late and (live or matching or self._reflective or not effects.repeatable):
                return late
            version.replays = bool(late)
        asked = sorted(consulted.asked)
        version.snapshots = [self.snapshots[key] for key in asked if key in frozen]
        version.static += [key for key in asked if key not in frozen and key not in opaque]
        return ()


def _prefixed(
    items: list[Clause | Directive | str], entry: Indicator, name: str
) -> list[Clause | Directive | str]:
    """Versions are made one by one, so each keeps its predicates apart under its own name."""
    own = {indicator(item.head) for item in items if isinstance(item, Clause)}

    def renamed(goal: CallableTerm) -> CallableTerm:
        if indicator(goal) not in own:
            return goal
        return struct(name if indicator(goal) == entry else f"{name}_{goal.name}", *goal.args)

    return [
        replace(item, head=renamed(item.head), body=map_calls(item.body, builtin_modes, renamed))
        if isinstance(item, Clause)
        else item
        for item in items
    ]
