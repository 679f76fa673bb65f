"""The binding times of calls that have no clauses to analyse: built-ins, and opaque predicates."""

from __future__ import annotations

from lpe.offline.annotations import Action, BindingTime, Note, Sources, place
from lpe.offline.environment import AbstractValue, Environment, control_of, reason_of, sources_of
from lpe.offline.forms import Forms
from lpe.offline.types import (
    DYNAMIC,
    FRESH,
    PARTIAL,
    STATIC,
    Type,
    element_of,
    is_known,
    is_static,
    leaves_of,
    list_of,
    needs_run_time,
)
from lpe.program import library
from lpe.program.analysis.effects import is_volatile
from lpe.terms import CallableTerm, indicator, variables

_COLLECTORS = ("findall", "bagof", "setof", "aggregate_all")
_CALCULATING = ("is", "succ", "plus", "atom_concat", "string_concat", "atomic_list_concat")
_COMPARISONS = ("==", "\\==", "\\=")


def primitive(forms: Forms, note: Note, goal: CallableTerm, env: Environment) -> Sources:
    """Annotates the call, and records its results. For an index, gives the sources."""
    values = [env.value(arg) for arg in goal.args]
    types = [value.type for value in values]
    key = indicator(goal)
    builtin = forms.database.builtin(key)
    name = library.plain_name(goal.name) if builtin else ""
    why, sources = reason_of(values), sources_of(values)

    calculates = name in _CALCULATING or (name in ("functor", "=..") and types[0] == FRESH)

    def finish(action: Action, control: BindingTime, result: Type | None = None) -> None:
        """`result` is the type of the variables that were fresh."""
        note.action, note.why = action, why if action == "keep" else ""
        env.test(control)
        if result is not None and (builtin is None or builtin.binds):
            for var in variables(env.resolve(goal)):
                old = env.value(var)
                if result == STATIC or FRESH in leaves_of(old.type):
                    env.learn(var, AbstractValue(result, why, sources, calculates))

    def give(at: int, type_: Type) -> None:
        env.match(goal.args[at], AbstractValue(type_, why, sources))

    if name == "is" and is_volatile(goal):
        why = f"its value changes from one run to the next ({place(note.template)})"
        finish("keep", BindingTime.DYNAMIC, DYNAMIC)
    elif not forms.purity.is_pure(goal):
        kept = forms.database.why_kept(key)
        cause = f"is {kept}" if kept else "may have effects, or call what is not known"
        why = f"{library.plain_name(goal.name)}/{key[1]} {cause} ({place(note.template)})"
        finish("keep", BindingTime.DYNAMIC, DYNAMIC)
    elif (name, key[1]) == ("length", 2) and not is_static(types[0]) and _sized(*types):
        finish("keep" if DYNAMIC in types else "evaluate", max(map(control_of, types)))
        give(0, list_of(FRESH))
        give(1, STATIC)
    elif builtin and builtin.selects and key[1] == 3 and is_known(types[0]):
        finish("keep" if types[1] == DYNAMIC else "evaluate", control_of(types[0]))
        give(2, _part(types[1]) if types[0] != PARTIAL or types[1] == DYNAMIC else PARTIAL)
        return values[0].sources if is_known(types[1]) else frozenset()
    elif not any(map(needs_run_time, types)):
        if name in _COLLECTORS:
            finish("evaluate", BindingTime.STATIC)
            give(key[1] - 1, STATIC)
        else:
            builds = name in ("functor", "=..", "copy_term") and not is_static(types[0])
            finish("evaluate", BindingTime.STATIC, PARTIAL if builds else STATIC)
    elif name == "is" and is_static(types[1]):
        finish("evaluate", control_of(types[0]), STATIC)
    elif builtin and (builtin.shallow or name in _COMPARISONS) and DYNAMIC not in types:
        finish("evaluate", max(map(control_of, types)))
    elif name == "memberchk" and (element := element_of(types[1])) and is_known(types[0]):
        finish("evaluate", BindingTime.STATIC)
        give(0, element)
    elif name in ("functor", "=..") and any(map(is_known, types[:2])):
        finish("evaluate", control_of(types[0]), PARTIAL if is_known(types[0]) else types[0])
        give(0, PARTIAL)
    elif any(DYNAMIC in leaves_of(env.value(var).type) for var in variables(env.resolve(goal))):
        finish("keep", BindingTime.DYNAMIC, DYNAMIC)
    else:
        finish("evaluate", BindingTime.PARTIAL, PARTIAL)
    return frozenset()


def _sized(items: Type, length: Type) -> bool:
    return is_static(length) or element_of(items) is not None


def _part(whole: Type) -> Type:
    return element_of(whole) or (whole if whole in (DYNAMIC, FRESH) else PARTIAL)
