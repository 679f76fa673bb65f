"""The code around versions: guards, the facts that say what is assumed, and the whole file.

The program's clauses stay as they are. A hot predicate is wrapped by its guard, which is a
polymorphic inline cache: one `=>` rule for each version, the most specific first.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from copy import copy
from functools import cache
from pathlib import Path

from lpe.adaptive.candidates import PREFIX, plain_predicates
from lpe.adaptive.freezing import FrozenClauses
from lpe.adaptive.misses import components, copied
from lpe.adaptive.versions import Version
from lpe.program import builtins
from lpe.program.builtins.flags import has_default
from lpe.program.builtins.goals import if_then_else, matching
from lpe.program.calls import builtin_modes, map_calls, within
from lpe.program.clauses import Clause, Directive
from lpe.program.database import Database
from lpe.program.loading import write_program
from lpe.program.loading.bodies import split_rule
from lpe.program.loading.directives import indicator_term
from lpe.program.program import Program
from lpe.residual.assembly import Item, original_items, unexpanded
from lpe.residual.comments import shown
from lpe.residual.targets.swi_optimise import sets_optimise
from lpe.syntax import read_terms
from lpe.terms import (
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    indicator,
    is_instance,
    make_list,
    most_general,
    struct,
)

PATIENCE = 32
"""Calls of the original for each assumed clause, at most, between two attempts to switch on."""


class Guards:
    """Writes the additions to one program. Their names begin with `prefix`."""

    def __init__(self, program: Program, prefix: str = PREFIX, optimise: bool = False) -> None:
        """With `optimise`, the copies of its clauses are compiled under that flag."""
        self.program, self.prefix = program, prefix
        self.optimise = optimise and not sets_optimise(program)
        self.module = Atom(program.module or "user")
        self._database = Database(program)
        self._components = components(self._database, plain_predicates(self._database))
        self._copied: frozenset[Indicator] = frozenset()
        self._snapshots: dict[FrozenClauses, Int] = {}
        self._bases: dict[Hashable, Atom] = {}
        self._facts: list[Clause] = []

    def copy(self) -> Guards:
        twin = copy(self)
        twin._snapshots, twin._bases = dict(self._snapshots), dict(self._bases)
        twin._facts = list(self._facts)
        return twin

    def whole(self, additions: Sequence[Item], replays: bool, folder: Path | None) -> str:
        """The program, with the support and the additions after its last clause."""
        support = [*_support("runtime.pl"), *(_support("replay.pl") if replays else ())]
        comment = "What follows was added by lpe adapt. First: when a version may be used."
        items = original_items(
            self.program, additions=[comment, *map(self._own, support), *additions]
        )
        return write_program(unexpanded(items, self.program), self.program, folder)

    def basis(self, snapshots: Sequence[FrozenClauses], static: Sequence[Indicator]) -> Atom:
        """The name of these assumptions. Versions that make the same ones share it."""
        key = tuple(snapshots), tuple(static)
        if key not in self._bases:
            name = self._bases[key] = Atom(f"{self.prefix}basis{len(self._bases) + 1}")
            assumptions = [
                Struct("clauses", (self._indicator(each.predicate), self._snapshot(each)))
                for each in snapshots
            ] + [Struct(self._kind(each), (self._indicator(each),)) for each in static]
            size = len(static) + sum(len(each.clauses) + 1 for each in snapshots)
            fact = self._goal("basis", name, Int(PATIENCE * size), make_list(assumptions))
            self._facts.append(Clause(fact, TRUE))
        return self._bases[key]

    def take_facts(self) -> list[Clause]:
        """Those for the bases that are new since the last time."""
        facts, self._facts = self._facts, []
        return sorted(facts, key=lambda fact: fact.head.name)

    def guard(
        self, name: str, key: Indicator, versions: Sequence[Version], counted: bool = False
    ) -> list[Item]:
        """A predicate with the call's arguments, and one more that runs the original."""
        original = Var("Original")
        rules: list[Item] = []
        for version in most_specific_first(versions):
            basis, tests, body = self._use(version)
            if counted:
                # A call that a fallback takes may deserve a better version, so it is a miss too.
                hit = _watching("hit", Atom(counter(version.name)))
                body = conjoin([hit, *[self._miss(version.pattern)] * version.fallback, body])
            head = struct(name, *version.pattern.args, original)
            rules.append(Clause(head, body, conjoin([self._valid(basis), *tests])))
        call = most_general(key)
        head = struct(name, *call.args, original)
        missed = [self._miss(call)] if counted else []
        component, prefix = self._components[key], f"{self.prefix}original_"
        intact = self._valid(self.basis([], component))
        rules += [
            Clause(head, conjoin([*missed, struct(prefix + key[0], *call.args)]), intact),
            Clause(head, conjoin([*missed, Struct("call", (original,))]), TRUE),
        ]
        if key not in self._copied:
            self._copied = self._copied | set(component)
            rules += [
                "For the calls that no version takes.",
                *copied(self._database, component, prefix, self.optimise),
            ]
        return rules

    def _use(self, version: Version) -> tuple[Atom, list[Term], Term]:
        """Its basis, what else must hold at a call, and the goal that runs it."""
        basis = self.basis(version.snapshots, version.static)
        tests: list[Term] = [self._goal("facts", most_general(each)) for each in version.facts]
        tests += map(has_default, sorted(version.flags))
        if version.replays or version.branches:
            tests.append(self._goal("room"))
        if version.replays:
            return basis, tests, self._goal("resumable", basis, version.entry, version.pattern)
        return basis, tests, version.entry

    def wrapper(self, name: str, key: Indicator, versions: Sequence[Version]) -> Clause:
        """What runs in the predicate's place, with the arguments of its guard. If there is just
        one version, a hit goes straight there, which saves a call:

            ( Set == risk, on(basis1) -> v1(X, S) ; guard(Set, X, S, Original) )
        """
        only = versions[0] if len(versions) == 1 else None
        call, matches = matching(only.pattern, {}) if only else (most_general(key), [])
        guard = struct(name, *call.args, Var("Original"))
        body: Term = guard
        if only:
            basis, tests, use = self._use(only)
            body = if_then_else(conjoin([*matches, self._goal("on", basis), *tests]), use, guard)
        return Clause(struct(f"{name}_wrapper", *guard.args), body)

    def wrapping(self, name: str, key: Indicator, versions: Sequence[Version] = ()) -> Directive:
        wrapper = self.wrapper(name, key, versions)
        *args, original = wrapper.head.args
        module, plain, _ = self._database.address(key)
        wrapped, body = within(module, struct(plain, *args)), Var("Body")
        wrap = struct(
            "wrap_predicate", wrapped, Atom("lpe_guard"), original, within(self.module, body)
        )
        steps = [struct("=", body, wrapper.body), within("prolog_wrap", wrap)]
        return Directive(Struct(":-", (conjoin(steps),)))

    def _valid(self, basis: Atom) -> Term:
        return if_then_else(self._goal("on", basis), TRUE, self._goal("revive", basis))

    def _miss(self, call: CallableTerm) -> Term:
        return _watching("note", Atom(counter(indicator(call))), call)

    def _indicator(self, key: Indicator) -> Term:
        module, name, arity = self._database.address(key)
        plain = indicator_term((name, arity))
        return plain if module == self.program.home else within(Atom(module), plain)

    def _kind(self, key: Indicator) -> str:
        clauses = self.program.predicates.get(key)
        return "static" if clauses and not clauses[0].implicit else "loaded"

    def _snapshot(self, snapshot: FrozenClauses) -> Int:
        if snapshot not in self._snapshots:
            number = self._snapshots[snapshot] = Int(len(self._snapshots) + 1)
            self._facts += [
                Clause(self._goal("assumed", number, each.head, each.body), TRUE)
                for each in snapshot.clauses
            ]
        return self._snapshots[snapshot]

    def _goal(self, name: str, *args: Term) -> CallableTerm:
        return struct(self.prefix + name, *args)

    def _own(self, item: Clause | Directive) -> Item:
        """The support under this prefix, and safe from the program's own definitions."""

        def qualified(goal: CallableTerm) -> Term:
            key = indicator(goal)
            hidden = key in self.program.predicates and builtins.home(key) == "system"
            if not hidden:
                return goal
            return Struct("@", (within(Atom("system"), goal), self.module))

        def named(term: Term) -> Term:
            if not isinstance(term, CallableTerm) or not (
                term.args or term.name.startswith(PREFIX)
            ):
                return term
            own = term.name.startswith(PREFIX)
            name = self.prefix + term.name.removeprefix(PREFIX) if own else term.name
            return struct(name, *map(named, term.args))

        if isinstance(item, Directive):
            return Directive(named(item.term))
        head = named(item.head)
        assert isinstance(head, CallableTerm)
        return Clause(head, map_calls(named(item.body), builtin_modes, qualified))


