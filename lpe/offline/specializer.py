"""Offline specialisation: the engine's driver, under a strategy that follows annotations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from lpe import online
from lpe.engine.budget import Budget
from lpe.engine.protocols import Generalization, UnfoldingRule
from lpe.engine.record import Alarm, Call, Node
from lpe.offline.analysis import analyze
from lpe.offline.annotations import Annotations, Note, PredicateVariant
from lpe.offline.patterns import patterns_of, require_fit
from lpe.offline.termination import recursions
from lpe.offline.types import DYNAMIC, FRESH, conforms, filtered, is_known, leaves_of
from lpe.program.program import Program
from lpe.program.rules import Site
from lpe.strategies.default import DEFAULT
from lpe.strategies.strategy import Strategy
from lpe.terms import Atom, Indicator, Struct, Term, Var, indicator, is_variant, struct

LARGE_RECURSION = 20
"""Variants. With a wrong guess at each one's results, the work on a recursion is quadratic."""

_KEPT = Alarm("it is annotated keep")
_FILTERED = Alarm("its binding types make a part of it dynamic")


def specialize(
    program: Program,
    goals: Sequence[Term],
    budget: Budget | None = None,
    fallback: bool = False,
    annotations: Annotations | None = None,
) -> online.Outcome:
    """Without `annotations` it analyses the program for the pattern of the goals."""
    if annotations is None:
        annotations = analyze(program, patterns_of(goals))
    else:
        for goal in goals:
            require_fit(goal, annotations.patterns)
    return online.specialize(program, goals, following(annotations), budget, fallback)


def following(annotations: Annotations) -> Strategy:
    """The strategy for one run. Its splitter and its passes are those of the default."""
    steering = Steering(annotations)
    plain = DEFAULT.without("stacks", "tabling")  # The annotations say nothing of these.
    return replace(plain, unfold=steering, whistle=steering.whistle, generalize=steering.filter)


