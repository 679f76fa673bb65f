"""Names for the new predicates, such as `solve_append` and `match1_2`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count

from lpe.program import builtins, library
from lpe.program.control import subgoals
from lpe.program.database import Database
from lpe.program.libraries import some_library_exports
from lpe.residual.predicates import Predicate, Residual
from lpe.terms import CONS, NIL, Atom, CallableTerm, Struct, arguments, subterms


class Names:
    """They occur nowhere in the program. A file without a module header shares its module with
    other files, and so with other residuals: there they begin with the entry, as in `price2__`."""

    def __init__(
        self,
        database: Database,
        entries: Iterable[CallableTerm],
        goals: Struct,
        in_module: bool = True,
    ) -> None:
        program, (first, *others) = database.program, entries
        self.program = program
        self.prefix = (
            "" if program.module and in_module else f"{_plain(first.name)}{len(first.args)}__"
        )
        parts = subterms(Struct("", (program.source, goals, first, *others)))
        self.taken = {part.name for part in parts if isinstance(part, CallableTerm)}
        self._numbers: dict[str, Iterator[int]] = {}

    def versions(self, residual: Residual) -> dict[str, str]:
        return {key: self.version(predicate) for key, predicate in residual.predicates.items()}

    def version(self, predicate: Predicate) -> str:
        if predicate.head is not None:
            return predicate.head.name
        return self._new(*_stem(predicate), len(predicate.params))

    def copy(self, name: str, arity: int) -> str:
        return self._new(f"{_plain(name).strip('_')}_copy", True, arity)

    def beside(self, name: str, suffix: str) -> str:
        """One that belongs to an entry, and so needs no prefix."""
        name = f"{name}_{suffix}"
        while name in self.taken:
            name += "_"
        self.taken.add(name)
        return name

    def _new(self, stem: str, descriptive: bool, arity: int) -> str:
        name = stem = self.prefix + stem
        while not descriptive or name in self.taken or self._is_imported(name, arity):
            name, descriptive = f"{stem}_{next(self._numbers.setdefault(stem, count(1)))}", True
        self.taken.add(name)
        return name

    def _is_imported(self, name: str, arity: int) -> bool:
        key, modules = (name, arity), self.program.modules
        if builtins.lookup(key) or some_library_exports(key) or key in modules.main.imports:
            return True
        return modules.loaded and modules.find(self.program.home, key) is not None


def _stem(predicate: Predicate) -> tuple[str, bool]:
    if predicate.node is None:
        return "choice", False
    atom, site = predicate.node.atoms[0], predicate.node.sites[0]
    assert isinstance(atom, Atom | Struct)
    if next(subgoals(atom)) is not atom or not library.plain_name(atom.name)[:1].isalpha():
        return _plain(site.clause.head.name if site else "choice"), False
    first = atom.args[0] if atom.args else NIL
    first = (arguments(first, CONS, 2) or [first])[0]
    if type(first) is Struct and first.name.isidentifier() and first.name.isascii():
        return f"{_plain(atom.name)}_{first.name}", True
    return _plain(atom.name), False


def _plain(name: str) -> str:
    name = library.plain_name(name)
    return name if name.isidentifier() and not name.startswith("__aux") else "aux"
