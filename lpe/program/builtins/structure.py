"""Evaluators for the built-ins that take terms apart, build them and copy them."""

from __future__ import annotations

from functools import partial

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import (
    LONGEST_PATTERN,
    Args,
    disjoin,
    equal,
    fresh_variables,
    guarded,
    has_kind,
    if_then_else,
    is_unbound,
    proper_list,
)
from lpe.program.knowledge import ATOM, ATOMIC, EMPTY_LIST, INTEGER, UNBOUND, Knowledge
from lpe.syntax.reserved import RESERVED
from lpe.terms import (
    FAIL,
    NIL,
    Atom,
    Constant,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    conjoin,
    list_items,
    make_list,
    struct,
    substitute,
    subterms,
    variables,
)


def _is_plain_compound(term: Term) -> bool:
    """`f()` raises in the ISO built-ins, and a name `[]` may be either of two symbols."""
    return type(term) is Struct and bool(term.args) and term.name != NIL.name


def _build(name: Term, args: list[Term]) -> Term | None:
    if type(name) is Atom and name.name != NIL.name:
        return Struct(name.name, tuple(args))
    return None


def _built(call: Struct, term: Term, value: Term | None, knowledge: Knowledge) -> Term | None:
    if value is None:
        return None
    answer = equal(term, value)
    return answer if is_unbound(term, knowledge) else guarded(answer, call)


def _functor(args: Args, knowledge: Knowledge) -> Term | None:
    term, name, arity = args
    if type(term) is Struct:
        if not _is_plain_compound(term):
            return None
        return conjoin([equal(name, Atom(term.name)), equal(arity, Int(len(term.args)))])
    if has_kind(term, ATOMIC, knowledge):
        return conjoin([equal(name, term), equal(arity, Int(0))])
    if type(arity) is not Int or not 0 <= arity.value <= LONGEST_PATTERN:
        return None
    if arity.value == 0:
        value: Term | None = name if isinstance(name, Constant) else None
    else:
        value = _build(name, fresh_variables(arity.value))
    return _built(Struct("functor", args), term, value, knowledge)


def _functor4(args: Args, knowledge: Knowledge) -> Term | None:
    """The form that library(terms) uses, which also takes `f()`."""
    term, name, arity, kind = args
    if type(term) is Struct and is_unbound(kind, knowledge) and kind not in variables(*args[:3]):
        answer = _compound_name_arity(args[:3], knowledge)
        return answer and conjoin([equal(kind, Atom("compound")), answer])
    if kind is Atom("compound") and is_unbound(term, knowledge) and type(arity) is Int:
        return _compound_name_arity((term, name, arity), knowledge)
    return None


def _arg(args: Args, knowledge: Knowledge) -> Term | None:
    index, term, value = args
    if type(term) is not Struct:
        return None
    if type(index) is Int and 0 <= index.value < 2**63:
        return (
            equal(value, term.args[index.value - 1]) if 0 < index.value <= len(term.args) else FAIL
        )
    if type(index) is not Var or len(term.args) > LONGEST_PATTERN:
        return None
    if index in variables(term, value):
        return None
    numbered = enumerate(term.args, 1)
    rows = disjoin([conjoin([equal(index, Int(i)), equal(value, arg)]) for i, arg in numbered])
    if knowledge.is_fresh(index):
        return rows
    if not term.ground or not knowledge.kind(index) & (INTEGER | UNBOUND):
        return None
    # A table of code has parts of several forms. One of data is quicker as it is.
    if len({part.name for arg in term.args for part in subterms(arg) if type(part) is Struct}) < 2:
        return None
    is_index = if_then_else(
        struct("integer", index), struct(">", index, Int(0)), struct("var", index)
    )
    return conjoin([guarded(is_index, Struct("arg", args)), rows])


