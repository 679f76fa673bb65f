"""Finds the predicates whose clauses must stay as they are, beyond those declared so."""

from __future__ import annotations

from collections.abc import Iterator

from lpe.program.builtins import home, is_protected
from lpe.program.clauses import Clause, Directive
from lpe.program.control import subgoals
from lpe.program.libraries import some_library_exports
from lpe.program.loading.bodies import split_rule
from lpe.program.loading.directives import parse_indicator, unqualified
from lpe.program.loading.running import names_reached, runs_in_place
from lpe.program.modules import Definition, Module, Modules
from lpe.program.opacity import CLEAR, Opaque
from lpe.syntax.reserved import NIL_FUNCTOR
from lpe.terms import (
    CONS,
    TRUE,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    arguments,
    indicator,
    subterms,
)

USER_HOOKS = {
    ("portray", 1),
    ("message_hook", 3),
    ("message_property", 2),
    ("exception", 3),
    ("file_search_path", 2),
    ("library_directory", 1),
    ("prolog_exception_hook", 4),
    ("prolog_file_type", 2),
    ("prolog_load_file", 2),
    ("prolog_list_goal", 1),
    ("expand_query", 4),
    ("expand_answer", 2),
    ("resource", 2),
    ("resource", 3),
}
"""Predicates of `user` that SWI-Prolog declares and calls."""

MODULE_HOOKS = {
    ("attr_unify_hook", 2),
    ("attr_portray_hook", 2),
    ("attribute_goals", 3),
    ("project_attributes", 2),
    ("opt_type", 3),
    ("opt_help", 2),
    ("opt_meta", 2),
    *[(name, arity) for name in ("term_expansion", "goal_expansion") for arity in (2, 4)],
}
"""Predicates that SWI-Prolog or library(main) looks for in any module."""

CHANGE_A_PREDICATE = {"abolish", "dynamic", "thread_local", "wrap_predicate"}
"""After a call of one of these, a predicate's clauses no longer say what it does."""
_DEFINE_A_PREDICATE = {"assert", "asserta", "assertz", "retractall", "chr_constraint", "persistent"}
_TAKE_HEADS = {"block", "html_meta", "table", "wrap_predicate"}
_COMPILED_INLINE = {("string", 1), ("rational", 1)}
"""A program may define these, but a call on a variable still runs SWI-Prolog's type test.
So unfolding a clause that names one could change which of the two it calls."""


def find_opaque(modules: Modules) -> None:
    """Adds to the `opaque` of each module that was read."""
    early = any(
        isinstance(item, Directive) and item.runs
        for module in modules.read.values()
        for item in module.items
    )
    ambiguous = {name for module in modules.read for name in _redefined(module, modules)}
    for module in modules.read.values():
        if not modules.loaded:
            _note_created(module, modules)
        for item in module.items:
            if isinstance(item, Clause):
                parts = _compounds(item.head, item.guard or TRUE, item.body)
                if why := unusual(item, parts):
                    module.mark(indicator(item.head), why)
                if ambiguous and not ambiguous.isdisjoint(_names(item)):
                    module.mark(indicator(item.head), Opaque.AMBIGUOUS)
                _note_changes(parts, module, modules, early)
            elif not item.declares:
                _note_changes(_compounds(item.term), module, modules, early)
            for key in _named(item) if isinstance(item, Directive) else ():
                if key in module.predicates:
                    module.mark(key, Opaque.NAMED)
    for module in modules.read.values():
        for key in filter(None, map(parse_indicator, module.exports)):
            if key not in module.imports and not modules.loaded:
                module.predicates.setdefault(key, [])
        for key, clauses in module.predicates.items():
            if key in MODULE_HOOKS or (key in USER_HOOKS and module.name == "user"):
                module.mark(key, Opaque.HOOK)
            elif key in _COMPILED_INLINE:
                module.mark(key, Opaque.REDEFINED)
            elif not clauses and key not in module.opaque:
                module.mark(key, Opaque.NO_CLAUSES)


def _redefined(module: str, modules: Modules) -> set[str]:
    found = (modules.find(module, key) for key in _COMPILED_INLINE)
    return {each.key[0] for each in found if each and each.origin != "system"}


def is_ambiguous(found: Definition, modules: Modules) -> bool:
    """For a predicate that lpe has not read: whether it is, or names, a redefined type test."""
    names = {name for clause in modules.clauses(found) or () for name in _names(clause)}
    names &= {name for name, _ in _COMPILED_INLINE}
    named = bool(names) and not names.isdisjoint(_redefined(found.module, modules))
    return named or found.key in _COMPILED_INLINE


