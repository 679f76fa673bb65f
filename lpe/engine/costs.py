"""What a built-in costs to evaluate. One step may sort a long list, and budgets must see that."""

from __future__ import annotations

from lpe.program.builtins import Builtin, comparison, control, numeric
from lpe.program.library import plain_name
from lpe.terms import Atom, CallableTerm, Int, String, Struct, Term, arguments, list_items

_SORTING = {"sort", "msort", "keysort", "list_to_ord_set", "list_to_set"}
_SEARCHING = {
    "get_assoc", "put_assoc", "gen_assoc", "ord_memberchk", "selectchk", "nextto", "subset",
    "option", "select_option",
}  # fmt: skip
"""All of the data is looked over before these are unfolded, though they may need little of it."""
_MOST = 20_000
"""Sharing inflates sizes."""


def work_of(goal: CallableTerm, builtin: Builtin | None, result: Term | None) -> int:
    """In the store's unit, which is a walk over one compound term."""
    name, args = plain_name(goal.name), goal.args
    key = name, len(args)
    if name in _SEARCHING:
        return min(goal.size, _MOST) // 4
    if builtin is None or builtin.evaluate is None or builtin.shallow or key in control.EVALUATORS:
        return 0
    if key in comparison.EVALUATORS:
        return min(args[-2].size, args[-1].size, _MOST) // 2
    if key in numeric.EVALUATORS:
        return min(goal.size, _MOST) if goal.size > 16 else 0
    if name in ("arg", "functor", "ground", "copy_term", "compound_name_arity"):
        return 0
    if builtin.selects and type(args[0]) is Int:
        return max(0, min(args[0].value, args[1].size)) // 4
    if builtin.selects and args[1].ground:
        return min(args[1].size, _MOST) // 8
    made = arguments(result, "=", 2) if result else None
    cells = sum(map(_length, args)) + (_length(made[1]) if made and not builtin.selects else 0)
    return 0 if cells < 16 else cells * cells.bit_length() if name in _SORTING else cells


def _length(term: Term) -> int:
    if isinstance(term, Atom | String):
        return len(term.name if isinstance(term, Atom) else term.value) // 16
    return len(list_items(term)[0]) or len(term.args) if type(term) is Struct else 0
