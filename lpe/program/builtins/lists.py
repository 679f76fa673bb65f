"""Evaluators for length, indexing, membership and sorting."""

from __future__ import annotations

from collections.abc import Callable
from functools import cmp_to_key, lru_cache, partial
from itertools import combinations

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.comparison import identical, standard_order, unifies
from lpe.program.builtins.expressions import partial_evaluate
from lpe.program.builtins.goals import (
    LONGEST_PATTERN,
    LONGEST_RESULT,
    Args,
    disjoin,
    equal,
    fresh_variables,
    guarded,
    has_kind,
    if_then_else,
    is_unbound,
    proper_list,
)
from lpe.program.knowledge import UNBOUND, Knowledge
from lpe.terms import (
    FAIL,
    NIL,
    TRUE,
    Atom,
    Indicator,
    Int,
    Number,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    list_item,
    list_items,
    make_list,
)

_LONGEST_CHAIN = 16
"""Past this many undecided elements, SWI-Prolog's own memberchk/2 is the faster."""

_DIRECTIONS = {"@<": (1, True), "@=<": (1, False), "@>": (-1, True), "@>=": (-1, False)}
"""For each order of sort/4, its sign and whether it removes duplicates."""


def _length(args: Args, knowledge: Knowledge) -> Term | None:
    items, tail = list_items(args[0])
    length = args[1]
    call = Struct("length", args)
    if tail is NIL:
        answer = equal(length, Int(len(items)))
        if has_kind(length, UNBOUND, knowledge) or (type(length) is Int and length.value >= 0):
            return answer
        return guarded(answer, call)
    if type(tail) is not Var or type(length) is not Int:
        return None
    missing = length.value - len(items)
    if not 0 <= missing <= LONGEST_PATTERN:
        return None
    answer = equal(tail, make_list(fresh_variables(missing)))
    return answer if is_unbound(tail, knowledge) else guarded(answer, call)


def _nth(base: int, args: Args, knowledge: Knowledge) -> Term | None:
    index, rest, element = args
    if is_unbound(index, knowledge) and rest.ground and element.ground:
        return _places(base, args)
    if type(index) is not Int or abs(index.value) >= 2**62:
        return None
    skip = index.value - base
    if skip < 0:
        return FAIL
    if (item := list_item(rest, skip)) is not None:
        return equal(element, item)
    items, rest = list_items(rest)
    skip -= len(items)
    if type(rest) is not Var:
        return FAIL
    if skip >= LONGEST_PATTERN:
        return None
    return equal(rest, make_list([*fresh_variables(skip), element], Var()))


def _places(base: int, args: Args) -> Term | None:
    """As when a machine looks for a label in its code."""
    index = _index_of(args[1])
    if index is None or len(places := index.get(args[2], [])) > _LONGEST_CHAIN:
        return None
    return disjoin([equal(args[0], Int(base + at)) for at in places])


@lru_cache(maxsize=16)
def _index_of(table: Term) -> dict[Term, list[int]] | None:
    if (items := proper_list(table)) is None:
        return None
    index: dict[Term, list[int]] = {}
    for at, item in enumerate(items):
        index.setdefault(item, []).append(at)
    return index


def _memberchk(args: Args, knowledge: Knowledge) -> Term | None:
    element = args[0]
    items, tail = list_items(args[1])
    if element.ground and args[1].ground and tail is NIL:
        return TRUE if element in items else FAIL
    candidates: list[Term] = []
    key = element.args[0] if type(element) is Struct and element.args else None
    for item in items:
        first = item.args[0] if type(item) is Struct and item.args else None
        if type(key) is type(first) is Atom and key is not first:  # A quick look at pairs' keys.
            continue
        outcome = unifies(element, item, knowledge)
        if outcome is not False:
            candidates.append(equal(element, item))
        if len(candidates) > _LONGEST_CHAIN:
            return None
        if outcome:
            break
    else:
        if is_unbound(tail, knowledge):
            candidates.append(equal(tail, make_list([element], Var())))
        elif tail is not NIL:
            return None
    *earlier, goal = candidates or [FAIL]
    for candidate in reversed(earlier):
        goal = if_then_else(candidate, TRUE, goal)
    return goal


class _UnknownOrder(Exception):
    """The order of two keys depends on the instance."""


def sort_terms(
    items: list[Term],
    order: str,
    knowledge: Knowledge,
    key: Callable[[Term], Term] = lambda item: item,
) -> list[Term] | None:
    """A stable sort in one of the orders of sort/4, if its result is certain."""
    direction, unique = _DIRECTIONS[order]

    def compare(left: Term, right: Term) -> int:
        sign = standard_order(key(left), key(right), knowledge)
        if sign is None:
            raise _UnknownOrder
        return direction * sign

    try:
        ordered = sorted(items, key=cmp_to_key(compare))
        return [
            item
            for i, item in enumerate(ordered)
            if not (unique and i and compare(ordered[i - 1], item) == 0)
        ]
    except _UnknownOrder:
        return None