def adapted_text(program: Program, versions: Sequence[Version], folder: Path | None = None) -> str:
    """The file that replaces the program, in that folder."""
    if not versions:
        return write_program(original_items(program), program, folder)
    # Two adapted programs can then be loaded side by side.
    guards = Guards(program, f"{PREFIX}{versions[0].predicate[0]}_", versions[0].optimise)
    code: list[Item] = []
    wrappings = []
    for key in dict.fromkeys(version.predicate for version in versions):
        own = [version for version in versions if version.predicate == key]
        code += [f"The guard of {key[0]}/{key[1]}.", *guards.guard(guard_name(key), key, own)]
        for version in own:
            code += [f"The version for {shown(version.pattern, program)}", *version.items]
        wrappings.append(guards.wrapping(guard_name(key), key, own))
    additions = ["What the versions assume.", *guards.take_facts(), *code, *wrappings]
    return guards.whole(additions, any(version.replays for version in versions), folder)


def most_specific_first(versions: Sequence[Version]) -> list[Version]:
    """Otherwise the most frequent first."""

    def covering(version: Version) -> int:
        return sum(is_instance(version.pattern, other.pattern) for other in versions)

    return sorted(versions, key=lambda version: (-covering(version), -version.share))


def guard_name(key: Indicator) -> str:
    return f"{PREFIX}guard_{key[0]}_{key[1]}"


def counter(subject: Indicator | str) -> str:
    """The global variable that counts the misses of a predicate, or the hits of a version."""
    return f"${subject}" if isinstance(subject, str) else f"${PREFIX}{subject[0]}/{subject[1]}"


@cache
def _support(file: str) -> tuple[Clause | Directive, ...]:
    text = Path(__file__).with_name(file).read_text("utf-8")
    return tuple(_as_item(term) for term, _ in read_terms(text))


def _as_item(term: Term) -> Clause | Directive:
    if arguments(term, ":-", 1):
        return Directive(term)
    head, _, body = split_rule(term)
    assert isinstance(head, CallableTerm)
    return Clause(head, body)


def _watching(name: str, *args: Term) -> Struct:
    return within(Atom("lpe_watching"), struct(name, *args))
