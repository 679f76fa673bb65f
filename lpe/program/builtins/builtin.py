"""What lpe knows about one built-in or library predicate."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from lpe.program.knowledge import Knowledge
from lpe.terms import Term

Evaluator = Callable[[tuple[Term, ...], Knowledge], Term | None]
"""Gives a goal that does exactly what the call does in every instance: most often `true`, `fail`
or a unification. None leaves the call to run time, as for every call that would raise."""

Hazard = Literal["attributes", "mutation", "reflection", "frames"]
"""attributes: unification may wake goals. mutation: terms change in place, or their identity
shows. reflection: the clauses or the names of the program's predicates show. frames: frames,
choice points or inferences show, which unfolding changes."""


Touches = Literal["goals", "state", "clauses", "any"]
"""goals: it has no effects but those of the goals that it runs. state: also output, globals or the
clock, but it changes no clause. clauses: it updates the predicate of its one argument."""


class Builtin(NamedTuple):
    """The defaults assume the worst."""

    evaluate: Evaluator | None = None
    effects: bool = True
    """It reads or changes state: output, the database, globals, the clock. Arithmetic does not
    count, although `random/1` may be in an expression."""
    touches: Touches = "any"
    """What those effects are confined to."""
    raises: bool = True
    binds: bool = True
    """It may bind a variable of its arguments."""
    semidet: bool = False
    """It has at most one answer, and leaves no choice point that anyone could notice."""
    succeeds: bool = True
    """False for `throw/1` and its like."""
    kinds_after: tuple[int, ...] = ()
    """The kinds of its arguments after success; empty if nothing is known."""
    meta: tuple[int | str | None, ...] = ()
    """As in `meta_predicate`: for each argument the number of arguments added to call it, or "^",
    "//" or ":"; None for data. Empty if it takes no goal and names no predicate."""
    selects: bool = False
    """Its first argument picks a part of the second, as in `arg/3`: it steers, as a clause does."""
    shallow: bool = False
    """`evaluate` looks only at the outermost symbol of each argument."""
    hazard: Hazard | None = None

    @property
    def only_computes(self) -> bool:
        """It has no effects, runs no goals, and sees nothing but its arguments."""
        return not (self.effects or self.meta or self.hazard)
