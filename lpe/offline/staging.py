"""Divides each clause into the work that static data alone does, and the rest.

A reader trusts this division, so it is simpler than binding-time analysis, and sound: a goal is
static if it has no effects and each of its variables is static or new. Control constructs, and
maps with a visible closure, are treated as predicates of their own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from lpe.offline.annotations import Annotations
from lpe.offline.types import FRESH, leaves_of
from lpe.program import builtins, library
from lpe.program.analysis.effects import is_volatile
from lpe.program.control import (
    confine_cuts,
    has_cut,
    if_then_else,
    is_control,
    map_subgoals,
    subgoals,
    with_arguments,
)
from lpe.program.flow import Flow
from lpe.program.goals import MOST_ARGUMENTS
from lpe.terms import (
    CONS,
    CUT,
    TRUE,
    Atom,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    struct,
    substitute,
    subterms,
    variables,
)

MOST_CLAUSES = 40
"""A node has an entry for each clause, so a larger predicate is left as it is."""
MOST_STAGES = 2000
"""A predicate has one for each set of static arguments. Further calls are left as they are."""

_MAPS = ("maplist", "foldl", "include", "exclude")
_ARITHMETIC = ("is", "<", ">", "=<", ">=", "=:=", "=\\=")
_BUILDERS = ("length", "functor", "copy_term")
Args = tuple[Term, ...]


class Routine(NamedTuple):
    """A predicate, or what stands for one. `goal` is the original's call, over `parameters`."""

    key: Hashable
    name: str
    parameters: Args
    goal: Term
    clauses: list[tuple[Args, Term]]


class Static(NamedTuple):
    """A `hoisted` one computes a part of the arithmetic in the next dynamic goal."""

    goal: Term
    hoisted: bool = False


class Dynamic(NamedTuple):
    goal: Term


class Nested(NamedTuple):
    """A call with a node of its own in the cache, or with the `node` that is being read. A
    recursive call that is `fuelled` counts against the loader's budget."""

    goal: Term
    stage: Stage
    args: Args
    node: Var | None = None
    fuelled: bool = False


Step = Static | Dynamic | Nested


class Plan(NamedTuple):
    """A clause. The first `tests` steps are static, so the loader knows whether they succeed."""

    head: Args
    steps: list[Step]
    tests: int
    node: Var


@dataclass(eq=False)
class Stage:
    """A routine under a division: the positions of its `static` arguments."""

    routine: Routine
    static: tuple[int, ...]
    plans: list[Plan] = field(default_factory=list)

    def divide(self, args: Args) -> tuple[Args, Args]:
        dynamic = tuple(arg for at, arg in enumerate(args) if at not in self.static)
        return tuple(args[at] for at in self.static), dynamic

    def binds(self, head: Args) -> bool:
        """Whether a clause's head may bind a dynamic argument."""
        known, unknown = self.divide(head)
        shared = not set(unknown).isdisjoint(variables(*known))
        return shared or list(unknown) != variables(*unknown)


class _Frame(NamedTuple):
    """A clause being divided. `ends` says that static data can end a recursion through it."""

    stage: Stage
    head: Args
    node: Var
    ends: bool


