"""Turns the cuts that are left into if-then-else, so that their predicates can be inlined.

( A, !, B ; C )        ( A -> B ; C )
"""

from __future__ import annotations

from lpe.engine.code import Code, If, Or, code_of
from lpe.engine.origins import inheriting
from lpe.program.control import has_cut, is_callable, subgoals
from lpe.residual.predicates import Predicate, Residual, cuts, map_goals
from lpe.terms import CUT, FAIL, TRUE, Struct, Term, arguments, variables


def compile_called_bodies(residual: Residual) -> None:
    """`call((a(X), !))` becomes a call of `part(X) :- a(X), !`. The engine confines a cut so,
    and leaves it if a budget ends. It would be compiled at each call, and has no last call."""

    def compiled(goal: Struct) -> Struct:
        (body,) = arguments(goal, "call", 1) or (TRUE,)
        if not has_cut(body) or not all(map(_is_plain, subgoals(body))):
            return goal
        code = code_of(residual.database.link(body, None))
        part = Predicate(variables(body), code, predicate.node)
        part.part = True
        return Struct(residual.add(part), tuple(part.params))

    for predicate in list(residual.predicates.values()):
        predicate.body = map_goals(predicate.body, compiled)


def _is_plain(goal: Term) -> bool:
    return is_callable(goal) and not (arguments(goal, "|", 2) or arguments(goal, ":", 2))


def remove_cuts(residual: Residual) -> None:
    for predicate in residual.predicates.values():
        predicate.body = _without_cuts(predicate.body)


def _without_cuts(code: Code) -> Code:
    """`code` is all that a cut in it would prune."""
    if not cuts(code):
        return code
    if (parts := _split(code)) is not None:
        return inheriting([If(parts[0], _without_cuts(parts[1]), [FAIL])], code)
    if len(code) != 1:
        return code
    (only,) = code
    if type(only) is If and not only.soft:
        test = If(only.condition, _without_cuts(only.then), _without_cuts(only.otherwise))
        return inheriting([test], code)
    if type(only) is not Or:
        return code
    # From the last branch back, for as long as each cut stands at the top of its branch.
    later: list[Code] = []
    for branch in reversed(only.branches):
        if not later:
            later = [_without_cuts(branch)]
        elif not cuts(branch):
            later.insert(0, branch)
        elif (parts := _split(branch)) is not None:
            otherwise: Code = later[0] if len(later) == 1 else [Or(later)]
            later = [[If(parts[0], _without_cuts(parts[1]), otherwise)]]
        else:
            return code
    return inheriting(later[0] if len(later) == 1 else [Or(later)], code)


def _split(code: Code) -> tuple[Code, Code] | None:
    at = next((i for i, each in enumerate(code) if each is CUT), None)
    return None if at is None or cuts(code[:at]) else (code[:at], inheriting(code[at + 1 :], code))
