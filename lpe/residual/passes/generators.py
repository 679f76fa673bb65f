"""The goal of `findall/3` as a loop would run it: a generator, and tests of each member."""

from __future__ import annotations

from typing import NamedTuple

from lpe.engine.code import Code, Or, equation
from lpe.engine.faithful.alternatives import MOST_ROWS
from lpe.engine.faithful.rows import copying
from lpe.engine.mere_tests import binds_nothing, demands, guard_of, is_semidet, undone
from lpe.program.knowledge import TYPE_TESTS
from lpe.residual.choices import CHAIN, keys_of, switch_of
from lpe.residual.known import Known
from lpe.residual.predicates import (
    Residual,
    called_with,
    cuts,
    is_call,
    leading_equations,
    sides,
    size_of,
    substituted,
    swells,
    variables_in,
)
from lpe.residual.simplifier.certainty import needs_no_undoing
from lpe.terms import (
    CONS,
    NIL,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    make_list,
    most_general,
    struct,
    substitute,
    variables,
)

LARGEST_TABLE = 400
"""The goals that may be copied into the rows of a table."""
MOST_REPEATED = 3
"""The tests ahead of a choice that may be done again for each of its rows."""
_QUICK = {*TYPE_TESTS, "==", "\\==", "arg", "get_dict"}


class Source(NamedTuple):
    """A generator. A loop has `params` for it, which are the `start` at first. It is at the end if
    it is `done`. Or `opened` gives a `member`, for which the `code` runs, and then `moved` gives
    the `next` values. The goal `remaining` has all the answers that are still to come."""

    params: list[Var]
    start: list[Term]
    done: Code
    opened: Code
    member: Var
    code: Code
    moved: Code
    next: list[Term]
    remaining: Code


class Turn(NamedTuple):
    """The code for one member. Once the `guard` holds, the `test` leaves nothing of the caller's
    bound, and the `rest` cannot fail. It gives the `item`, which needs no further copy."""

    guard: Code
    test: Code
    rest: Code
    item: Term


def source_of(goal: Code, item: Term, own: set[Var], residual: Residual) -> Source | None:
    """`own` has the variables that only the goal and its `item` mention."""
    return _members(goal, item, own, residual) or _range(goal, own, residual)


def _range(goal: Code, own: set[Var], residual: Residual) -> Source | None:
    match goal:
        case [Struct(name="between", args=(low, high, Var() as member)) as first, *rest]:
            if member not in own or not own.isdisjoint(variables(low, high)):
                return None
        case _:
            return None
    if not residual.builtin(first):
        return None
    at, last, following = map(Var, ("At", "Last", "Next"))
    integers: Code = [struct("integer", at), struct("integer", last)]
    return Source(
        params=[at, last],
        start=[low, high],
        done=[*integers, struct(">", at, last)],
        opened=[*integers, equation(member, at)],
        member=member,
        code=rest,
        moved=[struct("is", following, struct("+", at, Int(1)))],
        next=[following, last],
        remaining=[struct("between", at, last, member), *rest],
    )


def _members(goal: Code, item: Term, own: set[Var], residual: Residual) -> Source | None:
    if not (walk := leading_equations(goal[:1])) or not (row := _row(goal, own, residual)):
        return None
    ((whole, cell),) = walk
    if not set(variables(cell)).isdisjoint(variables(item)):
        return None
    (member, code), cells, tail = row, Var("List"), Var("Tail")
    return Source(
        params=[cells],
        start=[whole],
        done=[struct("==", cells, NIL)],
        opened=[struct("nonvar", cells), equation(cells, make_list([member], tail))],
        member=member,
        code=code,
        moved=[],
        next=[tail],
        remaining=[equation(cells, cell), *goal[1:]],
    )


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


