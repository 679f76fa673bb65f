"""Binding types: how much of a term is known while specialising.

`s` is ground, `d` is unknown, and `f` is a fresh variable, which is how results start. `list(T)`
has a known length, and any other term has that shape. `p` is known in part, by an amount that the
analysis cannot tell: the goals of an interpreter, or what the branches of a run-time test agree on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

from lpe.errors import LpeError
from lpe.syntax import write_term
from lpe.terms import CONS, NIL, Atom, Struct, Term, Var, list_items, make_list, struct, variables

DEPTH = 3
"""How deep a shape is followed. Below that, what is known counts as `p`."""


class Type(NamedTuple):
    kind: str
    name: str = ""
    args: tuple[Type, ...] = ()

    def __str__(self) -> str:
        return write_term(as_term(self))


STATIC, DYNAMIC, PARTIAL, FRESH = map(Type, "sdpf")
EMPTY = Type("shape", NIL.name)
Pattern = tuple[Type, ...]


def list_of(element: Type) -> Type:
    return STATIC if is_static(element) else Type("list", args=(element,))


def leaves_of(type_: Type) -> Iterator[Type]:
    if type_.kind in ("list", "shape"):
        for arg in type_.args:
            yield from leaves_of(arg)
    else:
        yield type_


def is_static(type_: Type) -> bool:
    return all(leaf == STATIC for leaf in leaves_of(type_))


def is_known(type_: Type) -> bool:
    """Whether the outermost symbol is, or may be, known."""
    return type_.kind not in ("d", "f")


def needs_run_time(type_: Type) -> bool:
    return any(leaf in (DYNAMIC, PARTIAL) for leaf in leaves_of(type_))


def is_cell(type_: Type) -> bool:
    return type_.name == CONS and len(type_.args) == 2


def element_of(type_: Type) -> Type | None:
    """The type of the elements, if the type stands for lists of known length."""
    if is_static(type_):
        return STATIC
    if type_.kind == "list":
        return type_.args[0]
    if not is_cell(type_):
        return None
    head, tail = type_.args
    if tail == EMPTY:
        return head
    rest = element_of(tail)
    return rest and join(head, rest)


def parts_of(type_: Type, name: str, arity: int) -> Pattern:
    """The types of the arguments of a term of this type that turns out to have this symbol."""
    if type_.kind == "shape" and (type_.name, len(type_.args)) == (name, arity):
        return type_.args
    if type_.kind == "list" and (name, arity) == (CONS, 2):
        return type_.args[0], type_
    if type_.kind in ("list", "shape"):
        type_ = STATIC if is_static(type_) else PARTIAL
    return (type_,) * arity


def join(a: Type, b: Type) -> Type:
    """Covers both, when static data decides which of them it is."""
    if a == b:
        return a
    if DYNAMIC in (a, b):
        return DYNAMIC
    if is_static(a) and is_static(b):
        return STATIC
    if {a.kind, b.kind} & {"p", "f"}:
        return PARTIAL
    left, right = element_of(a), element_of(b)
    if left and right:
        return list_of(right if a == EMPTY else left if b == EMPTY else join(left, right))
    return _by_parts(a, b, join) or PARTIAL


def join_at_run_time(a: Type, b: Type) -> Type:
    """Covers both, when a run-time test decides. Only what they agree on stays known."""
    if a.kind == b.kind == "shape":
        if (a.name, len(a.args)) == (b.name, len(b.args)):
            return a._replace(args=tuple(map(join_at_run_time, a.args, b.args)))
        cases = is_static(a) and is_static(b) and not (is_cell(a) or is_cell(b))
        return PARTIAL if cases else DYNAMIC
    if a != b and FRESH in (a, b):
        return DYNAMIC
    return PARTIAL if is_static(a) and is_static(b) else join(a, b)


def meet(a: Type, b: Type) -> Type:
    """What is known after terms of the two types have been unified."""
    if a == b or b == FRESH:
        return a
    if a == FRESH:
        return b
    if is_static(a) or is_static(b):
        return a if is_static(a) and (a != STATIC or not is_static(b)) else b
    if a.kind == "shape" or b.kind == "shape":
        shape, other = (a, b) if a.kind == "shape" else (b, a)
        parts = parts_of(other, shape.name, len(shape.args))
        return shape._replace(args=tuple(map(meet, shape.args, parts)))
    if a.kind == "list" or b.kind == "list":
        return list_of(meet(*(t.args[0] if t.kind == "list" else t for t in (a, b))))
    return PARTIAL


def _by_parts(a: Type, b: Type, combine: Callable[[Type, Type], Type]) -> Type | None:
    shape, other = (b, a) if a.kind != "shape" or is_static(a) else (a, b)
    alike = other == STATIC or (other.name, len(other.args)) == (shape.name, len(shape.args))
    if shape.kind != "shape" or not alike:
        return None
    parts = parts_of(other, shape.name, len(shape.args))
    return shape._replace(args=tuple(map(combine, shape.args, parts)))


def bounded(type_: Type, depth: int = DEPTH) -> Type:
    """The type, cut off at a depth, so that there are finitely many."""
    if not type_.args:
        return type_
    if depth == 0:
        return STATIC if is_static(type_) else PARTIAL
    return type_._replace(args=tuple(bounded(arg, depth - 1) for arg in type_.args))


def simplified(type_: Type) -> Type:
    """The type as a call's pattern has it: without constants, and with lists of any length."""
    if (element := element_of(type_)) is not None:
        return STATIC if is_static(type_) else list_of(simplified(element))
    return type_._replace(args=tuple(map(simplified, type_.args)))


