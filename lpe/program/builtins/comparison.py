"""Evaluators for identity, unifiability and the standard order of terms."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from lpe.program.builtins import arithmetic
from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import (
    LONGEST_PATTERN,
    Args,
    all_fresh,
    equal,
    guarded,
    has_kind,
    is_unbound,
    matching,
    truth,
)
from lpe.program.knowledge import (
    ATOM,
    ATOMIC,
    BLOB,
    COMPOUND,
    EMPTY_LIST,
    NUMBER,
    STRING,
    UNBOUND,
    Knowledge,
)
from lpe.syntax.singletons import occurrences
from lpe.terms import (
    FAIL,
    NIL,
    TRUE,
    Atom,
    Float,
    Indicator,
    Number,
    String,
    Struct,
    Term,
    Var,
    conjoin,
    is_instance,
    is_variant,
    rename,
    unifiable,
    unify,
    variables,
)

_RANKS = (
    UNBOUND,
    NUMBER,
    STRING,
    ATOM | EMPTY_LIST | BLOB,
    COMPOUND,
)
_ORDERS = Atom("<"), Atom("="), Atom(">")
_SIGNS = {"@<": (-1,), "@=<": (-1, 0), "@>=": (0, 1), "@>": (1,)}


def disagreements(left: Term, right: Term) -> Iterator[tuple[Term, Term]]:
    """The outermost pairs of subterms that differ, from left to right."""
    stack, seen = [(left, right)], set()
    while stack:
        a, b = stack.pop()
        if a is b:
            continue
        if type(a) is not Struct or type(b) is not Struct:
            if a != b:
                yield a, b
        elif a.name != b.name or len(a.args) != len(b.args):
            yield a, b
        elif (id(a), id(b)) not in seen:
            seen.add((id(a), id(b)))
            stack += zip(a.args[::-1], b.args[::-1], strict=True)


def identical(left: Term, right: Term, knowledge: Knowledge) -> bool | None:
    """The outcome of `==`, if it is certain."""
    pairs = list(disagreements(left, right))
    if not pairs:
        return True
    for a, b in pairs:
        if not knowledge.kind(a) & knowledge.kind(b):
            return False
        if any(type(t) is Var and knowledge.is_fresh(t) for t in (a, b)):
            return False
    return None if unifiable(left, right) else False


def unifies(left: Term, right: Term, knowledge: Knowledge) -> bool | None:
    """The outcome of `=`, if it is certain."""
    if not unifiable(left, right):
        return False
    for a, b in disagreements(left, right):
        one, other = knowledge.kind(a), knowledge.kind(b)
        if not one & other and not (one | other) & UNBOUND:
            return False
    # It succeeds in every instance if it does with the other variables taken as constants.
    # Being unbound is not enough for them, since dif/2 may constrain them.
    frozen = [var for var in variables(left, right) if not knowledge.is_fresh(var)]
    constants = [Struct("", (Var(), String(str(i)))) for i in range(len(frozen))]
    # A cyclic unifier is left to run time, where the flag `occurs_check` decides.
    unifier = unify(Struct("", (left, *frozen)), Struct("", (right, *constants)))
    return None if unifier is None else True


def standard_order(left: Term, right: Term, knowledge: Knowledge) -> int | None:
    """The sign of the comparison, if it is certain."""
    for a, b in disagreements(left, right):
        ranks_a, ranks_b = (
            [rank for rank, bits in enumerate(_RANKS) if bits & knowledge.kind(term)]
            for term in (a, b)
        )
        if not ranks_a or not ranks_b:
            return None
        if ranks_a[-1] < ranks_b[0] or ranks_a[0] > ranks_b[-1]:
            return -1 if ranks_a[0] < ranks_b[0] else 1
        return _order_within_rank(a, b)
    return 0


def _order_within_rank(a: Term, b: Term) -> int | None:
    if isinstance(a, Number) and isinstance(b, Number):
        try:
            sign = arithmetic.compare(a.value, b.value)
        except ArithmeticError:
            return None
        if not sign and type(a) is type(b):
            return int(math.copysign(1, a.value))
        return sign or (-1 if type(a) is Float else 1)
    if type(a) is String and type(b) is String:
        return -1 if a.value < b.value else 1
    if type(a) is Atom and type(b) is Atom:
        return -1 if a is NIL or (b is not NIL and a.name < b.name) else 1
    # A name `[]` does not tell whether it is the reserved symbol or the atom.
    if type(a) is Struct and type(b) is Struct and NIL.name not in (a.name, b.name):
        return -1 if (len(a.args), a.name) < (len(b.args), b.name) else 1
    return None


def _negated(evaluate: Evaluator) -> Evaluator:
    def opposite(args: Args, knowledge: Knowledge) -> Term | None:
        goal = evaluate(args, knowledge)
        return None if goal is None else truth(goal is FAIL)

    return opposite


def _identical(args: Args, knowledge: Knowledge) -> Term | None:
    return truth(identical(args[0], args[1], knowledge))


def _unifies(args: Args, knowledge: Knowledge) -> Term | None:
    return truth(unifies(args[0], args[1], knowledge))


def _decided(args: Args, knowledge: Knowledge) -> Term | None:
    same, unified = identical(args[0], args[1], knowledge), unifies(args[0], args[1], knowledge)
    if same or unified is False:
        return TRUE
    return FAIL if unified and same is False else None


def _dif(args: Args, knowledge: Knowledge) -> Term | None:
    """Where it would suspend nothing."""
    if identical(args[0], args[1], knowledge):
        return FAIL
    if unifies(args[0], args[1], knowledge) is False:
        return TRUE
    is_ground = all(has_kind(var, ATOMIC, knowledge) for var in variables(*args))
    return Struct("\\==", args) if is_ground else None


def _variant(args: Args, knowledge: Knowledge) -> Term | None:
    left, right = args
    if left.ground or right.ground:
        return _identical(args, knowledge)
    if all_fresh(left, knowledge) and all_fresh(right, knowledge):
        return truth(is_variant(left, right))
    return TRUE if left == right else None


def _subsumes(args: Args, knowledge: Knowledge) -> Term | None:
    general, specific = args
    if not unifiable(general, specific):
        return FAIL
    if not all_fresh(general, knowledge) or set(variables(general)) & set(variables(specific)):
        return TRUE if general == specific else None
    if is_instance(specific, general):
        return TRUE
    if all_fresh(specific, knowledge):
        return FAIL
    if general.size > LONGEST_PATTERN:
        return None
    # The tests are on a copy, so the pattern's own variables stay fresh.
    flat, tests = matching(Struct("", (rename(general),)), {})
    return conjoin([equal(flat.args[0], specific), *tests])


def _unify_with_occurs_check(args: Args, knowledge: Knowledge) -> Term | None:
    left, right = args
    if not unifiable(left, right):
        return FAIL
    if _is_new_pattern(left, right, knowledge) or _is_new_pattern(right, left, knowledge):
        return equal(left, right)
    if all_fresh(left, knowledge) and all_fresh(right, knowledge):
        return FAIL if unify(left, right) is None else equal(left, right)
    return None


def _is_new_pattern(term: Term, other: Term, knowledge: Knowledge) -> bool:
    """Its variables are fresh and come only once, so unifying it can make no cycle."""
    if term.ground:
        return True
    if term.size > LONGEST_PATTERN or not all_fresh(term, knowledge):
        return False
    found = list(occurrences(term))
    return len(set(found).difference(variables(other))) == len(found)


def _ordered(signs: tuple[int, ...], args: Args, knowledge: Knowledge) -> Term | None:
    sign = standard_order(args[0], args[1], knowledge)
    return None if sign is None else truth(sign in signs)


def _compare(args: Args, knowledge: Knowledge) -> Term | None:
    order, left, right = args
    sign = standard_order(left, right, knowledge)
    if sign is None:
        return None
    answer = equal(order, _ORDERS[sign + 1])
    if order in _ORDERS or is_unbound(order, knowledge):
        return answer
    return guarded(answer, Struct("compare", args))


EVALUATORS: dict[Indicator, Evaluator] = {
    ("==", 2): _identical,
    ("\\==", 2): _negated(_identical),
    ("\\=", 2): _negated(_unifies),
    ("?=", 2): _decided,
    ("dif", 2): _dif,
    ("=@=", 2): _variant,
    ("\\=@=", 2): _negated(_variant),
    ("subsumes_term", 2): _subsumes,
    ("unify_with_occurs_check", 2): _unify_with_occurs_check,
    ("compare", 3): _compare,
    **{(name, 2): partial(_ordered, signs) for name, signs in _SIGNS.items()},
}
