"""Which predicate a call in a module reaches.

lpe reads the user's modules itself. Of libraries it asks SWI-Prolog, through `Prolog`, a predicate
at a time, so a program that needs none of them starts no process.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from lpe.errors import LpeError
from lpe.program import builtins
from lpe.program.clauses import Clause, Directive
from lpe.program.libraries import is_autoloaded, library_name, library_spec, some_library_exports
from lpe.program.opacity import CLEAR, OPEN, Opaque
from lpe.syntax import Syntax
from lpe.terms import Atom, Indicator, Int, Struct, Term

Modes = tuple[int | str | None, ...]
"""A `meta_predicate` declaration, in the form of `Builtin.meta`."""


def modes_of(declared: Struct) -> Modes:
    def mode(term: Term) -> int | str | None:
        if type(term) is Int:
            return term.value
        return term.name if type(term) is Atom and term.name in (":", "^", "//") else None

    modes = tuple(map(mode, declared.args))
    return modes if any(each is not None for each in modes) else ()


def mode_term(mode: int | str | None) -> Term:
    return Int(mode) if isinstance(mode, int) else Atom(mode or "?")


Origin = Literal["user", "pack", "library", "system"]


class Definition(NamedTuple):
    """The predicate `module:name/arity`."""

    module: str
    """Empty for one that only the table of built-ins has told of."""
    key: Indicator
    origin: Origin
    opaque: Opaque = CLEAR
    modes: Modes = ()
    exported: bool = True
    spec: Term | None = None
    """Its library, as `use_module/1` takes it."""

    @property
    def library(self) -> str | None:
        """Its name as in the table of built-ins, such as `dcg/basics`."""
        if self.spec is None:
            return "system" if self.origin == "system" else None
        return library_name(self.spec)

    @property
    def is_builtin(self) -> bool:
        """Whether the table of built-ins describes it."""
        home = builtins.home(self.key)
        if self.origin == "system":
            return home is not None
        return self.origin == "library" and home is not None and home == self.library


class Library(NamedTuple):
    """A module file. `hooks` has the expansion hooks of packs and of the file itself, each with
    the module in which its body runs."""

    module: str
    exports: list[Term]
    hooks: list[tuple[str, Clause]]
    origin: Origin


class Consulted(NamedTuple):
    """What loading a program gave. `flags` has those that differ from their defaults."""

    module: str
    exports: list[Term]
    syntax: Syntax
    flags: list[str]
    files: list[Path]
    hooks: list[tuple[str, Clause]]
    errors: list[str]


class Prolog:
    """What lpe asks of SWI-Prolog. This class stands for none being there; `lpe.swi` has the one
    that answers."""

    missing = True

    def library(self, spec: Term, load: bool = True) -> Library | None:
        """None unless it is a module file, and has been loaded or may be."""
        return None

    def definition(self, module: str, key: Indicator) -> Definition | None:
        """What a call in the module reaches. The module "" has only what is autoloaded."""
        return None

    def clauses(self, definition: Definition) -> list[Clause] | None:
        """After expansion. None if they hold something that has no text, such as a stream."""
        return None

    def predicates(self, module: str) -> list[Indicator]:
        """Those that the module defines, or imports from the user's modules."""
        return []

    def expand(self, module: str, term: Term, setting: Sequence[Term]) -> list[Term] | None:
        """The term's clauses, and then any auxiliary ones. `setting` has the imports and the
        declarations so far, as goals."""
        return None

    def consult(self, text: str, path: Path) -> Consulted:
        """Loads the program, after which the other questions may be about its modules too."""
        raise LpeError("loading the program needs SWI-Prolog")


class Import(NamedTuple):
    source: str | Term
    """The name of a module that was read, or a library."""
    key: Indicator


@dataclass(eq=False)
class Module:
    """A module of the user's, as it was read."""

    name: str
    syntax: Syntax = field(default_factory=Syntax)
    path: Path | None = None
    exports: list[Term] = field(default_factory=list)
    items: list[Clause | Directive] = field(default_factory=list)
    predicates: dict[Indicator, list[Clause]] = field(default_factory=dict)
    imports: dict[Indicator, Import] = field(default_factory=dict)
    opaque: dict[Indicator, Opaque] = field(default_factory=dict)
    modes: dict[Indicator, Modes] = field(default_factory=dict)
    spec: Term | None = None
    """Its file, if it is only autoloaded."""
    has_macros: bool = False
    """It has a record or a dict function whose clauses lpe could not get."""
    is_rewritten: bool = False
    """Term expansion or a directive may have given it any predicate."""

    @property
    def has_effects(self) -> bool:
        """Loading it does more than define static predicates."""
        runs = any(getattr(item, "runs", False) for item in self.items)
        return runs or any(why & OPEN for why in self.opaque.values())

    def mark(self, key: Indicator, why: Opaque) -> None:
        self.predicates.setdefault(key, [])
        self.opaque[key] = self.opaque.get(key, CLEAR) | why


