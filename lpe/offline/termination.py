"""Size-change analysis (Lee, Jones and Ben-Amram, 2001), which decides what to memoise.

A recursion is unfolded if every way round it makes a known argument smaller, or if static data
alone steers it; the second kind runs on fuel. Any other is memoised. An argument that grows in a
memoised loop becomes dynamic, unless another shrinks along with it (the bounded anchoring of
Glenstrup and Jones, 2005) or it indexes static data, as a program counter does.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lpe.offline.annotations import Annotations, Arcs, Control, Note, Variant, place
from lpe.offline.environment import Environment
from lpe.offline.types import DYNAMIC, PARTIAL, STATIC, Pattern, Type, is_known, parts_of
from lpe.program.analysis.graphs import cycles
from lpe.program.library import plain_name
from lpe.terms import CallableTerm, Indicator, Struct, Term, Var

Widened = dict[tuple[Indicator, Pattern], dict[int, str]]
"""For a variant, the arguments to make dynamic, each with the reason."""

MOST_PATHS = 5000
"""The closure of a recursion's size-change graphs can be exponential. Past this size it is given
up, and every call in the recursion that run-time data controls is memoised."""


class Path(NamedTuple):
    """A chain of calls. `control` is the latest binding time of the tests on it, if it has any."""

    start: Variant
    end: Variant
    arcs: Arcs
    control: Control | None
    notes: tuple[Note, ...]

    def changes(self, how: str) -> list[int]:
        return sorted(i for i, j, change in self.arcs if i == j and change == how)


def arcs(head: CallableTerm, pattern: Pattern, call: CallableTerm, env: Environment) -> Arcs:
    parameters = list(map(env.resolve, head.args))
    changes: dict[Term, dict[int, str]] = {}
    for i, parameter in enumerate(parameters):
        for part in _known_parts(parameter, pattern[i]):
            changes.setdefault(part, {})[i] = "<"
        changes.setdefault(parameter, {})[i] = "="
    found = set()
    for j, arg in enumerate(map(env.resolve, call.args)):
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
    """The parts that came with the call, and were not put there by the clause's own head."""
    stack = [(whole, type_)]
    while stack:
        term, type_ = stack.pop()
        if is_known(type_) and (type(term) is Var or type_ != PARTIAL):
            yield term
        if is_known(type_) and type(term) is Struct:
            stack += zip(term.args, parts_of(type_, term.name, len(term.args)), strict=True)


def ensure(annotations: Annotations, widened: Widened) -> bool:
    """Marks the calls to memoise. True if instead it has added to `widened`."""
    before = len(widened)
    groups = recursions(annotations)
    for group in groups:
        steps = _steps(group)
        _find_bounds(group, steps)
        for loop in _loops(steps) or ():
            _widen(loop, widened)
        while unsafe := unsafe_loops(group):
            for loop in unsafe:
                shortest = len(loop.notes) == len(unsafe[0].notes)
                if shortest and all(note.action == "unfold" for note in loop.notes):
                    note = max(loop.notes, key=_loss)
                    note.action, note.why = "memo", _why_memoised(loop)
        for loop in (loop for part in _unfolded(steps) for loop in _loops(part) or ()):
            shrinking = set(loop.changes("<"))
            loop.start.measure = tuple(sorted(shrinking.union(loop.start.measure)))
        for step in steps:
            step.end.loops |= step.notes[0].action == "memo"
    recursion = {variant: at for at, group in enumerate(groups) for variant in group}
    for caller, note, callee in annotations.calls():
        outside = recursion.get(caller) != recursion.get(callee)
        entered = callee.loops and outside and note.action == "unfold"
        # Where static data picks the clause, most calls never reach the loop.
        if entered and (callee.selection == Control.DYNAMIC or len(callee.templates) == 1):
            note.action, note.why = "memo", "it enters a loop that run-time data controls"
    return len(widened) > before


def unsafe_loops(group: list[Variant]) -> list[Path]:
    """Ways round the recursion, by unfolded calls alone, that might go on for ever. The shortest
    come first. Where the closure is too large, each is one call on such a way."""
    unsafe = []
    for steps in _unfolded(_steps(group)):
        if (loops := _loops(steps)) is not None:
            unsafe += [p for p in loops if not p.changes("<") and p.control != Control.STATIC]
        elif tested := [step for step in steps if step.control not in (None, Control.STATIC)]:
            unsafe += tested
        else:
            untested = _in_cycles([step for step in steps if step.control is None])
            unsafe += [step for part in untested for step in part]
    return sorted(unsafe, key=lambda loop: len(loop.notes))


