"""Gives a loop one predicate for each state, if all calls pass one of a few constants for it.

    run([], S) :- S == off.                     off([]).
    run([_|T], off) :- run(T, on).              off([_|T]) :- on(T).
    run([_|T], on) :- run(T, off).              on([_|T]) :- off(T).

The engine forgets a state that a step of its own computes. By now each branch of the step passes
its state on, so the constants are in sight again.
"""

from __future__ import annotations

from collections import defaultdict

from lpe.engine.code import goals_in
from lpe.program.analysis.graphs import reachable
from lpe.residual.known import UNKNOWN
from lpe.residual.modes import simplify
from lpe.residual.passes.arguments import Argument
from lpe.residual.passes.inlining import inline
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    calls_in,
    map_goals,
    size_of,
)
from lpe.residual.simplifier import Simplifier
from lpe.terms import Constant, Struct, Term, Var

MOST_COPIED = 2_000
"""The goals that may be looked at for copies. Later calls keep their arguments."""
GROWTH = 3
"""How many times its own size the copies of a predicate may come to, unless it is small."""
SMALL = 6
_TESTS = ("=", "==", "\\==")

State = tuple[tuple[int, Term], ...]
"""Constants, with their positions in a call."""


def split_by_states(residual: Residual) -> None:
    if states := _states(residual):
        copies = _Copies(residual, states)
        pending = [name for name, each in residual.predicates.items() if each.head is not None]
        seen = set(pending)
        for name in pending:
            predicate = residual.predicates[name]
            predicate.body = map_goals(predicate.body, copies.redirected)
            called = dict.fromkeys(call.name for call in calls_in(predicate.body))
            pending += [each for each in called if each not in seen]
            seen.update(called)
        simplify(residual)
        inline(residual)


def _states(residual: Residual) -> set[Argument]:
    """The arguments that get only constants, and that are compared with constants."""
    onward: dict[Argument, list[Argument]] = defaultdict(list)
    back: dict[Argument, list[Argument]] = defaultdict(list)
    unknown: list[Argument] = []
    tested: list[Argument] = []
    for name, predicate in residual.predicates.items():
        own: dict[Term, Argument] = {var: (name, at) for at, var in enumerate(predicate.params)}
        unknown += own.values() if predicate.head is not None else ()
        for goal in goals_in(predicate.body):
            if goal.name in residual.predicates:
                for at, arg in enumerate(goal.args):
                    if type(arg) is Var and arg in own:
                        onward[own[arg]].append((goal.name, at))
                        back[goal.name, at].append(own[arg])
                    elif not isinstance(arg, Constant):
                        unknown.append((goal.name, at))
            elif goal.name in _TESTS and any(isinstance(arg, Constant) for arg in goal.args):
                tested += [own[arg] for arg in goal.args if arg in own]
    open_ended = set(reachable(unknown, onward.__getitem__))
    return set(reachable([each for each in tested if each not in open_ended], back.__getitem__))


class _Copies:
    def __init__(self, residual: Residual, states: set[Argument]) -> None:
        self.residual, self.states = residual, states
        self._bodies = {name: each.body for name, each in residual.predicates.items()}
        self._names: dict[tuple[str, State], str] = {}
        self._room = {name: GROWTH * size_of(body) for name, body in self._bodies.items()}
        self._work = 0

    def redirected(self, call: Struct) -> Struct:
        given = ((at, arg) for at, arg in enumerate(call.args) if isinstance(arg, Constant))
        state = tuple((at, arg) for at, arg in given if (call.name, at) in self.states)
        if state and (call.name, state) not in self._names:
            self._copy(call.name, state)
        if (name := self._names.get((call.name, state))) is None:
            return call
        return Struct(name, tuple(a for at, a in enumerate(call.args) if at not in dict(state)))

    def _copy(self, name: str, state: State) -> None:
        if self._work > MOST_COPIED or self._room[name] < 0:
            return
        original, constants = self.residual.predicates[name], dict(state)
        args = [constants.get(at, Var(var.name)) for at, var in enumerate(original.params)]
        body = called_with(Predicate(original.params, self._bodies[name], None), tuple(args))
        copy = Predicate([arg for arg in args if type(arg) is Var], body, original.node)
        copy.part, copy.fused = True, original.fused
        plain = Simplifier(self.residual, lambda _, modes: [UNKNOWN] * len(modes))
        copy.body, _ = plain.predicate(copy, [UNKNOWN] * len(copy.params))
        self._work += size_of(body)
        self._room[name] -= size_of(copy.body) if size_of(body) > SMALL else 0
        self._names[name, state] = self.residual.add(copy)
