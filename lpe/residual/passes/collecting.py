"""Makes a loop of `findall/3`, or of a count or a sum, over the members of a list.

    findall(N, ( member(p(N, Age), L), Age > 30 ), Ns)

    loop(L, Ns) :-
        (   L == [] -> Ns = []
        ;   nonvar(L), L = [P|T], nonvar(P), P = p(N, Age), atomic(N)
        ->  ( \\+ Age > 30 -> Ns = More ; Ns = [N|More] ), loop(T, More)
        ;   findall(N, ( member(p(N, Age), L), Age > 30 ), Ns)
        ).

Atomic values need no copy, and the negation undoes any binding. The built-in takes over at the
first member that is otherwise.
"""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import NamedTuple

from lpe.engine.code import Code, If, Instruction, Meta, Or, equation
from lpe.engine.mere_tests import binds_nothing, demands, is_semidet
from lpe.residual.known import Known
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    constructs_in,
    is_call,
    leading_equations,
    replaced,
    sides,
    substituted,
    uses,
    variables_in,
)
from lpe.residual.simplifier.certainty import needs_no_undoing
from lpe.syntax.reserved import RESERVED
from lpe.terms import (
    CONS,
    FAIL,
    NIL,
    Atom,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    make_list,
    substitute,
    variables,
)


class Turn(NamedTuple):
    """The code for one `member`. Once the `guard` holds, the `test` leaves nothing of the caller's
    bound, and the `rest` cannot fail. It gives the `item`, which needs no further copy."""

    member: Var
    guard: Code
    test: Code
    rest: Code
    item: Term


def collect_in_loops(residual: Residual) -> None:
    for predicate in list(residual.predicates.values()):
        if Meta in map(type, constructs_in(predicate.body)):
            as_loop = partial(_as_loop, residual, predicate, predicate.uses())
            predicate.body = replaced(predicate.body, as_loop)
    residual.prune()


def _as_loop(
    residual: Residual, owner: Predicate, total: Counter[Var], meta: Instruction
) -> Code | None:
    match meta:
        case Meta("findall", [Term() as item, list() as goal, Term() as result]):
            pass
        case Meta("aggregate_all", [Atom(name="count"), list() as goal, Term() as result]):
            item = Int(1)
        case Meta(
            "aggregate_all", [Struct(name="sum", args=(item,)), list() as goal, Term() as result]
        ):
            pass
        case _:
            return None
    inside = uses([Struct("", (item,)), *goal])
    own = {var for var in inside if total[var] == inside[var]}
    if not (walk := leading_equations(goal[:1])) or not (row := _row(goal, own, residual)):
        return None
    ((whole, cell),) = walk
    outer = [v for v in variables(item, *variables_in(row[1])) if v in inside and v not in own]
    if not set(variables(cell)).isdisjoint(variables(item)):
        return None
    assert type(meta) is Meta
    turn = _undone_turn(*row, item, outer, residual)
    if not (turn := turn or _finding_turn(*row, item, outer, residual, meta.name == "findall")):
        return None

    cells, tail, found, total_so_far, following = map(Var, ("List", "Tail", "Found", "Sum", "Next"))
    remaining: Code = [equation(cells, cell), *goal[1:]]
    start: list[Term]
    if meta.name == "findall":
        start, state, passed = [], [found], [following]
        done, skipped = equation(found, NIL), equation(found, following)
        taken = equation(found, make_list([turn.item], following))
        slow = Meta(meta.name, [item, remaining, found])
    else:
        start, state, passed = [Int(0)], [total_so_far, found], [following, found]
        done, skipped = equation(found, total_so_far), equation(following, total_so_far)
        taken = Struct("is", (following, Struct("+", (total_so_far, item))))
        # The sum so far comes first, since floats round by the order in which they are added.
        term = Var("Term")
        terms = Or([[equation(term, total_so_far)], [*remaining, equation(term, item)]])
        slow = Meta(meta.name, [Struct("sum", (term,)), [terms], found])

    loop = Predicate([cells, *outer, *state], [], owner.node)
    name, loop.part = residual.add(loop), True
    opened: Code = [Struct("nonvar", (cells,)), equation(cells, make_list([turn.member], tail))]
    step: Code = [
        If(turn.test, [*turn.rest, taken], [skipped]),
        Struct(name, (tail, *outer, *passed)),
    ]
    otherwise = substituted([slow], {var: Var(var.name) for var in inside if var in own})
    loop.body = [
        If([Struct("==", (cells, NIL))], [done], [If(opened + turn.guard, step, otherwise)])
    ]
    return [Struct(name, (whole, *outer, *start, answer := Var("Found"))), equation(result, answer)]


