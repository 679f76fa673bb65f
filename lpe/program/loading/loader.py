"""Goes through source files as SWI-Prolog's loader does, but runs none of their code."""

from __future__ import annotations

import os
from pathlib import Path

from lpe.program.clauses import Directive
from lpe.program.libraries import (
    is_known,
    library_exports,
    library_name,
    path_text,
    rewrites_clauses,
)
from lpe.program.loading import files
from lpe.program.loading.bodies import ClauseError
from lpe.program.loading.conditions import CONDITIONALS
from lpe.program.loading.definitions import Definitions
from lpe.program.loading.directives import (
    Load,
    declarations,
    html_declarations,
    indicator_term,
    loads,
    parse_indicator,
    syntax_after,
    unqualified,
)
from lpe.program.loading.opacity import unlisted_exports
from lpe.program.loading.state import File, State
from lpe.program.modules import Import, Module, Modules, mode_term
from lpe.program.opacity import Opaque
from lpe.syntax import GrammarError, Position, PrologSyntaxError, Reader, Syntax, write_term
from lpe.terms import (
    CONS,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    list_items,
)

MAX_FILE_DEPTH = 100
"""Files that load files."""

END_OF_FILE = Atom("end_of_file")

_SETTINGS = {("op", 3), ("set_prolog_flag", 2), ("style_check", 1), ("license", 1)}
_REMARKS = {"predicate_options", "public", "noprofile", "$hide", "encoding"}
"""They name predicates for the sake of tools, and change nothing that a call does."""


def end_of(text: str, name: str, last: tuple[Term, Position] | None) -> Position:
    """Where reading ends, which may be at the term `end_of_file`."""
    at = last[1].start if last else len(text)
    return Position(name, text.count("\n", 0, at) + 1, 1, start=at, end=at)


