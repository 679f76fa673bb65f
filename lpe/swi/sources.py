"""Programs and queries in the form in which a worker takes them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lpe.files import file_path
from lpe.program.entries import entry_head
from lpe.program.loading import read_text
from lpe.program.program import Program
from lpe.swi.programs import load_program, parse_program
from lpe.syntax import Syntax, read_term, variable_names, write_term
from lpe.terms import Struct, Term, arguments, make_list, match, substitute, variables

Source = Program | Path | str
"""A program, its file, or its text."""

_ENCODING = re.compile(r"^:- *encoding\(\w+\) *\.", re.MULTILINE)


def program_of(source: Source) -> Program:
    if isinstance(source, Program):
        return source
    return load_program(source) if isinstance(source, Path) else parse_program(source)


def as_term(term: Term | str, syntax: Syntax | None, what: str) -> Term:
    return read_term(term, syntax, f"<{what}>") if isinstance(term, str) else term


def path_of(source: Source | None) -> Path | None:
    path = source.path if isinstance(source, Program) else source
    return file_path(path) if isinstance(path, Path) else None


def text_of(source: Source) -> str:
    if isinstance(source, Path):
        return read_text(source)
    return source.text if isinstance(source, Program) else source


def loading(
    source: Source, name: str, beside: Source | None = None, optimise_unify: bool = True
) -> tuple[str | tuple[()], str, str, bool]:
    """The arguments of the request `load`.

    SWI-Prolog reads a file by itself, so that a fault in lpe's decoding cannot hide. Text without a
    file goes by `name`, and finds other files as if it stood `beside` a program.
    """
    text = text_of(source)
    path, neighbour = path_of(source), path_of(beside)
    as_on_disk = path and path.is_file() and read_text(path) == text  # A program may be edited.
    path = path or (neighbour.parent if neighbour else Path()) / f"<{name}>"
    content = () if as_on_disk else _ENCODING.sub("", text)
    return content, os.path.abspath(path), os.getcwd(), optimise_unify


@dataclass(frozen=True)
class Query:
    """`term` is what the user sees, and `call` what is run: a conjunction's entry, say."""

    term: Term
    call: Term

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(variable_names(self.term).values())

    @cached_property
    def text(self) -> str:
        return write_term(Struct("-", (make_list(variables(self.term)), self.call)))


def as_query(query: Query | Term | str, syntax: Syntax | None = None) -> Query:
    if isinstance(query, Query):
        return query
    term = as_term(query, syntax, "query")
    return Query(term, term)


class Entries:
    """How a residual is asked what the original is asked."""

    def __init__(self, goals: Sequence[Term], program: Program) -> None:
        self.heads = [(goal, entry_head(goal, program)) for goal in goals]

    def translate(self, query: Query) -> Query | None:
        """None if the query is an instance of no goal. It may start with a `dif/2`."""
        for goal, head in self.heads:
            if (bindings := match(goal, query.term)) is not None:
                return query if head is goal else Query(query.term, substitute(head, bindings))
        first, rest = arguments(query.term, ",", 2) or (query.term, None)
        if rest and arguments(first, "dif", 2) and (found := self.translate(as_query(rest))):
            return Query(query.term, Struct(",", (first, found.call)))
        return None
