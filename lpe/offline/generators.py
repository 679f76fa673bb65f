"""Compiles annotated predicates into generators: Prolog that emits their residual code when run.

A variant becomes a table with a row for each clause: the head's arguments, the clause's number, and
the generators of its guard and of the rest. `runtime/` has the predicates that they call.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from lpe.offline.annotations import Annotations, BindingTime, Note, Point, PredicateVariant
from lpe.offline.forms import Fork, Form, Guarded, Literal, Template, literals_in
from lpe.offline.hazards import Survey
from lpe.offline.termination import recursions
from lpe.offline.types import DYNAMIC, Type, as_term, leaves_of
from lpe.program import builtins, library
from lpe.program.calls import within
from lpe.program.clauses import Clause
from lpe.program.goals import MOST_ARGUMENTS
from lpe.program.hazards import Hazards
from lpe.syntax.reserved import is_hidden
from lpe.terms import (
    CUT,
    FAIL,
    NIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    conjoin,
    indicator,
    make_list,
    most_general,
    struct,
    variables,
)

MOST_CLAUSES = 100
"""A larger predicate is evaluated, or else left to SWI-Prolog's indexing."""

_ARITHMETIC = {(name, 2) for name in ("is", "<", ">", "=<", ">=", "=:=", "=\\=")}
_DEAD, _GIVE_UP = Atom("dead"), Atom("give_up")


def can_compile(variant: PredicateVariant) -> bool:
    return len(variant.templates) <= MOST_CLAUSES


