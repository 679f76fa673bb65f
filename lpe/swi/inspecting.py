"""Asks SWI-Prolog what its libraries expand to, and, if the user allows it, loads their program."""

from __future__ import annotations

import os
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from functools import reduce
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lpe.errors import LpeError
from lpe.program.clauses import Clause
from lpe.program.libraries import library_spec
from lpe.program.loading.bodies import compile_clause
from lpe.program.loading.directives import parse_indicator, syntax_after
from lpe.program.modules import Consulted, Definition, Library, Origin, Prolog, modes_of
from lpe.program.opacity import CLEAR, Opaque
from lpe.program.reachability import DEFAULT_FLAGS
from lpe.syntax import Position, Syntax, read_term, write_term
from lpe.syntax.operators import DEFAULT, FLAG_VALUES
from lpe.terms import (
    NIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    indicator,
    list_items,
    make_list,
    struct,
    substitute,
    variables,
)

if TYPE_CHECKING:
    from lpe.swi.worker import Worker

LOADING_SECONDS = 60.0
_ORIGINS: dict[Term, Origin] = {Atom(name): name for name in ("user", "pack", "library", "system")}


class Inspector(Prolog):
    """It starts a worker when it is first asked. A copy in another process starts its own, and
    first loads there what this one has loaded."""

    def __init__(self) -> None:
        self.missing = False
        self._answers: dict[str, Term | None] = {}
        self._steps: list[tuple[Any, ...]] = []
        self._settled = 0
        self._worker: tuple[int, Worker] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_worker": None, "_settled": 0}

    def library(self, spec: Term, load: bool = True) -> Library | None:
        found = self._ask(struct("library", spec, Atom(str(load).lower())), lasts=load)
        if type(found) is not Struct:
            return None
        module, exports, hooks, origin = found.args
        return Library(_name(module), _items(exports), _hooks(hooks), _ORIGINS[origin])

    def definition(self, module: str, key: Indicator) -> Definition | None:
        if key == (":", 2):  # SWI-Prolog would take `_:_` for any predicate of any module.
            return None
        found = self._ask(_about("definition", module, key), lasts=True)
        if type(found) is not Struct:
            return None
        home, origin, flags, modes, exported, spec = found.args
        return Definition(
            _name(home),
            key,
            _ORIGINS[origin],
            reduce(or_, (Opaque[_name(flag).upper()] for flag in _items(flags)), CLEAR),
            modes_of(modes) if type(modes) is Struct else (),
            exported is TRUE or origin is Atom("system"),
            library_spec(_name(spec.args[0])) if type(spec) is Struct else None,
        )

    def clauses(self, definition: Definition) -> list[Clause] | None:
        found = self._ask(_about("clauses", definition.module, definition.key))
        clauses = []
        for each in _items(found or NIL):
            rule, file, line = arguments(each, "clause", 3) or ()
            place = Position(_name(file), line.value, 1) if type(line) is Int else None
            clauses.append(compile_clause(rule, definition.module, place)[1])
        fits = all(indicator(clause.head) == definition.key for clause in clauses)
        return clauses if found is not None and fits else None

    def predicates(self, module: str) -> list[Indicator]:
        found = self._ask(struct("predicates", Atom(module)))
        return sorted(filter(None, map(parse_indicator, _items(found or NIL))))

    def expand(self, module: str, term: Term, setting: Sequence[Term]) -> list[Term] | None:
        own, new = variables(term), make_list(setting[self._settled :])
        found = self._ask(struct("expand", Atom(module), new, make_list(own), term), again=True)
        self._settled = len(setting)
        if type(found) is not Struct:
            return None
        pairs = zip(_items(found.args[0]), own, strict=True)
        return _items(substitute(found.args[1], {v: old for v, old in pairs if type(v) is Var}))

    def consult(self, text: str, path: Path) -> Consulted:
        from lpe.swi.complaints import Complaint
        from lpe.swi.worker import Ended

        flags = make_list(map(Atom, sorted(DEFAULT_FLAGS)))
        self._call("inspect", write_term(struct("prepare", Atom(str(path)), flags)), lasts=True)
        try:
            complaints, *_ = self._call("load", text, str(path), os.getcwd(), False, lasts=True)
        except Ended as ended:
            raise LpeError(f"loading {path.name} was ended by {ended.detail}") from None
        complaints = [Complaint(*each) for each in complaints]
        for complaint in complaints:
            if complaint.kind == "syntax":
                raise LpeError(str(complaint))
        question = struct("consulted", Atom(str(path)), make_list(map(Atom, FLAG_VALUES)))
        found = self._ask(question, lasts=True)
        if type(found) is not Struct:
            raise LpeError(f"SWI-Prolog cannot tell what {path.name} has loaded")
        module, exports, settings, changed, files, hooks = found.args
        return Consulted(
            _name(module),
            _items(exports),
            syntax_after(conjoin(_items(settings)), Syntax({}, {",": DEFAULT.infix[","]})),
            [_name(flag) for flag in _items(changed)],
            [Path(_name(file)) for file in _items(files)],
            _hooks(hooks),
            [str(complaint) for complaint in complaints if complaint.kind == "error"],
        )

    def _ask(self, question: Term, lasts: bool = False, again: bool = False) -> Term | None:
        """None if there is no answer, or no SWI-Prolog. A question `lasts` if it may load."""
        text = write_term(question)
        if again or text not in self._answers:
            reply = self._call("inspect", text, lasts=lasts) if self._connected() else "[]"
            try:
                answers = _items(read_term(reply))
            except LpeError:  # It holds a stream or another blob.
                answers = []
            for var in variables(*answers):
                var.name = "_"
            self._answers[text] = answers[0] if answers else None
        return self._answers[text]

    def _connected(self) -> bool:
        from lpe.swi.worker import SwiError

        try:
            self.missing = self.missing or not self._connection()
        except SwiError:
            if self._steps:
                raise
            self.missing = True
        return not self.missing

    def _call(self, *step: Any, lasts: bool) -> Any:
        reply = self._connection().call(*step, seconds=LOADING_SECONDS)
        self._steps += [step] if lasts else []
        return reply

    def _connection(self) -> Worker:
        from lpe.swi.worker import borrowed_worker

        owner, last = self._worker or (None, None)
        if last and owner == os.getpid() and last.alive and last.depth:
            return last
        with ExitStack() as held:
            worker = held.enter_context(borrowed_worker())
            worker.push()
            for step in self._steps:
                worker.call(*step, seconds=LOADING_SECONDS)
            weakref.finalize(self, _release, held.pop_all(), os.getpid()).atexit = False
        self._worker, self._settled = (os.getpid(), worker), 0
        return worker


def _release(held: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's worker alone.
        held.close()


def _about(question: str, module: str, key: Indicator) -> Term:
    return struct(question, Atom(module), Atom(key[0]), Int(key[1]))


def _name(term: Term) -> str:
    assert isinstance(term, CallableTerm)
    return term.name


def _items(term: Term) -> list[Term]:
    return list_items(term)[0]


def _hooks(hooks: Term) -> list[tuple[str, Clause]]:
    pairs = (pair.args for pair in _items(hooks) if type(pair) is Struct)
    return [(_name(owner), compile_clause(rule, _name(owner), None)[1]) for owner, rule in pairs]
