"""Goals that never look inside a compound term, and so may meet one that is changed in place."""

from __future__ import annotations

from collections.abc import Collection

from lpe.program.builtins.builtin import Builtin
from lpe.program.builtins.goals import Args, equal, has_kind, names
from lpe.program.knowledge import ATOMIC, NOTHING_KNOWN, TYPE_TESTS, Knowledge
from lpe.syntax.reserved import qualified_name
from lpe.terms import CallableTerm, Indicator, Term, Var, symbol

_ARITHMETIC = names("is < =< =:= =\\= >= >")
"""Nothing is remembered of an operand that may be compound, since it could be `random(9)`."""
_COMPARISONS = names("== \\== \\=")


def is_blind(goal: CallableTerm) -> bool:
    """Of a goal that is SWI-Prolog's own."""
    if len(goal.args) != 2:
        return len(goal.args) == 1 and goal.name in TYPE_TESTS
    has_constant = any(has_kind(arg, ATOMIC, NOTHING_KNOWN) for arg in goal.args)
    return goal.name in _ARITHMETIC or (goal.name in _COMPARISONS and has_constant)


def hidden_goals(mutable: Collection[Indicator]) -> dict[Indicator, Builtin]:
    """Those that may come to light once their arguments are known: an equation that builds no
    term of a `mutable` form, and cannot take two equal terms for the same."""

    def evaluate(args: Args, knowledge: Knowledge) -> Term | None:
        if any(has_kind(arg, ATOMIC, knowledge) for arg in args):
            return equal(*args)
        if any(symbol(arg) in mutable for arg in args):
            return None
        is_alias = any(type(arg) is Var and knowledge.is_fresh(arg) for arg in args)
        return equal(*args) if is_alias else None

    return {(qualified_name("", "="), 2): Builtin(evaluate, semidet=True, shallow=True)}
