"""The tariff, in steps. One built-in may sort a long list, and budgets must see that."""

from __future__ import annotations

from collections.abc import Sized

from lpe.engine.budget import INPUT_COPIES
from lpe.engine.code import Code
from lpe.engine.goals import Goal
from lpe.program.builtins import (
    Builtin,
    comparison,
    control,
    formats,
    numeric,
    structure,
    text,
    types,
)
from lpe.program.library import plain_name
from lpe.terms import (
    Atom,
    CallableTerm,
    Int,
    String,
    Struct,
    Term,
    arguments,
    indicator,
    list_items,
)
from lpe.terms.term import NEAR

_SORTING = {"sort", "msort", "keysort", "list_to_ord_set", "list_to_set"}
_SEARCHING = {
    "get_assoc", "put_assoc", "gen_assoc", "ord_memberchk", "selectchk", "nextto", "subset",
    "option", "select_option",
}  # fmt: skip
"""All of the data is looked over before these are unfolded, though they may need little of it."""
_CHEAP = {("=", 2)}.union(*(each.EVALUATORS for each in (comparison, numeric, structure, types)))
_ON_TEXT = {*text.EVALUATORS, *formats.EVALUATORS}
_MOST = 20_000
"""Sharing inflates sizes."""
SMALL = 16
"""A term of so many symbols, or a goal with so many variables, costs nothing extra."""
STEPS_A_VARIABLE = LITERALS_A_STEP = 4
MOST_FOR_GROWTH, MOST_FOR_CODE = 2_000, 200
"""The most that one goal is charged for its size, in global control and in the residual."""


def goal_steps(goal: Goal, input_size: int) -> int:
    """Each variable costs time in global control and in every pass. So does each symbol beyond
    a few copies of the input, which only a goal that runs away has, as `rev(T, [A, B, ...], R)`
    does. A machine's `run(Next, Code)` has two copies from the start."""
    grown = goal.term.size - INPUT_COPIES * input_size
    crowded = len(goal.variables) - SMALL
    return 1 + STEPS_A_VARIABLE * max(0, crowded) + min(max(0, grown), MOST_FOR_GROWTH)


def resolvent_steps(literals: Sized) -> int:
    """A step of the pure local control applies its unifier to every literal in its window."""
    return 1 + len(literals) // LITERALS_A_STEP


def code_steps(code: Code) -> int:
    """Every pass walks each goal of the residual."""
    return sum(min(each.size // SMALL, MOST_FOR_CODE) for each in code if type(each) is Struct)


def is_dear(goal: CallableTerm) -> bool:
    """Whether a goal that is left to run time outweighs the steps around it. Tests and arithmetic
    do not, and nor does a ground goal such as `put_char(a)`, which may join its neighbours."""
    return not goal.ground and indicator(goal) not in _CHEAP


def spares_a_dear_goal(evaluated: Term) -> bool:
    """`atom_concat(key, 7, K)`, done in advance, makes up for a dear goal that stays."""
    return type(evaluated) is Struct and indicator(evaluated) in _ON_TEXT


def work_of(
    goal: CallableTerm, builtin: Builtin | None, result: Term | None, indexed: dict[int, object]
) -> int:
    """What a built-in costs to evaluate, in the store's unit: a walk over one compound term. The
    divisors are how many times quicker each family gets over a symbol. `indexed` has the lists
    that have been indexed."""
    name, args = plain_name(goal.name), goal.args
    key = name, len(args)
    if name in _SEARCHING:
        return min(goal.size, _MOST) // 4
    if builtin is None or builtin.evaluate is None or builtin.shallow or key in control.EVALUATORS:
        return 0
    if key in comparison.EVALUATORS:
        return min(args[-2].size, args[-1].size, _MOST) // 2
    if key in numeric.EVALUATORS:
        return min(goal.size, _MOST) if goal.size > SMALL else 0
    if name in ("arg", "functor", "ground", "copy_term", "compound_name_arity"):
        return 0
    if builtin.selects and type(args[0]) is Int and args[0].value <= NEAR:
        return 0
    if builtin.selects and (args[1].ground or type(args[0]) is Int):
        table = args[1].args if type(args[1]) is Struct and args[1].ground else None
        again = table is not None and id(table) in indexed  # Its elements are remembered.
        indexed.update({id(table): table})
        return 0 if again else min(args[1].size, _MOST) // 8
    made = arguments(result, "=", 2) if result else None
    cells = sum(map(_length, args)) + (_length(made[1]) if made and not builtin.selects else 0)
    return 0 if cells < SMALL else cells * cells.bit_length() if name in _SORTING else cells


def _length(term: Term) -> int:
    if isinstance(term, Atom | String):
        return len(term.name if isinstance(term, Atom) else term.value) // SMALL
    return len(list_items(term)[0]) or len(term.args) if type(term) is Struct else 0
