"""Gives the clauses of any module the meaning that they have there, in the main module's terms.

The engine knows one namespace. A predicate that the main module can call by its plain name has that
name. Any other has its module in its name, and is written `module:goal`. So in a module `m`,

    p(X) :- helper(X), maplist(helper, X), call(X).

becomes `p(X) :- m:helper(X), maplist(m:helper, X), call(m:X)`.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from lpe.program import builtins, library
from lpe.program.builtins.hazards import MODULE_SENSITIVE
from lpe.program.calls import Mode, map_closure, modes_in, within
from lpe.program.clauses import Clause
from lpe.program.control import is_callable, is_control, map_subgoals, subgoals
from lpe.program.libraries import is_autoloaded
from lpe.program.loading.directives import unqualified
from lpe.program.modules import Definition, Modes, Modules
from lpe.program.opacity import Opaque
from lpe.syntax import read_term
from lpe.syntax.reserved import qualified_name
from lpe.syntax.singletons import occurrences
from lpe.terms import (
    TRUE,
    Atom,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    indicator,
    struct,
    substitute,
    variables,
)

_QUALIFYING = read_term("""
    qualified(Given, Argument) :-
        strip_module(Given, Module, Plain),
        ( nonvar(Plain), Plain = _:_ -> Argument = Plain ; Argument = Module:Plain )
