"""Which predicates some goals can reach, in any module, and what there limits specialisation."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import zip_longest

from lpe.program import builtins, library
from lpe.program.builtins.hazards import ONLY_ASK
from lpe.program.calls import goals_of, is_known, modes_in, within
from lpe.program.clauses import Clause, Directive
from lpe.program.control import as_body, subgoals
from lpe.program.database import Database
from lpe.program.installed import CALLING_BY_NAME, is_a_way_in
from lpe.program.libraries import library_name
from lpe.program.loading.directives import loads, parse_indicator, unqualified
from lpe.program.loading.opacity import CHANGE_A_PREDICATE, subjects
from lpe.program.modules import Definition
from lpe.program.opacity import CLEAR, OPEN, UNSEEN, Opaque
from lpe.syntax import Position
from lpe.syntax.reserved import split_name
from lpe.terms import (
    NIL,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    list_items,
    most_general,
    struct,
    subterms,
)

DEFAULT_FLAGS = builtins.ASSUMED_FLAGS | {"unknown": "error"}
_SET_A_FLAG = {("set_prolog_flag", 2), ("create_prolog_flag", 3)}
_BY_HEAD = ONLY_ASK | {"clause", "listing", "abolish", "dynamic"}
_RECORD_SETTER = re.compile("(nb_)?set_.+_of_.+")


class Reach:
    """The closure of the call graph. Unless it `enters_libraries`, it stops at the
    exports of SWI-Prolog's."""

    def __init__(
        self, database: Database, goals: Iterable[Term] = (), enters_libraries: bool = False
    ) -> None:
        self.database = database
        self.enters_libraries = enters_libraries
        self.predicates: dict[Indicator, None] = {}
        """Those whose clauses are followed."""
        self.builtins: dict[Indicator, None] = {}
        """The other predicates called, by their plain names."""
        self.libraries: dict[Indicator, None] = {}
        """The exports of libraries that are called, and that the table does not describe."""
        self.sealed = CLEAR
        """The hazards of the library exports that are called."""
        self.known: set[Indicator] = set()
        """Predicates that are defined outside the program."""
        self.entries: set[Indicator] = set()
        self.calls_entry = False
        self.unknown: Term | None = None
        """A goal whose callee only run time will tell."""
        self.asks = False
        """Generated code asks what is defined. That is harmless if it has come from a library."""
        self.is_open = False
        """Code that lpe has not seen may call any predicate of the main module."""
        self.asserted: list[Term] = []
        """The goals that may assert rules."""
        self.runs_hooks = False
        self.inspected: dict[Indicator, Term] = {}
        """The predicates whose clauses may be looked at."""
        self.inspects_any: Term | None = None
        self.flags: dict[str | None, Term] = {}
        """The goal that changes each flag, with None for one that only run time will tell."""
        self.unread: Term | None = None
        """A goal that loads a file which lpe has not read."""
        self._module = database.program.home
        self._place: Position | None = None
        self._text: dict[str, list[Term]] = {}
        self._places: dict[int, tuple[Term, Position | None]] = {}
        self._opened: set[str] = set()
        self._by_name: dict[str, dict[str, list[Indicator]]] = {}
        self._pending: list[tuple[Term, str, Position | None]] = []
        self.add(goals)

    def add(self, goals: Iterable[Term] = (), predicates: Iterable[Indicator] = ()) -> None:
        home = self.database.program.home
        self._pending += [(goal, home, self._place) for goal in goals]
        for key in predicates:
            self._enter(key)
        while self._pending:
            body, self._module, self._place = self._pending.pop()
            for goal in subgoals(as_body(self.database.link(body))):
                assert isinstance(goal, Atom | Struct)
                self._text.setdefault(self._module, []).append(goal)
                self._places[id(goal)] = goal, self._place
                self._visit(goal)
        self._module, self._place = home, None

    def place(self, goal: Term) -> Position | None:
        """Of the clause or directive in which one of the goals reached stands."""
        return self._places.get(id(goal), (goal, None))[1]

    def add_unknown_callees(self, data: Iterable[Term] = ()) -> None:
        """If a goal is built at run time: takes in all that the main module can call, what the code
        of other modules names, and the goals that stand as data in the code or in `data`."""
        if self.unknown is None:
            return
        program = self.database.program
        self.add(predicates=[*program.predicates, *program.modules.predicates(program.home)])
        self._text.setdefault(program.home, []).extend(data)
        self.add_named()
        self.add_stored()

    def add_stored(self) -> None:
        """If a goal is built at run time: takes in the calls of built-ins that stand as data."""
        for term in self.data() if self.unknown is not None else ():
            if type(term) is Struct and term.args and self._is_builtin(term):
                self._stored(term)
        self.add()

    def goals(self) -> list[Term]:
        """Those reached, and the arguments of the heads."""
        return [term for terms in self._text.values() for term in terms]

    def data(self) -> list[CallableTerm]:
        """The parts of the arguments of the goals and heads reached."""
        args = [part for term in self.goals() for part in self._data_in(term)]
        return [t for t in subterms(Struct("", tuple(args))) if isinstance(t, CallableTerm)][1:]

    def _data_in(self, term: Term) -> list[Term]:
        """A known closure that a built-in calls is no data: it has been reached as a goal."""
        if id(term) not in self._places or type(term) is not Struct:
            return [term]
        builtin = self.database.builtin(indicator(term))
        pairs = zip_longest(term.args, builtin.meta if builtin and not builtin.hazard else ())
        return [arg for arg, mode in pairs if not (type(mode) is int and is_known(arg))]

    def functors(self) -> dict[Indicator, None]:
        return dict.fromkeys(map(indicator, self.data()))

    def add_named(self) -> None:
        """If a goal is built at run time: takes in the predicates that the code reached names."""
        count = -1
        while self.unknown is not None and count < len(self.predicates):
            count = len(self.predicates)
            text = Struct("", tuple(self.goals()))
            named = filter(None, map(_module_in, subterms(text)))
            for module in dict.fromkeys([self.database.program.home, *self._text, *named]):
                self._name(text, module)
            self.add()

    def add_directives(self) -> None:
        """Takes in what loading the program runs."""
        program = self.database.program
        for item in program.items:
            if isinstance(item, Directive) and item.runs and item.goal:
                self._pending.append((item.goal, program.home, item.position))
        for module in program.modules.read.values():
            for item in module.items if module.name != program.home else ():
                if isinstance(item, Directive) and item.runs and item.goal:
                    goal = within(module.name, item.goal)
                    self._pending.append((goal, module.name, item.position))
        self.add()

    def add_outside_callers(self) -> None:
        """Takes in what hooks, tests, other modules and plug-ins may call."""
        program = self.database.program
        for item in program.items:
            if isinstance(item, Directive) and not item.runs:
                self.mention(_naming(item))
        shared = Opaque.MULTIFILE | Opaque.SHARED | Opaque.HOOK
        for key, why in program.opaque.items():
            if why & shared:
                self._enter(key, is_called=False)
        self.add()

    def add_closures(self, heads: Iterable[Term]) -> None:
        """Takes in the `Module:Closure` terms that the code may give to its caller."""
        home = Atom(self.database.program.home)
        pairs = (arguments(term, ":", 2) for term in subterms(Struct("", (*heads, *self.data()))))
        self.mention(Struct("", tuple(pair[1] for pair in pairs if pair and pair[0] is home)))

    def add_hooks(self) -> None:
        """Takes in the hooks that printing or a unification may run."""
        hooks = [("portray", 1), ("message_hook", 3)] if self.runs_hooks else []
        if ("put_attr", 3) in self.builtins or ("put_attrs", 2) in self.builtins:
            hooks.append(("attr_unify_hook", 2))
        for module in self.database.program.modules.read.values():
            self.add(
                within(module.name, most_general(key)) for key in hooks if key in module.predicates
            )

    def mention(self, term: Term) -> None:
        """Takes in every predicate of the main module whose name is in the term."""
        self._name(term, self.database.program.home)
        self.add()

    def _enter(self, key: Indicator, is_called: bool = True) -> None:
        database = self.database
        found = database.definition(key)
        why = found.opaque if found and found.origin != "library" else CLEAR
        self.is_open |= is_called and bool(why & OPEN)
        if key in self.predicates:
            return
        if found and is_a_way_in(found) and not found.is_builtin:
            self.sealed |= database.opacity(key)
            if database.opacity(key) or not self.enters_libraries:
                self.libraries[key] = None
                return
        self.predicates[key] = None
        module = found.module if found and found.module else self._module
        for clause in database.clauses(key) or ():
            self._follow(clause, module)
        if why & UNSEEN:
            self.unknown = self.unknown or most_general(key)
            if module not in self._opened:
                self._opened.add(module)
                keys = database.program.modules.predicates(module)
                self._pending += [
                    (within(module, most_general(each)), module, None) for each in keys
                ]

    def _follow(self, clause: Clause, module: str) -> None:
        self._text.setdefault(module, []).extend(clause.head.args)
        parts = (clause.guard, clause.body)
        self._pending += [(part, module, clause.position) for part in parts if part]

    def _later(self, goal: Term) -> None:
        self._pending.append((goal, self._module, self._place))

    def _visit(self, goal: CallableTerm) -> None:
        database, key = self.database, indicator(goal)
        self.calls_entry |= key in self.entries
        if key in self.known:
            return self._enter(key) if key in database.program.replaceable else None
        module, name = split_name(goal.name)
        if module == "":
            return (self._later if name == ":" else self._visit)(struct(name, *goal.args))
        found = database.definition(key)
        if found and not database.is_library(key):
            return self._visit_defined(goal, found)
        definition = library.definition(key) if key[0].startswith(builtins.RESERVED) else None
        if definition is not None and library.public_name(key) is None:
            return self._enter(key)
        plain = struct(name, *goal.args)
        if builtin := builtins.lookup(indicator(plain)) if module else database.builtin(key):
            self.unknown = self.unknown or (goal if module and not found else None)
            return self._visit_builtin(plain, builtin, module)
        self.builtins[key] = None
        if key[0] == "call" and goal.args:
            self._arguments(goal, (len(goal.args) - 1,), None)
        elif key == (":", 2):
            self.unknown = self.unknown or goal
            self._later(goal.args[1])
        else:
            self.unknown = self.unknown or goal
            self.sealed |= Opaque.MUTATION if is_unseen_setter(database, key) else CLEAR

    def _visit_defined(self, goal: CallableTerm, found: Definition) -> None:
        self._enter(indicator(goal))
        if found.origin == "library":
            self.runs_hooks = True
            # The unknown part of `html(div(Content))` may name any rule of the caller.
            sensitive = zip(goal.args, found.modes, strict=False)
            self.is_open |= any(mode == ":" and not arg.ground for arg, mode in sensitive)
            self.is_open |= found.library in CALLING_BY_NAME
            if found.opaque & Opaque.TRANSPARENT:
                self.unknown = self.unknown or goal
        if found.origin == "library" or found.opaque & Opaque.FOREIGN:
            self._arguments(goal, found.modes, split_name(goal.name)[0])
        else:  # Its clauses call them, perhaps through a variable.
            for inside, _ in goals_of(goal, found.modes):
                self._later(inside)

    def _visit_builtin(
        self, goal: CallableTerm, builtin: builtins.Builtin, module: str | None
    ) -> None:
        """`module` is where it is called, if that is not the main one."""
        self.builtins[indicator(goal)] = None
        self._places[id(goal)] = goal, self._place
        self.runs_hooks |= builtins.runs_hooks(goal)
        found = loads(goal) or (goal.name == "load_files" and loads(_without_options(goal)))
        if indicator(goal) in _SET_A_FLAG:
            self._note_flag(goal)
        elif found:
            if all(library_name(load.spec) for load in found):
                return
            self.unread = self.unread or (goal if self._is_users_code() else None)
        elif builtin.hazard == "frames":
            self.inspects_any = self.inspects_any or (goal if goal.name != "$" else None)
        elif builtin.hazard == "reflection":
            self._reflect(goal, module)
        if builtins.calls_unknown(goal) or _has_exit_hook(goal):
            self.unknown = self.unknown or goal
            self.asserted += [goal] if goal.name.startswith("assert") else []
        if builtin.hazard != "reflection":
            self._arguments(goal, builtin.meta, module)

    def _arguments(
        self, goal: CallableTerm, modes: tuple[int | str | None, ...], at: str | None
    ) -> None:
        context = at or self.database.program.home
        for inside, _ in goals_of(goal, modes):
            if is_known(inside):
                self._later(within(context, inside))
            elif not unqualified(inside, "")[0].ground:
                self.unknown = self.unknown or goal
                self._name(inside, self.database.program.home)
        for arg, mode in zip(goal.args, modes_in(goal, modes), strict=False):
            if mode == ":":
                arg, module = unqualified(arg, context)
                self.unknown = self.unknown or (goal if type(arg) is Var else None)
                self._name(arg, module)

    def _name(self, term: Term, module: str) -> None:
        if module not in self._by_name:
            program, self._by_name[module] = self.database.program, {}
            own = program.predicates if module == program.home else ()
            for key in dict.fromkeys([*own, *program.modules.predicates(module)]):
                self._by_name[module].setdefault(key[0], []).append(key)
        names = dict.fromkeys(
            split_name(t.name)[1] for t in subterms(term) if isinstance(t, CallableTerm)
        )
        for key in (key for name in names for key in self._by_name[module].get(name, ())):
            linked = self.database.link(most_general(key), module)
            if isinstance(linked, CallableTerm):
                self._enter(indicator(linked))

    def _is_builtin(self, term: Struct) -> bool:
        key = indicator(term)
        return builtins.lookup(key) is not None and key not in self.database.program.predicates

    def _is_users_code(self) -> bool:
        modules = self.database.program.modules
        return self._module in modules.read or bool(modules.predicates(self._module))

    def _stored(self, term: Struct) -> None:
        """A term that may come to be called. One such as `clause(_, _)` is a mere pattern."""
        subject = unqualified(term.args[0], "")[0]
        if type(subject) is Var and subject.name.startswith("_"):
            return
        if indicator(term) in _SET_A_FLAG:
            self._note_flag(term)
        elif term.name != "[|]" and not all(library_name(load.spec) for load in loads(term)):
            self.unread = self.unread or term
        elif term.name in _BY_HEAD:
            named = isinstance(subject, CallableTerm) and (
                parse_indicator(subject) or indicator(subject)
            )
            if named in self.database.program.predicates:
                self._reflect(term, None)
            elif type(term.args[0]) is Var and term.name in ("clause", "abolish"):
                self.inspects_any = self.inspects_any or term

    def _note_flag(self, goal: CallableTerm) -> None:
        flag = unqualified(goal.args[0], "")[0]
        name, value = flag.name if type(flag) is Atom else None, goal.args[1]
        if not (name and type(value) is Atom and value.name == DEFAULT_FLAGS.get(name)):
            self.flags.setdefault(name, goal)

    def _reflect(self, goal: CallableTerm, at: str | None) -> None:
        program = self.database.program
        subject, module = unqualified(goal.args[0] if goal.args else Var(), at or program.home)
        name = (arguments(subject, "/", 2) or arguments(subject, "//", 2) or [subject])[0]
        plain = isinstance(name, CallableTerm) and name.name not in (":", "[|]", ",", "as")
        if goal.name in CHANGE_A_PREDICATE:  # The loader has made opaque what it could see.
            changed = [self.database.program.modules.find(*each) for each in subjects(goal, module)]
            plain &= bool(changed) and all(
                found is None or found.origin != "user" or found.opaque for found in changed
            )
        if plain and goal.name in _BY_HEAD and isinstance(name, CallableTerm):
            self._name(subject, module)
            if module == program.home or program.module is None:
                self.inspected |= {key: goal for key in program.replaceable if key[0] == name.name}
        elif self.known and self._place is None and goal.name in ONLY_ASK:
            self.asks = self.is_open = True
        elif self._module == program.home or (self._is_users_code() and goal.name not in ONLY_ASK):
            self.inspects_any = self.inspects_any or goal
        else:  # It asks what is defined, so all must stay.
            self.is_open = True


