"""Where the loader is, and what it has gathered so far."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from lpe.program.clauses import Clause, Directive
from lpe.program.loading.bodies import ClauseError
from lpe.program.loading.conditions import Conditions
from lpe.program.loading.directives import syntax_after
from lpe.program.modules import Module, Modules
from lpe.syntax import Position
from lpe.syntax.operators import FLAG_VALUES
from lpe.terms import Atom, Struct, Term


class File:
    """A file that is being loaded. What it includes is part of it."""

    def __init__(self, path: Path | None, module: Module, optimise: bool) -> None:
        self.path, self.module, self.optimise = path, module, optimise
        self.has_header = self.started = self.in_tests = False
        self.conditions = Conditions()


class State:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.open: list[File] = []
        self.reading: list[Path | None] = []
        """The open files, with those that they include."""
        self.files: dict[Path, None] = {}
        self.libraries: set[str | None] = set()
        """None stands for a file that is named by another alias than `library`."""
        self.setting: list[Term] = []
        """The imports of libraries and the declarations on which expansion depends, as goals."""
        self.ran_code = False
        """A directive has run, and may have loaded or declared anything."""
        self.may_be_rewritten = False
        """Something that lpe cannot see may change what later clauses mean."""

    @property
    def file(self) -> File:
        return self.open[-1]

    @property
    def undecided(self) -> bool:
        return any(file.conditions.undecided for file in self.open)

    def keep(self, goal: Term, position: Position, **fields: Any) -> None:
        self.add(Directive(Struct(":-", (goal,)), position=position, **fields))

    def add(self, item: Clause | Directive, module: Module | None = None) -> Clause | Directive:
        if len(self.open) > 1:
            item = replace(item, implicit=True)
        if isinstance(item, Directive) and (path := self.reading[-1]):
            item = replace(item, file=path.absolute())
        (module or self.file.module).items.append(item)
        return item

    def set(self, goal: Term) -> None:
        self.setting.append(Struct(":", (Atom(self.file.module.name), goal)))

    def module_named(self, name: str) -> Module:
        modules = self.modules
        return modules.read.get(name) or modules.added.setdefault(name, Module(name))

    def change_syntax(self, goal: Term) -> None:
        module = self.file.module
        before, module.syntax = module.syntax, syntax_after(goal, module.syntax)
        for flag in FLAG_VALUES:
            if getattr(before, flag) != getattr(module.syntax, flag) and self.undecided:
                raise ClauseError(
                    f"the flag {flag} depends on a condition that is only known by running it, "
                    "so the rest of the file cannot be read without --load"
                )
