"""Binding-time analysis: a polyvariant abstract interpretation, from left to right.

Each predicate has a variant for each pattern in which it is called, and each variant a pattern for
what it returns. The size-change analysis then picks the calls to memoise. Where it makes an
argument dynamic, or a branching turns out to need splitting, the analysis starts again.

The types only advise: whoever follows them looks at the actual term before relying on one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from lpe.engine.recursion import deep_recursion
from lpe.offline import termination
from lpe.offline.annotations import (
    Annotations,
    BindingTime,
    Branch,
    Point,
    PredicateVariant,
    place,
)
from lpe.offline.environment import AbstractValue, Branching
from lpe.offline.forms import Forms, Template
from lpe.offline.patterns import Entry
from lpe.offline.selection import Opening, is_code_table, selection
from lpe.offline.types import (
    DYNAMIC,
    FRESH,
    PARTIAL,
    Pattern,
    bounded,
    is_static,
    leaves_of,
    simplified,
)
from lpe.offline.walking import ClauseWalk, put_in, put_under
from lpe.program.database import Database
from lpe.program.program import Program
from lpe.terms import (
    Indicator,
)

MOST_VARIANTS = 12
"""For one predicate. Further patterns lose their shapes, and after as many again, everything."""
MOST_ROUNDS = 30
"""Of the fixpoint. Stopping early costs only precision."""
PATIENCE = 4
"""In a chain of loops, making one's argument dynamic shows the next to grow, at a restart each.
After so many restarts, a predicate that calls itself is widened as soon as it is met. After twice
as many the analysis ends, and arguments that are left known are watched while specialising."""
MOST_FACTS = 50
"""The ground facts of one table that are looked at. The rest seldom add anything."""
MOST_GENERAL = 200
"""In a program with more predicates, a closure that the analysis cannot name gets no variant."""


def analyze(program: Program, patterns: Sequence[Entry]) -> Annotations:
    return analyze_forms(Forms(Database(program)), patterns)


def analyze_forms(
    forms: Forms, patterns: Sequence[Entry], patience: float = PATIENCE, shares_tails: bool = True
) -> Annotations:
    splits: set[Point] = set()
    widened: termination.Widened = {}
    restarts = 0
    with deep_recursion():
        while True:
            known, last = len(splits), restarts >= 2 * patience
            analysis = _Analysis(forms, splits, widened, hasty=restarts >= patience)
            annotations = analysis.run(list(patterns))
            annotations.shares_tails = shares_tails
            if len(splits) == known or last:
                has_widened = termination.ensure(annotations, widened)
                if last or not has_widened:
                    return annotations
            restarts += 1


class _Analysis:
    def __init__(
        self, forms: Forms, splits: set[Point], widened: termination.Widened, hasty: bool
    ) -> None:
        self.forms = forms
        self.splits = splits
        self.widened = widened
        self.hasty = hasty
        self.table: dict[tuple[Indicator, Pattern], PredicateVariant] = {}
        self.counts: Counter[Indicator] = Counter()
        self.seen: dict[PredicateVariant, None] = {}
        self.changed = True
        self.calls_any = False

    def run(self, patterns: list[Entry]) -> Annotations:
        program = self.forms.database.program
        for _ in range(MOST_ROUNDS):
            self.changed, self.seen = False, {}
            roots = [
                self.variant(
                    key, [AbstractValue(t, _given(key, at)) for at, t in enumerate(pattern)]
                )
                for key, pattern in patterns
                if self.forms.templates(key)
            ]
            general = {}
            if self.calls_any and len(program.replaceable) <= MOST_GENERAL:
                value = AbstractValue(
                    PARTIAL, "it is called through a closure that is known only later"
                )
                own = [*program.predicates, *sorted(program.replaceable - {*program.predicates})]
                keys = [key for key in own if self.forms.templates(key)]
                general = {key: self.variant(key, [value] * key[1]) for key in keys}
            if not self.changed:
                break
        for number, variant in enumerate(self.seen, 1):
            variant.number = number
        variants = list(self.seen)
        return Annotations(program, self.forms, patterns, variants, roots, general, self.splits)

    def variant(self, key: Indicator, values: list[AbstractValue]) -> PredicateVariant:
        closures = self.forms.closure_positions(key)
        pattern = tuple(
            bounded(v.type if at in closures and v.type.kind == "shape" else simplified(v.type))
            for at, v in enumerate(values)
        )
        why = [value.why for value in values]
        # A predicate gets an allowance for each closure that it takes.
        for limit in MOST_VARIANTS, 2 * MOST_VARIANTS:
            if (key, pattern) not in self.table and self.counts[key] >= limit * (1 + len(closures)):
                coarse = limit == MOST_VARIANTS
                pattern = tuple(bounded(t, 0) if coarse else PARTIAL for t in pattern)
        while (wider := self.widened.get((key, pattern))) is not None:
            why = [wider.get(at, reason) for at, reason in enumerate(why)]
            pattern = tuple(DYNAMIC if at in wider else t for at, t in enumerate(pattern))
        variant = self.table.get((key, pattern))
        if variant is None:
            templates = self.forms.templates(key) or []
            variant = PredicateVariant(key, pattern, tuple(why), templates, pattern)
            self.table[key, pattern] = variant
            self.counts[key] += 1
        if variant not in self.seen:
            self.seen[variant] = None
            self._clauses(variant)
            if self.hasty and termination.widen_at_once(variant, self.widened):
                self.changed = True
                return self.variant(key, values)
        return variant

    def _clauses(self, variant: PredicateVariant) -> None:
        before = _summary(variant)
        variant.notes = {}
        walks = [ClauseWalk(self, variant, template) for template in _representatives(variant)]
        returning = [walk for walk in walks if walk.run()]
        openings = [Opening(w.template, w.guard, next(iter(w.notes), None)) for w in walks]
        controls = selection(self.forms.database, variant, openings)
        for number, (walk, control) in enumerate(zip(walks, controls, strict=True)):
            decided = walk.template.body.guard is not None and walk.guard != BindingTime.DYNAMIC
            put_in(walk.notes, Branch(variant.key, number, decided))
            put_under(walk.notes, control if len(walks) > 1 else None)
            variant.tests = max(variant.tests, walk.env.tests, control)
        variant.selection = max(variant.selection, *controls)
        if returning:
            self._results(variant, returning)
        self.changed |= before != _summary(variant)

    def _results(self, variant: PredicateVariant, walks: list[ClauseWalk]) -> None:
        how = Branching()
        if variant.selection == BindingTime.DYNAMIC:
            if is_code_table(variant):
                self.splits.add(variant.key)
            why = f"the clauses of {place(walks[0].template)}, are chosen at run time"
            how = Branching(variant.key, variant.key in self.splits, why)
        tails = set() if how.point else set.intersection(*(walk.tails() for walk in walks))
        rows = [walk.results(tails) for walk in walks]
        values = [how.join(list(column)) for column in zip(*rows, strict=True)]
        if variant.selection == BindingTime.PARTIAL:
            deciding = {at for at, given in enumerate(variant.pattern) if given == PARTIAL}
            values = [value._replace(sources=value.sources | deciding) for value in values]
        for at, given in enumerate(variant.pattern):
            unchanged = is_static(given) or how.point or values[at].type == PARTIAL
            if unchanged and FRESH not in leaves_of(given):
                values[at] = AbstractValue(given, variant.why[at], frozenset({at}))
            elif variant.result is not None and tails == variant.tails:
                old = AbstractValue(
                    variant.result[at], variant.result_why[at], variant.result_sources[at]
                )
                values[at] = Branching().join([values[at], old])
        variant.tails = tails
        variant.result = tuple(bounded(value.type) for value in values)
        variant.result_why = tuple(value.why for value in values)
        variant.result_sources = tuple(value.sources for value in values)


def _given(key: Indicator, at: int) -> str:
    return f"the pattern leaves argument {at + 1} of {key[0]}/{key[1]} to run time"


def _summary(variant: PredicateVariant) -> object:
    return (
        variant.result,
        variant.result_sources,
        variant.tails,
        variant.tests,
        len(variant.selectors),
    )


def _representatives(variant: PredicateVariant) -> list[Template]:
    """The clauses, but only the first ground facts of a table."""
    facts = 0
    return [
        template
        for template in variant.templates
        if template.literals or not template.rule.head.ground or (facts := facts + 1) <= MOST_FACTS
    ]
