"""The SLD tree of a plain query, explored as Prolog would explore it, to a bounded depth."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple

from lpe.engine.store import Store, Unsolved, instantiate
from lpe.plain.oracle import Oracle, Raised, Solutions, Unknown
from lpe.program.builtins import aggregate_solutions
from lpe.program.control import as_body, if_then_else, subgoals
from lpe.program.program import Program
from lpe.program.rules import Procedure, Rule
from lpe.terms import (
    CUT,
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Struct,
    Substitution,
    Term,
    Var,
    conjuncts,
    indicator,
    make_list,
    rename,
    symbol,
    variables,
)

NO_CUT = 1 << 30
_AGGREGATES = {("count", 0), ("sum", 1), ("max", 1), ("min", 1)}


@dataclass(eq=False)
class _Marker:
    """An unseen literal: the end of the goal of a `catch/3`, or of the condition of a `*->`."""

    level: int
    soft: bool
    reached: bool = False


_Goals = tuple[Term | _Marker, int, "_Goals"] | None
"""Literals, each with the level back to which a cut there reaches."""


@dataclass
class PlainNode:
    """A node of the tree. It is reached from `parent`, an earlier one, by a step with a `title`,
    a `unifier` and perhaps a `rule`. That `edge` is a step, or inner, or pruned.

    `kind` is goal, failure or pruned; or success, with the variables of its `answer`; or error,
    with the `ball`; or stopped, where something is `unknown`. `remark` says it in words.
    """

    parent: int | None
    title: str = ""
    unifier: Sequence[tuple[Var, Term]] = ()
    rule: Rule | None = None
    edge: str = "step"
    goals: _Goals = None
    kind: str = "goal"
    remark: str = ""
    answer: Sequence[Var] | None = None
    ball: Term | None = None
    unknown: str = ""

    def literals(self, most: int) -> list[Term]:
        return list(islice((goal for goal, _ in _each(self.goals) if isinstance(goal, Term)), most))


class _Signal(NamedTuple):
    """What a subtree does to the choices above it.

    Those from level `cut` down are pruned. Those from `doubt` down might be, by a cut beyond the
    point where a branch was stopped. A `ball` is on its way to one of the `catches`.
    """

    cut: int = NO_CUT
    doubt: int = NO_CUT
    ball: Term | None = None
    catches: tuple[_Marker, ...] = ()


class _Option(NamedTuple):
    """`enter` makes the bindings of a branch, and gives its goals; False if it does not unify."""

    title: str
    enter: Callable[[], _Goals | bool]
    rule: Rule | None = None


@dataclass
class _Scope:
    """The main tree, or the inner one of a negation or a `findall/3`."""

    template: Term
    shown: Sequence[Var]
    once: bool = False
    answers: list[Term] = field(default_factory=list)
    complete: bool = True


class Derivation:
    """`answers` are instances of the query: exactly Prolog's first answers, and all of them if
    the tree is `complete`. `raised` is the exception that ends the query, if one does.
    `states` are the nodes in preorder, and `named` the variables whose values an answer shows."""

    def __init__(self, program: Program, query: Term, depth: int, most: int) -> None:
        self.depth, self.most = depth, most
        self.store = Store()
        self.states = [PlainNode(None)]
        self.named = [var for var in variables(query) if not var.name.startswith("_")]
        scope = _Scope(query, self.named)
        with Oracle(program, self.store) as self.oracle:
            signal = self._solve(_push(as_body(query), 0, None), 0, 0, scope)
        self.answers, self.complete = scope.answers, scope.complete
        self.raised = signal.ball if scope.complete else None

    def _solve(self, goals: _Goals, at: int, level: int, scope: _Scope) -> _Signal:
        state = self.states[at]
        while goals is not None and isinstance(goals[0], _Marker):
            goals[0].reached, goals = True, goals[2]
        if goals is None:
            state.kind, state.remark, state.answer = "success", "success", scope.shown
            if scope.complete:
                scope.answers.append(rename(self.store.resolve(scope.template)))
            else:
                state.remark = "success, if Prolog gets here"
            return _Signal(-1 if scope.once else NO_CUT)
        state.goals = goals
        try:
            if level >= self.depth:
                raise Unknown(f"depth {self.depth} reached", harmless=True)
            if len(self.states) >= self.most:
                raise Unknown(f"the tree has reached {self.most:,} nodes")
            return self._step(goals, at, level, scope)
        except Unsolved:
            return _stop(state, goals, scope, Unknown("it would make a cyclic term"))
        except Unknown as unknown:
            return _stop(state, goals, scope, unknown)
        except Raised as raised:
            state.kind, state.ball = "error", raised.ball
            return _Signal(ball=raised.ball, catches=_catches(goals))

    def _step(self, goals: _Goals, at: int, level: int, scope: _Scope) -> _Signal:
        assert goals is not None
        goal, barrier, rest = goals
        assert isinstance(goal, Atom | Struct)
        key, store = indicator(goal), self.store
        branch = partial(self._branch, at, level, scope)
        if goal is CUT:
            signal = branch([_Option("cut", lambda: rest)])
            return signal._replace(cut=min(signal.cut, barrier))
        if (parts := if_then_else(goal)) is not None:
            condition, then, otherwise, soft = parts
            marker = _Marker(level, soft=True)
            commit: _Goals = (marker if soft else CUT, level, _push(then, barrier, rest))
            choices = [_Option("then", lambda: _push(condition, level + 1, commit))]
            choices += [_Option("else", lambda: _push(otherwise, barrier, rest))] * (
                otherwise is not FAIL
            )
            return branch(choices, marker)
        if key == (";", 2):
            return branch([_Option("or", partial(_push, g, barrier, rest)) for g in goal.args])
        if key == ("\\+", 1) or (self._collects(goal) and self.oracle.is_library(key)):
            return self._inner(goal, goals, at, level, scope)
        if key == ("catch", 3):
            return self._catch(goal, rest, at, level, scope)
        meaning = self.oracle.meaning(goal)
        if isinstance(meaning, Procedure):
            rules = meaning.candidates([symbol(store.deref(arg)) for arg in goal.args])
            enter = partial(self._resolve, goal, level, rest)
            return branch([_Option(f"clause {r.number}", partial(enter, r), r) for r in rules])
        if isinstance(meaning, Solutions):
            ways = (partial(self._unify, *pair, rest) for pair in meaning.equations)
            signal = branch([_Option(meaning.label, way) for way in ways])
            if meaning.more and signal == _Signal():
                self.states.append(PlainNode(at, edge="pruned"))
                unknown = Unknown("further solutions", harmless=True)
                return _stop(self.states[-1], rest, scope, unknown)
            return signal
        return branch([_Option("", lambda: _push(meaning, level, rest))])

    def _branch(
        self,
        at: int,
        level: int,
        scope: _Scope,
        choices: list[_Option],
        condition: _Marker | None = None,
        edge: str = "step",
    ) -> _Signal:
        store = self.store
        total, first = _Signal(), len(self.states)
        for choice in choices:
            mark = store.mark()
            try:
                goals = choice.enter()
            except Unsolved:
                store.undo(mark)
                if total.ball is None and total.cut > level:
                    raise
                continue
            if not isinstance(goals, bool):
                state = PlainNode(at, choice.title, store.bound_since(mark[0]), choice.rule, edge)
                self.states.append(state)
                if reason := _skipped(total, level, condition):
                    state.kind, state.remark = reason
                    state.edge, state.goals = "pruned", goals
                    if state.kind == "stopped":
                        total = total._replace(doubt=min(total.doubt, _reach(goals)))
                else:
                    signal = self._solve(goals, len(self.states) - 1, level + 1, scope)
                    cut, doubt = min(total.cut, signal.cut), min(total.doubt, signal.doubt)
                    total = signal._replace(cut=cut, doubt=doubt)
                if reason and len(self.states) >= self.most:
                    store.undo(mark)
                    break
            store.undo(mark)
        if len(self.states) == first:
            self.states[at].kind, self.states[at].remark = "failure", "fails"
        # A cut reaches no further up than its own clause.
        return total._replace(
            cut=total.cut if total.cut < level else NO_CUT,
            doubt=total.doubt if total.doubt < level else NO_CUT,
        )

    def _collects(self, goal: CallableTerm) -> bool:
        if indicator(goal) != ("aggregate_all", 3):
            return indicator(goal) == ("findall", 3)
        spec = self.store.deref(goal.args[0])
        return isinstance(spec, Atom | Struct) and indicator(spec) in _AGGREGATES

    def _inner(
        self, goal: CallableTerm, goals: _Goals, at: int, level: int, scope: _Scope
    ) -> _Signal:
        """Negation and `findall/3`: a tree of their own decides how the main one goes on."""
        assert goals is not None
        state, negation = self.states[at], len(goal.args) == 1
        template, body = (TRUE, goal.args[0]) if negation else goal.args[:2]
        body = self.oracle.body(body)
        shown = () if negation else variables(self.store.resolve(template))
        inner = _Scope(template, shown, once=negation)
        choice = _Option("inside", lambda: _push(body, level + 1, None))
        signal = self._branch(at, level, inner, [choice], edge="inner")
        if not inner.complete:
            raise Unknown("its inner tree is not finished", harmless=signal.doubt >= 0)
        if signal.ball is not None:
            return _Signal(ball=signal.ball, catches=_catches(goals))
        if negation and inner.answers:
            state.kind, state.remark = "failure", "fails, since the goal inside succeeds"
            return _Signal()
        if goal.name == "aggregate_all":
            args = tuple(map(self.store.resolve, goal.args))
            result = aggregate_solutions(args, inner.answers, self.store)
            if result is None:
                raise Unknown("this aggregate is not evaluated")
            then = _push(result, level, goals[2])
            return self._branch(at, level, scope, [_Option("collected", lambda: then)])
        pair = (TRUE, TRUE) if negation else (goal.args[2], make_list(inner.answers))
        title = "not provable" if negation else "collected"
        return self._branch(
            at, level, scope, [_Option(title, partial(self._unify, *pair, goals[2]))]
        )

    def _catch(
        self, goal: CallableTerm, rest: _Goals, at: int, level: int, scope: _Scope
    ) -> _Signal:
        protected, catcher, recovery = goal.args
        marker = _Marker(level, soft=False)
        try:
            body = self.oracle.body(protected)
        except Raised:
            body = Struct("call", (protected,))
        choice = _Option("try", lambda: _push(body, level + 1, (marker, level, rest)))
        signal = self._branch(at, level, scope, [choice])
        if signal.ball is None or marker not in signal.catches:
            return signal
        mark = self.store.mark()
        caught = self.store.unify(catcher, signal.ball) is not None
        self.store.undo(mark)
        if not caught:
            return signal
        handler = _push(Struct("call", (recovery,)), level, rest)
        enter = partial(self._unify, catcher, signal.ball, handler)
        after = self._branch(at, level, scope, [_Option("caught", enter)])
        return after._replace(doubt=min(after.doubt, signal.doubt))

    def _resolve(self, goal: CallableTerm, level: int, rest: _Goals, rule: Rule) -> _Goals | bool:
        renaming: Substitution = {}
        if self.store.unify_head(rule.head, goal, renaming) is None:
            return False
        return _push(instantiate(rule.body, renaming), level, rest)

    def _unify(self, left: Term, right: Term, rest: _Goals) -> _Goals | bool:
        return False if self.store.unify(left, right) is None else rest


def _stop(state: PlainNode, goals: _Goals, scope: _Scope, unknown: Unknown) -> _Signal:
    scope.complete = False
    state.kind, state.unknown = "stopped", str(unknown)
    return _Signal(doubt=_reach(goals) if unknown.harmless else -1)


def _skipped(signal: _Signal, level: int, condition: _Marker | None) -> tuple[str, str] | None:
    """The kind and the remark of a branch that Prolog does not take, or might not."""
    if signal.ball is not None:
        return "pruned", "skipped by the exception"
    if signal.cut == -1:
        return "pruned", "not needed"
    if signal.cut <= level or (condition and condition.reached):
        return "pruned", "pruned"
    if signal.doubt <= level:
        return "stopped", "not explored" if signal.doubt < 0 else "a cut might prune it"
    return None


def _push(body: Term, barrier: int, rest: _Goals) -> _Goals:
    for goal in reversed(conjuncts(body)):
        rest = goal, barrier, rest
    return rest


def _each(goals: _Goals) -> Iterator[tuple[Term | _Marker, int]]:
    while goals is not None:
        goal, barrier, goals = goals
        yield goal, barrier


def _catches(goals: _Goals) -> tuple[_Marker, ...]:
    return tuple(goal for goal, _ in _each(goals) if isinstance(goal, _Marker) and not goal.soft)


def _reach(goals: _Goals) -> int:
    """The highest level that a cut among the goals could prune."""
    return min(
        (
            barrier
            for goal, barrier in _each(goals)
            if (goal.soft if isinstance(goal, _Marker) else any(g is CUT for g in subgoals(goal)))
        ),
        default=NO_CUT,
    )
