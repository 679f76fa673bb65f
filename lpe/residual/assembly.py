"""Edits the main file: the generated clauses take the entry's place, and dead predicates go."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from lpe.program.clauses import Clause, Directive
from lpe.program.database import Database
from lpe.program.hazards import (
    find_hazards,
    only_solves,
    reach_of_goals,
    reach_of_loading,
    watches_entry,
)
from lpe.program.loading.directives import directive, indicator_term, loads
from lpe.program.loading.hooks import expands_goals, takes
from lpe.program.loading.writing import Item as Item
from lpe.program.modules import mode_term
from lpe.program.opacity import Opaque
from lpe.program.program import Program
from lpe.program.reachability import Reach
from lpe.residual.comments import shown_key
from lpe.residual.keys import naming_keys
from lpe.residual.names import Names
from lpe.residual.notices import notices
from lpe.residual.predicates import Predicate
from lpe.residual.qualifying import Qualifier
from lpe.residual.targets.swi import (
    debug_topics,
    safe_to_compile,
    shows_compilation,
    with_lambdas_uncompiled,
    without_optimise_unify,
)
from lpe.residual.targets.swi_optimise import (
    has_arithmetic,
    same_under_optimise,
    sets_optimise,
    under_optimise,
)
from lpe.syntax import Position
from lpe.terms import (
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Var,
    arguments,
    indicator,
    make_list,
    rename,
    struct,
)


class Generated(NamedTuple):
    predicate: Predicate
    comment: str
    clauses: list[Clause]

    @property
    def key(self) -> Indicator:
        return indicator(self.clauses[0].head)


class Unspecializable(Exception):
    """The program must stay as it is. The message says why."""


class Assembly:
    """`keep` lists predicates to keep whether or not anything calls them. An entry among them, or
    one that kept code can call, falls back on a copy of its original clauses."""

    def __init__(
        self,
        database: Database,
        generated: Sequence[Generated],
        keep: Collection[Indicator],
        names: Names,
        wakeups: bool,
        optimise: bool,
    ) -> None:
        self.database, self.program = database, database.program
        self.generated, self.names, self.wakeups = generated, names, wakeups
        self.optimise = optimise and has_arithmetic(c for each in generated for c in each.clauses)
        self.is_optimised = sets_optimise(self.program)
        self.new: set[Clause] = set()
        self.entries = {each.key: each for each in generated if each.predicate.is_entry}
        self.wrapped = [key for key in self.entries if _is_implicit(self.program, key)]
        """The entries that another file or a macro defines, and that the text cannot replace."""
        self.reach = self._reach()
        loading = reach_of_loading(database, self.entries)
        self.hazards = find_hazards(self.reach, loading)
        doubtful = self.hazards.fatal or self.reach.asks
        if doubtful and (why := self._in_the_source(loading) or self.hazards.fatal):
            raise Unspecializable(why)
        self.watched = wakeups and not only_solves(self.reach)
        """Whether a goal could see a kept clause's equations move into its head, for an index."""
        self._add_other_callers([*keep, *self.wrapped])
        if why := watches_entry(self.reach):
            raise Unspecializable(why)
        self.falling_back = [
            key
            for key, entry in self.entries.items()
            if entry.predicate.guarded
            and key in self.reach.predicates
            and key in self.program.replaceable
        ]

    def _reach(self) -> Reach:
        """What the generated clauses can call."""
        reach, clauses = Reach(self.database), [c for e in self.generated for c in e.clauses]
        reach.entries = set(self.entries)
        reach.known = {each.key for each in self.generated}
        # These need no original: they are new, or take every call.
        reach.predicates = {e.key: None for e in self.generated if not e.predicate.guarded}
        data = [arg for clause in clauses for arg in clause.head.args]
        return reach_of_goals(
            reach, (part for c in clauses for part in (c.guard, c.body) if part), data
        )

    def _in_the_source(self, loading: Reach) -> str | None:
        """A fatal hazard as the original clauses have it, since those have places."""
        nodes = (each.predicate.node for each in self.entries.values())
        goals = [atom for node in nodes if node for atom in node.atoms]
        reach = Reach(self.database)
        reach.entries = set(self.entries)
        return find_hazards(reach_of_goals(reach, goals), loading).fatal

    def _add_other_callers(self, keep: list[Indicator]) -> None:
        program, reach = self.program, self.reach
        reach.add(predicates=[*keep, *(key for key in program.exports if key not in self.entries)])
        reach.add_directives()
        reach.add_outside_callers()
        reach.add_closures(clause.head for each in self.generated for clause in each.clauses)
        if reach.unknown is not None or reach.is_open:
            reach.predicates |= dict.fromkeys([*program.predicates, *self.entries])

    def items(self) -> list[Item]:
        renamed = {key: self.names.beside(key[0], "original") for key in self.falling_back}
        qualifier = Qualifier(self.database, self.names, renamed, self.reach.known)
        blocks = {key: list(self._entry(key, qualifier)) for key in self.entries}
        versions = [each for each in self.generated if not each.predicate.is_entry]
        helpers = [item for each in versions for item in self._written(each, qualifier)]
        items: list[Item] = []
        first = None
        for item in self.program.items:
            items += self._kept(item, qualifier)
            for key in self._replaced_at(item):
                if key in blocks and key not in self.wrapped:
                    items += blocks.pop(key)
                    first = first or len(items)
        items += _end_of(self.program)
        for key, clauses in qualifier.copies():
            helpers += [f"A copy of {shown_key(key)}", *map(self._safe, clauses)]
        last = after_clauses(items)
        wrappings = [self._wrapping(key, blocks[key]) for key in self.wrapped]
        rest = [item for block in blocks.values() for item in block]
        items[last:last] = [*rest, *qualifier.imports(), *wrappings]
        first = first or last + len(rest)
        own = (c for c in self.program.items if isinstance(c, Clause) and not c.implicit)
        kept = {id(item) for item in items}
        topics = debug_topics(clause for clause in own if id(clause) not in kept)
        items[first:first] = [*helpers, *topics]
        if self.optimise:
            items = list(under_optimise(items, self.new))
        start = next((at for at, item in enumerate(items) if not _is_preamble(item)), len(items))
        items[start:start] = naming_keys(self.program, self.reach)
        items = _exporting(items, self.program, self.entries)
        return _as_written(items, self.reach) + self._notices(items)

    def _entry(self, key: Indicator, qualifier: Qualifier) -> Iterator[Item]:
        found = self.database.definition(key)
        if found and found.modes and key not in self.program.predicates:
            head = Struct(key[0], tuple(map(mode_term, found.modes)))
            yield Directive(directive("meta_predicate", head), (key,), runs=False)
        for each in self.generated:
            if each.predicate.is_entry and each.key == key:
                yield from self._written(each, qualifier)
        if name := qualifier.renamed.get(key):
            args = [Var() for _ in range(key[1])]
            yield self._new(Clause(struct(key[0], *args), struct(name, *args), guard=TRUE))
            if found and Opaque.TABLED in found.opaque:  # The copy calls itself, not the entry.
                copy = name, key[1]
                yield Directive(directive("table", indicator_term(copy)), (copy,), runs=False)
            yield from map(self._safe, qualifier.copy(key, name))

    def _written(self, each: Generated, qualifier: Qualifier) -> list[Item]:
        guarded = each.predicate.guarded
        items: list[Item] = [each.comment]
        if each.predicate.tabled:
            table = directive("table", indicator_term(each.key))
            items.append(Directive(table, (each.key,), runs=False))
        return [*items, *(self._safe(qualifier.clause(c, guarded)) for c in each.clauses)]

    def _safe(self, clause: Clause) -> Clause:
        # Whoever loads the residual may have loaded library(yall) already.
        clause = with_lambdas_uncompiled(clause, self.reach.known)
        wanted = self.optimise or self.is_optimised
        if wanted and (quick := same_under_optimise(clause, self.reach.known, self.is_optimised)):
            return self._new(safe_to_compile(quick, self.program, self.wakeups))
        return safe_to_compile(clause, self.program, self.wakeups)

    def _new(self, clause: Clause) -> Clause:
        self.new.add(clause)
        return clause

    def _kept(self, item: Clause | Directive, qualifier: Qualifier) -> list[Item]:
        """Loading a program may do anything with its clauses, so then they all stay."""

        def is_needed(key: Indicator) -> bool:
            return (
                key in self.reach.predicates or key in self.entries or self.program.modules.loaded
            )

        if isinstance(item, Directive):
            if item.declares and not any(map(is_needed, item.declares)):
                return []
            if self._tables_an_entry(item):
                return []
            return [without_imports(item, self.entries)]
        key = indicator(item.head)
        if key in self.entries and not item.implicit:
            return [item.position] if item.position else []
        if item.implicit or shows_compilation(item, self.reach):
            return [item]
        safe = safe_to_compile(item, self.program, self.watched)
        if safe is not item and is_needed(key):
            return [qualifier.kept(safe)]
        return [item] if is_needed(key) else []

    def _tables_an_entry(self, item: Directive) -> bool:
        """An entry that only calls tabled versions needs no table of its own."""
        replaced = self.entries.keys() - {*self.falling_back, *self.wrapped}
        is_table = arguments(item.goal or TRUE, "table", 1) is not None
        return is_table and bool(item.declares) and replaced.issuperset(item.declares)

    def _replaced_at(self, item: Clause | Directive) -> list[Indicator]:
        if item.implicit:
            return []
        if isinstance(item, Clause):
            return [indicator(item.head)]
        return [key for key in item.imports if key not in self.program.predicates]

    def _wrapping(self, key: Indicator, block: list[Item]) -> Directive:
        """Gives the entry a name of its own, and has each call of the original go there."""
        if (found := self.database.definition(key)) and found.modes:
            raise Unspecializable(f"{key[0]}/{key[1]} is a meta-predicate of another file")
        name = self.names.beside(key[0], "entry")
        for at, item in enumerate(block):
            if isinstance(item, Clause) and indicator(item.head) == key:
                block[at] = renamed = replace(item, head=struct(name, *item.head.args))
                self.new |= {renamed} if item in self.new else set()
        args = [Var() for _ in range(key[1])]
        call, entry = struct(key[0], *args), struct(name, *args)
        return Directive(directive("wrap_predicate", call, Atom("lpe"), Var(), entry), runs=False)

    def _notices(self, items: list[Item]) -> list[Item]:
        own = {span.position.file for span in self.program.spans}
        places = (i.position for i in items if isinstance(i, Clause) and not i.implicit)
        files = dict.fromkeys([*self.database.sources, *(p.file for p in places if p)])
        found = notices(
            file for file in files if file not in own and file != str(self.program.path)
        )
        return [self.program.spans[-1].position, *found] if found else []


