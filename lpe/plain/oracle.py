"""What a goal does in a plain derivation, found without running any side effect.

The program's predicates give their clauses. A built-in is evaluated by lpe's table, or else, if
it is free of effects, by an SWI-Prolog process. That also answers a tabled call, for which
it is given the clauses that the call can reach.
"""

from __future__ import annotations

from types import TracebackType
from typing import NamedTuple, Self

from lpe.engine.store import Store
from lpe.plain.tabling import excerpt, table_directive
from lpe.program.builtins import ASSUMED_FLAGS
from lpe.program.clauses import Directive
from lpe.program.control import as_body, is_callable, is_control, subgoals, with_arguments
from lpe.program.database import Database
from lpe.program.loading.directives import unqualified
from lpe.program.opacity import Opaque
from lpe.program.program import Program
from lpe.program.rules import Procedure, prepare
from lpe.residual.comments import shown_key
from lpe.swi import Session
from lpe.syntax import write_term
from lpe.terms import (
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Int,
    String,
    Struct,
    Term,
    Var,
    arguments,
    conjuncts,
    indicator,
    make_list,
    rename,
    struct,
    subterms,
    variables,
)

MOST_SOLUTIONS = 20
LARGEST_GOAL = 1_000_000
SECONDS = 2.0
_SILENCED = "output not run"
_OUTPUT = {("nl", 0), *((name, 1) for name in ("write", "writeln", "writeq", "write_canonical"))}
_CAPTURED = {("format", 1), ("format", 2), ("tab", 1), ("put_char", 1), ("print", 1)}


class Unknown(Exception):
    """The derivation cannot go on here. Unless `harmless`, that may change all that follows."""

    def __init__(self, reason: str, harmless: bool = False) -> None:
        super().__init__(reason)
        self.harmless = harmless


class Raised(Exception):
    def __init__(self, ball: Term) -> None:
        self.ball = ball


class Solutions(NamedTuple):
    """Each solution as two terms to unify. `more`: there may be others."""

    equations: list[tuple[Term, Term]]
    more: bool = False
    label: str = ""


