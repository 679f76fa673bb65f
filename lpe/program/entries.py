"""The predicate through which a residual is called."""

from __future__ import annotations

from collections.abc import Sequence

from lpe.program import builtins
from lpe.program.calls import within
from lpe.program.control import is_control, subgoals
from lpe.program.database import Database
from lpe.program.program import Program
from lpe.terms import (
    Atom,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    rename,
    struct,
    variables,
)


def entry_head(goal: Term, program: Program) -> CallableTerm:
    """The goal itself if it calls one of the user's predicates. Any other goal gets a new
    predicate over its variables, named after the predicates in it: `p(X), q(X, Y)` is `p_q(X, Y)`.
    """
    if isinstance(goal, Atom | Struct) and indicator(goal) in program.replaceable:
        return goal
    names = [
        g.name for g in subgoals(goal) if isinstance(g, Atom | Struct) and g.name.isidentifier()
    ]
    name = "_".join(names[:3] if is_control(goal) and names else [*names, "goal"])
    arity = len(variables(goal))
    while (name, arity) in program.replaceable or builtins.lookup((name, arity)):
        name += "_goal"
    return struct(name, *variables(goal))


def as_called(goals: Sequence[Term], database: Database) -> list[Term]:
    """A meta-predicate gets `twice(inc, X, Y)` as `twice(Caller:inc, X, Y)`. So such a goal is for
    callers in the main module, and one more, at the end, is for all others."""

    def called_from(module: Term, goal: Term) -> Term:
        if type(goal) is not Struct or indicator(goal) not in database.program.replaceable:
            return goal
        modes = database.modes(goal) or [None] * len(goal.args)
        args = [
            arg
            if mode is None or type(arg) is Var or arguments(arg, ":", 2)
            else within(module, arg)
            for arg, mode in zip(goal.args, modes, strict=True)
        ]
        return goal if tuple(args) == goal.args else Struct(goal.name, tuple(args))

    at_home = [called_from(Atom(database.program.home), goal) for goal in goals]
    others = [goal for goal, call in zip(goals, at_home, strict=True) if call is not goal]
    return at_home + [rename(called_from(Var("Caller"), goal)) for goal in others]


def needing_entries(heads: Sequence[Atom | Struct]) -> list[int]:
    """The goals that need an entry clause: one that takes every call leaves none for others."""
    total = {indicator(h): at for at, h in enumerate(heads) if list(h.args) == variables(h)}
    return [at for at, head in enumerate(heads) if total.get(indicator(head), at) == at]