def _univ(args: Args, knowledge: Knowledge) -> Term | None:
    term, parts = args
    call = Struct("=..", args)
    if type(term) is Struct:
        if not _is_plain_compound(term):
            return None
        return _listed(call, parts, make_list([Atom(term.name), *term.args]), knowledge)
    if has_kind(term, ATOMIC, knowledge):
        return _listed(call, parts, make_list([term]), knowledge)
    items = proper_list(parts)
    if not items:
        return None
    name, *rest = items
    value = _build(name, rest) if rest else name if isinstance(name, Constant) else None
    return _built(call, term, value, knowledge)


def _listed(call: Struct, output: Term, value: Term, knowledge: Knowledge) -> Term | None:
    """The answer of a call whose output must be a list, of anything. In `a =.. [T|T]` it is
    one no longer when its tail is reached."""
    answer, (items, tail) = equal(output, value), list_items(output)
    listed = has_kind(tail, EMPTY_LIST | UNBOUND, knowledge)
    if items and type(tail) is Var:
        listed &= knowledge.is_fresh(tail) and tail not in variables(value, *items)
    return answer if listed else guarded(answer, call)


def _compound_name_arity(args: Args, knowledge: Knowledge) -> Term | None:
    term, name, arity = args
    if type(term) is Struct and term.name != NIL.name:
        return conjoin([equal(name, Atom(term.name)), equal(arity, Int(len(term.args)))])
    if type(term) is not Var or type(arity) is not Int or not 0 <= arity.value <= LONGEST_PATTERN:
        return None
    value = _build(name, fresh_variables(arity.value))
    return _built(Struct("compound_name_arity", args), term, value, knowledge)


def _compound_name_arguments(args: Args, knowledge: Knowledge) -> Term | None:
    term, name, parts = args
    call = Struct("compound_name_arguments", args)
    if type(term) is Struct and term.name != NIL.name:
        answer = conjoin([equal(name, Atom(term.name)), equal(parts, make_list(term.args))])
        plain = proper_list(parts) is not None or (
            parts is not name and is_unbound(parts, knowledge)
        )
        return (
            answer if plain and has_kind(name, ATOM | UNBOUND, knowledge) else guarded(answer, call)
        )
    items = proper_list(parts)
    if type(term) is not Var or items is None:
        return None
    return _built(call, term, _build(name, items), knowledge)


def _variables_at_run_time(term: Term, knowledge: Knowledge) -> list[Var] | None:
    """The variables that the term is certain to have: it has no others."""
    found = [var for var in variables(term) if not has_kind(var, ATOMIC, knowledge)]
    return found if all(map(knowledge.is_fresh, found)) else None


def _copy_term(name: str, args: Args, knowledge: Knowledge) -> Term | None:
    """Of a template with run-time values in it, only those are left to be copied."""
    copies = {v: Var(v.name) for v in variables(args[0]) if not has_kind(v, ATOMIC, knowledge)}
    result = equal(args[1], substitute(args[0], copies))
    unknown = Struct("v", tuple(var for var in copies if not knowledge.is_fresh(var)))
    if not unknown.args:
        return result
    if len(unknown.args) == len(copies):
        return None
    return conjoin([Struct(RESERVED + name, (unknown, substitute(unknown, copies))), result])


def _term_variables(args: Args, knowledge: Knowledge) -> Term | None:
    found = _variables_at_run_time(args[0], knowledge)
    if found is None:
        return None
    return _listed(Struct("term_variables", args), args[1], make_list(found), knowledge)


EVALUATORS: dict[Indicator, Evaluator] = {
    ("functor", 3): _functor,
    ("functor", 4): _functor4,
    ("arg", 3): _arg,
    ("=..", 2): _univ,
    ("compound_name_arity", 3): _compound_name_arity,
    ("compound_name_arguments", 3): _compound_name_arguments,
    ("copy_term", 2): partial(_copy_term, "copy_term"),
    ("copy_term_nat", 2): partial(_copy_term, "copy_term_nat"),
    ("term_variables", 2): _term_variables,
}
