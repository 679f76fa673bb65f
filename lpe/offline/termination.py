"""Decides from the size-change graphs which calls to memoise, and what to make dynamic.

A recursion is unfolded if every way round it makes a known argument smaller, or if static data
alone steers it; the second kind runs on fuel. Any other is memoised. An argument that grows in a
memoised loop becomes dynamic, unless another shrinks along with it (the bounded anchoring of
Glenstrup and Jones, 2005) or it indexes static data, as a program counter does.

Code that several run-time branches would each copy is memoised too.
"""

from __future__ import annotations

from collections import Counter

from lpe.offline.annotations import Annotations, BindingTime, Note, PredicateVariant, place
from lpe.offline.forks import forks
from lpe.offline.size_change import CallChain, by_start, in_cycles, loops_of, steps_of
from lpe.offline.types import DYNAMIC, FRESH, PARTIAL, STATIC, Pattern, Type, is_known, is_static
from lpe.program.analysis.graphs import components, cycles
from lpe.program.library import plain_name
from lpe.terms import Indicator

MOST_COPIED = 100
"""The goals that a call may unfold to, in each of several branches."""

Widened = dict[tuple[Indicator, Pattern], dict[int, str]]
"""For a variant, the arguments to make dynamic, each with the reason."""


def ensure(annotations: Annotations, widened: Widened) -> bool:
    """Marks the calls to memoise. True if instead it has added to `widened`."""
    before = len(widened)
    groups = recursions(annotations)
    loops: list[CallChain] = []
    for group in groups:
        steps = steps_of(group)
        _find_bounds(group, steps)
        loops += loops_of(steps) or ()
        while unsafe := unsafe_loops(group):
            for loop in unsafe:
                shortest = len(loop.notes) == len(unsafe[0].notes)
                if shortest and all(note.action == "unfold" for note in loop.notes):
                    note = max(loop.notes, key=_fit_to_memoise)
                    note.action, note.why = "memo", _why_memoised(loop)
        for loop in (loop for part in _unfolded(steps) for loop in loops_of(part) or ()):
            shrinking = set(loop.changes("<"))
            loop.start.measure = tuple(sorted(shrinking.union(loop.start.measure)))
        for step in steps:
            step.end.loops |= step.notes[0].action == "memo"
    sharing = groups if annotations.shares_tails else []
    diverging = {variant for group in sharing for variant in _share_tails(group)}
    for loop in loops:
        _widen(loop, widened, loop.start in diverging)
    recursion = {variant: at for at, group in enumerate(groups) for variant in group}
    for caller, note, callee in annotations.calls():
        outside = recursion.get(caller) != recursion.get(callee)
        entered = callee.loops and outside and note.action == "unfold"
        # Where static data picks the clause, most calls never reach the loop: `exec(skip, ...)`
        # is worth unfolding, though `exec(while(_, _), ...)` is memoised.
        if entered and (callee.selection == BindingTime.DYNAMIC or len(callee.templates) == 1):
            note.action, note.why = "memo", "it enters a loop that run-time data controls"
    _share_large(annotations, recursion)
    return len(widened) > before


def _share_tails(group: list[PredicateVariant]) -> set[PredicateVariant]:
    """Gives the callees that are passed other known data in each branch."""
    diverging, members = set(), {variant.key for variant in group}
    for notes, differ in [fork for variant in group for fork in forks(variant, members)]:
        for note in notes:
            note.action, note.why = "memo", "several branches go on with the same known data"
            assert note.callee is not None
            note.callee.shared = True
            _forget_results(note.callee)
            if differ:
                diverging.add(note.callee)
    return diverging


def _forget_results(variant: PredicateVariant) -> None:
    """What such a walk builds has a part for each element, and each version would return them all.
    An environment that it only hands on keeps its shape."""
    if variant.result is None:
        return
    pattern = variant.pattern
    states = {at for at, t in enumerate(pattern) if is_known(t) and not is_static(t)}
    if not any(states.difference(variant.measure) & each for each in variant.result_sources):
        pairs = zip(pattern, variant.result, strict=True)
        variant.result = tuple(DYNAMIC if given == FRESH else result for given, result in pairs)
        variant.tails = set()


def _share_large(annotations: Annotations, recursion: dict[PredicateVariant, int]) -> None:
    """Without any loop, unfolding `a :- ( T -> b ; b ).  b :- ( U -> c ; c ).  ...` doubles at each
    link. So much code that several run-time branches call is generated once."""
    notes = (note for _, note, _ in annotations.calls())
    sites = Counter(note.callee for note in notes if note.control == BindingTime.DYNAMIC)
    sizes: dict[PredicateVariant | None, int] = {}
    for group in reversed(components(_callees(annotations))):
        if (variant := group[0]) in recursion:
            continue
        clauses = Counter[int]()
        for note in variant.notes.values():
            size = sizes.get(note.callee, 0) if note.action == "unfold" else 0
            if size > MOST_COPIED and sites[note.callee] > 1 and not _tells_more(note):
                note.action, note.why, size = "memo", "several branches would copy its code", 0
            clauses[note.template.rule.number] += 1 + size
        taken = max if variant.selection == BindingTime.STATIC else sum
        sizes[variant] = taken([0, *clauses.values()])


