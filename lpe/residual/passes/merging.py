"""Merges versions whose code is the same, by refining a partition as for a minimal automaton."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from lpe.engine.code import VERSION, Code, If, Meta, blocks, goals_in
from lpe.engine.origins import Traced, inheriting, origins
from lpe.engine.record import Step
from lpe.residual.clauses import solved
from lpe.residual.predicates import Predicate, Residual, calls_in, is_call, map_blocks, sides
from lpe.terms import Atom, Struct, Term, variant_key


def merge_equal(residual: Residual) -> None:
    predicates = residual.predicates
    keys: dict[str, Hashable] = {}
    callees: dict[str, list[str]] = {}
    outlines = {name: _outline(predicate) for name, predicate in predicates.items()}
    alike = Counter(outlines.values())
    for name, predicate in predicates.items():
        if predicate.head or alike[outlines[name]] == 1:
            keys[name], callees[name] = name, []
            continue
        # As clauses, since the order of the equations that go into a head does not matter.
        clauses = list(solved(residual, predicate))
        callees[name] = [call.name for _, code in clauses for call in calls_in(code)]
        shapes = [variant_key(Struct("", (*args, _as_term(code)))) for args, code in clauses]
        keys[name] = tuple(shapes)
    count = 0
    while True:
        first: dict[Hashable, str] = {}
        chosen = {name: first.setdefault(key, name) for name, key in keys.items()}
        if len(first) in (count, len(predicates)):
            break
        count = len(first)
        keys = {name: (chosen[name], *map(chosen.get, callees[name])) for name in predicates}
    twins: dict[str, list[Code]] = {}
    for name, kept in chosen.items():
        if name != kept:
            twins.setdefault(kept, []).append(predicates[name].body)
    for name, others in twins.items():
        predicates[name].body = _standing_for(predicates[name].body, others)
        predicates[name].walks = []  # Their code has too few origins.
    gone = {name for name, kept in chosen.items() if name != kept}
    residual.rewrite_calls(gone, lambda call: Struct(chosen[call.name], call.args))
    residual.prune()


def _outline(predicate: Predicate) -> Hashable:
    """Cheap to find, and the same for equal versions."""
    goals = (goal for goal in goals_in(predicate.body) if not is_call(goal) and not sides(goal))
    return len(predicate.params), frozenset(goal.name for goal in goals if goal.args)


def _standing_for(code: Code, others: list[Code]) -> Code:
    """The code, in which each block also has the origins of its twins in the others."""
    count, alike = len(_inner(code)), []
    steps: list[Step] = []
    for other in others:
        if len(inner := _inner(other)) == count:
            alike.append(inner)
            steps += other.steps if type(other) is Traced else ()
        else:  # The same clauses, out of other blocks.
            steps += origins(other)
    places = iter(range(count))

    def merged(block: Code) -> Code:
        at = next(places)
        return _standing_for(block, [inner[at] for inner in alike])

    return inheriting(Traced([map_blocks(each, merged) for each in code], steps), code)


def _inner(code: Code) -> list[Code]:
    return [block for each in code for block in blocks(each)]


def _as_term(code: Code) -> Term:
    terms: list[Term] = []
    for each in code:
        if isinstance(each, Term):
            terms.append(Struct(VERSION, each.args) if is_call(each) else each)
        elif type(each) is Meta:
            args = [_as_term(arg) if isinstance(arg, list) else arg for arg in each.args]
            terms.append(Struct(f"\0{each.name}", tuple(args)))
        else:
            tag = Atom("or" if type(each) is not If else "soft" if each.soft else "if")
            terms.append(Struct("\0", (tag, *map(_as_term, blocks(each)))))
    return Struct("", tuple(terms))
