"""Post-unfolding: a new predicate that is not worth a call gives way to its clauses."""

from __future__ import annotations

from collections import Counter

from lpe.pure.clauses import ENTRIES, GROWTH, Clauses, calls_in, instance, is_call, renamed_apart
from lpe.pure.deduction import Resultant
from lpe.pure.logic import Logic, resolving
from lpe.terms import CallableTerm, Term, arguments, conjuncts

SMALL, LARGE = 60, 1_000
"""The symbols in a predicate that may be copied to several callers, and moved to its only one.
Along a chain, each would otherwise take in all the clauses below it, and lengthen them."""


def evaluated(clause: Resultant, logic: Logic) -> Resultant | None:
    """Without the built-ins, negated or not, that are now decided. None if one fails."""
    for at, literal in enumerate(clause.body):
        (inside,) = arguments(literal, "\\+", 1) or (literal,)
        if any(is_call(goal) or logic.kind(goal) != "built-in" for goal in conjuncts(inside)):
            continue
        if (ways := logic.evaluate(literal)) is not None:
            if not ways:
                return None
            body = [*clause.body[:at], *ways[0].body, *clause.body[at + 1 :]]
            return evaluated(instance(clause._replace(body=body), ways[0].unifier), logic)
    return clause


def post_unfold(program: Clauses, logic: Logic) -> Clauses:
    """Callees come first. A call with several clauses is unfolded only at the start of a body,
    since what stands to its left would be run again for each."""
    program = dict(program)
    uses: Counter[str] = Counter()
    callers: dict[str, dict[str, None]] = {name: {} for name in program}

    def count(name: str, sign: int) -> None:
        for call in calls_in([literal for clause in program[name] for literal in clause.body]):
            uses[call.name] += sign
            callers[call.name][name] = None

    for name in program:
        count(name, +1)
    for name in reversed(program):
        own = program[name]
        if name == ENTRIES or any(c.name == name for each in own for c in calls_in(each.body)):
            continue
        if sum(each.size for each in own) > (SMALL if uses[name] > 1 else LARGE):
            continue
        count(name, -1)
        for caller in [each for each in callers[name] if each != name]:
            if not uses[caller] and caller != ENTRIES:
                continue
            count(caller, -1)
            program[caller] = [
                new for old in program[caller] for new in _unfolded(old, name, own, logic)
            ]
            count(caller, +1)
        if uses[name]:
            count(name, +1)
    return program


def _unfolded(clause: Resultant, name: str, own: list[Resultant], logic: Logic) -> list[Resultant]:
    """From right to left, so that the first literal comes last, and branches only once."""
    for at in reversed(range(len(clause.body))):
        call = clause.body[at]
        if not isinstance(call, CallableTerm) or call.name != name:
            continue
        found = [new for callee in own if (new := _resolvent(clause, at, call, callee))]
        if sum(each.size for each in found) > clause.size + sum(each.size for each in own) + GROWTH:
            continue
        if len(found) == 1:
            clause = found[0]
        elif not found or at == 0:
            return [new for each in found if (new := evaluated(each, logic))]
    return [new] if (new := evaluated(clause, logic)) else []


def _resolvent(
    clause: Resultant, at: int, call: CallableTerm, callee: Resultant
) -> Resultant | None:
    head, *body = renamed_apart(callee)
    way = resolving(call, head, body)
    if way is None:
        return None
    goals: list[Term] = [*clause.body[:at], *way.body, *clause.body[at + 1 :]]
    return instance(Resultant(clause.head, goals, clause.steps | callee.steps), way.unifier)