class Stager:
    """With a `flow`, terms may be changed in place. No static value may hold such a term, since
    every read would get the same one. With `wakeups`, a unification may run suspended goals."""

    def __init__(self, annotations: Annotations, flow: Flow | None, wakeups: bool) -> None:
        self.flow = flow
        self.wakeups = wakeups
        self.forms = annotations.forms
        self.database = annotations.forms.database
        self.stages: dict[tuple[Hashable, tuple[int, ...]], Stage] = {}
        self._frames: list[_Frame] = []
        self._depths: dict[Hashable, list[int]] = {}
        """Where each routine is among the frames."""
        # `blank(3, Row)` gives `[_, _, _]`. Were that cached, each read would bind the same ones.
        self._unground = {
            id(note.literal.goal)
            for _, note, callee in annotations.calls()
            if note.action == "evaluate" and any(FRESH in leaves_of(t) for t in callee.result or ())
        }

    def stage(self, routine: Routine, static: tuple[int, ...]) -> Stage:
        if (stage := self.stages.get((routine.key, static))) is None:
            stage = self.stages[routine.key, static] = Stage(routine, static)
            ends = any(self._selects(stage, head, body) for head, body in routine.clauses)
            self._depths.setdefault(routine.key, []).append(len(self._frames))
            for head, body in routine.clauses:
                self._frames.append(_Frame(stage, head, Var("Node"), ends))
                stage.plans.append(self._plan(self._frames[-1], body))
                self._frames.pop()
            self._depths[routine.key].pop()
        return stage

    def _selects(self, stage: Stage, head: Args, body: Term) -> bool:
        """Whether static data can keep the clause from being used."""
        static, _ = stage.divide(head)
        known, seen = set(variables(*static)), set(variables(*head))
        first, second, *_ = *conjuncts(body), TRUE, TRUE
        tests = second is CUT or (not first.ground and known.issuperset(variables(first)))
        return any(type(arg) is not Var for arg in static) or (
            tests and self._is_static(first, known, seen)
        )

    def _plan(self, frame: _Frame, body: Term) -> Plan:
        known = set(variables(*frame.stage.divide(frame.head)[0]))
        seen = set(variables(*frame.head))
        steps: list[Step] = []
        goals, tests = conjuncts(body), 0
        uses = Counter(var for term in (*frame.head, *goals) for var in variables(term))
        for goal in goals:
            if self._is_static(goal, known, seen):
                tests += tests == len(steps)
                steps.append(Static(goal))
                known.update(variables(goal))
            else:
                shared = {var for var in variables(goal) if uses[var] > 1}
                steps += self._mixed(goal, known, shared)
            seen.update(variables(goal))
        if self.wakeups and frame.stage.binds(frame.head):
            tests = 0  # In `p(N, a) :- N > 0`, the head wakes goals even if the test then fails.
        return Plan(frame.head, steps, tests, frame.node)

    def _is_static(self, goal: Term, known: set[Var], seen: set[Var]) -> bool:
        assert isinstance(goal, Atom | Struct)
        if has_cut(goal) or any(var in seen and var not in known for var in variables(goal)):
            return False
        if id(goal) in self._unground or is_volatile(goal) or self._gives_mutable(goal, known):
            return False
        if goal.name in _BUILDERS and not known.issuperset(variables(*goal.args[:1])):
            return False
        builtin = self.database.builtin(indicator(goal))
        if self.forms.purity.names_volatile and (builtin is None or builtin.meta):
            return False
        return all(map(self.forms.purity.is_pure, subgoals(goal)))

    def _gives_mutable(self, goal: CallableTerm, known: set[Var]) -> bool:
        if self.flow is None or goal.name in _ARITHMETIC:
            return False
        if indicator(goal) == ("=", 2):  # The parts of a static value are as safe as the whole.
            return self._builds_mutable(goal)
        return any(self.flow.is_involved(var) for var in variables(goal) if var not in known)

    def _builds_mutable(self, term: Term) -> bool:
        compounds = (part for part in subterms(term) if type(part) is Struct)
        return self.flow is not None and any(map(self.flow.is_mutable, compounds))

    def _unknown_parts(self, goal: Term, known: set[Var]) -> set[int]:
        """By `id`, those that no loader may compute. Small ones come first, to be walked once."""
        unknown: set[int] = set()
        for part in sorted(subterms(goal), key=lambda part: part.size):
            if type(part) is Struct:
                mutable = self.flow is not None and self.flow.is_mutable(part)
                varies = (
                    mutable
                    or part.name in builtins.VOLATILE
                    or not unknown.isdisjoint(map(id, part.args))
                )
            else:
                varies = part not in known if type(part) is Var else is_volatile(part)
            if varies:
                unknown.add(id(part))
        return unknown

    def _mixed(self, goal: Term, known: set[Var], shared: set[Var]) -> list[Step]:
        assert isinstance(goal, Atom | Struct)

        unknown = self._unknown_parts(goal, known)

        def is_known(term: Term) -> bool:
            return term in known if type(term) is Var else id(term) not in unknown

        if goal.name in _ARITHMETIC and len(goal.args) == 2:
            steps: list[Step] = []

            def hoist(term: Term) -> Term:
                if type(term) is not Struct or term.name in (CONS, "roundtoward"):
                    return term
                if not is_known(term):
                    return Struct(term.name, tuple(map(hoist, term.args)))
                steps.append(Static(Struct("is", (value := Var("Value"), term)), True))
                return value

            left, right = goal.args
            rest = Struct(goal.name, (left if goal.name == "is" else hoist(left), hoist(right)))
            return [*steps, Dynamic(rest)]
        found = self._construct(goal, shared) if is_control(goal) else self.routine(goal)
        if found is None or len(self.stages) > MOST_STAGES:
            return [Dynamic(goal)]
        routine, args = found
        static = tuple(at for at, arg in enumerate(args) if is_known(arg))
        return [self._call(goal, routine, args, static)]

    def _call(self, goal: Term, routine: Routine, args: Args, static: tuple[int, ...]) -> Step:
        """What a recursive call gets, with `K` and `[_|Ks]` static:

        loop(K, [_|Xs]) :- loop(K, Xs).                     % The node that is being read.
        loop([_|Ks], X) :- loop(Ks, X).                     % A node of its own.
        loop(K, X) :- K > 0, J is K-1, loop(J, X).          % The same, on fuel.
        loop(K, [_|Xs]) :- J is K+1, loop(J, Xs).           % None: only Xs ends it.
        """
        fuelled = False
        if depths := self._depths.get(routine.key):
            loop = self._frames[depths[-1] :]
            top = loop[0]
            direct = all(is_control(frame.stage.routine.goal) for frame in loop[1:])
            same = tuple(at for at in top.stage.static if direct and args[at] == top.head[at])
            if direct and same == top.stage.static:
                return Nested(goal, top.stage, args, top.node)
            parts = [at for at in static if direct and args[at] in subterms(top.head[at])]
            if set(parts) <= set(same) and not any(frame.ends for frame in loop):
                static = same
            fuelled = not set(static) <= set(parts)
        if not static:
            return Dynamic(goal)
        return Nested(goal, self.stage(routine, static), args, None, fuelled)

    def routine(self, goal: CallableTerm) -> tuple[Routine, Args] | None:
        """What the goal calls, and its arguments for that."""
        key = indicator(goal)
        if self.database.is_library(key):
            return self._map(goal) if goal.name in _MAPS else None
        procedure = self.database.procedure(key)
        if procedure is None or len(procedure.rules) > MOST_CLAUSES:
            return None
        parameters = tuple(Var() for _ in goal.args)
        clauses = [(rule.head.args, rule.body) for rule in procedure.rules]
        return Routine(
            key, library.plain_name(key[0]), parameters, struct(key[0], *parameters), clauses
        ), goal.args

    def _map(self, goal: CallableTerm) -> tuple[Routine, Args] | None:
        """The library's clauses, with the closure's own arguments in the place of the closure."""
        if self.database.procedure(indicator(goal)) is None:
            return None
        procedure = self.database.procedure((builtins.RESERVED + goal.name, len(goal.args)))
        given = with_arguments(goal.args[0], ())
        if procedure is None or given is None or not given.name.isidentifier():
            return None
        if self.flow and goal.name == "foldl" and self.flow.is_involved(goal.args[-1]):
            return None  # The flow says nothing of the variables in the library's clauses.
        closure = struct(given.name, *[Var() for _ in given.args])

        def first_order(call: Term) -> Term:
            assert isinstance(call, Atom | Struct)
            if call.name == "call":
                return struct(closure.name, *closure.args, *call.args[1:])
            return struct(library.plain_name(call.name), *call.args)

        clauses = []
        for rule in procedure.rules:
            (var,) = variables(rule.head.args[0])
            body = map_subgoals(substitute(rule.body, {var: closure}), first_order)
            clauses.append(((*closure.args, *rule.head.args[1:]), body))
        rest = [Var() for _ in goal.args[1:]]
        key = indicator(goal), indicator(closure)
        call = struct(goal.name, closure, *rest)
        routine = Routine(key, goal.name, (*closure.args, *rest), call, clauses)
        return routine, (*given.args, *goal.args[1:])

    def _construct(self, goal: CallableTerm, shared: set[Var]) -> tuple[Routine, Args] | None:
        parts, sides = if_then_else(goal), arguments(goal, ";", 2)
        if has_cut(goal) or (parts and parts[3]) or not (parts or sides):
            return None
        bodies = [conjoin([confine_cuts(parts[0]), CUT, parts[1]]), parts[2]] if parts else sides
        owner = next(f for f in reversed(self._frames) if not is_control(f.stage.routine.goal))
        head: Args = tuple(var for var in variables(goal) if var in shared)
        names = [each.name for each in subgoals(goal) if isinstance(each, Atom | Struct)]
        head += (owner.node,) if owner.stage.routine.name in names else ()
        if len(head) > MOST_ARGUMENTS - MOST_CLAUSES:  # Its reader takes some more.
            return None
        clauses = [(head, body) for body in bodies or ()]
        return Routine(object(), f"{owner.stage.routine.name}_branch", head, goal, clauses), head