def _sort_on(position: int, order: str, args: Args, knowledge: Knowledge) -> Term | None:
    def key(item: Term) -> Term:
        return item.args[position - 1] if position and type(item) is Struct else item

    items = proper_list(args[0])
    if items is None:
        return None
    if position and not all(type(t) is Struct and position <= len(t.args) for t in items):
        return None
    ordered = sort_terms(items, order, knowledge, key)
    return None if ordered is None else equal(args[1], make_list(ordered))


def _sort4(args: Args, knowledge: Knowledge) -> Term | None:
    key, order = args[:2]
    if type(key) is not Int or not 0 <= key.value < 2**31:
        return None
    if type(order) is not Atom or order.name not in _DIRECTIONS:
        return None
    return _sort_on(key.value, order.name, args[2:], knowledge)


def _keysort(args: Args, knowledge: Knowledge) -> Term | None:
    if not all(arguments(item, "-", 2) for item in list_items(args[0])[0]):
        return None
    return _sort_on(1, "@=<", args, knowledge)


def _list_to_set(args: Args, knowledge: Knowledge) -> Term | None:
    items = proper_list(args[0])
    if items is None:
        return None
    distinct = list(dict.fromkeys(items))
    if not args[0].ground and (
        len(distinct) > LONGEST_PATTERN
        or any(identical(a, b, knowledge) is None for a, b in combinations(distinct, 2))
    ):
        return None
    return equal(args[1], make_list(distinct))


def fold_numbers(
    function: str, start: Term, items: list[Term], knowledge: Knowledge
) -> Term | None:
    """The number that a binary function makes of static items, taken from left to right."""
    for item in items:
        start = Struct(function, (start, item))
    value = partial_evaluate(start, knowledge)
    return value if isinstance(value, Number) and start.ground else None


def _sum_list(args: Args, knowledge: Knowledge) -> Term | None:
    items = proper_list(args[0])
    total = None if items is None else fold_numbers("+", Int(0), items, knowledge)
    return total and equal(args[1], total)


def _extreme(function: str, args: Args, knowledge: Knowledge) -> Term | None:
    items = proper_list(args[0])
    if not items or not isinstance(items[0], Number):
        return None
    value = fold_numbers(function, items[0], items[1:], knowledge)
    return value and equal(args[1], value)


def _numlist(args: Args, knowledge: Knowledge) -> Term | None:
    low, high, output = args
    if type(low) is not Int or type(high) is not Int or high.value - low.value >= LONGEST_RESULT:
        return None
    numbers = [Int(i) for i in range(low.value, high.value + 1)]
    return equal(output, make_list(numbers)) if numbers else FAIL


def _proper_length(args: Args, knowledge: Knowledge) -> Term | None:
    items = proper_list(args[0])
    return None if items is None else equal(args[1], Int(len(items)))


def _skip_list(args: Args, knowledge: Knowledge) -> Term | None:
    """How libraries, as for `predsort/3`, measure a list."""
    items = proper_list(args[1])
    if items is None:
        return None
    return conjoin([equal(args[2], NIL), equal(args[0], Int(len(items)))])


def _transpose(args: Args, knowledge: Knowledge) -> Term | None:
    given = proper_list(args[0])
    rows = [row for row in map(proper_list, given or ()) if row is not None]
    if given is None or len(rows) < len(given):
        return None
    if len({*map(len, rows)}) > 1:
        return FAIL
    return equal(args[1], make_list(map(make_list, zip(*rows, strict=True))))


EVALUATORS: dict[Indicator, Evaluator] = {
    ("length", 2): _length,
    ("proper_length", 2): _proper_length,
    ("$skip_list", 3): _skip_list,
    ("nth0", 3): partial(_nth, 0),
    ("nth1", 3): partial(_nth, 1),
    ("memberchk", 2): _memberchk,
    ("sort", 2): partial(_sort_on, 0, "@<"),
    ("list_to_ord_set", 2): partial(_sort_on, 0, "@<"),
    ("msort", 2): partial(_sort_on, 0, "@=<"),
    ("sort", 4): _sort4,
    ("keysort", 2): _keysort,
    ("list_to_set", 2): _list_to_set,
    ("sum_list", 2): _sum_list,
    ("sumlist", 2): _sum_list,
    ("max_list", 2): partial(_extreme, "max"),
    ("min_list", 2): partial(_extreme, "min"),
    ("transpose", 2): _transpose,
    ("numlist", 3): _numlist,
}
