"""Success patterns: what all the exits of a version give to the variables that it binds.

    step(inc, N, env(M)) :- M is N + 1.      step_1(inc, N, M) :- M is N + 1.
    step(nop, N, env(N)).                    step_1(nop, N, N).

Both exits give `env(_)`. So the caller builds that itself, and goes on unfolding with it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from lpe.engine.code import equation, spelled_out
from lpe.engine.context import Context
from lpe.engine.faithful.branches import Exit
from lpe.engine.goals import Goal, Moded, Success, is_open_list
from lpe.engine.identity import with_holders
from lpe.engine.record import Answer
from lpe.terms import Struct, Term, Var

LARGEST_PATTERN = 1_000
"""Symbols beyond the input's. Callers copy a pattern without its sharing, so with
`p(f(X, X)) :- q(X)` each call in a chain would double it."""
MOST_RESULTS = 200
"""The arguments that a version may gain for its results."""


def common_pattern(
    context: Context, goal: Goal, states: list[Moded], loop: bool = True
) -> Success | None:
    """The msg of the states at the exits. None if there is no exit."""
    if not states:
        return None
    if not goal.outputs or not context.strategy.success_patterns:
        return Success.unknown(goal)
    pattern = reduce(Moded.join, states)
    size = sum(arg.size for arg in pattern.term.args if not arg.ground)
    if size > LARGEST_PATTERN + context.meter.input_size:
        return Success.unknown(goal)
    if context.tabling and context.tabling.is_tabled(goal.atoms[0]):
        # An answer is a copy, so the caller must not build it from its own terms.
        pattern = _generalized(pattern, [Var() for _ in pattern.term.args])
    success = Success(goal, _without_open_lists(pattern) if loop else pattern)
    return success if len(success.results) <= MOST_RESULTS else Success.unknown(goal)


def _without_open_lists(pattern: Moded) -> Moded:
    """A loop that builds a list is better off returning it whole:

    loop(X, H, T) :- ..., loop(Y, H1, T1), T = [H1|T1].     % In pieces, it has no last call.
    loop(X, [H|T]) :- ..., loop(Y, T).
    """
    args = [Var() if type(a) is Struct and is_open_list(a) else a for a in pattern.term.args]
    return _generalized(pattern, args)


def _generalized(pattern: Moded, args: Sequence[Term]) -> Moded:
    general = Moded(Struct("exit", tuple(args)))
    return Moded(general.term, pattern.still_fresh(general.covers(pattern) or {}))


def bind_results(goal: Goal, success: Success, exit: Exit) -> Answer:
    """Ends the exit's code with an equation for each result."""
    code, state, origins, holders = exit
    image = success.pattern.covers(state)
    assert image is not None
    values = {result: image[result] for result in success.results}
    for result, value in values.items():
        code += spelled_out(equation(result, with_holders(value, holders.get)))
    return Answer(values | dict(zip(goal.inputs, state.term.args, strict=False)), origins)
