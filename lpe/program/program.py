"""A program as it was read: its clauses and directives, in order."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lpe.program.builtins import RESERVED
from lpe.program.clauses import Clause, Directive
from lpe.program.modules import Definition, Modules
from lpe.program.opacity import CLEAR, Opaque
from lpe.syntax import Position, Syntax
from lpe.syntax.reserved import split_name
from lpe.terms import CallableTerm, Indicator, Struct, indicator, subterms


class SourceTerm(NamedTuple):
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
    spans: tuple[SourceTerm, ...] = ()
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

    @cached_property
    def functors(self) -> dict[Indicator, None]:
        """The name and arity of each atom and compound term in `source`."""
        parts = (part for part in subterms(self.source) if isinstance(part, CallableTerm))
        return dict.fromkeys(map(indicator, parts))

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
