"""Adds clauses and declarations to the module that is being loaded."""

from __future__ import annotations

from dataclasses import replace

from lpe.program.builtins import is_protected
from lpe.program.clauses import Clause, Directive
from lpe.program.control import subgoals
from lpe.program.libraries import may_load_yall
from lpe.program.loading.bodies import ClauseError, compile_clause, split_rule
from lpe.program.loading.directives import DECLARATIONS, unqualified
from lpe.program.loading.hooks import EXPANSIONS, Hooks
from lpe.program.loading.lambdas import has_joint_match, open_lambdas
from lpe.program.loading.opacity import USER_HOOKS, uses_dict_functions
from lpe.program.loading.phrases import with_compiled_phrases
from lpe.program.loading.state import File, State
from lpe.program.modules import Module, modes_of
from lpe.program.opacity import CLEAR, OPEN, Opaque
from lpe.syntax import Position, translate_rule
from lpe.terms import (
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
)

_CHR_RULES = {("<=>", 2), ("==>", 2), ("@", 2), ("pragma", 2)}
DEBUGGING = {("assertion", 1), ("assume", 1), ("debug", 3), ("debugging", 1)}
"""The goals that library(debug) removes under the flag `optimise`."""


class Definitions:
    def __init__(self, state: State) -> None:
        self.state = state
        self.hooks = Hooks(state.modules)
        self.files: dict[tuple[Module, Indicator], File] = {}
        self.rewritten: dict[Module, Opaque] = {}
        """The modules in which a call may reach any predicate, and why."""
        self.redefinable: set[Indicator] = set()

    def may_be_expanded(self, term: Term) -> bool:
        """Whether one of the program's hooks may put other terms in its place."""
        module = self.state.file.module
        products = self.hooks.products(module.name, term) if self.hooks.found else []
        for key in products or ():
            module.mark(key, Opaque.EXPANDED)
        if products is None:
            self.rewritten[module] = Opaque.EXPANDED
        return products != []

    def clause(self, term: Term, position: Position) -> None:
        state, module = self.state, self.state.file.module
        if self.may_be_expanded(term) or self.is_for_a_library(term):
            state.add(Directive(term, position=position, runs=False))
            return
        written = term
        if arguments(term, "-->", 2):
            term = translate_rule(term)
        if _is_dict_function(term):
            return self.macro(term, position)
        owner, clause = compile_clause(term, module.name, position)
        if indicator(clause.head) in EXPANSIONS:
            self.hooks.add(owner, owner, clause)
        if owner != module.name:
            state.add(Directive(written, position=position, runs=False))
            self.shared(owner, clause)
            return
        self.check(clause)
        why = self.obstacles(clause)
        clause, *auxiliary = self.expanded(clause) if not why else [clause]
        self.define(clause, why | self.unexpanded(clause))
        for each in auxiliary:
            self.define(replace(each, implicit=True))

    def macro(self, term: Term, position: Position) -> None:
        """A term that stays as it is, and that a library compiles into clauses."""
        state, module = self.state, self.state.file.module
        state.add(Directive(term, position=position, runs=False))
        terms = state.modules.prolog.expand(module.name, term, state.setting)
        if terms is None:
            state.modules.missed["records" if arguments(term, ":-", 1) else "dicts"] = None
            module.has_macros = True
        for each in terms or ():
            if not arguments(each, ":-", 1):
                owner, clause = compile_clause(each, module.name, position)
                if owner == module.name:
                    self.define(replace(clause, implicit=True), self.obstacles(clause))

    def shared(self, owner: str, clause: Clause) -> None:
        module = self.state.module_named(owner)
        clause = replace(clause, implicit=True)
        module.mark(indicator(clause.head), Opaque.SHARED)
        module.predicates[indicator(clause.head)].append(clause)
        module.items.append(clause)

    def check(self, clause: Clause) -> None:
        key = indicator(clause.head)
        if is_protected(key) and key not in self.redefinable:
            raise ClauseError(
                f"{key[0]}/{key[1]} is built in, and SWI-Prolog does not let a file redefine "
                "it: rename or remove its clauses"
            )
        earlier = self.state.file.module.predicates.get(key)
        same_file = self.files.get((self.state.file.module, key)) is self.state.file
        mixed = earlier and same_file and (earlier[-1].guard is None) != (clause.guard is None)
        if mixed and not self.state.undecided:
            raise ClauseError(f"{key[0]}/{key[1]} has both `=>` rules and ordinary clauses")

    def define(self, clause: Clause, why: Opaque = CLEAR) -> None:
        state, module, key = self.state, self.state.file.module, indicator(clause.head)
        clauses = module.predicates.setdefault(key, [])
        if self.files.get((module, key), state.file) is not state.file:
            # Which of their clauses last depends on the declarations, and on reloading.
            continues = module.opaque.get(key, CLEAR) & OPEN or key in USER_HOOKS | EXPANSIONS
            why |= CLEAR if continues else Opaque.SHARED
        self.files[module, key] = state.file
        added = state.add(clause)
        assert isinstance(added, Clause)
        clauses.append(added)
        if why:
            module.mark(key, why)

    def obstacles(self, clause: Clause) -> Opaque:
        """Why SWI-Prolog may compile another clause than this."""
        state, why = self.state, CLEAR
        if state.may_be_rewritten:
            why |= Opaque.AFTER_UNKNOWN
        if state.undecided:
            why |= Opaque.CONDITIONAL
        if clause.body is TRUE and clause.guard is None:
            return why
        body = Struct(",", (clause.guard or TRUE, clause.body))
        if self.hooks.found and self.hooks.expands_goals(state.file.module.name, body):
            why |= Opaque.EXPANDED
        if state.file.optimise and any(map(_is_debugging, subgoals(body))):
            why |= Opaque.OPTIMISED
        return why

    def expanded(self, clause: Clause) -> list[Clause]:
        """The clause as SWI-Prolog's own macros leave it, and any that they add."""
        state, module = self.state, self.state.file.module
        loads_yall = any(map(may_load_yall, state.libraries))
        differs = loads_yall and (_has_open_lambda(clause) or has_joint_match(clause.body))
        if not (differs or uses_dict_functions(clause)):
            return [with_compiled_phrases(clause, state)]
        terms = state.modules.prolog.expand(module.name, clause.term, state.setting)
        if not terms:
            state.modules.missed["dicts" if uses_dict_functions(clause) else "lambdas"] = None
            return [clause]
        first, *rest = (compile_clause(term, module.name, clause.position)[1] for term in terms)
        return [first, *(each for each in rest if indicator(each.head) not in module.predicates)]

    def unexpanded(self, clause: Clause) -> Opaque:
        """What expansion has left in doubt."""
        state = self.state
        if uses_dict_functions(clause):
            return Opaque.DICTS
        unasked = state.modules.prolog.missing and any(map(may_load_yall, state.libraries))
        unsure = unasked or (state.ran_code and "yall" not in state.libraries)
        return Opaque.LAMBDA if unsure and _has_open_lambda(clause) else CLEAR

    def is_for_a_library(self, term: Term) -> bool:
        """Whether it is a term that is compiled into clauses for some other predicate."""
        head = split_rule(term)[0]
        if type(head) is not Struct:
            return False
        if indicator(head) == ("#", 1):
            return "macros" in self.state.libraries
        return "chr" in self.state.libraries and indicator(head) in _CHR_RULES

    def declare(self, owner: str, key: Indicator, declaration: Struct, position: Position) -> None:
        state, module, kind = self.state, self.state.module_named(owner), declaration.name
        if is_protected(key) and key not in self.redefinable and module is state.file.module:
            raise ClauseError(f"{key[0]}/{key[1]} is built in, and cannot be declared {kind}")
        if why := DECLARATIONS[kind]:
            module.mark(key, why)
        if kind == "discontiguous":
            module.predicates.setdefault(key, [])
        if kind == "meta_predicate" and type(head := declaration.args[0]) is Struct:
            module.modes[key] = modes_of(head)
            state.setting.append(Struct(":", (Atom(owner), declaration)))
        if module is state.file.module:
            state.keep(declaration, position, declares=(key,), runs=False)
        else:
            state.keep(Struct(":", (Atom(owner), declaration)), position, runs=False)

    def unknown_goal(self) -> None:
        """Notes that a directive may do anything."""
        self.state.add(Directive(Struct(":-", (Var(),)), implicit=True))


def _is_dict_function(term: Term) -> bool:
    """`Dict.name(...) := Value`."""
    pair = arguments(split_rule(unqualified(term, "")[0])[0], ":=", 2)
    return pair is not None and arguments(unqualified(pair[0], "")[0], ".", 2) is not None


def _is_debugging(goal: Term) -> bool:
    return isinstance(goal, CallableTerm) and indicator(goal) in DEBUGGING


def _has_open_lambda(clause: Clause) -> bool:
    return clause.body is not TRUE and bool(
        open_lambdas(clause.head, clause.guard or TRUE, clause.body)
    )