class Modules:
    """`read` has the user's modules. `added` has what their files give to modules that were not
    read. If the program was `loaded`, only the main module is read, and SWI-Prolog knows the rest.
    """

    def __init__(self, prolog: Prolog | None = None) -> None:
        self.prolog = prolog or Prolog()
        self.main = Module("user")
        self.read = {"user": self.main}
        self.added: dict[str, Module] = {}
        self.loaded = False
        self.main_is_imported = False
        self.flags: list[str] = []
        """Those that loading has changed."""
        self.hooks: list[tuple[str, Clause]] = []
        """The expansion hooks that apply at the end of the main file."""
        self.unknown: list[Term] = []
        """What the program loads and lpe could not find."""
        self.errors: list[str] = []
        """Those that SWI-Prolog printed while it loaded the program."""
        self.missed: dict[str, None] = {}
        """What lpe would have asked SWI-Prolog about, had one been there."""
        self._by_name: dict[str, list[Clause]] | None = None
        self._specs: dict[str, Term] = {}
        self._packs: set[str] = set()

    def find(self, module: str, key: Indicator) -> Definition | None:
        """None if the predicate is undefined, or defined where lpe cannot see."""
        seen = set()
        while (own := self.read.get(module)) and (module, key) not in seen:
            seen.add((module, key))
            if key in own.predicates:
                return _own(own, key)
            if self.loaded:
                break
            if own.is_rewritten and key not in own.imports and not builtins.is_protected(key):
                return None
            source, key = own.imports.get(key, ("user", key))
            if not isinstance(source, str):
                return self._imported(source, key)
            module = source
        if module in self.read and not self.loaded:
            return self._autoloaded(key)
        if module in self.added and key in self.added[module].predicates:
            return _own(self.added[module], key)
        if builtins.is_protected(key) or builtins.home(key) == module:
            return _described(key)
        found = self.prolog.definition(module, key)
        is_system = found.origin == "system" if found else module in self.added
        if is_system and builtins.home(key) == "system":
            return _described(key)
        # A pack inherits from `user`, where the program may have one of its own.
        if found and found.module != module and module in self._packs:
            return None if key in self.read["user"].predicates else self._noted(found)
        return self._noted(found)

    def clauses(self, definition: Definition) -> list[Clause] | None:
        own = self.read.get(definition.module) or self.added.get(definition.module)
        if own and definition.key in own.predicates:
            return own.predicates[definition.key]
        return self.prolog.clauses(definition)

    def predicates(self, module: str) -> list[Indicator]:
        """The user's predicates that the module defines or imports."""
        own = self.read.get(module)
        if own is None or self.loaded:
            return self.prolog.predicates(module) if self.loaded else []
        return [*own.predicates, *(k for k, i in own.imports.items() if isinstance(i.source, str))]

    def spec_of(self, module: str) -> Term | None:
        """What loads a module that has been met, unless it is certain to be loaded."""
        return self.read[module].spec if module in self.read else self._specs.get(module)

    def named(self, name: str) -> list[Clause]:
        """The clauses of all that was read under this name, in any module."""
        if self._by_name is None:
            self._by_name = {}
            for module in self.read.values():
                for key, clauses in module.predicates.items():
                    self._by_name.setdefault(key[0], []).extend(clauses)
        return self._by_name.get(name, [])

    def installed(self, definition: Definition) -> Definition | None:
        """What SWI-Prolog says of a library's predicate that the table describes."""
        if definition.module or definition.spec is None:
            return definition
        return self._exported(definition.spec, definition.key)

    def _imported(self, spec: Term, key: Indicator) -> Definition | None:
        home, name = builtins.home(key), library_name(spec)
        # library(lists) exports memberchk/2 again.
        if home is not None and (home == name or (home, name) == ("system", "lists")):
            return _described(key)
        return self._exported(spec, key)

    def _exported(self, spec: Term, key: Indicator) -> Definition | None:
        library = self.prolog.library(spec)
        if library is None and self.prolog.missing:
            self.missed[f"library({library_name(spec)})"] = None
        found = library and self._noted(self.prolog.definition(library.module, key))
        # It is not the table's predicate of that name, whatever else it is.
        return found or Definition("", key, "pack", Opaque.NO_CLAUSES)

    def _autoloaded(self, key: Indicator) -> Definition | None:
        if (home := builtins.home(key)) is not None:
            return _described(key) if home == "system" or is_autoloaded(home) else None
        if not some_library_exports(key):
            return None
        found = self.prolog.definition("", key)
        if self.prolog.missing:
            self.missed["{}/{}".format(*key)] = None
        return self._noted(found)

    def _noted(self, found: Definition | None) -> Definition | None:
        if found and found.spec:
            self._specs[found.module] = found.spec
        if found and found.origin == "pack" and not self.loaded:
            self._packs.add(found.module)
        return found


def _own(module: Module, key: Indicator) -> Definition:
    opaque, modes = module.opaque.get(key, CLEAR), module.modes.get(key, ())
    return Definition(module.name, key, "user", opaque, modes)


def _described(key: Indicator) -> Definition:
    home, builtin = builtins.home(key), builtins.lookup(key)
    assert home is not None and builtin is not None
    if home == "system":
        return Definition("", key, "system", modes=builtin.meta)
    return Definition("", key, "library", modes=builtin.meta, spec=library_spec(home))
