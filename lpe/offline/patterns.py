"""Reads a user's pattern, such as `match(s, d)`, and holds goals to it."""

from __future__ import annotations

from collections.abc import Sequence

from lpe.errors import LpeError
from lpe.offline.annotations import pattern_term
from lpe.offline.types import Pattern, conforms, from_term, pattern_of
from lpe.program.control import subgoals
from lpe.program.goals import read_goal
from lpe.program.program import Program
from lpe.syntax import write_term
from lpe.terms import Atom, Indicator, Struct, Term, indicator

Entry = tuple[Indicator, Pattern]
MOST_SYMBOLS = 200


def read_pattern(pattern: str | Term, program: Program) -> Entry:
    term = read_goal(pattern, program)
    assert isinstance(term, Atom | Struct)
    if indicator(term) not in program.replaceable:
        raise LpeError(
            f"a pattern must name one of the program's predicates, and {write_term(term)} does not"
        )
    if term.size > MOST_SYMBOLS:
        raise LpeError(f"a pattern may have at most {MOST_SYMBOLS} symbols")
    return indicator(term), tuple(map(from_term, term.args))


def patterns_of(goals: Sequence[Term]) -> list[Entry]:
    """The pattern of each call in the goals."""
    calls = [call for goal in goals for call in subgoals(goal) if isinstance(call, Atom | Struct)]
    return list(dict.fromkeys((indicator(call), pattern_of(call.args)) for call in calls))


def shown(entry: Entry) -> str:
    return write_term(pattern_term(entry[0][0], entry[1]))


def require_fit(goal: Term, entries: Sequence[Entry]) -> None:
    """Raises unless as much of the goal is known as one of the patterns says."""
    problem = "it calls another predicate"
    for key, pattern in entries:
        if isinstance(goal, Atom | Struct) and indicator(goal) == key:
            broken = [at for at, t in enumerate(pattern) if not conforms(goal.args[at], t)]
            if not broken:
                return
            problem = f"argument {broken[0] + 1} is not {pattern[broken[0]]}"
    raise LpeError(f"the goal does not fit the pattern {shown(entries[0])}: {problem}")
