"""The predicate through which a residual is called."""

from __future__ import annotations

from lpe.program import builtins
from lpe.program.control import is_control, subgoals
from lpe.program.program import Program
from lpe.terms import Atom, CallableTerm, Struct, Term, indicator, struct, variables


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