def _tells_more(note: Note) -> bool:
    """Whether the call returns something known, which a version might lose."""
    assert note.callee is not None
    pairs = zip(note.callee.pattern, note.callee.result or (), strict=False)
    return any(is_known(result) and result != given for given, result in pairs)


def widen_at_once(variant: PredicateVariant, widened: Widened) -> bool:
    """Whether a known argument grows in a call of its own predicate under a run-time test. Even the
    first turn then loses it, so `rev(L, [], R)` is taken as `rev(L, A, R)`."""
    for note in variant.notes.values():
        if note.callee and note.callee.key == variant.key and note.control == BindingTime.DYNAMIC:
            arcs = frozenset(
                (i, j, change)
                for i, j, change in note.arcs
                if is_known(variant.pattern[i]) and (change != ">" or i not in variant.selectors)
            )
            _widen(CallChain(variant, note.callee, arcs, note.control, (note,)), widened)
    return (variant.key, variant.pattern) in widened


def unsafe_loops(group: list[PredicateVariant]) -> list[CallChain]:
    """Ways round the recursion, by unfolded calls alone, that might go on for ever. The shortest
    come first. Where the closure is too large, each is one call on such a way."""
    unsafe = []
    for steps in _unfolded(steps_of(group)):
        if (loops := loops_of(steps)) is not None:
            unsafe += [p for p in loops if not p.changes("<") and p.control != BindingTime.STATIC]
        elif tested := [step for step in steps if step.control not in (None, BindingTime.STATIC)]:
            unsafe += tested
        else:
            untested = in_cycles([step for step in steps if step.control is None])
            unsafe += [step for part in untested for step in part]
    return sorted(unsafe, key=lambda loop: len(loop.notes))


def _unfolded(steps: list[CallChain]) -> list[list[CallChain]]:
    return in_cycles([step for step in steps if step.notes[0].action == "unfold"])


def _fit_to_memoise(note: Note) -> tuple[bool, int]:
    """The best call to memoise is one that shrinks nothing, under a run-time test."""
    assert note.callee is not None
    pattern = note.callee.pattern
    shrinks = any(change == "<" and is_known(pattern[j]) for _, j, change in note.arcs)
    return not shrinks, note.control or 0


def _why_memoised(loop: CallChain) -> str:
    if loop.control is None:
        return "nothing static ends its recursion"
    return "run-time data controls its recursion, and no known argument shrinks"


def _widen(loop: CallChain, widened: Widened, diverging: bool = False) -> None:
    """`diverging`: an argument that grows has a value for each way through the run-time tests. An
    anchor makes those finitely many, but not few."""
    variant = loop.start
    anchored = any(variant.pattern[at] != PARTIAL for at in loop.changes("<"))
    if (anchored and not diverging) or loop.control == BindingTime.STATIC:
        return
    for at in loop.changes(">"):
        if at not in variant.bounded and not (loop.changes("<") and variant.pattern[at] == PARTIAL):
            name = f"{plain_name(variant.key[0])}/{variant.key[1]}"
            why = (
                f"argument {at + 1} of {name} grows in a loop that run-time data controls "
                f"(in {place(loop.notes[-1].template)})"
            )
            widened.setdefault((variant.key, variant.pattern), {}).setdefault(at, why)


def _find_bounds(group: list[PredicateVariant], steps: list[CallChain]) -> None:
    """An argument is bounded if it only ever gets constants, or parts of bounded arguments."""
    found = {(v, at) for v in group for at, type_ in enumerate(v.pattern) if is_known(type_)}
    finite = {(v, at) for v in group for at in v.selectors if v.pattern[at] == STATIC}
    finite |= {(v, at) for v, at in found if _is_mere_shape(v.pattern[at])}
    leaving = by_start(steps)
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
        # A `p` argument can grow from inside, which no graph shows:
        #     loop(Env) :- memberchk(New-_, Env), loop(Env).
        variant.bounded = tuple(
            at for at in known if (variant, at) in found and variant.pattern[at] != PARTIAL
        )
        variant.watched = len(variant.bounded) < len(known)


def _is_mere_shape(type_: Type) -> bool:
    return type_ == DYNAMIC or (type_.kind == "shape" and all(map(_is_mere_shape, type_.args)))


def recursions(annotations: Annotations) -> list[list[PredicateVariant]]:
    """The strongly connected components of the call graph that hold a cycle."""
    return cycles(_callees(annotations))


def _callees(annotations: Annotations) -> dict[PredicateVariant, list[PredicateVariant]]:
    callees: dict[PredicateVariant, list[PredicateVariant]] = {
        variant: [] for variant in annotations.variants
    }
    for caller, _, callee in annotations.calls():
        callees[caller].append(callee)
    return callees