class Generators:
    """Compiles the variants whose `table` has been asked for, and those that they call. The
    `careful` generators are those of the clauses in which mutable terms are hidden."""

    def __init__(self, annotations: Annotations, survey: Survey, careful: bool = False) -> None:
        self.annotations = annotations
        self.survey = survey
        self.careful = careful
        self.forms = annotations.forms
        self.database = annotations.forms.database
        self.variants: list[PredicateVariant] = []
        self._asked: set[PredicateVariant] = set()
        self._recursive = {variant for group in recursions(annotations) for variant in group}

    @property
    def kind(self) -> Atom:
        return Atom("careful" if self.careful else "plain")

    def table(self, variant: PredicateVariant, args: Iterable[Term]) -> CallableTerm:
        if variant not in self._asked:
            self._asked.add(variant)
            self.variants.append(variant)
        name = f"{library.plain_name(variant.key[0])} {variant.number}"
        return struct(f"careful {name}" if self.careful else name, *args)

    def entry(self) -> CallableTerm:
        root = self.annotations.roots[0]
        goal = most_general(root.key)
        return struct("entry", self.kind, goal, self.table(root, goal.args))

    def clauses(self) -> list[Clause | str]:
        items: list[Clause | str] = []
        for variant in self.variants:  # It grows as the calls are compiled.
            compilers = [_ClauseCompiler(self, variant, each) for each in variant.templates]
            items += [variant.shown(), *(compiler.row() for compiler in compilers)]
            items += [clause for compiler in compilers for clause in compiler.bodies]
        return items

    def descriptions(self) -> list[CallableTerm]:
        """What memoising needs to know of each variant, and how to leave a call of it as it is."""
        rows = []
        for variant in self.variants:
            args = [Var() for _ in variant.pattern]
            table = self.table(variant, args)
            bounded = make_list(Int(at + 1) for at in variant.bounded)
            name, types = Atom(library.plain_name(variant.key[0])), map(type_term, variant.filter)
            watch = bounded if variant.watched else Atom("all")
            rows.append(struct("variant", table, name, make_list(types), watch))
            pairs = zip(args, variant.result or (), strict=False)
            rows += [struct("dynamic_result", table, arg) for arg, t in pairs if t == DYNAMIC]
            if self.survey.hazards.wakeups:
                original = self._in_public(struct(variant.key[0], *args))
                generator = struct("keep_unknown", original) if original else _GIVE_UP
                rows.append(struct("original", table, generator))
        return rows

    def call(self, goal: CallableTerm, callee: PredicateVariant, action: str) -> Term:
        """The generator for a call of a predicate that has clauses."""
        public = not goal.name.startswith(builtins.RESERVED)
        if public and (action == "keep" or not can_compile(callee)):
            otherwise = self._keep(goal)
        elif action == "memo":
            otherwise = struct("shared" if callee.shared else "memo", self.table(callee, goal.args))
        else:
            otherwise = self._unfold(goal, callee)
        known = all(DYNAMIC not in leaves_of(type_) for type_ in callee.pattern)
        if public and known and action != "keep" and self.forms.purity.is_pure(goal):
            return struct("evaluate", goal, otherwise)
        return otherwise

    def _unfold(self, goal: CallableTerm, callee: PredicateVariant) -> Term:
        table, mode = self.table(callee, goal.args), self.mode(callee.key)
        cutting = [Int(each.rule.number) for each in callee.templates if each.cuts]
        if cutting:
            unfold = struct("unfold_or_memo", table, mode, make_list(cutting))
        else:
            unfold = struct("unfold", table, mode)
        if not callee.measure:
            return struct("shallow", table, unfold) if callee in self._recursive else unfold
        return struct("shrinking", make_list(goal.args[at] for at in callee.measure), unfold)

    def mode(self, point: Point) -> Atom:
        return Atom("split" if point in self.annotations.splits else "join")

    def primitive(self, goal: CallableTerm) -> Term:
        """The generator for a call that has no clauses to unfold."""
        builtin = self.database.builtin(indicator(goal))
        pure = goal is not CUT and self.forms.purity.is_pure(goal)
        if (public := self._in_public(goal)) is None:
            return _GIVE_UP
        if public is not goal and public.name == ":":
            return self._keep(public)
        goal, key = public, indicator(public)
        if is_hidden(goal) and (library.plain_name(goal.name), key[1]) == ("=", 2):
            return struct("in_place", goal)
        if goal is TRUE or goal is FAIL:
            return _DEAD if goal is FAIL else TRUE
        if key == ("=", 2):
            return Struct("unify", goal.args)
        if builtin is not None and key in ((".", 3), ("get_dict", 3)):
            whole, name = goal.args[:2] if key[0] == "." else goal.args[1::-1]
            return struct("in_dict", whole, name, goal.args[2], self._keep(goal))
        if builtin is not None and not builtin.succeeds:
            return struct("then", self._keep(goal), _DEAD)
        if builtin is None or builtin.meta or not pure:
            return struct("evaluate", goal, struct("keep", goal)) if pure else self._keep(goal)
        if key in _ARITHMETIC:
            return struct("arithmetic", goal)
        return struct("type_test" if builtin.shallow and key[1] == 1 else "builtin", goal)

    def _in_public(self, goal: CallableTerm) -> CallableTerm | None:
        """The goal under the name that SWI-Prolog has for it. None for a helper of lpe's own."""
        if not goal.name.startswith(builtins.RESERVED):
            return goal
        if (name := library.public_name(indicator(goal))) is None:
            return None
        public, key = struct(name, *goal.args), (name, len(goal.args))
        taken = key in self.database.program.replaceable or key in self.database.declared
        return within("system", public) if taken else public

    def _keep(self, goal: CallableTerm) -> Term:
        hazards = hazard_names(self.survey.hazards_of(goal))
        return struct("keep", goal) if hazards is NIL else struct("keep_hazardous", goal, hazards)

    def dispatch(self, keys: Iterable[Indicator]) -> list[CallableTerm]:
        """The generator for each goal that a static closure may come to: a predicate of the
        program, or one of these built-ins."""
        rows = []
        for key in dict.fromkeys([*self.annotations.general, *keys]):
            goal = most_general(key)
            variant = self.annotations.general.get(key)
            if key[0] == "call" and goal.args:
                generator: Term = struct("solve", goal.args[0], make_list(goal.args[1:]))
            elif variant is None or not can_compile(variant):
                generator = self.primitive(goal)
            else:
                loops = variant.loops and variant.selection == BindingTime.DYNAMIC
                call = self.call(goal, variant, "memo" if loops else "unfold")
                generator = struct("shallow", self.table(variant, goal.args), call)
            if generator != struct("keep", goal):
                rows.append(struct("generator", goal, self.kind, generator))
        return rows


