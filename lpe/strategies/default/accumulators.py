"""Arguments in which a loop piles up constants, as a Turing machine does on the tape behind it.

    go(q1, [0], R)    go(q2, [1, 0], R)    go(q3, [1, 1, 0], R)    go(q1, [0, 1, 1, 0], R)

Each state unfolds in its own way, so the whistle would wait for each to come round, with many tapes
on the way. Once one has, the tape is given up in every state that does not look at it.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable
from itertools import takewhile
from operator import is_not

from lpe.engine.record import Node
from lpe.terms import Struct, Term, Var, list_items, make_list, struct

LARGEST_PILE = 400
"""The symbols of a term in which to look for a list that has grown."""


def without_growth(general: Term, earlier: Term, later: Term) -> Term:
    """Without the constants that pile up on a list, such as a parser's stack. The msg of `[a, b]`
    and `[a, a, b]` would keep some cells, and a version for each way to fill them."""
    if not (type(general) is type(earlier) is type(later) is Struct):
        return general
    if not earlier.size < later.size <= LARGEST_PILE:
        return general
    if _is_flat(earlier) and _is_flat(later):
        piles = _has_piled_up(later) and _constants(earlier) < _constants(later)
        return make_list(_steady_top(general, earlier, later), Var()) if piles else general
    args = tuple(map(without_growth, general.args, earlier.args, later.args))
    return Struct(general.name, args) if any(map(is_not, args, general.args)) else general


def _steady_top(general: Term, earlier: Term, later: Term) -> list[Term]:
    """The first cells, if each turn pushes the same frame, as a call does the names of its locals:
    `[t, n]` in `[t, n, main]` and `[t, n, t, n, main]`. One cell may be the same by chance."""
    common, old, new = (list_items(each)[0] for each in (general, earlier, later))
    cells = zip(common, old, new, strict=False)
    top = [cell for cell, _, _ in takewhile(lambda three: len({*map(type, three)}) == 1, cells)]
    return top if len(top) >= len(new) - len(old) > 1 else []


def _is_flat(term: Term) -> bool:
    """A list of constants and variables, with at least one cell."""
    items, tail = list_items(term)
    return bool(items) and Struct not in map(type, (*items, tail))


def _constants(term: Term) -> int:
    return sum(item.ground for item in list_items(term)[0])


def note_growth(ancestor: Node, node: Node) -> None:
    """For two nodes that are generalised. A conjunction stands for the call that led to it."""
    if len(node.atoms) > 1 and ancestor.parent and node.parent:
        ancestor, node = ancestor.parent, node.parent
    if len(node.atoms) == 1 and ancestor.goal.skeleton == node.goal.skeleton:
        pairs = enumerate(zip(_args(ancestor), _args(node), strict=True))
        grown = (at for at, (old, new) in pairs if old.size < new.size and _has_piled_up(new))
        _places(node).update(grown)


def without_piles(node: Node) -> Term | None:
    """The goal without the lists in such arguments, if it has some and unfolds as well without."""
    piles = [at for at in _places(node) if _has_piled_up(_args(node)[at])]
    if not piles:
        return None
    general = node.goal.generalized(_blanked(node, piles))
    if general is None or node.run.characteristic_tree(general) != node.characteristic_tree:
        return None
    return general.term


def _has_piled_up(term: Term) -> bool:
    """A stack with a run-time value on top is in use, and a success pattern needs its cells."""
    return _is_flat(term) and list_items(term)[0][0].ground


def _places(node: Node) -> set[int]:
    known: dict[Hashable, set[int]] = node.run.notes.setdefault(_places, {})
    return known.setdefault(node.goal.skeleton, set())


def _args(node: Node) -> tuple[Term, ...]:
    return node.atoms[0].args if type(node.atoms[0]) is Struct else ()


def _blanked(node: Node, places: Collection[int]) -> Term:
    atom = node.atoms[0]
    assert type(atom) is Struct
    args = [Var() if at in places else arg for at, arg in enumerate(atom.args)]
    return Struct(node.term.name, (struct(atom.name, *args),))
