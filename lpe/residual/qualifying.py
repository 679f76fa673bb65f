"""Makes generated clauses stand on their own in the main file, whichever module they came from."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from lpe.program import builtins, library
from lpe.program.calls import map_calls, modes_in
from lpe.program.clauses import Clause, Directive
from lpe.program.control import if_then_else, is_control, map_subgoals
from lpe.program.database import Database
from lpe.program.headers import USER, is_for_any_module
from lpe.program.loading.directives import directive, loads
from lpe.program.modules import Modes
from lpe.program.rules import no_matching_rule
from lpe.residual.names import Names
from lpe.syntax.reserved import QUALIFIED, split_name
from lpe.terms import (
    FAIL,
    NIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    struct,
    subterms,
    variables,
)

_ELSEWHERE = (QUALIFIED, "__aux_")


class Qualifier:
    """`renamed` gives the name by which a kept call reaches an entry's original clauses. `own` are
    the generated predicates."""

    def __init__(
        self,
        database: Database,
        names: Names,
        renamed: dict[Indicator, str],
        own: Collection[Indicator],
    ) -> None:
        self.database = database
        self.names = names
        self.renamed = renamed
        self.own = own
        self._copied: dict[Indicator, str] = {}
        self._specs: dict[Term, None] = {}
        self._is_anywhere = is_for_any_module(database)

    def clause(self, clause: Clause, is_guarded: bool = False) -> Clause:
        def finished(body: Term) -> Term:
            body = map_calls(body, self._modes, _revealed)
            # Only at the top: a built-in might show its goal, in an error or to a handler.
            body = map_subgoals(body, self._original)
            body = map_calls(body, self._modes, self._goal)
            # Generalisation can make data of a closure.
            closures = (t.name for t in subterms(body) if isinstance(t, CallableTerm))
            return self.anywhere(body) if any(n.startswith(_ELSEWHERE) for n in closures) else body

        clause = replace(
            clause, body=finished(clause.body), guard=clause.guard and finished(clause.guard)
        )
        for term in subterms(clause.term):
            if isinstance(term, CallableTerm):
                self._note_module(term)
        return self._in_any_module(clause, is_guarded) if self._is_anywhere else clause

    def kept(self, clause: Clause) -> Clause:
        """A clause that is written again loses the auxiliary predicates that its macros made."""
        return replace(clause, body=map_calls(clause.body, self._modes, self._goal))

    def anywhere(self, term: Term) -> Term:
        """For code that holds goals as data, as a generating extension does."""

        def renamed(part: CallableTerm, args: tuple[Term, ...]) -> Term:
            self._note_module(part)
            name = part.name
            if name.startswith(_ELSEWHERE):
                keys = [key for key in self.database.linked_keys() if key[0] == name]
                names = [self._name(key) for key in keys if key[1] >= len(args)]
                name = names[0] if len(set(names)) == 1 else name
            return struct(name, *args) if args or name != part.name else part

        return _rebuilt(term, renamed)

    def copy(self, key: Indicator, name: str) -> list[Clause]:
        """The predicate's clauses under another name."""
        clauses = self.database.clauses(key) or []
        found = self.database.definition(key)
        if clauses[-1].guard is not None and found:  # SWI-Prolog's error would give the new name.
            last = no_matching_rule(key, (found.module, found.key[0]))
            clauses = [*clauses, replace(last, guard=TRUE)]
        self.database.sources |= {c.position.file: None for c in clauses if c.position}
        return [self.clause(Clause(struct(name, *c.head.args), c.body, c.guard)) for c in clauses]

    def copies(self) -> Iterator[tuple[Indicator, list[Clause]]]:
        """Of the private predicates that the clauses so far call, and that those call."""
        done = 0
        while done < len(self._copied):
            for key, name in list(self._copied.items())[done:]:
                done += 1
                yield key, self.copy(key, name)

    def imports(self) -> list[Directive]:
        """They load the modules that the clauses name, which autoloading may not have done yet."""
        program = self.database.program
        goals = [item.goal for item in program.items if isinstance(item, Directive) and item.goal]
        loaded = {load.spec for goal in goals for load in loads(goal) if load.how != "autoload"}
        file = program.path.absolute() if program.path else None
        return [
            Directive(directive("use_module", _relative(spec, file), NIL), runs=False, file=file)
            for spec in self._specs
            if spec not in loaded
        ]

    def _modes(self, goal: CallableTerm) -> Modes:
        key = indicator(goal)
        return () if key in self.own or split_name(goal.name)[0] else self.database.modes(goal)

    def _original(self, goal: Term) -> Term:
        if isinstance(goal, CallableTerm) and indicator(goal) in self.renamed:
            return struct(self.renamed[indicator(goal)], *goal.args)
        return goal

    def _goal(self, goal: CallableTerm) -> Term:
        key, args = indicator(goal), goal.args
        if key in self.own:
            return goal
        if modes := modes_in(goal, self._modes(goal)):
            args = tuple(map(self._unqualified, args, modes))
        name = self._name(key)
        same = name == goal.name and all(a is b for a, b in zip(args, goal.args, strict=True))
        return goal if same else struct(name, *args)

    def _unqualified(self, arg: Term, mode: int | str | None) -> Term:
        """SWI-Prolog gives a meta-argument the clause's module by itself."""
        pair = arguments(arg, ":", 2)
        own = pair is not None and pair[0] is Atom(self.database.program.home)
        return pair[1] if pair and own and mode is not None and not is_control(pair[1]) else arg

    def _name(self, key: Indicator) -> str:
        """A library's private predicate is copied, since it changes between releases."""
        database = self.database
        if key[0].startswith(builtins.RESERVED):
            public = library.public_name(key)
            found = public and database.definition((public, key[1]))
            if public and found and found.is_builtin:
                return public
        elif not self._is_private(key):
            return key[0]
        if key not in self._copied:
            alike = (name for other, name in self._copied.items() if other[0] == key[0])
            self._copied[key] = next(alike, None) or self.names.copy(key[0], key[1])
        return self._copied[key]

    def _is_private(self, key: Indicator) -> bool:
        module, name = split_name(key[0])
        auxiliary = name.startswith("__aux_")
        found = self.database.definition(key) if module or auxiliary else None
        if found is None or found.is_builtin or found.origin == "system":
            return False
        hidden = auxiliary or (found.origin != "user" and not found.exported)
        return hidden and not self.database.opacity(key) and bool(self.database.clauses(key))

    def _note_module(self, term: CallableTerm) -> None:
        pair = arguments(term, ":", 2)
        module = pair[0].name if pair and type(pair[0]) is Atom else split_name(term.name)[0]
        if module and (spec := self.database.program.modules.spec_of(module)):
            self._specs[spec] = None

    def _in_any_module(self, clause: Clause, is_guarded: bool) -> Clause:
        """A file without a header may be loaded into any module, so `user:G` in data becomes
        `context_module(M), ... M:G`."""
        here = Var("Here")
        head = clause.head if is_guarded or clause.guard else _with_module(clause.head, here)
        body = _with_module(clause.body, here)
        if head is clause.head and body is clause.body:
            return clause
        assert isinstance(head, CallableTerm)
        return replace(clause, head=head, body=_asking(body, here, here in variables(head)))