def original_items(
    program: Program,
    entries: Sequence[Clause] = (),
    wakeups: bool = False,
    additions: Sequence[Item] = (),
) -> list[Item]:
    """The whole program, and after its clauses the `additions` and the new `entries`."""
    reach = Reach(Database(program))
    reach.add((entry.body for entry in entries), predicates=program.predicates)

    def safe(item: Clause | Directive) -> Item:
        if isinstance(item, Directive) or item.implicit or shows_compilation(item, reach):
            return item
        return safe_to_compile(item, program, wakeups)

    items = [*map(safe, program.items), *_end_of(program)]
    last = after_clauses(items)
    items[last:last] = [*additions, *map(safe, entries)]
    return _as_written(_exporting(items, program, [indicator(e.head) for e in entries]), reach)


def support(qualifier: Qualifier) -> list[Item]:
    """What staged code needs beside the program: copies of private predicates, and imports."""
    program, items = qualifier.database.program, list[Item]()
    for key, clauses in qualifier.copies():
        items += [f"A copy of {shown_key(key)}", *(safe_to_compile(c, program) for c in clauses)]
    others = (
        file for file in qualifier.database.sources if file != program.spans[-1].position.file
    )
    return [*items, *qualifier.imports(), *notices(others)]


def unexpanded(items: Sequence[Item], program: Program) -> list[Item]:
    """Generated clauses have been expanded already. Where one of the program's hooks could fire on
    them again, their predicate goes past it."""
    modules = program.modules

    def predicate(item: Item) -> Indicator | None:
        return indicator(item.head) if isinstance(item, Clause) and not item.position else None

    def fires(clause: Clause) -> bool:
        terms = (p for p in modules.hooks if p[1].head.name == "term_expansion")
        body = Struct(",", (clause.guard or TRUE, clause.body))
        return expands_goals(modules, modules.hooks, body) or any(
            takes(modules, context, hook, clause.term) for context, hook in terms
        )

    found: list[Item] = []
    for key, group in groupby(items, predicate) if modules.hooks else [(None, iter(items))]:
        some = list(group)
        clauses = [item for item in some if key and isinstance(item, Clause)]
        if any(map(fires, clauses)):
            terms = make_list(rename(clause.term) for clause in clauses)
            some = [Directive(directive("compile_aux_clauses", terms), runs=False)]
        found += some
    return found


