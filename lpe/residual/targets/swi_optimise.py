"""Turns on SWI-Prolog's flag `optimise`, which compiles arithmetic, around generated clauses.

The flag also changes what some goals mean. Those are put out of the compiler's sight:

    X is Unbound+1      would drop its clause    Goal = (X is Unbound+1), call(Goal)
    (a -> b), true ; c  would lose its `true`    (a -> b), \\+ fail ; c

It would remove `assertion/1` and `debug/3`, which is for the user's own `swipl -O` to decide. A
clause with one stays outside, unless the main file sets the flag itself.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from lpe.program.builtins import lookup
from lpe.program.clauses import Clause, Directive
from lpe.program.control import is_control, subgoals
from lpe.program.knowledge import TYPE_TESTS
from lpe.program.loading.definitions import DEBUGGING
from lpe.program.loading.writing import Item
from lpe.program.program import Program
from lpe.residual.known import COMPARISONS
from lpe.residual.targets.swi import FUNCTIONS, expressions_of, held
from lpe.syntax import read_term
from lpe.terms import (
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Number,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    is_variant,
    rename,
    subterms,
    variables,
)

# The old value comes back, for the rest of the file and for one that includes it.
FLAG_ON = read_term("""
    :- current_prolog_flag(optimise, Old), nb_setval(lpe_optimise, Old),
       set_prolog_flag(optimise, true)