class Steering(UnfoldingRule):
    """Looks decisions up. What the annotations leave open, it leaves to the default strategy: the
    fuel for static loops, and the watch on arguments that size-change analysis could not bound."""

    def __init__(self, annotations: Annotations) -> None:
        self.annotations = annotations
        self.lookahead, self.search = DEFAULT.unfold.lookahead, DEFAULT.unfold.search
        self.rightward = DEFAULT.unfold.rightward
        self._variants: dict[Indicator, list[PredicateVariant]] = {}
        for variant in annotations.variants:
            self._variants.setdefault(variant.key, []).append(variant)
        self._notes: dict[tuple[Site | None, Indicator], list[tuple[PredicateVariant, Note]]] = {}
        for caller, note, callee in annotations.calls():
            site = Site(note.template.rule.clause, note.literal.index)
            self._notes.setdefault((site, callee.key), []).append((caller, note))
        self._unfolded: dict[Call | None, PredicateVariant | None] = {}
        large = (group for group in recursions(annotations) if len(group) >= LARGE_RECURSION)
        shared = (variant for variant in annotations.variants if variant.shared)
        self._unguessed = {
            key
            for key in {variant.key for variant in chain(shared, *large)}
            if all(map(_returns_nothing_known, self._variants[key]))
        }

    def __repr__(self) -> str:
        return f"Steering({', '.join(root.shown() for root in self.annotations.roots)})"

    def stop(self, call: Call) -> Alarm | None:
        goal = call.literal.term
        assert isinstance(goal, Atom | Struct)
        if indicator(goal) in self._variants and call.leftmost:
            note = self._note(call)
            variant = self._unfolded[call] = note.callee if note else self._fit(call.atoms[0])
            assert variant is not None
            if note and note.action == "keep":
                return _KEPT
            if note.action == "memo" if note else variant.loops and call.previous:
                return Alarm(f"it is annotated memo: {note.why}" if note else "it is in a loop")
            unknown = [type(call.store.deref(goal.args[at])) is Var for at in variant.measure]
            if call.previous and unknown and all(unknown):
                return Alarm("the argument that should shrink is not known")
        return DEFAULT.unfold.stop(call)

    def guesses_results(self, atoms: Sequence[Term]) -> bool:
        calls = (atom for atom in atoms if isinstance(atom, Atom | Struct))
        return not self._unguessed.issuperset(map(indicator, calls))

    def _note(self, call: Call) -> Note | None:
        goal = call.literal.term
        assert isinstance(goal, Atom | Struct)
        notes = self._notes.get((call.literal.site, indicator(goal)), [])
        parent = self._unfolded.get(call.parent)
        own = [note for caller, note in notes if caller is parent or len(notes) == 1]
        return own[0] if len(own) == 1 else self._best(call.atoms[0], call.literal.site)

    def _best(self, goal: Term, site: Site | None) -> Note | None:
        """Of the site's notes, the one whose callee's pattern fits the goal best."""
        assert isinstance(goal, Atom | Struct)
        notes = [note for _, note in self._notes.get((site, indicator(goal)), [])]
        return max(
            notes,
            key=lambda n: (_fitness(goal, n.callee), n.action == "keep", n.action == "memo"),
            default=None,
        )

    def _fit(self, goal: Term) -> PredicateVariant | None:
        assert isinstance(goal, Atom | Struct)
        variants = self._variants.get(indicator(goal), [])
        return max(variants, key=lambda variant: _fitness(goal, variant), default=None)

    def _memoised(self, node: Node) -> list[PredicateVariant | None]:
        """For each atom, the variant whose filter applies to it."""
        found: list[PredicateVariant | None] = []
        for atom, site in zip(node.atoms, node.sites, strict=True):
            assert isinstance(atom, Atom | Struct)
            note = self._best(atom, site)
            if node.parent is None:
                roots = [root for root in self.annotations.roots if root.key == indicator(atom)]
                found.append(max(roots, key=lambda root: _fitness(atom, root), default=None))
            else:
                found.append(note.callee if note and note.action == "memo" else None)
        return found

    def _filtered(self, node: Node, variants: list[PredicateVariant | None]) -> Struct:
        atoms = [
            struct(atom.name, *map(filtered, atom.args, variant.filter))
            if variant and type(atom) is Struct
            else atom
            for atom, variant in zip(node.atoms, variants, strict=True)
        ]
        return Struct(node.term.name, tuple(atoms))

    def whistle(self, node: Node) -> Alarm | None:
        notes = map(self._best, node.atoms, node.sites)
        if any(note and note.action == "keep" for note in notes):
            return _KEPT
        variants = self._memoised(node)
        if any(variants) and not is_variant(self._filtered(node, variants), node.term):
            return _FILTERED
        first = variants[0]
        proven = len(variants) == 1 and first and not first.watched
        if proven and _fitness(node.atoms[0], first)[0] and node.repeats <= node.run.input_size:
            return None
        return DEFAULT.whistle(node)

    def filter(self, node: Node, alarm: Alarm) -> Generalization | None:
        if alarm is _FILTERED:
            return Generalization(self._filtered(node, self._memoised(node)))
        return None if alarm is _KEPT else DEFAULT.generalize(node, alarm)


def _returns_nothing_known(variant: PredicateVariant) -> bool:
    pairs = zip(variant.pattern, variant.result or (), strict=False)
    return all(result == DYNAMIC for given, result in pairs if FRESH in leaves_of(given))


def _fitness(goal: Term, variant: PredicateVariant | None) -> tuple[bool, int]:
    """Whether the goal has all that the pattern promises, and how much that is."""
    assert isinstance(goal, Atom | Struct) and variant is not None
    pairs = list(zip(goal.args, variant.pattern, strict=True))
    known = sum(2 - (t.kind == "p") for arg, t in pairs if is_known(t) and type(arg) is not Var)
    return all(conforms(arg, type_) for arg, type_ in pairs), known