def type_of(term: Term, of_variable: Callable[[Var], Type], depth: int = DEPTH + 1) -> Type:
    if type(term) is Var:
        return of_variable(term)
    if type(term) is Atom:
        return Type("shape", term.name)
    if type(term) is not Struct:
        return STATIC
    if term.ground:
        return Type("shape", term.name, (STATIC,) * len(term.args))
    if depth == 0:
        return STATIC if all(is_static(of_variable(var)) for var in variables(term)) else PARTIAL
    items, tail = list_items(term)
    if len(items) > 1:
        rest = type_of(tail, of_variable, depth - 1)
        types = [type_of(item, of_variable, depth - 1) for item in items]
        if (last := element_of(rest)) is not None:
            element = reduce(join, types if tail is NIL else [*types, last])
            return Type("shape", CONS, (element, list_of(element)))
    return Type("shape", term.name, tuple(type_of(a, of_variable, depth - 1) for a in term.args))


def pattern_of(args: tuple[Term, ...]) -> Pattern:
    """The pattern of a goal's arguments, in which every variable is unknown."""
    types = [bounded(simplified(type_of(arg, lambda _: DYNAMIC))) for arg in args]
    return tuple(t if conforms(arg, t) else PARTIAL for arg, t in zip(args, types, strict=True))


def conforms(term: Term, type_: Type) -> bool:
    """Whether at least as much of the term is known as the type says."""
    if type_.kind == "list":
        items, tail = list_items(term)
        return tail is NIL and all(conforms(item, type_.args[0]) for item in items)
    if type_.kind == "shape":
        return _has_shape(term, type_) and all(map(conforms, _args(term), type_.args))
    return term.ground or type_ != STATIC


def filtered(term: Term, type_: Type) -> Term:
    """The term, with a variable for each part that the type makes dynamic."""
    if type(term) is Var or DYNAMIC not in leaves_of(type_):
        return term
    if type_ == DYNAMIC:
        return Var()
    if type_.kind == "list":
        items, tail = list_items(term)
        return make_list([filtered(item, type_.args[0]) for item in items], tail)
    if not _has_shape(term, type_):
        return term
    return Struct(type_.name, tuple(map(filtered, _args(term), type_.args)))


def _args(term: Term) -> tuple[Term, ...]:
    return term.args if type(term) is Struct else ()


def _has_shape(term: Term, type_: Type) -> bool:
    named = isinstance(term, Atom | Struct) and term.name == type_.name
    return named and len(_args(term)) == len(type_.args)


def as_term(type_: Type) -> Term:
    if type_ == EMPTY:
        return NIL
    name = type_.name if type_.kind == "shape" else type_.kind
    return struct(name, *map(as_term, type_.args))


def from_term(term: Term, letters: str = "sdp") -> Type:
    if term is NIL:
        return EMPTY
    if type(term) is Atom and term.name in tuple(letters):
        return Type(term.name)
    if type(term) is not Struct or not term.args:
        raise LpeError(
            f"{write_term(term)} is not a binding type: write s for known, d for unknown, p for "
            "partly known, list(d) for a list of known length, or a shape such as s-d"
        )
    args = tuple(from_term(arg, letters) for arg in term.args)
    if (term.name, len(args)) == ("list", 1):
        return Type("list", args=args)
    return Type("shape", term.name, args)
