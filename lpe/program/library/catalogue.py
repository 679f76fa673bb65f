"""Which file defines each library predicate, and when unfolding it can gain something."""

from __future__ import annotations

from collections.abc import Callable

from lpe.program.builtins.goals import Args, is_unbound, proper_list
from lpe.program.knowledge import Knowledge
from lpe.terms import Atom, Indicator, Int, Struct, Var, arguments, variables

Condition = Callable[[Args, Knowledge], bool]

_LONGEST_RANGE = 256
_LARGEST_SEARCH = 16
"""The most nodes of a tree or set that are searched inline for an unknown key."""


def always(args: Args, knowledge: Knowledge) -> bool:
    return True


def never(args: Args, knowledge: Knowledge) -> bool:
    return False


def _known(*positions: int) -> Condition:
    """One of these arguments, a closure or a list, is known at least at the top."""
    return lambda args, _: any(type(args[i]) is not Var for i in positions)


def _proper(*positions: int) -> Condition:
    """One of these arguments is a list of known length."""
    return lambda args, _: any(proper_list(args[i]) is not None for i in positions)


def _static(*positions: int) -> Condition:
    return lambda args, _: all(args[i].ground for i in positions)


def _short_range(args: Args, knowledge: Knowledge) -> bool:
    low, high, value = args
    return (
        type(low) is Int
        and type(high) is Int
        and high.value - low.value < _LONGEST_RANGE
        and is_unbound(value, knowledge)
    )


def _open_range(args: Args, knowledge: Knowledge) -> bool:
    """Its loop gets compiled arithmetic, and may fuse with the reader of the list."""
    return Var in map(type, args[:2])


def _short_or_walked(args: Args, knowledge: Knowledge) -> bool:
    """SWI-Prolog skips to a position in C. A loop in Prolog would be ten times as slow."""
    items = proper_list(args[1])
    if items is None:
        return False
    unrolls = len(items) <= 32 or args[1].size <= 256  # Beyond that, the default whistle blows.
    return unrolls or is_unbound(args[0], knowledge)


def _static_position(args: Args, knowledge: Knowledge) -> bool:
    return type(args[0]) is Int or proper_list(args[1]) is not None


def _static_keys(args: Args, knowledge: Knowledge) -> bool:
    pairs = proper_list(args[0])
    parts = [arguments(pair, "-", 2) for pair in pairs or ()]
    return pairs is not None and all(pair and pair[0].ground for pair in parts)


def _static_path(args: Args, knowledge: Knowledge) -> bool:
    """The key is static, and so are the keys and the shape of the tree. Values need not be."""
    return args[0].ground and _nodes(args) is not None


def _small_tree(args: Args, knowledge: Knowledge) -> bool:
    nodes = _nodes(args)
    return nodes is not None and (args[0].ground or nodes <= _LARGEST_SEARCH)


def _nodes(args: Args) -> int | None:
    stack, seen = [args[1]], set()
    while stack:
        tree = stack.pop()
        if tree is not Atom("t") and id(tree) not in seen:
            node = arguments(tree, "t", 5)
            if not node or not node[0].ground or not node[2].ground:
                return None
            seen.add(id(tree))
            stack += node[3:]
    return len(seen)


def _against_few(args: Args, knowledge: Knowledge) -> bool:
    """The loop unrolls, or its `memberchk/2` becomes a few tests."""
    others = proper_list(args[1])
    few = others is not None and len(others) <= _LARGEST_SEARCH
    return few or proper_list(args[0]) is not None


def _known_pattern(args: Args, knowledge: Knowledge) -> bool:
    return type(args[1]) is not Var or proper_list(args[0]) is not None


def _named_option(args: Args, knowledge: Knowledge) -> bool:
    return type(args[0]) is Struct and len(args[0].args) == 1


def _into_new_list(args: Args, knowledge: Knowledge) -> bool:
    closure, *inputs, results = args
    new = type(results) is Var and knowledge.is_fresh(results)
    return new and type(closure) is not Var and results not in variables(closure, *inputs)


_CLOSURE = _known(0)

FILES: dict[str, dict[Indicator, Condition]] = {
    "append": {("append", 3): always, ("member", 2): always},
    "lists": {
        ("append", 2): _proper(0),
        ("prefix", 2): _known(0, 1),
        ("select", 3): _known(1, 2),
        ("select", 4): _known(1, 3),
        ("selectchk", 3): _proper(1),
        ("selectchk", 4): _proper(1),
        ("nextto", 3): _proper(2),
        ("delete", 3): _known_pattern,
        ("last", 2): _proper(0),
        ("same_length", 2): _known(0, 1),
        ("reverse", 2): _proper(0, 1),
        ("flatten", 2): _known(0),
        ("permutation", 2): _proper(0),
        ("clumped", 2): _static(0),
        ("is_set", 1): _static(0),
    },
    "indexing": {
        ("nth0", 3): _short_or_walked,
        ("nth1", 3): _short_or_walked,
        ("nth0", 4): _static_position,
        ("nth1", 4): _static_position,
        ("between", 3): _short_range,
        ("numlist", 3): _open_range,
    },
    "folds": {
        ("sum_list", 2): always,
        ("sumlist", 2): always,
        ("max_list", 2): always,
        ("min_list", 2): always,
        ("max_member", 2): _proper(1),
        ("min_member", 2): _proper(1),
        ("intersection", 3): _against_few,
        ("union", 3): _against_few,
        ("subtract", 3): _against_few,
        ("subset", 2): _against_few,
    },
    "maplist": {
        **{("maplist", arity): _CLOSURE for arity in (2, 3, 4, 5)},
        **{("foldl", arity): _CLOSURE for arity in (4, 5, 6)},
    },
    "filters": {
        ("include", 3): _CLOSURE,
        ("exclude", 3): _CLOSURE,
        ("convlist", 3): _CLOSURE,
        ("partition", 4): _CLOSURE,
        ("partition", 5): _CLOSURE,
        ("scanl", 4): _into_new_list,
    },
    "pairs": {
        ("pairs_keys_values", 3): _known(0, 1, 2),
        ("pairs_keys", 2): _known(0, 1),
        ("pairs_values", 2): _known(0, 1),
        ("map_list_to_pairs", 3): _CLOSURE,
        ("transpose_pairs", 2): _proper(0),
        ("group_pairs_by_key", 2): _static_keys,
    },
    "assoc": {
        ("empty_assoc", 1): always,
        ("get_assoc", 3): _small_tree,
        ("put_assoc", 4): _static_path,
        ("list_to_assoc", 2): _static_keys,
        ("gen_assoc", 3): _small_tree,
        ("max_assoc", 3): _known(0),
        ("min_assoc", 3): _known(0),
        ("assoc_to_list", 2): _known(0),
        ("assoc_to_keys", 2): _known(0),
        ("assoc_to_values", 2): _known(0),
    },
    "ordsets": {
        ("ord_empty", 1): always,
        ("ord_add_element", 3): _static(0, 1),
        ("ord_del_element", 3): _static(0, 1),
        ("ord_memberchk", 2): _static(0, 1),
        ("ord_subset", 2): _static(0, 1),
        ("ord_intersect", 2): _static(0, 1),
        ("ord_disjoint", 2): _static(0, 1),
        ("ord_union", 3): _static(0, 1),
        ("ord_subtract", 3): _static(0, 1),
        ("ord_intersection", 3): _static(0, 1),
    },
    "option": {
        **{("option", arity): _named_option for arity in (2, 3)},
        **{("select_option", arity): _named_option for arity in (3, 4)},
    },
}
