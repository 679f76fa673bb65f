"""Goes through source files as SWI-Prolog's loader does, but runs none of their code."""

from __future__ import annotations

import os
from pathlib import Path

from lpe.errors import LpeError
from lpe.files import file_path
from lpe.program.builtins import home
from lpe.program.clauses import Directive, Program
from lpe.program.loading import files
from lpe.program.loading.bodies import ClauseError
from lpe.program.loading.collector import collector_paused
from lpe.program.loading.conditions import CONDITIONALS
from lpe.program.loading.definitions import Definitions
from lpe.program.loading.directives import (
    Load,
    declared,
    indicator_term,
    loads,
    parse_indicator,
    syntax_after,
    unqualified,
)
from lpe.program.loading.libraries import library_exports, library_name, may_rewrite_clauses
from lpe.program.loading.linking import link
from lpe.program.loading.modules import Module
from lpe.program.loading.relocation import absolute, relocated
from lpe.program.loading.state import File, State
from lpe.syntax import GrammarError, Position, PrologSyntaxError, Reader, Syntax, write_term
from lpe.syntax.operators import FLAG_VALUES
from lpe.terms import (
    Atom,
    Callable,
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

_HARMLESS = {("op", 3), ("set_prolog_flag", 2), ("style_check", 1), ("license", 1)}
_MERGEABLE_FLAGS = {Atom(flag) for flag in (*FLAG_VALUES, "generate_debug_info")}
_END_OF_FILE = Atom("end_of_file")


def load_program(path: str | Path) -> Program:
    """The program in a file, with the user's files that it loads."""
    return _Loader().program(files.read_text(path), str(path), file_path(path))


def parse_program(text: str, name: str = "<text>", path: Path | None = None) -> Program:
    """The program in a text. Files that it loads are looked for in the working directory, or
    beside `path`, if the text is an edited copy of that file."""
    if len(text) > files.MAX_BYTES:
        raise LpeError(f"{name} is too large: {files.TOO_LARGE}")
    return _Loader().program(files.plain_text(text), name, path)


class _Loader:
    def __init__(self) -> None:
        self.state = State()
        self.definitions = Definitions(self.state)
        self.reading: list[Path | None] = []
        self.loaded: dict[str, File] = {}
        self.size = 0

    @collector_paused()
    def program(self, text: str, name: str, path: Path | None) -> Program:
        self.load_file(text, name, path, self.state.sources.user)
        self.definitions.drop_replaced()
        return link(self.state.sources, text, path)

    def load_file(self, text: str, name: str, path: Path | None, into: Module) -> File:
        file = File(path, into)
        if path:
            self.loaded[os.path.realpath(path)] = file
        self.state.open.append(file)
        self.read(text, name, path)
        for initialization in file.initializations:
            self.state.add(initialization)
        self.state.open.pop()
        return file

    def read(self, text: str, name: str, path: Path | None) -> None:
        reader, file = Reader(text, file=name), self.state.file
        blocks = len(file.conditions.blocks)
        self.size += len(text) + 1000  # So that even empty files cannot be included without end.
        self.reading.append(path)
        if path:
            self.state.sources.files[Path(os.path.abspath(path))] = None
        while True:
            reader.syntax = file.module.syntax
            try:
                found = reader.read()
            except PrologSyntaxError:
                if not file.conditions.skipping or not reader.skip_clause():
                    raise
                continue
            if found is None or found[0] is _END_OF_FILE:
                break
            try:
                self.term(*found)
            except (ClauseError, GrammarError) as error:
                raise reader.error(str(error), found[1].start) from None
        if len(file.conditions.blocks) > blocks:
            start = file.conditions.blocks[-1].position.start
            raise reader.error("this `:- if` has no `:- endif`", start)
        self.reading.pop()

    def term(self, term: Term, position: Position) -> None:
        file = self.state.file
        goal = arguments(term, ":-", 1) or arguments(term, "?-", 1)
        if goal and isinstance(goal[0], Callable) and indicator(goal[0]) in CONDITIONALS:
            self.conditional(goal[0], position)
        elif file.conditions.skipping or (goal and arguments(goal[0], "encoding", 1)):
            pass
        elif file.in_tests:
            file.in_tests = not (goal and arguments(goal[0], "end_tests", 1))
            self.state.add(Directive(relocated(term, self.reading[-1]), (), position), "setting")
            if goal:
                file.module.syntax = syntax_after(goal[0], file.module.syntax)
        else:
            if goal:
                self.directive(goal[0], position)
            else:
                self.definitions.clause(term, position)
            file.started = True

    def conditional(self, goal: Callable, position: Position) -> None:
        conditions = self.state.file.conditions
        if goal.name != "if" and not conditions.blocks:
            raise ClauseError(f"this `:- {goal.name}` has no `:- if`")
        module = self.state.file.module
        kept = conditions.step(
            goal, position, lambda key: key in module.defined and key not in module.opaque
        )
        if kept:
            self.state.needs_own_module("has an `:- if` that only running it can decide")
            self.state.add(Directive(relocated(kept, self.reading[-1]), (), position))

    def directive(self, goal: Term, position: Position) -> None:
        module = self.state.file.module
        if not self.state.file.started and (
            header := arguments(goal, "module", 2) or arguments(goal, "module", 3)
        ):
            self.header(header, goal, position)
            return
        steps = conjuncts(goal)
        done = 0
        while done < len(steps):
            step, context = unqualified(steps[done], module.name)
            if context != module.name or not self.obey(step, position):
                break
            done += 1
        if done < len(steps):
            rest = conjoin(steps[done:]) if done else goal
            self.state.change_syntax(rest)
            self.state.keep(relocated(rest, self.reading[-1]), position)

    def header(self, header: tuple[Term, ...], goal: Term, position: Position) -> None:
        name, sources, file = header[0], self.state.sources, self.state.file
        if type(name) is not Atom:
            raise ClauseError("the name of a module must be an atom")
        if name.name in sources.others or name.name == sources.main.name != "user":
            raise ClauseError(f"another file is already the module {name.name}")
        file.has_header = True
        if name.name != "user":
            inherited = sources.user.syntax
            syntax = Syntax(inherited.prefix, inherited.infix, inherited.postfix)
            file.module = Module(name.name, syntax, file.path)
            if len(self.state.open) == 1:
                sources.main = file.module
            else:
                sources.others[name.name] = file.module
        file.module.exports = list_items(header[1])[0]
        self.state.change_syntax(goal)
        if len(header) == 3:
            self.state.rewriter = "written in another dialect"
        if len(self.state.open) == 1:
            self.state.keep(goal, position, "setting")
        else:
            self.state.add(file.module.syntax)

    def obey(self, goal: Term, position: Position) -> bool:
        """Handles a directive that tells the loader something. False if it is mere code."""
        if not isinstance(goal, Callable):
            return False
        key, file = indicator(goal), self.state.file
        if declarations := declared(goal, file.module.name):
            for predicate, declaration in declarations:
                self.definitions.declare(predicate, declaration, position)
        elif found := loads(goal):
            for load in found:
                self.load(load, position)
        elif key == ("include", 1) and files.path_text(goal.args[0]):
            path = self.find(goal.args[0])
            if any(other and path.samefile(other) for other in self.reading):
                raise ClauseError(f"{path} includes itself")
            self.read(files.read_text(path), str(path), path)
        elif key == ("initialization", 1) and len(self.state.open) > 1 and not self.state.undecided:
            # It runs when its own file has been loaded, which is before the end of the program.
            once = relocated(Struct(":-", goal.args), self.reading[-1])
            file.initializations.append(Directive(once, (), position))
        elif key in _HARMLESS:
            self.setting(goal, position)
        else:
            self.note(goal)
            return False
        return True

    def setting(self, goal: Callable, position: Position) -> None:
        module = self.state.file.module
        self.state.change_syntax(goal)
        if goal.name == "op" and unqualified(goal.args[2], "")[1] in ("user", "system"):
            for other in [
                self.state.sources.user,
                self.state.sources.main,
                *self.state.sources.others.values(),
            ]:
                other.syntax = syntax_after(goal, other.syntax)
        if goal.name == "set_prolog_flag" and goal.args[0] not in _MERGEABLE_FLAGS:
            self.state.needs_own_module(f"sets the flag {write_term(goal.args[0])}")
        self.state.keep(goal, position, "setting")
        if (
            goal.args[0] is Atom("optimise")
            and len(self.state.open) > 1
            and module is self.state.sources.main
        ):
            reset = Struct(":-", (Struct(goal.name, (goal.args[0], Atom("false"))),))
            self.state.file.initializations.insert(0, Directive(reset))  # It lasts for one file.

    def note(self, goal: Callable) -> None:
        """Notes what a directive that stays as it is means for the text after it."""
        if goal.name == "begin_tests":
            self.state.needs_own_module("has unit tests")
            self.state.file.in_tests = True
        elif goal.name == "expects_dialect" and goal.args != (Atom("swi"),):
            self.state.rewriter = "written in another dialect"
        elif goal.name == "arithmetic_function":
            self.state.rewriter = "compiled with the user's own arithmetic functions"
        elif indicator(goal) == ("redefine_system_predicate", 1):
            head = goal.args[0]
            if isinstance(head, Callable):
                key = parse_indicator(head) or indicator(head)
                self.state.needs_own_module("redefines a system predicate")
                self.definitions.redefinable.add(key)
                self.state.file.module.opaque[key] = "a redefined system predicate"

    def find(self, spec: Term) -> Path:
        name = files.path_text(spec) or ""
        path = files.find_source(name, self.reading[-1])
        if path is None:
            raise ClauseError(f"cannot find the file {name}")
        if len(self.reading) > MAX_FILE_DEPTH:
            raise ClauseError(f"files may load each other at most {MAX_FILE_DEPTH} deep")
        if self.size + path.stat().st_size > files.MAX_BYTES:
            raise ClauseError(f"cannot load {path}: {files.TOO_LARGE}")
        return path

    def load(self, load: Load, position: Position) -> None:
        name = files.path_text(load.spec)
        if name is None:
            self.load_library(load, position)
            return
        if self.state.undecided:
            self.state.rewriter = "after a file that is conditionally loaded"
            self.state.needs_own_module("loads a file conditionally")
            self.state.keep(relocated(load.goal(), self.reading[-1]), position)
            return
        module, path = self.state.file.module, self.find(load.spec)
        file = self.loaded.get(os.path.realpath(path))
        if file is None:
            file = self.load_file(files.read_text(path), str(path), path, module)
        elif load.how in ("consult", "load_files") and file not in self.state.open:
            self.state.sources.entries += file.commands
        if not file.has_header:
            if load.how in ("use_module", "reexport", "autoload"):
                raise ClauseError(f"{path} is not a module: load it with ensure_loaded/1")
            if file.module is not module:
                raise ClauseError(f"{path} is not a module, and is already loaded into another")
            return
        names, operators = load.imported(file.module.exports)
        module.imports |= {alias: (file.module, key) for alias, key in names.items()}
        self.imported(load, names, operators)
        if file.module in (self.state.sources.main, self.state.sources.user):
            self.state.sources.main_is_imported = True
            return
        self.state.keep(load._replace(spec=absolute(path)).goal(), position, "apart")
        self.state.add(module.syntax)

    def load_library(self, load: Load, position: Position) -> None:
        name = library_name(load.spec)
        self.state.sources.libraries.add(name)
        if may_rewrite_clauses(name):
            self.state.rewriter = "loaded after a library that may rewrite its clauses"
            self.state.needs_own_module(f"loads {write_term(load.spec)}, which may rewrite clauses")
        if name:
            names, operators = load.imported(library_exports(name))
            module = self.state.file.module
            module.libraries |= dict.fromkeys(names, name)
            for alias, key in names.items():
                if alias != key and home(alias):
                    module.foreign.add(alias)
                    self.state.sources.keep_apart(module, f"imports {key[0]} as {alias[0]}")
            self.imported(load, names, operators)
        if load.how == "reexport":
            self.state.needs_own_module("re-exports a library")
        self.state.keep(load.goal(), position, "setting")

    def imported(
        self, load: Load, names: dict[Indicator, Indicator], operators: list[Term]
    ) -> None:
        self.state.change_syntax(conjoin(operators))
        if load.how == "reexport":
            self.state.file.module.exports += [*map(indicator_term, names), *operators]
