"""Clauses and directives: the items of a program."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lpe.syntax import Position, Syntax
from lpe.terms import TRUE, CallableTerm, Indicator, Struct, Term, arguments


@dataclass(frozen=True, eq=False)
class Clause:
    """`head :- body`; with a `guard`, the single-sided rule `head, guard => body`.

    An `implicit` clause is not written in the main file. Loading that file gives rise to it, from
    another file or from a macro such as `:- record`.
    """

    head: CallableTerm
    body: Term
    guard: Term | None = None
    position: Position | None = None
    implicit: bool = False

    @property
    def term(self) -> Term:
        if self.guard is None:
            return self.head if self.body is TRUE else Struct(":-", (self.head, self.body))
        left = self.head if self.guard is TRUE else Struct(",", (self.head, self.guard))
        return Struct("=>", (left, self.body))


@dataclass(frozen=True, eq=False)
class Directive:
    """A directive, or another term that a residual repeats as it is. `term` includes the `:-`."""

    term: Term
    declares: tuple[Indicator, ...] = ()
    """The predicates of a mere declaration, such as `dynamic`, which is dropped with them."""
    position: Position | None = None
    implicit: bool = False
    runs: bool = True
    """False if the loader has understood all that it does."""
    imports: tuple[Indicator, ...] = ()
    """What it imports from a module of the user's."""
    syntax: Syntax | None = None
    """After the files that it loads."""
    file: Path | None = None
    """Where it stands, and so where its relative paths start."""
    located: bool = False
    """It runs code that asks which file is being loaded."""

    @property
    def goal(self) -> Term | None:
        body = arguments(self.term, ":-", 1) or arguments(self.term, "?-", 1)
        return body[0] if body else None


def bodies_of(clauses: Iterable[Clause]) -> list[Term]:
    """With the guards of `=>` rules."""
    return [part for clause in clauses for part in (clause.guard, clause.body) if part]


def written(items: Iterable[object]) -> list[Clause]:
    """The clauses that stand in the file's own text."""
    return [item for item in items if isinstance(item, Clause) and not item.implicit]


def size_of(items: Iterable[object]) -> int:
    """The symbols in those clauses."""
    return sum(clause.head.size + clause.body.size for clause in written(items))
