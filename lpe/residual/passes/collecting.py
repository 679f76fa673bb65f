"""Makes a loop of `findall/3`, or of a count, a sum or an extreme, over a list or a range.

    findall(N, ( member(p(N, Age), L), Age > 30 ), Ns)

    loop(L, Ns) :-
        (   L == [] -> Ns = []
        ;   nonvar(L), L = [P|T], nonvar(P), P = p(N, Age), atomic(N)
        ->  ( \\+ Age > 30 -> Ns = More ; Ns = [N|More] ), loop(T, More)
        ;   findall(N, ( member(p(N, Age), L), Age > 30 ), Ns)
        ).

Atomic values need no copy, and the negation undoes any binding. The built-in takes over at the
first member that is otherwise.

A choice among rules gives a test for each, with a list ahead of it or without. The engine does that
where a static search finds the rows. Here they are read from the code, which shows more of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from lpe.engine.code import Code, If, Instruction, Meta, Or, equation
from lpe.engine.faithful.rows import NONE, best_step, copying, evaluated, fold_step
from lpe.residual.passes.generators import Turn, source_of, turn_of, turns_of_table
from lpe.residual.predicates import (
    Predicate,
    Residual,
    constructs_in,
    replaced,
    substituted,
    uses,
    variables_in,
)
from lpe.terms import (
    FAIL,
    NIL,
    Atom,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    make_list,
    rename,
    struct,
    symbol,
    variables,
)

_EXTREMES = ("max", "min")


class Fold(NamedTuple):
    """What is made of the items. A loop passes on its `state`, which is the `start` and the result
    at first. `taken` gives the `next` state after an item, and `skipped` after none."""

    state: list[Var]
    start: list[Term]
    next: list[Var]
    done: Code
    taken: Code
    skipped: Code
    slow: Code
    """The built-in, for the rest of the answers."""


def collect_in_loops(residual: Residual, tables: bool = False) -> None:
    for predicate in list(residual.predicates.values()):
        if Meta in map(type, constructs_in(predicate.body)):
            collected = partial(_collected, residual, predicate, predicate.uses(), tables)
            predicate.body = replaced(predicate.body, collected)
    residual.prune()


def collect_from_tables(residual: Residual) -> None:
    """It runs before the choices among rows are given quick paths, which would hide them."""
    collect_in_loops(residual, tables=True)


def _collected(
    residual: Residual, owner: Predicate, total: Counter[Var], tables: bool, meta: Instruction
) -> Code | None:
    match meta:
        case Meta("findall" | "aggregate_all", [Term() as spec, list() as goal, Term() as result]):
            name, item = _aggregate(spec) if meta.name == "aggregate_all" else ("findall", spec)
        case _:
            return None
    inside = uses([Struct("", (item,)), *goal])
    own = {var for var in inside if total[var] == inside[var]}
    source = source_of(goal, item, own, residual)
    member, code = (source.member, source.code) if source else (Var(), goal)
    if not name or (name in _EXTREMES and not _is_plain_extreme(spec, result, own, code)):
        return None
    outer = [v for v in variables(item, *variables_in(code)) if v in inside and v not in own]
    asked = member, code, item, outer, residual, name == "findall"
    if tables:
        turns = turns_of_table(*asked) if item is not spec or name == "findall" else None
    else:
        turns = [turn] if source and (turn := turn_of(*asked)) else None
    if not turns:
        return None

    def fold_of(found: Term) -> Fold:
        remaining = source.remaining if source else goal
        if name == "findall":
            return _listing(found, item, remaining)
        return _folding(name, spec, item, found, remaining)

    fold, found = fold_of(item), Var("Found")
    guard = [test for turn in turns for test in turn.guard]
    step, state = _steps(turns, fold_of, fold.state)
    slow = substituted(fold.slow, {var: Var(var.name) for var in inside if var in own})
    params = [*(source.params if source else ()), *outer, *fold.state]
    part = Predicate(params, [], owner.node)
    key, part.part = residual.add(part), True
    if source:
        step += [*source.moved, Struct(key, (*source.next, *outer, *state))]
        part.body = [If(source.done, fold.done, [If(source.opened + guard, step, slow)])]
    else:
        step += substituted(fold.done, dict(zip(fold.state, state, strict=True)))
        part.body = [If(guard, step, slow)] if guard else step
    call = Struct(key, (*(source.start if source else ()), *outer, *fold.start, found))
    if name not in _EXTREMES:
        return [call, equation(result, found)]
    # What the library does with no answer depends on the result that it is given.
    empty = Meta(meta.name, [rename(spec), [FAIL], result])
    return [call, If([struct("==", found, NONE)], [empty], [equation(result, found)])]


def _steps(
    turns: list[Turn], fold_of: Callable[[Term], Fold], state: Sequence[Term]
) -> tuple[Code, Sequence[Term]]:
    """The code that takes the item of each test that holds, and the state after it."""
    code: Code = []
    for turn in turns:
        fold = fold_of(turn.item)
        given = dict(zip(fold.state, state, strict=True))
        code += substituted([If(turn.test, [*turn.rest, *fold.taken], fold.skipped)], given)
        state = [given.get(var, var) for var in fold.next]
    return code, state


def _aggregate(spec: Term) -> tuple[str, Term]:
    """Its name, if a loop can compute it, and the item."""
    match spec:
        case Atom(name="count"):
            return "sum", Int(1)
        case Struct(name="sum" | "max" | "min", args=(item,)):
            return spec.name, item
        case Struct(name="max" | "min", args=(_, _)):
            return spec.name, spec
    return "", spec


def _is_plain_extreme(spec: Term, result: Term, own: set[Var], code: Code) -> bool:
    """Its value is the goal's own. Beside a witness it must be a number, as nothing evaluates it,
    and the result must have the shape for which the library has that clause."""
    assert type(spec) is Struct
    if (value := spec.args[0]) not in own:
        return False
    return len(spec.args) == 1 or (value in evaluated(code) and symbol(result) == symbol(spec))


def _listing(copy: Term, item: Term, remaining: Code) -> Fold:
    found, following = Var("Found"), Var("Next")
    return Fold(
        state=[found],
        start=[],
        next=[following],
        done=[equation(found, NIL)],
        taken=[equation(found, make_list([copy], following))],
        skipped=[equation(found, following)],
        slow=[Meta("findall", [item, remaining, found])],
    )


def _folding(name: str, spec: Term, item: Term, value: Term, remaining: Code) -> Fold:
    """An extreme is `none` until there is an answer. A row has `value` for the item."""
    parts = arguments(item, name, 2) if item is spec else (item,)
    assert parts is not None
    so_far, following, terms = ([Var(n) for _ in parts] for n in (name.title(), "Next", "Term"))
    found = Var("Found")
    # The answer so far comes first: floats round by the order of adding, and the first best wins.
    earlier: Code = [struct("\\==", so_far[0], NONE), *map(equation, terms, so_far)]
    answers: Code = [Or([earlier, [*remaining, *map(equation, terms, parts)]])]
    slow: Code = [Meta("aggregate_all", [Struct(name, tuple(terms)), answers, found])]
    done: Code = [equation(found, so_far[0])]
    if item is spec:
        taken = best_step(name, so_far, parts, following)
        copy = copying(Struct(name, tuple(so_far)), found)
        done = [If([struct("==", so_far[0], NONE)], done, [copy])]
    else:
        taken = fold_step(name, so_far[0], value, following[0])
    return Fold(
        state=[*so_far, found],
        start=[Int(0) if name == "sum" else NONE for _ in parts],
        next=[*following, found],
        done=done,
        taken=taken,
        skipped=[*map(equation, following, so_far)],
        slow=slow if name == "sum" else [If(slow, [], [equation(found, NONE)])],
    )
