"""A lookup that commits to a row, as tests that need no cut.

    memberchk(K-V, [a-1, b-2]), V > X        K = a, 1 > X   or else   \\+ K = a, K = b, 2 > X

As cases of a condition, each knows its row. The second must not run when the first has only failed.
"""

from __future__ import annotations

from typing import NamedTuple

from lpe.engine.code import equation
from lpe.program.builtins.goals import if_then_else, negate
from lpe.terms import TRUE, Struct, Substitution, Term, Var, arguments, conjoin, symbol


class Commit(NamedTuple):
    """A cut, which leaves `height` choices. It is reached if the run-time variables take what they
    are `given`, and the `tests` hold."""

    height: int
    given: Substitution
    tests: list[Term]


def excluding(earlier: list[Commit], given: Substitution, goals: list[Term]) -> list[Term]:
    """Tests that none of the earlier cuts is reached, for a case with these bindings and goals."""
    by_key: dict[Var | None, list[Term]] = {}
    for _, other, tests in earlier:
        if goals and tests and not given and not other and _never_both(tests[0], goals[0]):
            continue
        key = next((var for var in given if _clash(given[var], other.get(var, var))), None)
        reached = conjoin([*(equation(*pair) for pair in other.items()), *tests])
        by_key.setdefault(key, []).append(negate(reached))
    # A key that is bound has one symbol, so its own equation rules the others out.
    return [
        if_then_else(Struct("nonvar", (key,)), TRUE, conjoin(tests))
        for key, tests in by_key.items()
        if key is not None
    ] + by_key.get(None, [])


def _clash(left: Term, right: Term) -> bool:
    return Var not in (type(left), type(right)) and symbol(left) != symbol(right)


def _never_both(first: Term, second: Term) -> bool:
    """As `K == a` and `K == b`."""
    one, other = arguments(first, "==", 2), arguments(second, "==", 2)
    if not one or not other:
        return False
    return any(one[at] is other[at] and _clash(one[1 - at], other[1 - at]) for at in (0, 1))
