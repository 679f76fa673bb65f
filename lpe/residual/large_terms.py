"""Puts variables in place of the large terms of a goal, so that it need not build them."""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import partial
from itertools import chain, repeat
from operator import is_not

from lpe.engine.code import Code, equation
from lpe.engine.identity import LARGE_TERM
from lpe.program.control import is_control
from lpe.residual.known import COMPARISONS
from lpe.residual.predicates import (
    Residual,
    map_goals,
    sides,
)
from lpe.syntax.reserved import is_hidden, split_name
from lpe.terms import CallableTerm, Rational, Struct, Term, Var, struct

Naming = Callable[[Struct], Var | None]


def named_in_head(
    residual: Residual, head: CallableTerm, body: Code
) -> tuple[CallableTerm, Code, Code]:
    """Has an entry pass on its caller's large argument, which it would otherwise build again.
    Gives the head, guard and body of `p(T), T = t(...) => q(T)`, whose equation only matches."""
    names: dict[Term, Var] = {}

    def name(term: Struct) -> Var | None:
        once = term.ground and head.args.count(term) == 1
        return names.setdefault(term, Var("Data")) if once else None

    if not any(type(arg) is Rational for arg in head.args[:1]):  # Its test would come first.
        body = map_goals(body, partial(with_names, residual, name=name))
    guard: Code = [equation(var, term) for term, var in names.items()]
    return struct(head.name, *[names.get(arg, arg) for arg in head.args]), guard, body


def with_names(
    residual: Residual,
    goal: Struct,
    name: Naming,
    keyed: Container[Term] = (),
    is_handed: bool = False,
) -> Struct:
    """The goal with variables for large terms. The goals inside it stay in sight, as does the
    symbol that it gives to one of the `keyed` variables, for an index. A hidden goal may be what
    builds a mutable term, so it is left alone, unless `name` takes only what the code `is_handed`.
    """

    def part(term: Term, whole: bool = True) -> Term:
        if type(term) is not Struct or term.size < LARGE_TERM:
            return term
        if whole and (var := name(term)) is not None:
            return var
        args = tuple([part(arg) for arg in term.args])
        return Struct(term.name, args) if any(map(is_not, args, term.args)) else term

    def called(term: Term, extra: int) -> Term:
        """A goal, or a closure that gets `extra` arguments."""
        if type(term) is not Struct or term.size <= LARGE_TERM:
            return term
        plain = split_name(term.name)[1] if is_hidden(term) else term.name
        if is_hidden(term) and not is_handed:
            return term
        if is_hidden(term) and plain in ("=", "setarg"):
            return Struct(term.name, tuple([part(arg, plain != "=") for arg in term.args]))
        key = plain, len(term.args) + extra
        builtin = residual.database.builtin(key)
        if builtin and (builtin.hazard or not builtin.succeeds or plain in _EVALUATING):
            return term
        modes = builtin.meta if builtin else ()
        if is_control(term):
            modes = (0, 0)
        elif term.name == ":":
            modes = (None, extra)
        args = list(term.args)
        for at, mode in zip(range(len(args)), chain(modes, repeat(None)), strict=False):
            if mode is None:
                args[at] = part(args[at])
            elif type(mode) is int:
                args[at] = called(args[at], mode)
        return Struct(term.name, tuple(args))

    if goal.size > LARGE_TERM and (pair := sides(goal)) is not None:
        return equation(pair[0], part(pair[1], pair[0] not in keyed))
    named = called(goal, 0)
    assert type(named) is Struct
    return named


_EVALUATING = {"is", *COMPARISONS}
