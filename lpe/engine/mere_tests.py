"""Whether residual code is a mere test: it has one answer at most, and binds nothing."""

from __future__ import annotations

from collections.abc import Callable

from lpe.engine.code import Code, If, goals_in
from lpe.program.builtins import Builtin
from lpe.terms import CUT, CallableTerm, Constant

Builtins = Callable[[CallableTerm], Builtin | None]


def is_semidet(code: Code, builtin: Builtins) -> bool:
    """It has one answer at most."""
    for each in code:
        if type(each) is If:
            certain = not each.soft and is_semidet(each.then + each.otherwise, builtin)
        elif isinstance(each, CallableTerm) and each is not CUT and (row := builtin(each)):
            certain = row.semidet or (row.selects and isinstance(each.args[0], Constant))
        else:
            certain = False
        if not certain:
            return False
    return True


def binds_nothing(code: Code, builtin: Builtins) -> bool:
    return all(row is not None and not row.binds for row in map(builtin, goals_in(code)))
