"""The library calls whose results lpe unifies in other steps than SWI-Prolog does.

    freeze(L, print(L)), numlist(1, 3, L)

That prints `[1|_]`, and would print `[1,2,3]` if the call were evaluated. So where a program
suspends goals, such a call stays unless its steps are out of their sight.
"""

from __future__ import annotations

from lpe.program.builtins.goals import Args, has_kind, proper_list
from lpe.program.knowledge import ATOMIC, Knowledge
from lpe.program.library.catalogue import Condition
from lpe.program.library.definitions import plain_name
from lpe.terms import TRUE, CallableTerm, Indicator, Int, Struct, Term, Var, arguments, variables


def _is_new(term: Term, knowledge: Knowledge) -> bool:
    return type(term) is Var and knowledge.is_fresh(term)


def _into_new(args: Args, knowledge: Knowledge) -> bool:
    return _is_new(args[-1], knowledge)


def _binds_one(args: Args, knowledge: Knowledge) -> bool:
    """Only the index or only the element can wake a goal."""
    index, items, element, *rest = args
    if proper_list(items) is None or not all(_is_new(each, knowledge) for each in rest):
        return False
    is_evaluated = type(index) is Int and not rest  # See `with_its_cut`.
    return is_evaluated or _is_new(index, knowledge) or _is_new(element, knowledge)


def _led_by_pairs_or_keys(args: Args, knowledge: Knowledge) -> bool:
    pairs, keys, _ = args
    return type(pairs) is not Var or (_is_new(pairs, knowledge) and type(keys) is not Var)


_OUT_OF_SIGHT: dict[Indicator, Condition] = {
    **{(name, arity): _binds_one for name in ("nth0", "nth1") for arity in (3, 4)},
    **{
        (name, 2): _into_new
        for name in ("list_to_assoc", "list_to_set", "permutation", "transpose")
    },
    ("numlist", 3): _into_new,
    ("pairs_keys_values", 3): _led_by_pairs_or_keys,
}
_LOOKUPS = {("memberchk", 2), ("nth0", 3), ("nth1", 3)}


def may_wake_otherwise(goal: CallableTerm, knowledge: Knowledge) -> bool:
    is_safe = _OUT_OF_SIGHT.get((plain_name(goal.name), len(goal.args)))
    if is_safe is None or is_safe(goal.args, knowledge):
        return False
    return not all(knowledge.is_fresh(v) or has_kind(v, ATOMIC, knowledge) for v in variables(goal))


def with_its_cut(goal: CallableTerm, result: Term) -> Term:
    """What the goal has been evaluated to. A lookup takes only the first answer of the goals that
    its match wakes, and a bare equation would take them all."""
    is_lookup = (plain_name(goal.name), len(goal.args)) in _LOOKUPS
    return Struct("->", (result, TRUE)) if is_lookup and arguments(result, "=", 2) else result