def turn_of(
    member: Var, code: Code, item: Term, outer: list[Var], residual: Residual, copies: bool
) -> Turn | None:
    """With `copies`, the item is kept as a term, and not just evaluated."""
    turn = _undone_turn(member, code, item, outer, residual)
    return turn or _finding_turn(member, code, item, outer, residual, copies)


def turns_of_table(
    member: Var, code: Code, item: Term, outer: list[Var], residual: Residual, copies: bool
) -> list[Turn] | None:
    """One for each row, if the code is a choice of rows that have one answer at most."""
    rows = [_with_item(row, item, {member, *outer}) for row in _rows(code, item, residual)]
    if len(rows) < 2:
        return None
    turns = []
    for test, found in rows:
        turn = _finding_turn(member, test, found, outer, residual, copies and not found.ground)
        if found.ground and not (turn and not turn.guard):
            turn = Turn([], undone(test), [], found)
        if not (turn := turn or _undone_turn(member, test, found, outer, residual)):
            return None
        turns.append(turn)
    if any(turn.guard for turn in turns):  # A record that all the rows take apart is opened once.
        for var, key in keys_of(rows[0][0]).items():
            shared = all(keys_of(test).get(var) == key for test, _ in rows)
            if shared and type(key) is tuple and var in (member, *outer):
                opened: Code = [struct("nonvar", var), equation(var, most_general(key))]
                turns[0] = turns[0]._replace(guard=opened + turns[0].guard)
    return turns


def _rows(code: Code, item: Term, residual: Residual) -> list[Code]:
    """The code as a disjunction, with its calls unfolded. A row repeats only quick tests:

    X = f(A), ( p(A) ; q(A) ), r        X = f(A), p(A), r   or   X = f(A), q(A), r
    """
    rows, pending, room = list[Code](), [code], LARGEST_TABLE
    while pending:
        code = pending.pop()
        at = next((i for i, g in enumerate(code) if not is_semidet([g], residual.builtin)), None)
        room -= size_of(code)
        if room < 0 or len(rows) == MOST_ROWS or cuts(code):
            return []
        if at is None:
            rows.append(code)
            continue
        before, each, after = code[:at], code[at], code[at + 1 :]
        if type(each) is Struct and is_call(each):
            callee = residual.predicates[each.name]
            if callee.head is not None or swells(callee, each):
                return []
            pending.append(before + called_with(callee, each.args) + after)
        elif type(each) is Or and _may_be_repeated(before, residual):
            keys = set(variables_in([each])).difference(variables(item))
            if len(each.branches) > CHAIN and switch_of(each.branches, keys):
                return []  # Its index is quicker.
            pending += [before + branch + after for branch in reversed(each.branches)]
        else:
            return []
    return rows


def _may_be_repeated(code: Code, residual: Residual) -> bool:
    """An evaluation may not, as its operand could be `random(9)`, and nor may a walk of a term."""
    tests = [each for each in code if not sides(each)]
    quick = all(type(e) is Struct and e.name in _QUICK and residual.builtin(e) for e in tests)
    return quick and len(tests) <= MOST_REPEATED


def _with_item(row: Code, item: Term, given: set[Var]) -> tuple[Code, Term]:
    """The row with variables of its own, and its item, which takes in the values that the row gives
    to new variables: `X > 0, E = high` has the item `high`."""
    values: dict[Var, Term] = {v: Var(v.name) for v in variables_in([*row, Struct("", (item,))])}
    values |= {var: var for var in given}
    seen, test = set(given), Code()
    for each in row:
        var, value = sides(each) or (NIL, NIL)
        if type(var) is Var and var not in seen and var not in variables(value):
            values[var] = substitute(value, values)
        else:
            test += substituted([each], values)
        seen.update(variables_in([each]))
    return test, substitute(item, values)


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
    if not copies:
        return Turn(guard_of(needs), code, [], item)
    return Turn(guard_of(needs), code, [copying(item, copy := Var("Copy"))], copy)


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
    return Turn(guard, undone(test), rest, item)