""")
"""What SWI-Prolog does to a meta-argument on the way in."""

_TAKE_A_QUALIFIER = {("clause", 2), ("predicate_property", 2), ("apply", 2)}
"""These are evaluated, so their module goes into their first argument."""
_SHOW_THEIR_GOAL = {"freeze", "at_halt", "initialization", "thread_initialization", "undo"}


class Linker:
    def __init__(self, modules: Modules, main: str) -> None:
        self.modules = modules
        self.main = main
        self._passed: Counter[Var] = Counter()
        """The clause's meta-arguments, and how often each has been used only as a goal."""

    def clause(self, clause: Clause, name: str, module: str, modes: Modes) -> Clause | None:
        """None if a `=>` rule would have to match on the module of an argument."""
        head = struct(name, *clause.head.args) if name != clause.head.name else clause.head
        counts = Counter(occurrences(clause.term)) if modes else Counter()
        metas = [arg for arg, mode in zip(head.args, modes, strict=False) if mode is not None]
        # An argument that is only called needs no module: it has the meaning of its caller's.
        passed = [arg for arg in metas if type(arg) is Var]
        while True:
            self._passed = Counter(dict.fromkeys(passed, 0))
            guard = clause.guard and self.goal(clause.guard, module)
            body = self.goal(clause.body, module)
            called = [var for var in passed if self._passed[var] == counts[var] - 1]
            if called == passed:
                break
            passed = called
        self._passed = Counter()
        args, first = list(head.args), []
        for at, (arg, mode) in enumerate(zip(head.args, modes, strict=False)):
            if mode is not None and arg not in passed:
                if guard is not None and type(arg) is not Var:
                    return None
                args[at] = Var(arg.name if type(arg) is Var else "_")
                first.append(qualifying(args[at], arg))
        if first and guard is not None:
            return None if guard is not TRUE else self._rule(clause, name, args, first, body)
        if first:
            head, body = struct(name, *args), conjoin([*first, body])
        if head is clause.head and body is clause.body and guard is clause.guard:
            return clause
        return replace(clause, head=head, body=body, guard=guard)

    def _rule(
        self, clause: Clause, name: str, args: list[Term], first: list[Term], body: Term
    ) -> Clause | None:
        shared = len(list(occurrences(clause.head))) > len(variables(clause.head))
        head = struct(name, *args)
        return None if shared else replace(clause, head=head, body=conjoin([*first, body]))

    def goal(self, body: Term, module: str) -> Term:
        """For a body as the compiler sees it: a variable in it is a meta-call."""
        if module == self.main and not self._passed:
            return self._in_main(body)
        return map_subgoals(body, lambda leaf: self._leaf(leaf, module))

    def _in_main(self, body: Term) -> Term:
        if not any(arguments(leaf, ":", 2) for leaf in subgoals(body)):
            return body
        return map_subgoals(body, lambda g: self._leaf(g, self.main) if arguments(g, ":", 2) else g)

    def _leaf(self, leaf: Term, module: str) -> Term:
        if type(leaf) is Var and leaf in self._passed:
            self._passed[leaf] += 1
            return leaf
        goal, context = unqualified(leaf, module)
        if (sides := arguments(goal, "|", 2)) is not None:
            goal = Struct(";", sides)
        if is_control(goal):
            body = self.goal(goal, context)
            # Left of `;`, a qualified if-then is no condition.
            bare = arguments(goal, "->", 2) or arguments(goal, "*->", 2)
            return Struct(",", (body, TRUE)) if bare else body
        if not is_callable(goal) or arguments(goal, ":", 2):
            if goal is leaf and (context == self.main or arguments(goal, ":", 2)):
                return leaf
            return Struct("call", (within(context, goal),))
        assert isinstance(goal, CallableTerm)
        return self._call(goal, context)

    def _call(self, goal: CallableTerm, module: str) -> Term:
        key = indicator(goal)
        if key[0] == "call" and key[1] > 8:
            return Struct("call", (self._argument(goal.args[0], ":", module), *goal.args[1:]))
        found = self.modules.find(module, key)
        if found is None or found.opaque & Opaque.TRANSPARENT:
            return self._named(goal, module)
        if found.is_builtin and key[0] in MODULE_SENSITIVE:
            found = found._replace(modes=())  # As for debug/3, whose module only `~@` needs.
        name = self.name(found, module)
        if not found.is_builtin or module == self.main:
            return self._with_arguments(goal, name, found, module)
        if key == ("context_module", 1):
            return Struct("=", (goal.args[0], Atom(module)))
        if name == key[0] and (key in _TAKE_A_QUALIFIER or key == ("strip_module", 3)):
            return Struct(name, (self._argument(goal.args[0], ":", module), *goal.args[1:]))
        if found.origin != "system" and ":" in found.modes and key[0] != ">>":
            # Its clauses may be unfolded, and will then no longer know who called.
            return self._with_arguments(goal, qualified_name(module, key[0]), found, module)
        if builtins.sees_its_caller(goal) or ":" in modes_in(goal, found.modes):
            return self._named(goal, module)
        return self._with_arguments(goal, name, found, module)

    def _named(self, goal: CallableTerm, module: str) -> Term:
        """The goal as a call in that module, whatever it comes to there."""
        if module == self.main:
            return goal
        return struct(qualified_name(module, goal.name), *goal.args)

    def name(self, found: Definition, caller: str) -> str:
        name, key = found.key[0], found.key
        if not found.exported and found.origin != "user":
            return qualified_name(found.module, name)
        if _same(found, self.modules.find(self.main, key)):
            return name
        builtin = builtins.lookup(key) if found.is_builtin else None
        own = builtin and (library.definition(key) or (builtin.evaluate and not builtin.meta))
        if own and is_autoloaded(found.library or ""):
            return builtins.RESERVED + name
        return qualified_name(
            found.module if found.origin != "system" and found.module else caller, name
        )

    def _with_arguments(
        self, goal: CallableTerm, name: str, found: Definition, module: str
    ) -> Term:
        modes = modes_in(goal, found.modes)
        if not modes:
            return goal if name == goal.name else struct(name, *goal.args)
        # The call is made in the main module if it has a plain name, and else in the callee's.
        plain = name in (found.key[0], builtins.RESERVED + found.key[0])
        opens = plain and found.is_builtin and _only_calls(found)
        args = []
        for arg, mode in zip(goal.args, modes, strict=True):
            if mode is None:
                args.append(arg)
            elif plain:
                args.append((self._inside if opens else self._argument)(arg, mode, module))
            else:
                args.append(arg if _is_qualified(arg) else within(module, arg))
        same = name == goal.name and all(a is b for a, b in zip(args, goal.args, strict=True))
        return goal if same else Struct(name, tuple(args))

    def _argument(self, arg: Term, mode: Mode, module: str) -> Term:
        if type(arg) is Var and arg in self._passed:
            self._passed[arg] += 1
            return arg
        return arg if module == self.main or _is_qualified(arg) else within(module, arg)

    def _inside(self, arg: Term, mode: Mode, module: str) -> Term:
        """A meta-argument that is only called may be linked like a body. Not so `(G ; foo)`, whose
        control structure depends on what `G` turns out to be."""
        if mode == "^" and (pair := arguments(arg, "^", 2)):
            return Struct("^", (pair[0], self._inside(pair[1], mode, module)))
        if mode in (0, "^") and _is_written_out(arg):
            return self.goal(arg, module)
        if isinstance(mode, int) and mode > 0 and is_callable(unqualified(arg, "")[0]):
            linked = map_closure(arg, mode, lambda goal: self._anew(goal, module))
            if linked is not arg:
                return linked
        return self._argument(arg, mode, module)

    def _anew(self, goal: Term, module: str) -> Term:
        """A goal that needs no change still tells that its closure needs no module."""
        linked = self._leaf(goal, module)
        if type(linked) is not Struct or linked.name.startswith(builtins.RESERVED):
            return goal  # A closure may become data, where a reserved name would stay unresolved.
        return Struct(linked.name, linked.args)


def qualifying(given: Term, argument: Term) -> Term:
    assert type(_QUALIFYING) is Struct
    head, body = _QUALIFYING.args
    renaming: dict[Var, Term] = {var: Var(var.name) for var in variables(body)}
    return substitute(body, renaming | dict(zip(variables(head), (given, argument), strict=True)))


def _is_qualified(term: Term) -> bool:
    return arguments(term, ":", 2) is not None


def _is_written_out(body: Term) -> bool:
    goals = [unqualified(leaf, "")[0] for leaf in subgoals(body)]
    return all(
        _is_written_out(goal)
        if is_control(goal)
        else is_callable(goal) and goal.name not in (":", "^", "|")  # type: ignore[attr-defined]
        for goal in goals
    )


def _only_calls(found: Definition) -> bool:
    key = found.key
    if found.origin == "system":
        return key[0] not in _SHOW_THEIR_GOAL
    return key[0] in ("aggregate_all", ">>", "/") or library.definition(key) is not None


def _same(one: Definition, other: Definition | None) -> bool:
    if other is None or one.key != other.key:
        return False
    return other.is_builtin if one.is_builtin else one.module == other.module != ""
