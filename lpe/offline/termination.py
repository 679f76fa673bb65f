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
"""If a recursion has more size-change graphs than this, all its calls are memoised."""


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
    found = set()
    for j, arg in enumerate(map(env.resolve, call.args)):
        value = env.value(arg)
        for i, parameter in enumerate(map(env.resolve, head.args)):
            if arg == parameter:
                found.add((i, j, "="))
            elif arg.size < parameter.size and arg in _known_parts(parameter, pattern[i]):
                found.add((i, j, "<"))
            elif i in value.sources and (
                value.calculated or (type(arg) is not Var and arg.size > parameter.size)
            ):
                found.add((i, j, ">"))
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
    for group in recursions(annotations):
        steps = _steps(group)
        _find_bounds(group, steps)
        for loop in _loops(steps) or ():
            _widen(loop, widened)
        while (unsafe := unsafe_loop(group)) is not None:
            note = max(unsafe.notes, key=_loss)
            note.action, note.why = "memo", _why_memoised(unsafe)
        for loop in _loops([s for s in steps if s.notes[0].action == "unfold"]) or ():
            shrinking = set(loop.changes("<"))
            loop.start.measure = tuple(sorted(shrinking.union(loop.start.measure)))
        for step in steps:
            step.end.loops |= step.notes[0].action == "memo"
    members = {variant: group for group in recursions(annotations) for variant in group}
    for caller, note, callee in annotations.calls():
        entered = callee.loops and caller not in members[callee] and note.action == "unfold"
        # Where static data picks the clause, most calls never reach the loop.
        if entered and (callee.selection == Control.DYNAMIC or len(callee.templates) == 1):
            note.action, note.why = "memo", "it enters a loop that run-time data controls"
    return len(widened) > before


def unsafe_loop(group: list[Variant]) -> Path | None:
    """A way round the recursion, by unfolded calls alone, that might go on for ever."""
    steps = [step for step in _steps(group) if step.notes[0].action == "unfold"]
    loops = _loops(steps)
    if loops is None:
        return steps[0]._replace(control=Control.DYNAMIC)
    unsafe = [loop for loop in loops if not loop.changes("<") and loop.control != Control.STATIC]
    return min(unsafe, key=lambda loop: len(loop.notes), default=None)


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
    size = -1
    while size != len(found):
        size = len(found)
        for step in steps:
            goal = step.notes[0].literal.goal
            fed = {j for i, j, change in step.arcs if change != ">" and (step.start, i) in found}
            if goal.name != "call":
                fed.update(at for at, arg in enumerate(goal.args) if arg.ground)
            found -= {(step.end, at) for at in range(step.end.key[1]) if at not in fed} - finite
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
    steps = []
    for caller in group:
        for note in caller.notes.values():
            callee = note.callee
            if callee is not None and callee in group and note.action in ("unfold", "memo"):
                known = frozenset(
                    (i, j, change)
                    for i, j, change in note.arcs
                    if is_known(caller.pattern[i]) and is_known(callee.pattern[j])
                )
                steps.append(Path(caller, callee, known, note.control, (note,)))
    return steps


def _loops(steps: list[Path]) -> list[Path] | None:
    """The idempotent graphs in the closure under composition. None if that is too large."""
    leaving: dict[Variant, list[Path]] = {}
    for step in steps:
        leaving.setdefault(step.start, []).append(step)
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


def _compose(first: Arcs, second: Arcs) -> Arcs:
    return frozenset(
        (i, k, b if a == "=" else a)
        for i, j, a in first
        for other, k, b in second
        if j == other and (a == b or "=" in (a, b))
    )


def recursions(annotations: Annotations) -> list[list[Variant]]:
    """The strongly connected components of the call graph that hold a cycle."""
    callees: dict[Variant, list[Variant]] = {variant: [] for variant in annotations.variants}
    for caller, _, callee in annotations.calls():
        callees[caller].append(callee)
    return cycles(callees)
