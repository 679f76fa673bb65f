"""Why a predicate's clauses may be neither unfolded nor renamed."""

from __future__ import annotations

from enum import Flag, auto


class Opaque(Flag):
    """`str` gives words that go on from "it is"."""

    DYNAMIC = auto()
    THREAD_LOCAL = auto()
    MULTIFILE = auto()
    TABLED = auto()
    COINDUCTIVE = auto()
    DET = auto()
    TRANSPARENT = auto()
    FOREIGN = auto()
    HOOK = auto()
    CHANGED = auto()
    SHARED = auto()
    REDEFINED = auto()
    NAMED = auto()
    CONDITIONAL = auto()
    EXPANDED = auto()
    IMPORTS = auto()
    AFTER_UNKNOWN = auto()
    OPTIMISED = auto()
    LAMBDA = auto()
    DICTS = auto()
    UNREADABLE = auto()
    NO_CLAUSES = auto()
    LAZY = auto()
    INTERNAL = auto()
    ATTRIBUTES = auto()
    MUTATION = auto()
    DECLARED = auto()
    AMBIGUOUS = auto()

    def __str__(self) -> str:
        return _WORDS[next(iter(self))][0] if self else ""

    @property
    def advice(self) -> str | None:
        """What would let lpe unfold the predicate."""
        return _WORDS[next(iter(self))][1] if self else None


CLEAR = Opaque(0)
OPEN = Opaque.DYNAMIC | Opaque.THREAD_LOCAL | Opaque.MULTIFILE
"""Other code may add clauses."""
_REWRITTEN = Opaque.EXPANDED | Opaque.IMPORTS | Opaque.AFTER_UNKNOWN
UNSEEN = _REWRITTEN | Opaque.NO_CLAUSES | Opaque.UNREADABLE
"""The clauses that run may not be those that lpe has."""
NEEDS_LOADING = _REWRITTEN | Opaque.CONDITIONAL | Opaque.OPTIMISED | Opaque.LAMBDA

_LOAD = "--load has SWI-Prolog load the program, and specialises what that gives"
_ADAPT = "if its clauses seldom change, lpe adapt can specialise it"
_WORDS: dict[Opaque, tuple[str, str | None]] = {
    Opaque.DYNAMIC: ("dynamic", _ADAPT),
    Opaque.THREAD_LOCAL: ("thread-local", None),
    Opaque.MULTIFILE: ("multifile", "drop the declaration, if no other file adds clauses"),
    Opaque.TABLED: ("tabled", "give its calls static structure, or do that work before them"),
    Opaque.COINDUCTIVE: ("coinductive", None),
    Opaque.DET: ("checked for determinism", "drop det/1 or $ from it"),
    Opaque.TRANSPARENT: ("module-transparent", "declare it with meta_predicate/1 instead"),
    Opaque.FOREIGN: ("written in C", None),
    Opaque.HOOK: ("a hook that SWI-Prolog calls", None),
    Opaque.CHANGED: ("changed while the program runs", _ADAPT),
    Opaque.SHARED: ("given clauses by more than one file or module", None),
    Opaque.REDEFINED: ("a redefined system predicate", "give it another name"),
    Opaque.AMBIGUOUS: (
        "written with the name of a type test that the program redefines",
        "give that predicate another name",
    ),
    Opaque.NAMED: ("named in a directive", _LOAD),
    Opaque.CONDITIONAL: ("conditionally compiled", _LOAD),
    Opaque.EXPANDED: ("subject to term or goal expansion", _LOAD),
    Opaque.IMPORTS: ("in a module whose imports a directive changes", _LOAD),
    Opaque.AFTER_UNKNOWN: ("loaded after code that may rewrite its clauses", _LOAD),
    Opaque.OPTIMISED: ("compiled under the flag optimise, which may drop some of its goals", _LOAD),
    Opaque.LAMBDA: (
        "written with a lambda that shares variables, which library(yall) may compile",
        "declare the shared variables, as in {N}/[X]>>Goal, or pass --load",
    ),
    Opaque.DICTS: ("written with dicts", "install SWI-Prolog, which lpe asks to expand them"),
    Opaque.UNREADABLE: ("written with terms that lpe cannot rebuild", None),
    Opaque.NO_CLAUSES: ("declared without clauses", None),
    Opaque.LAZY: (
        "autoloaded from a file whose loading has effects",
        "load that file with use_module/1",
    ),
    Opaque.INTERNAL: ("built on SWI-Prolog's internals", None),
    Opaque.ATTRIBUTES: ("built on attributed variables", None),
    Opaque.MUTATION: (
        "at work on a term that is changed in place",
        "keep that term apart from the static data",
    ),
    Opaque.DECLARED: ("declared in an `% lpe:` comment", None),
}
