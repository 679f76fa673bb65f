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
from lpe.offline.annotations import Annotations, Control, Note, Point, Sources, Variant, place
from lpe.offline.environment import Branching, Environment, Value, reason_of
from lpe.offline.forms import Fork, Form, Forms, Guarded, Literal, Template
from lpe.offline.patterns import Entry
from lpe.offline.primitives import primitive
from lpe.offline.selection import Opening, has_inputs, is_code_table, selection
from lpe.offline.types import (
    DYNAMIC,
    FRESH,
    PARTIAL,
    STATIC,
    Pattern,
    Type,
    bounded,
    element_of,
    is_known,
    is_static,
    leaves_of,
    needs_run_time,
    simplified,
)
from lpe.program import library
from lpe.program.database import Database
from lpe.program.knowledge import NOTHING_KNOWN
from lpe.program.program import Program
from lpe.terms import (
    CUT,
    NIL,
    CallableTerm,
    Indicator,
    Var,
    arguments,
    indicator,
    list_items,
    make_list,
    struct,
    variables,
)

MOST_VARIANTS = 12
"""For one predicate. Further patterns lose their shapes, and after as many again, everything."""
MOST_ROUNDS = 30
"""Of the fixpoint. Stopping early costs only precision."""
MOST_RESTARTS = 10
"""In a chain of loops, making one's argument dynamic shows the next to grow. Arguments that are
left known are watched while specialising."""
MOST_GENERAL = 200
"""In a program with more predicates, a closure that the analysis cannot name gets no variant."""


def analyze(program: Program, patterns: Sequence[Entry]) -> Annotations:
    return analyze_forms(Forms(Database(program)), patterns)


def analyze_forms(
    forms: Forms, patterns: Sequence[Entry], most_restarts: float = MOST_RESTARTS
) -> Annotations:
    splits: set[Point] = set()
    widened: termination.Widened = {}
    restarts = 0
    with deep_recursion():
        while True:
            known, last = len(splits), restarts >= most_restarts
            annotations = _Analysis(forms, splits, widened).run(list(patterns))
            if len(splits) == known or last:
                has_widened = termination.ensure(annotations, widened)
                if last or not has_widened:
                    return annotations
            restarts += 1


class _Analysis:
    def __init__(self, forms: Forms, splits: set[Point], widened: termination.Widened) -> None:
        self.forms = forms
        self.splits = splits
        self.widened = widened
        self.table: dict[tuple[Indicator, Pattern], Variant] = {}
        self.counts: Counter[Indicator] = Counter()
        self.seen: dict[Variant, None] = {}
        self.changed = True
        self.calls_any = False

    def run(self, patterns: list[Entry]) -> Annotations:
        program = self.forms.database.program
        for _ in range(MOST_ROUNDS):
            self.changed, self.seen = False, {}
            roots = [
                self.variant(key, [Value(t, _given(key, at)) for at, t in enumerate(pattern)])
                for key, pattern in patterns
                if self.forms.templates(key)
            ]
            general = {}
            if self.calls_any and len(program.replaceable) <= MOST_GENERAL:
                value = Value(PARTIAL, "it is called through a closure that is known only later")
                own = [*program.predicates, *sorted(program.replaceable - {*program.predicates})]
                keys = [key for key in own if self.forms.templates(key)]
                general = {key: self.variant(key, [value] * key[1]) for key in keys}
            if not self.changed:
                break
        for number, variant in enumerate(self.seen, 1):
            variant.number = number
        variants = list(self.seen)
        return Annotations(program, self.forms, patterns, variants, roots, general, self.splits)

    def variant(self, key: Indicator, values: list[Value]) -> Variant:
        closures = self.forms.closure_positions(key)
        pattern = tuple(
            bounded(v.type if at in closures and v.type.kind == "shape" else simplified(v.type))
            for at, v in enumerate(values)
        )
        why = [value.why for value in values]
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
            variant = Variant(key, pattern, tuple(why), templates, pattern)
            self.table[key, pattern] = variant
            self.counts[key] += 1
        if variant not in self.seen:
            self.seen[variant] = None
            self._clauses(variant)
        return variant

    def _clauses(self, variant: Variant) -> None:
        before = _summary(variant)
        variant.notes = {}
        walks = [_Clause(self, variant, template) for template in _representatives(variant)]
        returning = [walk for walk in walks if walk.run()]
        openings = [Opening(w.template, w.guard, next(iter(w.notes), None)) for w in walks]
        controls = selection(self.forms.database, variant, openings)
        for walk, control in zip(walks, controls, strict=True):
            _under(walk.notes, control if len(walks) > 1 else None)
            variant.tests = max(variant.tests, walk.env.tests, control)
        variant.selection = max(variant.selection, *controls)
        if returning:
            self._results(variant, returning)
        self.changed |= before != _summary(variant)

    def _results(self, variant: Variant, walks: list[_Clause]) -> None:
        how = Branching()
        if variant.selection == Control.DYNAMIC:
            if is_code_table(variant):
                self.splits.add(variant.key)
            why = f"the clauses of {place(walks[0].template)}, are chosen at run time"
            how = Branching(variant.key, variant.key in self.splits, why)
        tails = set() if how.point else set.intersection(*(walk.tails() for walk in walks))
        rows = [walk.results(tails) for walk in walks]
        values = [how.join(list(column)) for column in zip(*rows, strict=True)]
        if variant.selection == Control.PARTIAL:
            deciding = {at for at, given in enumerate(variant.pattern) if given == PARTIAL}
            values = [value._replace(sources=value.sources | deciding) for value in values]
        for at, given in enumerate(variant.pattern):
            unchanged = is_static(given) or how.point or values[at].type == PARTIAL
            if unchanged and FRESH not in leaves_of(given):
                values[at] = Value(given, variant.why[at], frozenset({at}))
            elif variant.result is not None and tails == variant.tails:
                old = Value(variant.result[at], variant.result_why[at], variant.result_sources[at])
                values[at] = Branching().join([values[at], old])
        variant.tails = tails
        variant.result = tuple(bounded(value.type) for value in values)
        variant.result_why = tuple(value.why for value in values)
        variant.result_sources = tuple(value.sources for value in values)