class _ClauseCompiler:
    def __init__(
        self, generators: Generators, variant: PredicateVariant, template: Template
    ) -> None:
        self.generators = generators
        self.variant = variant
        self.template = template
        self.bodies: list[Clause] = []
        self.uses = _uses([template.rule.head, *(literal.goal for literal in template.literals)])

    def row(self) -> Clause:
        rule = self.template.rule
        args = (*rule.head.args, Int(rule.number), *self._alternative(self.template.body, False))
        return Clause(self.generators.table(self.variant, args), TRUE)

    def _alternative(self, alternative: Guarded, soft: bool) -> tuple[Term, Term]:
        if alternative.guard is None:
            return Atom("none"), self._closure(alternative.rest)
        guard = self._closure(alternative.guard)
        return struct("soft", guard) if soft else guard, self._closure(alternative.rest)

    def _closure(self, forms: list[Form]) -> Term:
        """One goal that generates the forms."""
        goals = [self._form(form) for form in forms]
        if len(goals) < 2:
            return conjoin(goals)
        name = self.generators.table(self.variant, ()).name
        place = f"{self.template.rule.number}.{len(self.bodies) + 1}"
        shared = self._shared(forms)
        args: Sequence[Term] = shared if len(shared) <= MOST_ARGUMENTS else [make_list(shared)]
        head = struct(f"{name}.{place}", *args)
        self.bodies.append(Clause(head, conjoin(goals)))
        return head

    def _shared(self, forms: list[Form]) -> list[Var]:
        """The variables that the rest of the clause has too."""
        inside = _uses(literal.goal for literal in literals_in(forms))
        return [var for var, count in inside.items() if count < self.uses[var]]

    def _form(self, form: Form) -> Term:
        if isinstance(form, Literal):
            return self._literal(form.goal, self.variant.notes.get(form))
        return self._choice(form)

    def _choice(self, choice: Fork) -> Term:
        alternatives = [
            Struct("alt", self._alternative(a, choice.soft)) for a in choice.alternatives
        ]
        live, mode = make_list(self._shared([choice])), self.generators.mode(choice)
        return struct("choose", make_list(alternatives), live, mode)

    def _literal(self, goal: CallableTerm, note: Note | None) -> Term:
        generators, callee = self.generators, note and note.callee
        if goal.name != "call" or not goal.args:
            if note and callee:
                return generators.call(goal, callee, note.action)
            return generators.primitive(goal)
        closure, *extra = goal.args
        if not note or not callee:
            return struct("solve", closure, make_list(extra))
        own = [Var() for _ in range(callee.key[1] - len(extra))]
        call = generators.call(struct(callee.key[0], *own, *extra), callee, note.action)
        return struct("expecting", struct(callee.key[0], *own), call, closure, make_list(extra))


def _uses(goals: Iterable[Term]) -> Counter[Var]:
    """In how many of the goals each variable is."""
    return Counter(var for goal in goals for var in variables(goal))


def hazard_names(hazards: Hazards) -> Term:
    found = {"mutation": hazards.changes_terms, "wakeups": hazards.wakeups}
    return make_list(Atom(name) for name in found if found[name])


def type_term(type_: Type) -> Term:
    """A binding type as the generating extension has it, where no shape can be taken for a type."""
    if type_.kind != "shape":
        return struct(type_.kind, *map(type_term, type_.args))
    shape = struct(type_.name, *map(type_term, type_.args)) if type_.args else as_term(type_)
    return struct("shape", shape)
