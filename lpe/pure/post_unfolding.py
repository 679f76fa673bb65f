"""Post-unfolding: a new predicate that is not worth a call gives way to its clauses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from lpe.pure.clauses import ENTRIES, GROWTH, Clauses, calls_in, instance, is_call, renamed_apart
from lpe.pure.deduction import Resultant
from lpe.pure.logic import Logic, resolving
from lpe.terms import CallableTerm, Substitution, Term, arguments, conjuncts, resolve

SMALL, LARGE = 60, 1_000
"""The symbols in a predicate that may be copied to several callers, and moved to its only one.
Along a chain, each would otherwise take in all the clauses below it, and lengthen them."""
MANY_CLAUSES = 64
"""A predicate with more stays, since each link of a chain copies all the clauses below it."""
LONG_BODY = 200
"""A clause with more literals keeps its calls, since each unfolding copies all of it."""


def evaluated(clause: Resultant, logic: Logic) -> Resultant | None:
    """Without the built-ins, negated or not, that are now decided. None if one fails."""
    bindings: Substitution = {}
    body, pending = [], list(reversed(clause.body))
    while pending:
        literal = resolve(pending.pop(), bindings)
        (inside,) = arguments(literal, "\\+", 1) or (literal,)
        calls = any(is_call(goal) or logic.kind(goal) != "built-in" for goal in conjuncts(inside))
        if calls or (ways := logic.evaluate(literal)) is None:
            body.append(literal)
        elif not ways:
            return None
        else:
            bindings |= ways[0].unifier
            pending += reversed(ways[0].body)
    clause = instance(clause._replace(body=body), bindings)
    return evaluated(clause, logic) if bindings else clause  # They may decide one on the left.


def post_unfold(program: Clauses, logic: Logic) -> Clauses:
    """Callees come first. A call with several clauses is unfolded only at the start of a body,
    since what stands to its left would be run again for each."""
    # What each clause has become. Only those that call a predicate are visited for it.
    become = {name: [[clause] for clause in own] for name, own in program.items()}
    uses: Counter[str] = Counter()
    callers: dict[str, dict[tuple[str, int], None]] = {name: {} for name in program}

    def count(name: str, places: Iterable[int], sign: int) -> None:
        for at in places:
            for call in calls_in([goal for clause in become[name][at] for goal in clause.body]):
                uses[call.name] += sign
                callers[call.name][name, at] = None

    for name, own in program.items():
        count(name, range(len(own)), +1)
    for name in reversed(program):
        own, places = [*chain(*become[name])], range(len(become[name]))
        if name == ENTRIES or any(c.name == name for each in own for c in calls_in(each.body)):
            continue
        size = sum(each.size for each in own)
        if size > (SMALL if uses[name] > 1 else LARGE) or len(own) > MANY_CLAUSES:
            continue
        count(name, places, -1)
        for caller, at in [each for each in callers[name] if each[0] != name]:
            old = become[caller][at]
            is_live = uses[caller] or caller == ENTRIES
            if is_live and all(len(each.body) <= LONG_BODY for each in old):
                count(caller, [at], -1)
                become[caller][at] = [c for each in old for c in _unfolded(each, name, own, logic)]
                count(caller, [at], +1)
        if uses[name]:
            count(name, places, +1)
    return {name: [*chain(*each)] for name, each in become.items()}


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