def _is_preamble(item: Item) -> bool:
    goal = item.goal if isinstance(item, Directive) else None
    return isinstance(goal, CallableTerm) and (goal.name == "module" or bool(loads(goal)))


def after_clauses(items: Sequence[Item]) -> int:
    """The first place after all clauses and imports, and outside conditional code and tests.
    Directives that follow, such as the program's main goal, then run what is put there."""
    place = depth = 0
    inside = False
    for at, item in enumerate(items):
        if getattr(item, "implicit", False):
            continue
        goal = item.goal if isinstance(item, Directive) else None
        name = goal.name if isinstance(goal, CallableTerm) else None
        depth += (name in ("if", "begin_tests")) - (name in ("endif", "end_tests"))
        inside |= goal is None or name in ("module", "record") or bool(loads(goal))
        if inside and not depth:
            place, inside = at + 1, False
    return place


def _is_implicit(program: Program, key: Indicator) -> bool:
    return any(clause.implicit for clause in program.predicates.get(key, ()))


def _end_of(program: Program) -> list[Position]:
    """Of a program that SWI-Prolog has loaded, lpe does not know where the last clause stands."""
    return [program.spans[-1].position] if program.modules.loaded else []


def without_imports(item: Directive, keys: Collection[Indicator]) -> Directive:
    """The residual defines these itself."""
    replaced = [key for key in item.imports if key in keys]
    if not replaced or item.goal is None:
        return item
    return replace(item, term=Struct(":-", (loads(item.goal)[0].without(replaced).goal(),)))


def _exporting(items: list[Item], program: Program, entries: Collection[Indicator]) -> list[Item]:
    """A module exports the entries that are new to it."""
    added = [key for key in entries if key not in program.predicates]
    added = [key for key in added if key in program.exports or key not in program.replaceable]
    if program.module is None or not added:
        return items
    at = 1 + next(
        at
        for at, item in enumerate(items)
        if isinstance(item, Directive)
        and isinstance(item.goal, Struct)
        and item.goal.name == "module"
    )
    exports = [Directive(directive("export", indicator_term(key)), runs=False) for key in added]
    return [*items[:at], *exports, *items[at:]]


def _as_written(items: list[Item], reach: Reach) -> list[Item]:
    for at, item in enumerate(items):
        if isinstance(item, Clause) and not item.implicit and shows_compilation(item, reach):
            return [*items[:at], without_optimise_unify(), *items[at:]]
    return items
