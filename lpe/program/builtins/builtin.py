"""What lpe knows about one built-in or library predicate."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

from lpe.program.builtins.kinds import kind_of
from lpe.terms import Term, Var


class Knowledge(Protocol):
    """What is certain about the variables of a call. Any other variable may hold any term at run
    time, cyclic ones too, and may be aliased to any other that is not fresh."""

    def is_fresh(self, var: Var) -> bool:
        """The variable is unbound and shares with nothing."""

    def kind(self, term: Term) -> int:
        """What the term may be, in the bits of `kinds`. A fresh variable is `UNBOUND`."""


class _NothingKnown:
    def is_fresh(self, var: Var) -> bool:
        return False

    def kind(self, term: Term) -> int:
        return kind_of(term)


NOTHING_KNOWN = _NothingKnown()


Evaluator = Callable[[tuple[Term, ...], Knowledge], Term | None]
"""Gives a goal that does exactly what the call does in every instance: most often `true`, `fail`
or a unification. None leaves the call to run time, as for every call that would raise."""

Hazard = Literal["attributes", "mutation", "reflection", "frames"]
"""attributes: unification may wake goals. mutation: terms change in place, or their identity
shows. reflection: the clauses or the names of the program's predicates show. frames: frames,
choice points or inferences show, which unfolding changes."""


class Builtin(NamedTuple):
    """The defaults assume the worst."""

    evaluate: Evaluator | None = None
    effects: bool = True
    """It reads or changes state: output, the database, globals, the clock. Arithmetic does not
    count, although `random/1` may be in an expression."""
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