class Loader:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.state = State(modules)
        self.definitions = Definitions(self.state)
        self.loaded: dict[str, File] = {}
        self.terms: list[Position] = []
        """Of the main file, but for those that only steer the reading of it; and then its end."""
        self.size = 0

    def load_file(self, text: str, name: str, path: Path | None, into: Module) -> File:
        state = self.state
        file = File(path, into, optimise=bool(state.open) and state.file.optimise)
        if path:
            self.loaded[os.path.realpath(path)] = file
        state.open.append(file)
        self.read(text, name, path)
        self.definitions.may_be_expanded(END_OF_FILE)
        state.open.pop()
        return file

    def read(self, text: str, name: str, path: Path | None) -> None:
        reader, state, file = Reader(text, file=name), self.state, self.state.file
        blocks = len(file.conditions.blocks)
        self.size += len(text) + 1000  # So that even empty files cannot be included without end.
        state.reading.append(path)
        if path:
            state.files[Path(os.path.abspath(path))] = None
        while True:
            reader.syntax = file.module.syntax
            try:
                found = reader.read()
            except PrologSyntaxError as error:
                if not file.conditions.skipping or not reader.skip_clause():
                    raise self.with_advice(error) from None
                continue
            if found is None or found[0] is END_OF_FILE:
                self.terms += [end_of(text, name, found)] if len(state.reading) == 1 else []
                break
            try:
                self.term(*found)
            except (ClauseError, GrammarError) as error:
                raise self.with_advice(reader.error(str(error), found[1].start)) from None
        if len(file.conditions.blocks) > blocks:
            start = file.conditions.blocks[-1].position.start
            raise reader.error("this `:- if` has no `:- endif`", start)
        state.reading.pop()

    def with_advice(self, error: PrologSyntaxError) -> PrologSyntaxError:
        """Code that lpe has not run may have declared an operator, or expanded the term."""
        state = self.state
        unseen = state.ran_code or state.may_be_rewritten or self.definitions.hooks.found
        if not unseen or "--load" in error.cause:
            return error
        cause = f"{error.cause} (if that is mended by code that runs earlier, pass --load)"
        return PrologSyntaxError(cause, error.position, error.source_line)

    def term(self, term: Term, position: Position) -> None:
        state, file = self.state, self.state.file
        goal = Directive(term).goal
        if isinstance(goal, CallableTerm) and indicator(goal) in CONDITIONALS:
            return self.conditional(goal, position)
        if file.conditions.skipping or (goal and arguments(goal, "encoding", 1)):
            return
        if len(state.reading) == 1:
            self.terms.append(position)
        if file.in_tests:
            file.in_tests = not (goal and arguments(goal, "end_tests", 1))
            state.add(Directive(term, position=position, runs=False))
            if goal:
                file.module.syntax = syntax_after(goal, file.module.syntax)
        elif goal is None:
            self.definitions.clause(term, position)
        elif self.definitions.may_be_expanded(term):
            state.add(Directive(term, position=position, runs=False))
        else:
            self.directive(goal, position)
        file.started = True

    def conditional(self, goal: CallableTerm, position: Position) -> None:
        state, module = self.state, self.state.file.module
        if goal.name != "if" and not state.file.conditions.blocks:
            raise ClauseError(f"this `:- {goal.name}` has no `:- if`")

        def is_defined(key: Indicator) -> bool:
            # The condition stays in the text, so what it asks about has to stay too.
            state.keep(
                Struct("public", (indicator_term(key),)), position, implicit=True, runs=False
            )
            return bool(module.predicates.get(key)) and key not in module.opaque

        if kept := state.file.conditions.step(goal, position, is_defined):
            if len(state.reading) == 1:
                self.terms.append(position)
            state.add(Directive(kept, position=position, runs=False))

    def directive(self, goal: Term, position: Position) -> None:
        state, module = self.state, self.state.file.module
        if not state.file.started and (
            header := arguments(goal, "module", 2) or arguments(goal, "module", 3)
        ):
            return self.header(header, goal, position)
        steps = conjuncts(goal)
        done = 0
        while done < len(steps):
            step, context = unqualified(steps[done], module.name)
            if context != module.name or not self.obey(step, position):
                break
            done += 1
        if done < len(steps):
            rest = conjoin(steps[done:]) if done else goal
            state.change_syntax(rest)
            state.keep(rest, position)
            state.ran_code |= len(state.open) > 1 or arguments(rest, "initialization", 1) is None
            if self.definitions.hooks.expands_goals(module.name, rest):
                self.definitions.unknown_goal()

    def header(self, header: tuple[Term, ...], goal: Term, position: Position) -> None:
        name, modules, file = header[0], self.modules, self.state.file
        if type(name) is not Atom:
            raise ClauseError("the name of a module must be an atom")
        if name.name in modules.read and name.name != "user":
            raise ClauseError(f"another file is already the module {name.name}")
        file.has_header = True
        if name.name != "user":
            inherited = modules.read["user"].syntax
            file.module = modules.added.pop(name.name, Module(name.name))
            file.module.syntax = Syntax(inherited.prefix, inherited.infix, inherited.postfix)
            file.module.path = file.path
            modules.read[name.name] = file.module
            if len(self.state.open) == 1:
                modules.main = file.module
        file.module.exports = list_items(header[1])[0]
        self.state.change_syntax(goal)
        self.state.may_be_rewritten |= len(header) == 3  # It is in another dialect.
        self.state.keep(goal, position, runs=False)

    def obey(self, goal: Term, position: Position) -> bool:
        """Handles a directive that tells the loader something. False if it is mere code."""
        if not isinstance(goal, CallableTerm):
            return False
        key, state, module = indicator(goal), self.state, self.state.file.module
        if declared := declarations(goal, module.name):
            for declaration in declared:
                self.definitions.declare(*declaration, position)
        elif found := loads(goal):
            for load in found:
                self.load(load, position)
        elif key == ("include", 1) and path_text(goal.args[0]):
            path = self.find(goal.args[0])
            if any(other and other.exists() and path.samefile(other) for other in state.reading):
                raise ClauseError(f"{path} includes itself")
            self.read(files.read_text(path), str(path), path)
        elif key in _SETTINGS:
            self.setting(goal, position)
        elif key == ("record", 1) and key in module.imports:
            self.definitions.macro(Struct(":-", (goal,)), position)
        elif key in module.imports and (declared := html_declarations(goal, module.name)):
            for declaration in declared:
                self.definitions.declare(*declaration, position)
            state.keep(goal, position, runs=False)
        elif key == ("export", 1) and goal.ground:
            module.exports += conjuncts(goal.args[0])
            state.keep(goal, position, runs=False)
        elif goal.name in _REMARKS or goal.name == "begin_tests":
            state.file.in_tests = goal.name == "begin_tests"
            state.keep(goal, position, runs=False)
        else:
            self.note(goal)
            return False
        return True

    def setting(self, goal: CallableTerm, position: Position) -> None:
        self.state.change_syntax(goal)
        if goal.name == "op" and unqualified(goal.args[2], "")[1] in ("user", "system"):
            for other in self.modules.read.values():
                other.syntax = syntax_after(goal, other.syntax)
        if goal.args[0] is Atom("optimise"):
            self.state.file.optimise = goal.args[-1] is not Atom("false")
        self.state.keep(goal, position, runs=goal.name == "set_prolog_flag")

    def note(self, goal: CallableTerm) -> None:
        """Notes what a directive that stays as it is means for the text after it."""
        other_dialect = goal.name == "expects_dialect" and goal.args != (Atom("swi"),)
        if other_dialect or goal.name in ("arithmetic_function", "include"):
            self.state.may_be_rewritten = True
        elif _changes_imports(goal):
            named = goal.args[0] if len(goal.args) > 1 else None
            module = self.modules.read.get(named.name) if type(named) is Atom else None
            self.definitions.rewritten[module or self.state.file.module] = Opaque.IMPORTS
        elif indicator(goal) == ("redefine_system_predicate", 1):
            head = goal.args[0]
            if isinstance(head, CallableTerm):
                key = parse_indicator(head) or indicator(head)
                self.definitions.redefinable.add(key)
                self.state.file.module.mark(key, Opaque.REDEFINED)

    def find(self, spec: Term) -> Path:
        name = path_text(spec) or ""
        path = files.find_source(name, self.state.reading[-1])
        if path is None:
            raise ClauseError(f"cannot find the file {name}")
        if len(self.state.reading) > MAX_FILE_DEPTH:
            raise ClauseError(f"files may load each other at most {MAX_FILE_DEPTH} deep")
        if self.size + path.stat().st_size > files.MAX_BYTES:
            raise ClauseError(f"cannot load {path}: {files.TOO_LARGE}")
        return path

    def load(self, load: Load, position: Position) -> None:
        state, module = self.state, self.state.file.module
        if path_text(load.spec) is None:
            return self.load_library(load, position)
        if state.undecided:
            state.may_be_rewritten = True
            return state.keep(load.goal(), position)
        path = self.find(load.spec)
        file = self.loaded.get(os.path.realpath(path))
        if file is None:
            before = len(self.modules.read)
            file = self.load_file(files.read_text(path), str(path), path, module)
            if load.how == "autoload":
                file.module.spec = Atom(os.path.abspath(path))
                # Its effects come with the first call, so that call has to stay.
                if any(each.has_effects for each in list(self.modules.read.values())[before:]):
                    for key in file.module.predicates:
                        file.module.mark(key, Opaque.LAZY)
        self.modules.main_is_imported |= file is state.open[0] and file is not state.file
        names: dict[Indicator, Indicator] = {}
        if file.has_header:
            names = self.imported(load, file.module.name, file.module.exports)
            for key in unlisted_exports(file.module):
                module.mark(key, Opaque.IMPORTS)
        elif load.how in ("use_module", "reexport", "autoload"):
            raise ClauseError(f"{path} is not a module: load it with ensure_loaded/1")
        elif file.module is not module:
            raise ClauseError(f"{path} is not a module, and is already loaded into another")
        own = tuple(key for key, original in names.items() if key == original)
        state.keep(load.goal(), position, runs=False, imports=own, syntax=module.syntax)

    def load_library(self, load: Load, position: Position) -> None:
        state, name = self.state, library_name(load.spec)
        state.libraries.add(name)
        state.may_be_rewritten |= rewrites_clauses(name)
        if name and is_known(name):
            self.imported(load, load.spec, library_exports(name))
        elif name and _is_inside(name) and (library := self.modules.prolog.library(load.spec)):
            self.imported(load, load.spec, library.exports)
            for owner, hook in library.hooks:
                self.definitions.hooks.add("user", owner, hook)
        else:
            missing = self.modules.prolog.missing
            self.modules.missed |= {write_term(load.spec): None} if missing else {}
            if missing or not state.undecided:  # A condition may be there to skip it.
                self.modules.unknown.append(load.spec)
                state.may_be_rewritten = True
        if name and _is_inside(name):
            state.set(load.goal())
        state.keep(load.goal(), position, runs=False, syntax=state.file.module.syntax)

    def imported(
        self, load: Load, source: str | Term, exports: list[Term]
    ) -> dict[Indicator, Indicator]:
        state, module = self.state, self.state.file.module
        names, operators = load.imported(exports)
        modes = self.modules.read[source].modes if isinstance(source, str) else {}
        for alias, key in names.items():
            # Of two imports the first counts, unless only the second is by name.
            if alias not in module.imports or arguments(load.imports or load.spec, CONS, 2):
                module.imports[alias] = Import(source, key)
            if modes.get(key) and source != module.name:
                head = Struct(alias[0], tuple(map(mode_term, modes[key])))
                state.set(Struct("meta_predicate", (head,)))
        state.change_syntax(conjoin(operators))
        if load.how == "reexport":
            module.exports += [*map(indicator_term, names), *operators]
        return names


def _changes_imports(goal: CallableTerm) -> bool:
    if goal.name in ("import", "add_import_module", "delete_import_module"):
        return True
    base = arguments((arguments(goal, "set_module", 1) or [goal])[0], "base", 1)
    return base is not None and base[0] not in (Atom("system"), Atom("user"))


def _is_inside(name: str) -> bool:
    """Whether `library(Name)` is installed code, and not a way out to a file of the user's."""
    return not name.startswith(("/", "~", "$")) and ".." not in name.split("/")
