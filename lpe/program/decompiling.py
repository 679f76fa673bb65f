"""The form in which SWI-Prolog's `clause/2` gives a static clause back.

SWI-Prolog keeps no source, and reads the clause off its instructions. So `M is N-1` comes back as
`M is N+ -1`, `a = X` as `X = a`, and `_ = X` as `true`. Which instruction a goal gets depends on
whether its variables have occurred before.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from lpe.program.clauses import Clause
from lpe.program.control import as_body, is_control, is_too_nested, subgoals
from lpe.syntax.singletons import occurrences
from lpe.terms import (
    TRUE,
    Atom,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjuncts,
    subterms,
    variables,
)

_SMALL = 1 << 23
"""An integer below this fits into an instruction on every build."""
_UNMODELLED = {":", "@", "$"}


class _Uncertain(Exception):
    """The form depends on the build or on a flag, or is not modelled."""


def decompiled(clause: Clause) -> Term | None:
    """The body that `clause/2` gives with the head as written, or None if that is not certain."""
    if clause.guard is not None or is_too_nested(clause.body):
        return None
    if clause.body is TRUE or clause.position is None:  # The latter came from clause/2.
        return clause.body
    if any(type(goal) is Struct and goal.name in _UNMODELLED for goal in subgoals(clause.body)):
        return None
    for term in subterms(clause.body):
        if (pair := arguments(term, ":", 2)) and type(pair[0]) is Atom:
            return None  # In a meta-argument, it may lose or spread its module.
    body = as_body(clause.body)
    in_head = Counter(occurrences(clause.head))
    counts, on_a_path = in_head + Counter(occurrences(body)), in_head + _on_a_path(body)
    # A variable that is alone in each of two branches comes back as two after `;`, one after `|`.
    if any(count > 1 and on_a_path[var] == 1 for var, count in counts.items()):
        return None
    if moves_into_head(clause):
        return None
    try:
        return _Compiler(counts).body(body, set(variables(clause.head)))
    except _Uncertain:
        return None


def _on_a_path(body: Term) -> Counter[Var]:
    """How often each variable occurs on the path through the body that has it most."""
    counts: Counter[Var] = Counter()
    for goal in conjuncts(body):
        if branches := arguments(goal, ";", 2):
            counts.update(_on_a_path(branches[0]) | _on_a_path(branches[1]))
        elif type(goal) is Struct and is_control(goal):
            for part in goal.args:
                counts.update(_on_a_path(part))
        else:
            counts.update(occurrences(goal))
    return counts


def moves_into_head(clause: Clause) -> bool:
    """Under `optimise_unify`, `p(X) :- X = a` comes back as `p(a)`, and otherwise as it is."""
    for goal in (goal for goal in conjuncts(clause.body) if type(goal) is not Var):
        if (pair := arguments(goal, "=", 2)) is None:
            break
        for var, term in pair, pair[::-1]:
            if type(var) is Var and type(term) is not Var and var in clause.head.args:
                return True
    return False


class _Compiler:
    def __init__(self, counts: Counter[Var]) -> None:
        self._counts = counts
        self._doubtful: set[Var] = set()
        """First met in a goal that may or may not count as their first occurrence."""

    def body(self, body: Term, seen: set[Var]) -> Term:
        """Adds the body's variables to `seen`."""
        *goals, result = [self._goal(goal, seen) for goal in _goals(body)]
        for goal in reversed(goals):
            result = Struct(",", (goal, result))
        return result

    def _goal(self, goal: Term, seen: set[Var]) -> Term:
        if type(goal) is not Struct:
            return goal
        if branches := arguments(goal, ";", 2):
            other = set(seen)
            goal = Struct(";", (self.body(branches[0], other), self.body(branches[1], seen)))
            seen |= other
            return goal
        if is_control(goal):
            return Struct(goal.name, tuple(self.body(part, seen) for part in goal.args))
        result: Term = goal
        if len(goal.args) == 2 and goal.name == "=":
            result = self._unification(*goal.args)
        elif len(goal.args) == 2 and goal.name in ("==", "\\=="):
            left, right = goal.args
            if self._has_slot(right) and (type(left) is Atom or _is_small(left)):
                result = Struct(goal.name, (right, left))
        elif len(goal.args) == 2 and goal.name == "is":
            result = self._increment(*goal.args, seen) or goal
        if result is TRUE or goal.name in ("==", "\\=="):
            self._doubtful.update(var for var in variables(goal) if var not in seen)
        seen.update(variables(goal))
        return result

    def _has_slot(self, term: Term) -> bool:
        return type(term) is Var and self._counts[term] > 1

    def _unification(self, left: Term, right: Term) -> Term:
        if any(type(side) is Var and not self._has_slot(side) for side in (left, right)):
            return TRUE
        if type(left) is Var and left is right:
            return TRUE
        swapped = type(right) is Var and type(left) is not Var
        return Struct("=", (right, left) if swapped else (left, right))

    def _increment(self, result: Term, expression: Term, seen: set[Var]) -> Term | None:
        """One instruction adds a constant to a variable, if the result is a new one."""
        if not self._doubtful.isdisjoint(variables(result, expression)):
            raise _Uncertain
        if result in seen or not self._has_slot(result):
            return None
        plus, minus = arguments(expression, "+", 2), arguments(expression, "-", 2)
        for var, step in (plus, plus[::-1]) if plus else (minus,) if minus else ():
            if type(var) is Var and var in seen and type(step) is Int and _is_small(step):
                added = Struct("+", (var, step if plus else Int(-step.value)))
                return Struct("is", (result, added))
        return None


def _is_small(term: Term) -> bool:
    if type(term) is Int and abs(term.value) >= _SMALL:
        raise _Uncertain
    return type(term) is Int


def _goals(body: Term) -> Iterator[Term]:
    """The conjuncts, with every `true` among them."""
    while pair := arguments(body, ",", 2):
        yield pair[0]
        body = pair[1]
    yield body