class DirectCalls(Reach):
    """One step in the call graph: `predicates` has just those that the goals themselves call."""

    def _follow(self, clause: Clause, module: str) -> None:
        """The callee's own clauses are not looked at."""


def is_unseen_setter(database: Database, key: Indicator) -> bool:
    """Whether it may be `set_x_of_point/2`, of a record whose clauses lpe could not get."""
    modules = database.program.modules.read.values()
    setter = key[1] <= 2 and _RECORD_SETTER.fullmatch(split_name(key[0])[1])
    return bool(setter) and any(module.has_macros for module in modules)


def _module_in(term: Term) -> str | None:
    pair = arguments(term, ":", 2)
    if pair and type(pair[0]) is Atom:
        return pair[0].name
    return split_name(term.name)[0] if isinstance(term, CallableTerm) else None


def _naming(item: Directive) -> Term:
    """The part of an item that names predicates which something may call."""
    goal = item.goal
    if item.declares:  # A table's mode can name a predicate.
        modes = (
            t for t in subterms(item.term) if type(t) is Struct and t.name in ("lattice", "po")
        )
        return Struct("", tuple(modes))
    silent = ("module", "export", "op", "predicate_options", "record")
    return (
        NIL
        if isinstance(goal, CallableTerm) and (goal.name in silent or loads(goal))
        else item.term
    )


def _without_options(goal: CallableTerm) -> Term:
    return Struct(goal.name, goal.args[:1])


def _has_exit_hook(goal: CallableTerm) -> bool:
    """Whether the options of a new thread may hold a goal."""
    if indicator(goal) != ("thread_create", 3):
        return False
    options, tail = list_items(goal.args[2])
    return tail is not NIL or any(
        type(option) is not Struct or option.name in ("at_exit", "=") for option in options
    )