def _row(goal: Code, own: set[Var], residual: Residual) -> tuple[Var, Code] | None:
    """A member, and the code for it, if the goal is what the engine makes of `member/2`:

    L = [X|T], one_of(T, X), Rest        one_of(T, X) :- ( Code ; T = [Y|U], one_of(U, Y) ).
    """
    if len(goal) < 2:
        return None
    first, call, *rest = goal
    whole, cell = sides(first) or (NIL, NIL)
    pair = arguments(cell, CONS, 2) or ()
    if len(own.intersection(pair)) != 2 or type(call) is not Struct or not is_call(call):
        return None
    member, later = pair
    match called_with(residual.predicates[call.name], call.args):
        case [
            Or([code, [Struct(name="=", args=(opened, Struct() as next_cell)), Struct() as again]])
        ]:
            step = arguments(next_cell, CONS, 2) or ()
        case _:
            return None
    new = set(variables(next_cell)).difference(variables(call))
    if opened is not later or len(new.intersection(step)) != 2 or type(member) is not Var:
        return None
    if again != substitute(call, dict(zip(variables(cell), step, strict=True))):
        return None
    if later in variables_in(code) or not {member, later}.isdisjoint(variables_in(rest)):
        return None
    return (member, code + rest) if own.isdisjoint(variables(whole)) else None


def _finding_turn(
    member: Var, code: Code, item: Term, outer: list[Var], residual: Residual, copies: bool
) -> Turn | None:
    """For a test that finds a part of the item, as `arg(2, Row, V), V > 0` does."""
    known = Known()
    known.touch(member, *outer)
    if (needs := demands(code, known, residual.builtin)) is None:
        return None
    # Such a variable is most likely the template's own, and unbound.
    if any(place.var in outer and place.var in variables(item) for place, _ in needs):
        return None
    guard = [demand.as_test() for demand in dict.fromkeys(needs)]
    if not copies:
        return Turn(member, guard, code, [], item)
    copying = Struct(RESERVED + "duplicate_term", (item, copy := Var("Copy")))
    return Turn(member, guard, code, [copying], copy)


def _undone_turn(
    member: Var, code: Code, item: Term, outer: list[Var], residual: Residual
) -> Turn | None:
    """For a test that may bind anything, but adds nothing to the item."""
    if not is_semidet(code, residual.builtin):
        return None
    guard: Code = []
    given, names = {member, *outer}, {member}
    while code and (pair := sides(code[0])) and not names.isdisjoint(pair):
        var, other = pair if pair[0] in names else pair[::-1]
        if type(other) is Var and other not in given:
            guard, code = [*guard, code[0]], code[1:]
            names.add(other)
        elif type(other) is Struct:
            # A part of the pattern that is no new variable could bind, so it is a test.
            parts: list[Term] = []
            for part in other.args:
                parts.append(part if type(part) is Var and part not in (*given, *parts) else Var())
            tests = [equation(a, b) for a, b in zip(parts, other.args, strict=True) if a is not b]
            guard += [Struct("nonvar", (var,)), equation(var, Struct(other.name, tuple(parts)))]
            code = [*tests, *code[1:]]
        else:
            break
        given.update(variables_in(guard))

    known = Known()
    known.touch(*given)
    at = len(code)
    while at and needs_no_undoing(code[at - 1 : at], known, residual, code[: at - 1]):
        at -= 1
    test, rest = code[:at], code[at:]
    needed = variables(item, *variables_in(rest))
    # A value that the test finds is lost with its bindings. That may be one from outside too, if
    # several goals share the `V` of `member(_-V, L)`.
    binding = [each for each in test if not binds_nothing([each], residual.builtin)]
    found = (set(variables_in(test)) - given) | (set(variables_in(binding)) & set(outer))
    if not found.isdisjoint(needed):
        return None
    guard += [Struct("atomic", (var,)) for var in needed if var in given]
    return Turn(member, guard, [If([If(test, [FAIL], [])], [FAIL], [])], rest, item)