class _Clause:
    """The walk through one clause of one variant."""

    def __init__(self, analysis: _Analysis, variant: Variant, template: Template) -> None:
        self.analysis = analysis
        self.forms = analysis.forms
        self.variant = variant
        self.template = template
        self.env = Environment()
        self.notes: list[Note] = []
        self.guard = Control.STATIC
        self.locals: dict[Var, Type] = {}

    def run(self) -> bool:
        """False if the clause never returns."""
        variant, head, env = self.variant, self.template.rule.head, self.env
        for at, (arg, type_) in enumerate(zip(head.args, variant.pattern, strict=True)):
            env.match(arg, Value(type_, variant.why[at], frozenset({at})))
        guard, rest = self.template.body
        returns = self._body(guard or [], env)
        self.guard = env.tests
        returns = returns and self._body(rest, env)
        for var in variables(head, self.template.rule.body):
            variant.variables[var] = self.locals.get(var) or env.value(var).type
        return returns

    def tails(self) -> set[tuple[int, int]]:
        args = [self.env.resolve(arg) for arg in self.template.rule.head.args]
        fresh = [at for at, type_ in enumerate(self.variant.pattern) if type_ == FRESH]
        return {
            (j, i)
            for j in fresh
            for i in fresh
            if i != j
            and list_items(args[j])[1] is args[i]
            and self.env.value(args[i]).type == FRESH
        }

    def results(self, tails: set[tuple[int, int]]) -> list[Value]:
        """For a difference list, the value of its front."""
        env = self.env.branch()
        args = [env.resolve(arg) for arg in self.template.rule.head.args]
        for j in dict(tails):
            args[j] = make_list(list_items(args[j])[0])
        # The caller may bind a shared variable through one argument, unseen in the other.
        uses = Counter(var for arg in args for var in variables(arg) if var not in env.values)
        env.values |= {var: Value(PARTIAL) for var, count in uses.items() if count > 1}
        return [(self.env if type(arg) is Var else env).value(arg) for arg in args]

    def _body(self, forms: list[Form], env: Environment) -> bool:
        return all(
            self._choice(form, env) if isinstance(form, Fork) else self._literal(form, env)
            for form in forms
        )

    def _choice(self, choice: Fork, env: Environment) -> bool:
        first, changed = len(self.notes), variables(env.resolve(choice.term))
        exits, branches, control = [], [], Control.STATIC
        for alternative in choice.alternatives:
            branch = env.branch()
            branches.append(branch)
            returns = self._body(alternative.guard or [], branch)
            if alternative.guard is not None:
                control = max(control, branch.tests)
            elif choice.alternatives[0].guard is None and has_inputs(self.variant):
                control = Control.DYNAMIC
            if returns and self._body(alternative.rest, branch):
                exits.append(branch)
            if _is_certain(alternative, env):
                break
        _under(self.notes[first:], control)
        env.test(max(control, *(branch.tests for branch in branches)))
        for var in changed:
            types = [t for branch in branches if (t := branch.value(var).type) != FRESH]
            if len(types) == 1:
                self.locals.setdefault(var, types[0])
        why = f"it depends on a run-time test in {place(self.template)}"
        how = Branching(choice, choice in self.analysis.splits, why)
        if exits:
            env.merge(exits, changed, how if control == Control.DYNAMIC else Branching())
        return bool(exits)

    def _literal(self, literal: Literal, env: Environment) -> bool:
        goal = literal.goal
        note = Note(self.template, literal, tuple(env.value(arg).type for arg in goal.args))
        self.variant.notes[literal] = note
        self.notes.append(note)
        if goal is CUT:
            return True
        if sides := arguments(goal, "=", 2):
            before, env.tests = env.tests, Control.STATIC
            env.unify(*sides)
            if env.tests == Control.DYNAMIC:
                note.why = reason_of(map(env.value, sides))
            else:
                note.action = "evaluate"
            env.test(before)
            return True
        if goal.name == "call" and goal.args:
            closure = env.value(goal.args[0])
            self._selects(closure.sources)
            if closure.type.kind != "shape" or closure.type.name in (">>", ":", ",", ";", "->"):
                return self._unnamed(note, closure, env)
            own = [Var() for _ in closure.type.args]
            env.learn(struct(closure.type.name, *own), closure)
            goal = struct(closure.type.name, *own, *goal.args[1:])
        return self._call(note, goal, env)

    def _unnamed(self, note: Note, closure: Value, env: Environment) -> bool:
        known = is_known(closure.type)
        self.analysis.calls_any |= known
        note.action, note.why = ("unfold", "") if known else ("keep", closure.why)
        env.test(Control.DYNAMIC)
        why = f"it comes from a meta-call in {place(self.template)}"
        for var in variables(env.resolve(note.literal.goal)):
            if var not in env.values:
                env.learn(var, Value(PARTIAL if known else DYNAMIC, why))
        return True

    def _call(self, note: Note, goal: CallableTerm, env: Environment) -> bool:
        forms, key = self.forms, indicator(goal)
        values = [env.value(arg) for arg in goal.args]
        types = [value.type for value in values]
        static = not any(map(needs_run_time, types)) and forms.purity.is_pure(goal)
        if not forms.templates(key) or not (static or _is_worthwhile(forms, key, types)):
            self._selects(primitive(forms, note, goal, env))
            builtin = forms.database.builtin(key)
            return builtin is None or builtin.succeeds
        note.arcs = termination.arcs(self.template.rule.head, self.variant.pattern, goal, env)
        for i, j, change in note.arcs:
            # What is built on a dynamic accumulator would only give variant after variant.
            if (i, change, key) == (j, ">", self.variant.key) and self.variant.pattern[
                i
            ] == DYNAMIC:
                values[j] = values[j]._replace(type=DYNAMIC)
        callee = note.callee = self.analysis.variant(key, values)
        note.action = "evaluate" if static else "unfold"
        for at in sorted(callee.selectors):
            self._selects(values[at].sources)
        if after_split := any(self.analysis.splits & value.sources for value in values):
            note.control = Control.DYNAMIC
        env.test(callee.tests)
        if callee.result is None:
            return False
        for at, arg in enumerate(goal.args):
            sources = frozenset[int | Point]().union(
                *(values[s].sources if type(s) is int else {s} for s in callee.result_sources[at])
            )
            value = Value(callee.result[at], callee.result_why[at], sources)
            if (
                after_split
                and callee.key == self.variant.key
                and types[at] == FRESH
                and is_static(value.type)
            ):
                value = Value(PARTIAL, f"it depends on a run-time test in {place(self.template)}")
            if (tail := min((i for j, i in callee.tails if j == at), default=None)) is None:
                env.learn(arg, value)
            elif (tail, at) in callee.tails:
                env.unify(arg, goal.args[tail])
            else:
                env.learn(front := Var(), value._replace(type=element_of(value.type) or PARTIAL))
                env.unify(arg, make_list([front], goal.args[tail]))
        return True

    def _selects(self, sources: Sources) -> None:
        """A value picks code or static data, so it had better stay static."""
        for source in sources:
            if isinstance(source, int):
                self.variant.selectors.add(source)
            else:
                self.analysis.splits.add(source)


