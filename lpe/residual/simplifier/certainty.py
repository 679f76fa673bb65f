"""Whether code is certain to succeed, as far as its built-ins show."""

from __future__ import annotations

from lpe.engine.code import Code, If, Instruction
from lpe.engine.mere_tests import binds_nothing
from lpe.program.builtins.formats import Directive, split_template
from lpe.program.builtins.goals import names
from lpe.residual.known import Known
from lpe.residual.predicates import Residual, constructs_in, variables_in
from lpe.terms import CallableTerm, Struct, Var, variables

_NEVER_FAIL = names("throw nl write writeln writeq write_canonical put_char tab format")


def cannot_fail(code: Code, known: Known, residual: Residual, before: Code) -> bool:
    """It raises or has one answer, as outside its conditions it only writes and gives values to new
    variables. `known` holds ahead of the code `before` it."""
    seen: set[Var] | None = None
    for at, each in enumerate(code):
        if type(each) is If and not each.soft:
            earlier = before + code[:at]
            certain = cannot_fail(each.otherwise, known, residual, earlier)
            certain = certain and cannot_fail(each.then, known, residual, earlier + each.condition)
        elif type(each) is Struct and each.name in ("=", "is") and len(each.args) == 2:
            var, value = each.args
            certain = type(var) is Var and known.is_fresh(var) and var not in variables(value)
            certain = certain and var not in (seen := seen or set(variables_in(before + code[:at])))
        else:
            certain = _writes_or_throws(each, residual)
        if not certain:
            return False
        if seen:
            seen.update(variables_in([each]))
    return True


def needs_no_undoing(code: Code, known: Known, residual: Residual, before: Code) -> bool:
    """It cannot fail, and backtracking would take back only the values of new variables."""
    tests = (each.condition for each in constructs_in(code) if type(each) is If)
    certain = cannot_fail(code, known, residual, before)
    return certain and all(binds_nothing(test, residual.builtin) for test in tests)


def _writes_or_throws(goal: Instruction, residual: Residual) -> bool:
    if not isinstance(goal, CallableTerm) or goal.name not in _NEVER_FAIL:
        return False
    if goal.name != "format" or not residual.builtin(goal):
        return bool(residual.builtin(goal))
    # `format/3` may bind its sink, and some directives run goals.
    pieces = split_template(goal.args[0]) if len(goal.args) < 3 else None
    letters = {piece.letter for piece in pieces or () if isinstance(piece, Directive)}
    plain = pieces is not None and letters.isdisjoint("@pW")
    return plain and not residual.database.redefines_format
