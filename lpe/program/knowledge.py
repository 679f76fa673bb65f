"""What is known of a run-time value: its kinds, as a set of bits, and what a test tells of it.

The engine's store and the passes' analysis each keep such knowledge. Built-ins ask either.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Protocol

from lpe.terms import NIL, Atom, Float, Int, Rational, String, Struct, Term, Var, symbol

UNBOUND, ATOM, EMPTY_LIST, INTEGER, RATIONAL, FLOAT, STRING, BLOB, COMPOUND = (
    1 << bit for bit in range(9)
)
NUMBER = INTEGER | RATIONAL | FLOAT
ATOMIC = ATOM | EMPTY_LIST | NUMBER | STRING | BLOB
NONVAR = ATOMIC | COMPOUND
ANY = NONVAR | UNBOUND
LIST = EMPTY_LIST | COMPOUND

TYPE_TESTS = {
    "var": UNBOUND,
    "nonvar": NONVAR,
    "atom": ATOM,
    "integer": INTEGER,
    "float": FLOAT,
    "rational": INTEGER | RATIONAL,
    "number": NUMBER,
    "string": STRING,
    "atomic": ATOMIC,
    "compound": COMPOUND,
}
"""The tests that succeed on exactly these kinds."""

_KINDS = {
    Atom: ATOM,
    Int: INTEGER,
    Rational: RATIONAL,
    Float: FLOAT,
    String: STRING,
    Struct: COMPOUND,
}


def kind_of(term: Term) -> int:
    """The kind of a term; `ANY` for a variable."""
    return EMPTY_LIST if term is NIL else _KINDS.get(type(term), ANY)


class Knowledge(Protocol):
    """What is certain about the variables of a call. Any other variable may hold any term at run
    time, cyclic ones too, and may be aliased to any other that is not fresh."""

    def is_fresh(self, var: Var) -> bool:
        """The variable is unbound and shares with nothing."""

    def kind(self, term: Term) -> int:
        """What the term may be. A fresh variable is `UNBOUND`."""


class _NothingKnown:
    def is_fresh(self, var: Var) -> bool:
        return False

    def kind(self, term: Term) -> int:
        return kind_of(term)


NOTHING_KNOWN = _NothingKnown()


def kinds_after(type_test: str, holds: bool) -> int:
    """What its argument may be, once the test has succeeded or failed."""
    return TYPE_TESTS[type_test] if holds else ANY & ~TYPE_TESTS[type_test]


def ruled_out(left: Term, right: Term, known: Knowledge) -> tuple[Var, Hashable] | None:
    """The terms do not unify. After `X \\= f(_, _)`, `X` will never have the symbol `f/2`, though
    it may still be unbound, under a constraint. `X \\= f(a, _)` rules no symbol out."""
    var, term = (left, right) if type(left) is Var else (right, left)
    if type(var) is not Var or known.is_fresh(var) or type(term) is Var:
        return None
    args = term.args if type(term) is Struct else ()
    if len(set(args)) == len(args) and all(type(a) is Var and known.is_fresh(a) for a in args):
        return var, symbol(term)
    return None
