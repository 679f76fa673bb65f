"""One step of binding-time analysis: the walk through one clause of one variant."""

from __future__ import annotations

from collections import Counter
from typing import Protocol

from lpe.offline.annotations import (
    BindingTime,
    Branch,
    Note,
    Point,
    PredicateVariant,
    Sources,
    place,
)
from lpe.offline.environment import AbstractValue, Branching, Environment, reason_of
from lpe.offline.forms import Fork, Form, Forms, Guarded, Literal, Template
from lpe.offline.primitives import primitive
from lpe.offline.selection import has_inputs
from lpe.offline.size_change import arcs
from lpe.offline.types import (
    DYNAMIC,
    FRESH,
    PARTIAL,
    STATIC,
    Type,
    element_of,
    is_known,
    is_static,
    needs_run_time,
)
from lpe.program import library
from lpe.program.knowledge import NOTHING_KNOWN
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


class Fixpoint(Protocol):
    """What the walk asks of the analysis of the whole program, and tells it."""

    forms: Forms
    splits: set[Point]
    calls_any: bool
    """Some closure is static, and the analysis cannot name it."""

    def variant(self, key: Indicator, values: list[AbstractValue]) -> PredicateVariant: ...


class ClauseWalk:
    def __init__(self, analysis: Fixpoint, variant: PredicateVariant, template: Template) -> None:
        self.analysis = analysis
        self.forms = analysis.forms
        self.variant = variant
        self.template = template
        self.env = Environment()
        self.notes: list[Note] = []
        self.guard = BindingTime.STATIC
        self.locals: dict[Var, Type] = {}

    def run(self) -> bool:
        """False if the clause never returns."""
        variant, head, env = self.variant, self.template.rule.head, self.env
        for at, (arg, type_) in enumerate(zip(head.args, variant.pattern, strict=True)):
            env.match(arg, AbstractValue(type_, variant.why[at], frozenset({at})))
        guard, rest = self.template.body
        returns = self._body(guard or [], env)
        self.guard = env.tests
        returns = returns and self._body(rest, env)
        for var in variables(head, self.template.rule.body):
            variant.variables[var] = self.locals.get(var) or env.value(var).type
        return returns

    def tails(self) -> set[tuple[int, int]]:
        """The difference lists among the results: (1, 2) in `emit(X, [X|T], T)`."""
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

    def results(self, tails: set[tuple[int, int]]) -> list[AbstractValue]:
        """For a difference list, the value of its front."""
        env = self.env.branch()
        args = [env.resolve(arg) for arg in self.template.rule.head.args]
        for j in dict(tails):
            args[j] = make_list(list_items(args[j])[0])
        # After `same(X, X)`, neither result is fresh: binding one binds the other, unseen.
        uses = Counter(var for arg in args for var in variables(arg) if var not in env.values)
        env.values |= {var: AbstractValue(PARTIAL) for var, count in uses.items() if count > 1}
        return [(self.env if type(arg) is Var else env).value(arg) for arg in args]

    def _body(self, forms: list[Form], env: Environment) -> bool:
        return all(
            self._choice(form, env) if isinstance(form, Fork) else self._literal(form, env)
            for form in forms
        )

    def _choice(self, choice: Fork, env: Environment) -> bool:
        first, changed = len(self.notes), variables(env.resolve(choice.term))
        exits, branches, control = [], [], BindingTime.STATIC
        for number, alternative in enumerate(choice.alternatives):
            start, branch = len(self.notes), env.branch()
            branches.append(branch)
            returns = self._body(alternative.guard or [], branch)
            decided = alternative.guard is not None and branch.tests != BindingTime.DYNAMIC
            if alternative.guard is not None:
                control = max(control, branch.tests)
            elif choice.alternatives[0].guard is None and has_inputs(self.variant):
                control = BindingTime.DYNAMIC
            if returns and self._body(alternative.rest, branch):
                exits.append(branch)
            put_in(self.notes[start:], Branch(choice, number, decided))
            if _is_certain(alternative, env):
                break
        put_under(self.notes[first:], control)
        env.test(max(control, *(branch.tests for branch in branches)))
        for var in changed:
            types = [t for branch in branches if (t := branch.value(var).type) != FRESH]
            if len(types) == 1:
                self.locals.setdefault(var, types[0])
        why = f"it depends on a run-time test in {place(self.template)}"
        how = Branching(choice, choice in self.analysis.splits, why)
        if exits:
            env.merge(exits, changed, how if control == BindingTime.DYNAMIC else Branching())
        return bool(exits)

    def _literal(self, literal: Literal, env: Environment) -> bool:
        goal = literal.goal
        note = Note(self.template, literal, tuple(env.value(arg).type for arg in goal.args))
        self.variant.notes[literal] = note
        self.notes.append(note)
        if goal is CUT:
            return True
        if sides := arguments(goal, "=", 2):
            before, env.tests = env.tests, BindingTime.STATIC
            env.unify(*sides)
            env.open(self.template.rule.head, *sides)
            if env.tests == BindingTime.DYNAMIC:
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

    def _unnamed(self, note: Note, closure: AbstractValue, env: Environment) -> bool:
        known = is_known(closure.type)
        self.analysis.calls_any |= known
        note.action, note.why = ("unfold", "") if known else ("keep", closure.why)
        env.test(BindingTime.DYNAMIC)
        why = f"it comes from a meta-call in {place(self.template)}"
        for var in variables(env.resolve(note.literal.goal)):
            if var not in env.values:
                env.learn(var, AbstractValue(PARTIAL if known else DYNAMIC, why))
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
        note.head = tuple(map(env.spelt, self.template.rule.head.args))
        note.call = tuple(map(env.spelt, goal.args))
        note.arcs = arcs(note.head, self.variant.pattern, note.call, env)
        for i, j, change in note.arcs:
            # `rev(T, [H|Acc])` is taken as rev(_, d). Else [d|d], [d, d|d]... each get a variant.
            grows = (i, change, key) == (j, ">", self.variant.key)
            if grows and self.variant.pattern[i] == DYNAMIC:
                values[j] = values[j]._replace(type=DYNAMIC)
        callee = note.callee = self.analysis.variant(key, values)
        note.action = "evaluate" if static else "unfold"
        for at in sorted(callee.selectors):
            self._selects(values[at].sources)
        if after_split := any(self.analysis.splits & value.sources for value in values):
            note.control = BindingTime.DYNAMIC
        env.test(callee.tests)
        if callee.result is None:
            return False
        for at, arg in enumerate(goal.args):
            sources = frozenset[int | Point]().union(
                *(values[s].sources if type(s) is int else {s} for s in callee.result_sources[at])
            )
            value = AbstractValue(callee.result[at], callee.result_why[at], sources)
            if (
                after_split
                and callee.key == self.variant.key
                and types[at] == FRESH
                and is_static(value.type)
            ):
                value = AbstractValue(
                    PARTIAL, f"it depends on a run-time test in {place(self.template)}"
                )
            if (tail := min((i for j, i in callee.tails if j == at), default=None)) is None:
                env.learn(arg, value)
            elif (tail, at) in callee.tails:
                env.unify(arg, goal.args[tail])
            else:
                env.learn(front := Var(), value._replace(type=element_of(value.type) or PARTIAL))
                env.unify(arg, make_list([front], goal.args[tail]))
        return True

    def _selects(self, sources: Sources) -> None:
        """A value picks code or static data, as `PC` does in `nth0(PC, Code, Instruction)`. So its
        arguments are never made dynamic, and the branchings that it came through are split."""
        for source in sources:
            if isinstance(source, int):
                self.variant.selectors.add(source)
            else:
                self.analysis.splits.add(source)


def put_under(notes: list[Note], control: BindingTime | None) -> None:
    if control is not None:
        for note in notes:
            note.control = max(note.control or BindingTime.STATIC, control)


def put_in(notes: list[Note], branch: Branch) -> None:
    for note in notes:
        note.branches = branch, *note.branches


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