def _given(key: Indicator, at: int) -> str:
    return f"the pattern leaves argument {at + 1} of {key[0]}/{key[1]} to run time"


def _summary(variant: Variant) -> object:
    return (
        variant.result,
        variant.result_sources,
        variant.tails,
        variant.tests,
        len(variant.selectors),
    )


def _under(notes: list[Note], control: Control | None) -> None:
    if control is not None:
        for note in notes:
            note.control = max(note.control or Control.STATIC, control)


def _representatives(variant: Variant) -> list[Template]:
    """The clauses, but only the first few ground facts of a table, since the rest add nothing."""
    facts = 0
    return [
        template
        for template in variant.templates
        if template.literals or not template.rule.head.ground or (facts := facts + 1) <= 50
    ]


def _is_certain(alternative: Guarded, env: Environment) -> bool:
    """The guard is `var(X)` on a fresh variable, as in the checks of `phrase/3`."""
    tests = [form.goal for form in alternative.guard or () if isinstance(form, Literal)]
    tested = len(alternative.guard or ()) == len(tests) == 1 and arguments(tests[0], "var", 1)
    return bool(tested and env.value(tested[0]).type == FRESH)


def _is_worthwhile(forms: Forms, key: Indicator, types: list[Type]) -> bool:
    definition = library.definition(key) if forms.database.is_library(key) else None
    if definition is None or not definition.public:
        return True
    samples = tuple(
        NIL if t in (STATIC, PARTIAL) or element_of(t) else struct("f", Var()) if is_known(t)
        else Var()
        for t in types
    )  # fmt: skip
    return definition.worthwhile(samples, NOTHING_KNOWN)