""")
FLAG_BACK = read_term(":- nb_getval(lpe_optimise, Old), set_prolog_flag(optimise, Old)")

_DEBUGGING = {name for name, _ in DEBUGGING}
_REMOVED = {*_DEBUGGING, "otherwise"}
_FALSE = (FAIL, Atom("false"))


def has_arithmetic(clauses: Iterable[Clause]) -> bool:
    bodies = (body for clause in clauses for body in (clause.guard or TRUE, clause.body))
    return any(expressions_of(goal) for body in bodies for goal in subgoals(body))


def _has_debugging(clause: Clause, plain: Collection[Indicator]) -> bool:
    goals = (goal for body in (clause.guard or TRUE, clause.body) for goal in subgoals(body))
    open_ = (g for g in goals if isinstance(g, CallableTerm) and not _takes_no_goals(g, plain))
    return any(
        isinstance(p, CallableTerm) and p.name in _DEBUGGING for g in open_ for p in subterms(g)
    )


def sets_optimise(program: Program) -> bool:
    goals = (item.goal for item in program.items if isinstance(item, Directive) and item.goal)
    settings = (arguments(part, "set_prolog_flag", 2) for g in goals for part in subterms(g))
    return any(pair and pair[0] is Atom("optimise") for pair in settings)


def switches_optimise(directive: Directive) -> bool:
    """Whether it is one of those that `under_optimise` adds."""
    return is_variant(directive.term, FLAG_ON) or is_variant(directive.term, FLAG_BACK)


def under_optimise(items: Sequence[Item], generated: Collection[Clause]) -> Iterator[Item]:
    """The flag is on for each run of generated clauses, with their comments, and nothing else."""

    def is_new(item: Item) -> bool:
        return isinstance(item, str) or (isinstance(item, Clause) and item in generated)

    for new, group in groupby(items, is_new):
        some = list(group)
        clauses = [item for item in some if isinstance(item, Clause)]
        if new and has_arithmetic(clauses):
            some.insert(some.index(clauses[-1]) + 1, Directive(rename(FLAG_BACK)))
            some.insert(0, Directive(rename(FLAG_ON)))
        yield from some


def same_under_optimise(
    clause: Clause, plain: Collection[Indicator], already_on: bool = False
) -> Clause | None:
    """The clause, safe to compile under the flag. None if it must stay outside, which it cannot
    where the file has the flag `already_on`. The `plain` predicates take no goals."""
    if not already_on and _has_debugging(clause, plain):
        return None
    seen = set(variables(clause.head))
    guard = clause.guard and _guarded(clause.guard, seen, plain)
    return replace(clause, guard=guard, body=_guarded(clause.body, seen, plain))


def _guarded(body: Term, seen: set[Var], plain: Collection[Indicator]) -> Term:
    """`seen` has the variables that the compiler has met on the way here, and grows."""
    spine, branches = [], []
    while type(body) is Struct and is_control(body) and len(body.args) == 2:
        left, right = _unsimplified(body).args
        here = set(seen) if body.name == ";" else seen
        spine.append((body.name, _guarded(left, here, plain)))
        branches += [here] * (here is not seen)
        body = right
    if (negated := arguments(body, "\\+", 1)) is not None:
        body = Struct("\\+", (_guarded(negated[0], set(seen), plain),))
    else:
        body = _guarded_goal(body, seen, plain)
    seen.update(*branches)
    for name, left in reversed(spine):
        body = conjoin([*conjuncts(left), body]) if name == "," else Struct(name, (left, body))
    return body


def _guarded_goal(goal: Term, seen: set[Var], plain: Collection[Indicator]) -> Term:
    if not isinstance(goal, CallableTerm):
        return goal
    if expressions := expressions_of(goal):
        safe = all(_compiles(each, seen) for each in expressions)
    elif _takes_no_goals(goal, plain):
        safe = True
    else:
        others = (p for p in subterms(goal) if type(p) is Struct and p.name not in COMPARISONS)
        met = {arg for p in others if indicator(p) not in FUNCTIONS for arg in _given(p)}
        met.update(seen.intersection(variables(goal)))
        safe = not any(_changes(part, met) for part in subterms(goal))
    if not (safe and _may_be_skipped(goal, seen)):
        seen.update(variables(goal))
    return goal if safe else held(goal)


def _takes_no_goals(goal: CallableTerm, plain: Collection[Indicator]) -> bool:
    builtin = lookup(indicator(goal))
    described = builtin is not None and not builtin.meta and goal.name not in _REMOVED
    return described or indicator(goal) in plain


def _compiles(expression: Term, seen: Collection[Var]) -> bool:
    return all(
        isinstance(part, Number)
        or (type(part) is Var and part in seen)
        or (isinstance(part, CallableTerm) and indicator(part) in FUNCTIONS)
        for part in subterms(expression)
    )


def _may_be_skipped(goal: CallableTerm, seen: set[Var]) -> bool:
    """The compiler decides `var(New)` and `New = _` itself, and has then still not met `New`."""
    if goal.name == "=":
        return all(type(arg) is Var and arg not in seen for arg in goal.args)
    return goal.name in ("==", "\\==") or goal.name in TYPE_TESTS


def _changes(part: Term, met: set[Var]) -> bool:
    """Whether the flag would change a part of a meta-call. Macros such as library(yall) compile
    the arithmetic in one."""
    if not isinstance(part, CallableTerm):
        return False
    if type(part) is Struct and is_control(part):
        return _unsimplified(part) is not part
    if expressions := expressions_of(part):
        return not all(_compiles(each, met) for each in expressions)
    return part.name in _REMOVED


def _given(term: Struct) -> list[Var]:
    args = term.args[:1] if term.name == "is" else term.args
    return [arg for arg in args if type(arg) is Var]


def _unsimplified(control: Struct) -> Struct:
    """With `\\+ fail` for a `true` that the flag would remove, and `\\+ true` for such a `fail`."""
    left, right = control.args[0], control.args[-1]
    if control.name in (",", "->") and left is TRUE:
        left = Struct("\\+", (FAIL,))
    elif control.name in (",", "->", ";") and left in _FALSE:
        left = Struct("\\+", (TRUE,))
    if control.name == "," and right is TRUE:
        right = Struct("\\+", (FAIL,))
    same = left is control.args[0] and right is control.args[-1]
    return control if same else Struct(control.name, (left, right))
