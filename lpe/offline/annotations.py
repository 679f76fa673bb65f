"""What binding-time analysis finds: variants of predicates, and a note on each of their calls."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal as OneOf
from typing import NamedTuple

from lpe.offline.forms import Fork, Forms, Literal, Template
from lpe.offline.types import FRESH, Pattern, Type, as_term, simplified
from lpe.program import library
from lpe.program.program import Program
from lpe.syntax import write_term
from lpe.terms import CONS, Indicator, Term, Var, struct

Action = OneOf["evaluate", "unfold", "memo", "keep"]
"""evaluate: run while specialising. unfold: replaced by its clauses. memo: becomes a call of a
specialised version. keep: left to run time as it is."""

Point = Fork | Indicator
"""Where control branches: a construct in a body, or the clauses of a predicate."""
Sources = frozenset[int | Point]
"""What a value was computed from: arguments of the clause, and branchings that it came through."""
Arcs = frozenset[tuple[int, int, str]]
"""A size-change graph. `(i, j, "<")`: the callee's argument j is a proper part of the caller's
argument i. `"="`: it is the same. `">"`: it is built or calculated from it."""


class BindingTime(IntEnum):
    """What decides a test: static data, partly static data, or run-time data."""

    STATIC = 0
    PARTIAL = 1
    DYNAMIC = 2


class Branch(NamedTuple):
    """It is `decided` if known data says whether it is taken in place of all the later ones."""

    point: Point
    number: int
    decided: bool


@dataclass(eq=False)
class Note:
    """The annotation of one literal in one variant. `types` are those of its arguments."""

    template: Template
    literal: Literal
    types: Pattern
    action: Action = "keep"
    why: str = ""
    callee: PredicateVariant | None = None
    arcs: Arcs = frozenset()
    control: BindingTime | None = None
    """What decides whether the call is reached; None if it always is."""
    branches: tuple[Branch, ...] = ()
    """Those that it stands in, from the clause inwards."""
    head: tuple[Term, ...] = ()
    call: tuple[Term, ...] = ()
    """The arguments of the clause and of the call, after the equations that lead to it."""


@dataclass(eq=False)
class PredicateVariant:
    """A predicate under one pattern. `result` is None if no call returns.

    `filter` says what a memoised version keeps of its arguments. A recursion is unfolded while one
    of the `measure` arguments is known. Size-change analysis has shown that the `bounded` arguments
    take finitely many values; the other known ones are `watched` while specialising.
    """

    key: Indicator
    pattern: Pattern
    why: tuple[str, ...]
    templates: list[Template]
    filter: Pattern
    number: int = 0
    result: Pattern | None = None
    result_why: tuple[str, ...] = ()
    result_sources: tuple[Sources, ...] = ()
    tails: set[tuple[int, int]] = field(default_factory=set)
    """Difference lists: `(j, i)` if the result j is a list whose tail is the still fresh i."""
    notes: dict[Literal, Note] = field(default_factory=dict)
    variables: dict[Var, Type] = field(default_factory=dict)
    tests: BindingTime = BindingTime.STATIC
    selection: BindingTime = BindingTime.STATIC
    selectors: set[int] = field(default_factory=set)
    """The arguments that pick a part of static data, as a program counter does."""
    loops: bool = False
    """Some recursion through it is memoised."""
    shared: bool = False
    """It is memoised because several branches call it with the same known data."""
    measure: tuple[int, ...] = ()
    bounded: tuple[int, ...] = ()
    watched: bool = True

    @property
    def returned(self) -> Pattern:
        """`result`, as people would write it."""
        types = list(map(simplified, self.result or ()))
        for at, tail in self.tails:
            types[at] = (
                FRESH if (tail, at) in self.tails else Type("shape", CONS, (types[at], FRESH))
            )
        return tuple(types)

    def shown(self, pattern: Pattern | None = None) -> str:
        return write_term(pattern_term(self.key[0], self.pattern if pattern is None else pattern))


def pattern_term(name: str, pattern: Pattern) -> Term:
    return struct(library.plain_name(name), *map(as_term, pattern))


@dataclass
class Annotations:
    """`roots` are the variants of the entry `patterns`. `general` has a variant of each predicate
    that a static closure may name. After the `splits`, each branch has its own copy of the code
    that follows, because a static value that it gives steers that code."""

    program: Program
    forms: Forms
    patterns: list[tuple[Indicator, Pattern]]
    variants: list[PredicateVariant]
    roots: list[PredicateVariant]
    general: dict[Indicator, PredicateVariant]
    splits: set[Point]
    shares_tails: bool = True
    """Whether branches that go on down the same known data are memoised."""
    format: int | None = None
    """That of the file which they came from. It fixes the analysis, so they are saved in it too."""

    def calls(self) -> Iterator[tuple[PredicateVariant, Note, PredicateVariant]]:
        for variant in self.variants:
            for note in variant.notes.values():
                if note.callee is not None:
                    yield variant, note, note.callee


def place(template: Template) -> str:
    """Where a clause is, for messages."""
    position, head = template.rule.clause.position, template.rule.head
    name = f"{library.plain_name(head.name)}/{len(head.args)}"
    return f"{name}, line {position.line}" if position else name