def _note_created(module: Module, modules: Modules) -> None:
    """A predicate that a directive creates is dynamic, whatever clauses follow. The goal need not
    spell it out:

        :- maplist(retractall, [stock(_, _)]).
        stock(apple, 3).
    """
    to_come = {indicator(item.head) for item in module.items if isinstance(item, Clause)}

    def loaded(name: str) -> Iterator[Clause]:
        return (clause for clause in modules.named(name) if indicator(clause.head) not in to_come)

    for item in module.items:
        if isinstance(item, Clause):
            to_come.discard(indicator(item.head))
        elif to_come and runs_in_place(item):
            names = names_reached(item.term, loaded)
            for key in to_come if not _DEFINE_A_PREDICATE.isdisjoint(names) else ():
                if key[0] in names and key not in module.opaque:
                    module.mark(key, Opaque.CHANGED)


def unlisted_exports(module: Module) -> list[Indicator]:
    """The predicates that a directive of the module may export, and that would then hide a
    library's. A call of any other is left as it is anyway."""

    def named(name: str) -> Iterator[Clause]:
        return (c for key, own in module.predicates.items() if key[0] == name for c in own)

    hiding = [key for key in module.predicates if home(key) or some_library_exports(key)]
    directives = (item for item in module.items if isinstance(item, Directive) and item.runs)
    if not hiding or all("export" not in names_reached(item.term, named) for item in directives):
        return []
    return [key for key in hiding if key not in map(parse_indicator, module.exports)]


def _compounds(*terms: Term) -> list[Struct]:
    found = [term for term in terms if type(term) is Struct]
    for term in found:
        found += [arg for arg in term.args if type(arg) is Struct]
    return found


def _names(clause: Clause) -> Iterator[str]:
    """Atoms count too, as they may be closures."""
    for term in *clause.head.args, clause.guard or TRUE, clause.body:
        yield from (part.name for part in subterms(term) if isinstance(part, CallableTerm))


def uses_dict_functions(clause: Clause) -> bool:
    """As in `Point.x`."""
    parts = _compounds(clause.head, clause.guard or TRUE, clause.body)
    return any(term.name == "." and len(term.args) == 2 for term in parts)


def unusual(clause: Clause, parts: list[Struct] | None = None) -> Opaque:
    """Why the clause cannot be unfolded, whatever is declared."""
    parts = _compounds(clause.head, clause.guard or TRUE, clause.body) if parts is None else parts
    if any(term.name == NIL_FUNCTOR for term in parts):
        return Opaque.UNREADABLE
    goals = (goal for goal in subgoals(clause.body) if isinstance(goal, CallableTerm))
    return Opaque.DET if any(g.name == "$" and len(g.args) < 2 for g in goals) else CLEAR


def _note_changes(parts: list[Struct], module: Module, modules: Modules, early: bool) -> None:
    """Takes in the predicates that goals among the parts may change or define. Data counts too, as
    it may come to be called. If a directive runs `early`, even `retractall/1` may create one."""
    for goal in parts:
        changes = goal.name in CHANGE_A_PREDICATE
        if not changes and goal.name not in _DEFINE_A_PREDICATE:
            continue
        if not goal.args or indicator(goal) in module.predicates:
            continue
        for name, key in subjects(goal, module.name):
            owner = modules.read.get(name)
            if owner and key in owner.imports:
                source, original = owner.imports[key]
                if isinstance(source, str) and source in modules.read:
                    owner, key = modules.read[source], original
            if owner is None or is_protected(key) or key in owner.opaque:
                continue
            if key in owner.predicates:
                if changes or early:
                    owner.mark(key, Opaque.CHANGED)
            elif home(key) or some_library_exports(key) or key in modules.read["user"].predicates:
                owner.mark(key, Opaque.CHANGED)  # It hides the one that would be inherited.


def subjects(goal: CallableTerm, module: str) -> Iterator[tuple[str, Indicator]]:
    """The predicates that a goal such as `dynamic/1` or `assertz/1` is seen to be about."""
    first = Struct("/", goal.args) if indicator(goal) == ("abolish", 2) else goal.args[0]
    stack = [(first, module)]
    by_head = goal.name not in ("abolish", "dynamic", "thread_local")
    while stack:
        spec, owner = unqualified(*stack.pop())
        spec, owner = unqualified(split_rule(spec)[0], owner)
        if pair := arguments(spec, ",", 2) or arguments(spec, CONS, 2):
            stack += [(part, owner) for part in pair]
        elif pair := arguments(spec, "as", 2):
            stack.append((pair[0], owner))
        elif key := parse_indicator(spec):
            yield owner, key
        elif by_head and isinstance(spec, CallableTerm):
            yield owner, indicator(spec)


def _named(item: Directive) -> list[Indicator]:
    """The predicates that a directive may treat specially, as `lattice(max/3)` in a table."""
    goal = item.goal
    if not isinstance(goal, CallableTerm) or not (item.runs or item.declares):
        return []
    keys = [key for term in subterms(goal) if (key := parse_indicator(term))]
    if goal.name in _TAKE_HEADS and not item.declares:
        keys += [indicator(term) for term in subterms(goal) if isinstance(term, CallableTerm)]
    return [key for key in keys if key not in item.declares]
