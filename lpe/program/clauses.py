"""A program as it was read: its clauses and directives, in order."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lpe.program.builtins import RESERVED
from lpe.program.modules import Definition, Modules
from lpe.program.opacity import CLEAR, Opaque
from lpe.syntax import Position, Syntax
from lpe.syntax.reserved import split_name
from lpe.terms import TRUE, CallableTerm, Indicator, Struct, Term, arguments, indicator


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


class Span(NamedTuple):
    """A term of the main file's text, and the items that it came to."""

    position: Position
    items: tuple[Clause | Directive, ...]


@dataclass(frozen=True, eq=False)
class Program:
    """The main file's module. The others are in `modules`.

    `syntax` is in force at the end of the file, and goals are read in it. `text` is the main
    file's own, decoded and with plain line ends, and `spans` has its terms and its end. `files`
    has the absolute path of each of the user's files that was read.
    """

    items: tuple[Clause | Directive, ...]
    syntax: Syntax
    text: str = ""
    path: Path | None = None
    module: str | None = None
    exports: tuple[Indicator, ...] = ()
    opaque: dict[Indicator, Opaque] = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    modules: Modules = field(default_factory=Modules)
    spans: tuple[Span, ...] = ()
    compiles_lambdas: bool = False

    @cached_property
    def predicates(self) -> dict[Indicator, list[Clause]]:
        """The clauses of each predicate that is defined or declared."""
        found: dict[Indicator, list[Clause]] = {key: [] for key in self.opaque}
        for item in self.items:
            if isinstance(item, Clause):
                found.setdefault(indicator(item.head), []).append(item)
        return found

    @cached_property
    def replaceable(self) -> frozenset[Indicator]:
        """What a residual can define anew: these, and what the file imports from the user's."""
        own = (item for item in self.items if isinstance(item, Directive) and not item.implicit)
        return frozenset({*self.predicates, *(key for item in own for key in item.imports)})

    @cached_property
    def source(self) -> Struct:
        """All that the user wrote and lpe has read, as one term."""
        others = (module for module in self.modules.read.values() if module.name != self.home)
        items = [*self.items, *(item for module in others for item in module.items)]
        parts = [
            part
            for item in items
            for part in (
                [item.term]
                if isinstance(item, Directive)
                else [item.head, item.body, *([item.guard] if item.guard else [])]
            )
        ]
        return Struct("", tuple(parts))

    def definition(self, key: Indicator) -> Definition | None:
        """Of a predicate that is named as in `lpe.program.linking`. None if it is undefined, or has
        one of lpe's own names."""
        if key in self.predicates:
            modes = self.modules.main.modes.get(key, ())
            return Definition(self.home, key, "user", self.opaque.get(key, CLEAR), modes)
        module, name = split_name(key[0])
        if module == "" or name.startswith(("\0", RESERVED)):
            return None
        return self.modules.find(module or self.home, (name, key[1]))

    @property
    def folder(self) -> Path:
        """Where the main file's relative paths start."""
        return self.path.absolute().parent if self.path else Path()

    @property
    def home(self) -> str:
        return self.module or "user"
