"""The balls that residual code may throw, as a program does to leave a loop or a block."""

from __future__ import annotations

from collections.abc import Callable

from lpe.engine.code import VERSION, Code, Meta, blocks
from lpe.program.builtins import calls_unknown, runs_hooks
from lpe.program.builtins.goals import names
from lpe.program.database import Database
from lpe.syntax.reserved import public_part
from lpe.terms import CUT, CallableTerm, Term, Var, arguments, indicator, symbol

_SYSTEM_BALLS = names("error unwind $aborted time_limit_exceeded inference_limit_exceeded")
_MAY_THROW_ANYTHING = names("must_be is_of_type halt")
"""A plug-in may add a type."""
_TRANSPARENT = {("catch", 2), ("findall", 1), ("aggregate_all", 1), ("call", 1), ("once", 1)}
"""Built-ins that add no ball to those of their goals, with the number of these."""


def is_own(catcher: Term) -> bool:
    """Whether only the program's own calls of `throw/1` can match it."""
    return isinstance(catcher, CallableTerm) and catcher.name not in _SYSTEM_BALLS


def balls_for(
    catcher: Term, code: Code, database: Database, body_of: Callable[[str], Code | None]
) -> list[CallableTerm] | None:
    """Those with the symbol of a catcher that `is_own`. None if unseen code may throw others."""
    if database.has_signals:
        return None
    balls, pending, seen = [], [code], set()
    for block in pending:
        for each in block:
            if not isinstance(each, CallableTerm):
                pending += blocks(each)
                if type(each) is Meta and (each.name, len(blocks(each))) not in _TRANSPARENT:
                    return None
            elif each.name.startswith(VERSION):
                if (body := body_of(each.name)) is None:
                    return None
                pending += [] if each.name in seen else [body]
                seen.add(each.name)
            elif thrown := arguments(each, "throw", 1):
                if type(ball := thrown[0]) is Var:
                    return None
                if isinstance(ball, CallableTerm) and symbol(ball) == symbol(catcher):
                    balls.append(ball)
            elif each is not CUT and not _raises_only_errors(each, database):
                return None
    return balls


def _raises_only_errors(goal: CallableTerm, database: Database) -> bool:
    key = indicator(goal)
    row = None if key in database.declared else database.builtin(key)
    if row is None or row.meta or row.hazard or public_part(goal.name) in _MAY_THROW_ANYTHING:
        return False
    prints = row.touches == "state" and not (runs_hooks(goal) or database.redefines_format)
    return (prints or not row.effects) and not calls_unknown(goal)