def _asking(body: Term, here: Var, at_once: bool = False) -> Term:
    """Most often only an error needs the module, so the branch that raises it asks for it."""
    goals = conjuncts(body)
    needing = [at for at, goal in enumerate(goals) if here in variables(goal)]
    if not at_once and not needing:
        return body
    if not at_once and len(needing) == 1 and (parts := if_then_else(goals[needing[0]])):
        condition, then, otherwise, soft = parts
        if not soft and otherwise is not FAIL and here not in variables(condition):
            test = Struct("->", (condition, _asking(then, here)))
            goals[needing[0]] = Struct(";", (test, _asking(otherwise, here)))
            return conjoin(goals)
    return conjoin([struct("context_module", here), body])


def _with_module(term: Term, module: Var) -> Term:
    def is_users(part: Term) -> bool:
        return (arguments(part, ":", 2) or (None,))[0] is USER

    def changed(part: CallableTerm, args: tuple[Term, ...]) -> Term:
        return Struct(part.name, (module, *args[1:]) if is_users(part) else args) if args else part

    return _rebuilt(term, changed) if any(map(is_users, subterms(term))) else term


def _rebuilt(term: Term, build: Callable[[CallableTerm, tuple[Term, ...]], Term]) -> Term:
    """From the leaves up: `build` gets each callable part, and what its arguments have become."""
    done: dict[int, Term] = {}
    for part in sorted(subterms(term), key=lambda part: part.size):
        if isinstance(part, CallableTerm):
            done[id(part)] = build(part, tuple([done.get(id(arg), arg) for arg in part.args]))
    return done.get(id(term), term)


def _revealed(goal: CallableTerm) -> Term:
    """Undoes `as_it_is`."""
    module, name = split_name(goal.name)
    return struct(name, *goal.args) if module == "" else goal


def _relative(spec: Term, file: os.PathLike[str] | None) -> Term:
    if type(spec) is not Atom:
        return spec
    return Atom(os.path.relpath(spec.name, os.path.dirname(file) if file else os.curdir))
