"""What SWI-Prolog's libraries export, and which of them rewrite the clauses that follow."""

from __future__ import annotations

from functools import cache, reduce
from pathlib import Path

from lpe.syntax import read_term
from lpe.syntax.writer import quote_atom
from lpe.terms import Atom, Indicator, String, Struct, Term, arguments, list_items

_REWRITING = ("semweb/", "dialect/", "macros", "pengines", "pce")
_WITHOUT_YALL = """aggregate apply assoc dcg/basics dcg/high_order debug dif error gensym heaps
    lists occurs option ordsets pairs random rbtrees readutil solution_sequences strings tabling
    terms ugraphs when"""


@cache
def _rows() -> dict[str, str]:
    lines = Path(__file__).with_name("libraries.txt").read_text("utf-8").splitlines()
    return {name: rest for name, _, rest in (line.partition(" ") for line in lines) if name != "#"}


def path_text(spec: Term) -> str | None:
    """The path that `'a/b'`, `"a/b"` or `a/b` names."""
    segments = []
    while pair := arguments(spec, "/", 2):
        spec = pair[0]
        segments.append(pair[1])
    names = []
    for segment in [spec, *reversed(segments)]:
        if not isinstance(segment, Atom | String):
            return None
        names.append(segment.name if isinstance(segment, Atom) else segment.value)
    return "/".join(names)


def library_spec(name: str) -> Term:
    segments: list[Term] = [Atom(segment) for segment in name.split("/")]
    return Struct("library", (reduce(lambda left, right: Struct("/", (left, right)), segments),))


def library_name(spec: Term) -> str | None:
    """`dcg/basics` for `library(dcg/basics)`."""
    inside = arguments(spec, "library", 1)
    name = path_text(inside[0]) if inside else None
    return name and name.removesuffix(".pl").removeprefix("clp/")


@cache
def library_exports(name: str) -> list[Term]:
    """The export list, with operators; empty for a library that SWI-Prolog does not come with."""
    return list_items(read_term(_rows().get(name, "[]")))[0]


@cache
def _every_export() -> frozenset[str]:
    return frozenset("".join(_rows().values()).replace("[", ",").replace("]", ",").split(","))


def some_library_exports(key: Indicator) -> bool:
    return f"{quote_atom(key[0])}/{key[1]}" in _every_export()


def is_autoloaded(name: str) -> bool:
    """Of the libraries in the table of built-ins: whether a call needs no import."""
    return not name.startswith(("dcg/", "clp"))


def is_known(name: str | None) -> bool:
    """Whether SWI-Prolog comes with the library."""
    return name in _rows()


def rewrites_clauses(name: str | None) -> bool:
    """Whether it is one of SWI-Prolog's that change what later clauses mean."""
    return name in _rows() and name.startswith(_REWRITING)


def may_load_yall(name: str | None) -> bool:
    """Once library(yall) is loaded, lambdas are compiled, and share no variables with a clause."""
    return name not in _WITHOUT_YALL.split()