class Oracle:
    def __init__(self, program: Program, store: Store) -> None:
        self.program = program
        self.store = store
        self.database = Database(program)
        self.is_library = self.database.is_library
        self._session: Session | None = None
        items = (item for module in program.modules.read.values() for item in module.items)
        directives = [item for item in items if isinstance(item, Directive) and not item.declares]
        terms = [item.term for item in directives if item.runs]
        self._has_directives = bool(directives)
        self._runs_directives = program.modules.loaded or not all(map(_is_setting, terms))
        settings = (arguments(t, "set_prolog_flag", 2) for each in terms for t in subterms(each))
        flags = (pair[0].name for pair in settings if pair and type(pair[0]) is Atom)
        self._flag = next((flag for flag in flags if flag in ASSUMED_FLAGS), None)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if self._session is not None:
            self._session.close()

    def body(self, closure: Term, *extra: Term) -> Term:
        """What `call/N` runs."""
        term, module = unqualified(self.store.resolve(closure), self.program.home)
        if type(term) is Var:
            raise _error(Atom("instantiation_error"))
        if arguments(term, ":", 2):
            raise Unknown("it calls into a module that is not known")
        goal = with_arguments(term, extra)
        if goal is None or not all(type(g) is Var or is_callable(g) for g in subgoals(goal)):
            raise _error(Struct("type_error", (Atom("callable"), goal or term)))
        return as_body(self.database.link(goal, module))

    def meaning(self, goal: CallableTerm) -> Term | Procedure | Solutions:
        """A body that does the same, or the clauses to try, or the solutions."""
        key = indicator(goal)
        if not self.is_library(key):
            tabled = key in self.program.opaque and table_directive(key, self.database)
            return self._tabled(goal) if tabled else self._procedure(key)
        if goal.name == "call" and goal.args:
            return self.body(*goal.args)
        if key == (":", 2):
            return self.body(goal)
        if key == ("=", 2):
            return Solutions([(goal.args[0], goal.args[1])])
        if goal is FAIL or key in _OUTPUT:
            return Solutions([] if goal is FAIL else [(TRUE, TRUE)], label=_SILENCED)
        goal = struct(goal.name, *map(self.store.resolve, goal.args))
        if key == ("throw", 1):
            unbound = type(goal.args[0]) is Var
            raise _error(Atom("instantiation_error")) if unbound else Raised(rename(goal.args[0]))
        return self._builtin(goal)

    def _procedure(self, key: Indicator) -> Procedure:
        why = self.database.why_kept(key)
        procedure = self.database.procedure(key)
        if why == Opaque.DYNAMIC and not self._runs_directives:
            procedure = prepare(
                key, self.database.clauses(key) or [], self.database.address(key)[:2]
            )
        if procedure is None:
            raise Unknown(
                f"{shown_key(key)} is {why}" if why else f"{shown_key(key)} has no plain clauses"
            )
        return procedure

    def _tabled(self, goal: CallableTerm) -> Solutions:
        key = indicator(goal)
        text = None if self._flag else excerpt(key, self.database, self._procedure)
        if text is None:
            raise Unknown(f"{shown_key(key)} is tabled, and may have effects")
        self._session = self._session or Session()
        self._session.load(text)
        goal = struct(goal.name, *map(self.store.resolve, goal.args))
        return self._ask(goal)._replace(label="from the table")

    def _builtin(self, goal: CallableTerm) -> Term | Procedure | Solutions:
        key, database = indicator(goal), self.database
        if self._flag is not None:
            raise Unknown(f"the flag {self._flag} may change what {shown_key(key)} does")
        builtin = database.builtin(key)
        if key == ("strip_module", 3) and builtin:
            plain, module = unqualified(goal.args[0], self.program.home)
            return Solutions([(make_list(goal.args[1:]), make_list([Atom(module), plain]))])
        evaluate = builtin.evaluate if builtin and not database.may_see_layout(goal) else None
        result = evaluate(goal.args, self.store) if evaluate else None
        if result is not None:
            pairs = [arguments(each, "=", 2) for each in conjuncts(result)]
            if result is FAIL or None not in pairs:
                sides = (make_list(pair[at] for pair in pairs if pair) for at in (0, 1))
                return Solutions([] if result is FAIL else [(next(sides), next(sides))])
            if builtin and (builtin.meta or not is_control(result)):
                return as_body(result)
        if key in _CAPTURED and _is_plain_output(goal):
            captured = Struct("with_output_to", (Struct("string", (Var(),)), goal))
            return self._ask(captured)._replace(label=_SILENCED)
        if builtin and builtin.only_computes:
            return self._ask(goal)
        if procedure := database.procedure(key) or database.unfoldable(goal, self.store):
            return procedure
        if builtin is None:
            if self._has_directives or database.definition(key):
                raise Unknown(f"{shown_key(key)} is not defined here")
            culprit = Struct("/", (Atom(key[0]), Int(key[1])))
            raise _error(Struct("existence_error", (Atom("procedure"), culprit)))
        raise Unknown(f"{shown_key(key)} may have effects, so it is not run")

    def _ask(self, goal: CallableTerm) -> Solutions:
        if goal.size > LARGEST_GOAL:
            raise Unknown("the goal is too large")
        self._session = self._session or Session()
        unknowns, ball = make_list(variables(goal)), Var("Ball")
        query = Struct("catch", (goal, ball, TRUE))
        names = {var: f"V{at}" for at, var in enumerate([*variables(goal), ball])}
        text = write_term(query, names=names)
        outcome = self._session.query(text, MOST_SOLUTIONS, seconds=SECONDS)
        if not outcome.ok or any(not each.portable or each.constraints for each in outcome.answers):
            raise Unknown(f"{shown_key(indicator(goal))} could not be evaluated")
        equations: list[tuple[Term, Term]] = []
        for answer in outcome.answers:
            *values, thrown = (answer.terms[name] for name in names.values())
            if type(thrown) is not Var:
                if equations:
                    return Solutions(equations, more=True)
                raise Raised(thrown)
            equations.append((unknowns, make_list(values)))
        return Solutions(equations, outcome.more)


def _is_plain_output(goal: CallableTerm) -> bool:
    """`format/2` can call goals, by `~@`."""
    text = goal.args[0]
    if goal.name != "format":
        return True
    return isinstance(text, Atom | String) and "@" not in write_term(text)


def _is_setting(directive: Term) -> bool:
    body = arguments(directive, ":-", 1)
    return body is not None and type(body[0]) is Struct and body[0].name == "set_prolog_flag"


def _error(formal: Term) -> Raised:
    return Raised(Struct("error", (formal, Var())))
