"""Size-change graphs (Lee, Jones and Ben-Amram, 2001): how arguments change round a loop.

rev([H|T], Acc, R) :- rev(T, [H|Acc], R).      (0, 0, "<"), (1, 1, ">"), (2, 2, "=")
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from lpe.offline.annotations import Arcs, BindingTime, Note, PredicateVariant
from lpe.offline.environment import Environment
from lpe.offline.types import PARTIAL, Pattern, Type, is_known, parts_of
from lpe.program.analysis.graphs import cycles
from lpe.terms import Struct, Term, Var

MOST_PATHS = 5000
"""The closure of a recursion's size-change graphs can be exponential. Past this size it is given
up, and every call in the recursion that run-time data controls is memoised."""


class CallChain(NamedTuple):
    """A chain of calls. `control` is the latest binding time of the tests on it, if it has any."""

    start: PredicateVariant
    end: PredicateVariant
    arcs: Arcs
    control: BindingTime | None
    notes: tuple[Note, ...]

    def changes(self, how: str) -> list[int]:
        return sorted(i for i, j, change in self.arcs if i == j and change == how)


def arcs(
    parameters: Sequence[Term], pattern: Pattern, args: Sequence[Term], env: Environment
) -> Arcs:
    changes: dict[Term, dict[int, str]] = {}
    for i, parameter in enumerate(parameters):
        for part in _known_parts(parameter, pattern[i]):
            changes.setdefault(part, {})[i] = "<"
        changes.setdefault(parameter, {})[i] = "="
    found = set()
    for j, arg in enumerate(args):
        value = env.value(arg)
        grown = {
            i: ">"
            for i in value.sources
            if isinstance(i, int)
            and (value.calculated or (type(arg) is not Var and arg.size > parameters[i].size))
        }
        found |= {(i, j, change) for i, change in (grown | changes.get(arg, {})).items()}
    return frozenset(found)


def _known_parts(whole: Term, type_: Type) -> Iterator[Term]:
    """The parts that came with the call, and were not put there by the clause's own head. In
    `p(f(X)) :- p(X)` nothing shrinks if the argument is `d`: the head may have built `f(X)`."""
    stack = [(whole, type_)]
    while stack:
        term, type_ = stack.pop()
        if is_known(type_) and (type(term) is Var or type_ != PARTIAL):
            yield term
        if is_known(type_) and type(term) is Struct:
            stack += zip(term.args, parts_of(type_, term.name, len(term.args)), strict=True)


def in_cycles(steps: list[CallChain]) -> list[list[CallChain]]:
    """The steps within each recursion that they form."""
    callees: dict[PredicateVariant, list[PredicateVariant]] = {}
    for step in steps:
        callees.setdefault(step.start, []).append(step.end)
    recursion = {variant: at for at, group in enumerate(cycles(callees)) for variant in group}
    parts: dict[int, list[CallChain]] = {}
    for step in steps:
        if step.start in recursion and recursion[step.start] == recursion.get(step.end):
            parts.setdefault(recursion[step.start], []).append(step)
    return list(parts.values())


def steps_of(group: list[PredicateVariant]) -> list[CallChain]:
    steps, members = [], set(group)
    for caller in group:
        for note in caller.notes.values():
            callee = note.callee
            if callee is not None and callee in members and note.action in ("unfold", "memo"):
                known = frozenset(
                    (i, j, change)
                    for i, j, change in note.arcs
                    if is_known(caller.pattern[i]) and is_known(callee.pattern[j])
                )
                steps.append(CallChain(caller, callee, known, note.control, (note,)))
    return steps


def loops_of(steps: list[CallChain]) -> list[CallChain] | None:
    """The idempotent graphs in the closure under composition. None if that is too large."""
    distinct: dict[Hashable, CallChain] = {}  # An interpreter has one graph for many clauses.
    for step in steps:
        distinct.setdefault(step[:4], step)
    leaving = by_start(list(distinct.values()))
    paths, seen = list(steps), set(distinct)
    for path in paths:
        for step in leaving.get(path.end, ()):
            controls = [c for c in (path.control, step.control) if c is not None]
            graph = _compose(path.arcs, step.arcs)
            key = path.start, step.end, graph, max(controls, default=None)
            if key not in seen:
                seen.add(key)
                paths.append(CallChain(*key, path.notes + step.notes))
        if len(paths) > MOST_PATHS:
            return None
    return [p for p in paths if p.start is p.end and _compose(p.arcs, p.arcs) == p.arcs]


def by_start(steps: list[CallChain]) -> dict[PredicateVariant, list[CallChain]]:
    leaving: dict[PredicateVariant, list[CallChain]] = {}
    for step in steps:
        leaving.setdefault(step.start, []).append(step)
    return leaving


def _compose(first: Arcs, second: Arcs) -> Arcs:
    onward: dict[int, list[tuple[int, str]]] = {}
    for j, k, b in second:
        onward.setdefault(j, []).append((k, b))
    return frozenset(
        (i, k, b if a == "=" else a)
        for i, j, a in first
        for k, b in onward.get(j, ())
        if a == b or "=" in (a, b)
    )
