"""Reads lpe's definitions of library predicates, and keeps their names apart from a program's.

A program may have an append/3 of its own. So `append/3` here is one clause that calls
`'lpe$append'/3`, the definitions call each other by such reserved names, and a helper `join/2` of
lists.pl is `'lpe$lists$join'/2`. A call `system:Goal` is left to SWI-Prolog: to unfold it would
lead back to the same clause for ever.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

from lpe.program.builtins import RESERVED, home, is_protected
from lpe.program.clauses import Clause
from lpe.program.control import CONTROL
from lpe.program.library.catalogue import FILES, Condition, always, never
from lpe.syntax import read_terms, translate_rule
from lpe.syntax.reserved import as_it_is, public_part, split_name
from lpe.terms import (
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    struct,
)

_FILE_OF = {key: file for file, conditions in FILES.items() for key in conditions}


class LibraryDefinition(NamedTuple):
    clauses: list[Clause]
    public: bool
    """SWI-Prolog has a predicate of this name, so a call can be left to it."""
    worthwhile: Condition
    """Whether unfolding a call with these arguments can gain something."""


def public_name(key: Indicator) -> str | None:
    """The name under which SWI-Prolog offers exactly the predicate that a reserved name means."""
    name = key[0].removeprefix(RESERVED)
    return name if name != key[0] and home((name, key[1])) else None


def plain_name(name: str) -> str:
    """The name without its reserved prefix or its module, for people to read."""
    return public_part(name) if name.startswith(RESERVED) else split_name(name)[1]


@cache
def definition(key: Indicator) -> LibraryDefinition | None:
    """The clauses of a library predicate, or of a reserved name. They share their variables with
    every other caller, so rename them before use."""
    name, arity = key
    args = [Var() for _ in range(arity)]
    if file := _FILE_OF.get(key):
        clause = Clause(struct(name, *args), struct(RESERVED + name, *args))
        return LibraryDefinition([clause], True, FILES[file][key])
    if public := public_name(key):
        if file := _FILE_OF.get((public, arity)):
            return LibraryDefinition(_read(file)[key], False, FILES[file][public, arity])
        call = Struct(":", (Atom("system"), struct(public, *args)))
        return LibraryDefinition([Clause(struct(name, *args), call)], False, never)
    file = name.removeprefix(RESERVED).partition("$")[0]
    if name.startswith(RESERVED) and file in FILES and key in _read(file):
        return LibraryDefinition(_read(file)[key], False, always)
    return None


@cache
def _read(file: str) -> dict[Indicator, list[Clause]]:
    path = Path(__file__).with_name(f"{file}.pl")
    rules: list[tuple[CallableTerm, Term]] = []
    for term, _ in read_terms(path.read_text("utf-8"), file=path.name):
        rule = translate_rule(term) if arguments(term, "-->", 2) else term
        head, body = arguments(rule, ":-", 2) or (rule, TRUE)
        rules.append((_callable(head), body))
    helpers = {indicator(head) for head, _ in rules} - FILES[file].keys()

    def reserved(goal: CallableTerm) -> CallableTerm:
        key = indicator(goal)
        if key in CONTROL:
            return struct(goal.name, *(reserved(_callable(arg)) for arg in goal.args))
        if key == (":", 2):
            return as_it_is(goal)
        if is_protected(key):
            return goal
        return struct(RESERVED + (f"{file}$" if key in helpers else "") + goal.name, *goal.args)

    predicates: dict[Indicator, list[Clause]] = {}
    for head, body in rules:
        clause = Clause(reserved(head), reserved(_callable(body)))
        predicates.setdefault(indicator(clause.head), []).append(clause)
    return predicates


def _callable(term: Term) -> CallableTerm:
    assert isinstance(term, Atom | Struct)
    return term