def _unfolded(steps: list[Path]) -> list[list[Path]]:
    return _in_cycles([step for step in steps if step.notes[0].action == "unfold"])


def _in_cycles(steps: list[Path]) -> list[list[Path]]:
    """The steps within each recursion that they form."""
    callees: dict[Variant, list[Variant]] = {}
    for step in steps:
        callees.setdefault(step.start, []).append(step.end)
    recursion = {variant: at for at, group in enumerate(cycles(callees)) for variant in group}
    parts: dict[int, list[Path]] = {}
    for step in steps:
        if step.start in recursion and recursion[step.start] == recursion.get(step.end):
            parts.setdefault(recursion[step.start], []).append(step)
    return list(parts.values())


def _loss(note: Note) -> tuple[bool, int]:
    """The best call to memoise is one that shrinks nothing, under a run-time test."""
    assert note.callee is not None
    pattern = note.callee.pattern
    shrinks = any(change == "<" and is_known(pattern[j]) for _, j, change in note.arcs)
    return not shrinks, note.control or 0


def _why_memoised(loop: Path) -> str:
    if loop.control is None:
        return "nothing static ends its recursion"
    return "run-time data controls its recursion, and no known argument shrinks"


def _widen(loop: Path, widened: Widened) -> None:
    variant = loop.start
    anchored = any(variant.pattern[at] != PARTIAL for at in loop.changes("<"))
    if anchored or loop.control == Control.STATIC:
        return
    for at in loop.changes(">"):
        if at not in variant.bounded and not (loop.changes("<") and variant.pattern[at] == PARTIAL):
            name = f"{plain_name(variant.key[0])}/{variant.key[1]}"
            why = (
                f"argument {at + 1} of {name} grows in a loop that run-time data controls "
                f"(in {place(loop.notes[-1].template)})"
            )
            widened.setdefault((variant.key, variant.pattern), {}).setdefault(at, why)


def _find_bounds(group: list[Variant], steps: list[Path]) -> None:
    """An argument is bounded if it only ever gets constants, or parts of bounded arguments."""
    found = {(v, at) for v in group for at, type_ in enumerate(v.pattern) if is_known(type_)}
    finite = {(v, at) for v in group for at in v.selectors if v.pattern[at] == STATIC}
    finite |= {(v, at) for v, at in found if _is_mere_shape(v.pattern[at])}
    leaving = _by_start(steps)
    pending = list(steps)
    for step in pending:
        goal = step.notes[0].literal.goal
        fed = {j for i, j, change in step.arcs if change != ">" and (step.start, i) in found}
        if goal.name != "call":
            fed.update(at for at, arg in enumerate(goal.args) if arg.ground)
        unfed = {(step.end, at) for at in range(step.end.key[1]) if at not in fed}
        if lost := (unfed & found) - finite:
            found -= lost
            pending += leaving.get(step.end, ())
    for variant in group:
        known = [at for at, type_ in enumerate(variant.pattern) if is_known(type_)]
        # Unification can add to a `p` argument from inside, which no graph shows.
        variant.bounded = tuple(
            at for at in known if (variant, at) in found and variant.pattern[at] != PARTIAL
        )
        variant.watched = len(variant.bounded) < len(known)


def _is_mere_shape(type_: Type) -> bool:
    return type_ == DYNAMIC or (type_.kind == "shape" and all(map(_is_mere_shape, type_.args)))


def _steps(group: list[Variant]) -> list[Path]:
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
                steps.append(Path(caller, callee, known, note.control, (note,)))
    return steps


def _loops(steps: list[Path]) -> list[Path] | None:
    """The idempotent graphs in the closure under composition. None if that is too large."""
    leaving = _by_start(steps)
    paths, seen = list(steps), {step[:4] for step in steps}
    for path in paths:
        for step in leaving.get(path.end, ()):
            controls = [c for c in (path.control, step.control) if c is not None]
            graph = _compose(path.arcs, step.arcs)
            key = path.start, step.end, graph, max(controls, default=None)
            if key not in seen:
                seen.add(key)
                paths.append(Path(*key, path.notes + step.notes))
        if len(paths) > MOST_PATHS:
            return None
    return [p for p in paths if p.start is p.end and _compose(p.arcs, p.arcs) == p.arcs]


def _by_start(steps: list[Path]) -> dict[Variant, list[Path]]:
    leaving: dict[Variant, list[Path]] = {}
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


def recursions(annotations: Annotations) -> list[list[Variant]]:
    """The strongly connected components of the call graph that hold a cycle."""
    callees: dict[Variant, list[Variant]] = {variant: [] for variant in annotations.variants}
    for caller, _, callee in annotations.calls():
        callees[caller].append(callee)
    return cycles(callees)
