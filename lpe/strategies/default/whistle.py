"""The default whistle: embedding, told apart by characteristic trees."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from lpe.engine.record import Alarm, Node, Run
from lpe.strategies.default.accumulators import without_piles
from lpe.strategies.default.counters import only_count
from lpe.strategies.default.fuel import SMALL_ELEMENT, given_up
from lpe.terms import (
    CONS,
    Constant,
    EmbeddingTest,
    Number,
    Term,
    Var,
    arguments,
    is_instance,
    list_items,
    msg,
    subterms,
)
from lpe.terms.embedding import same_symbol

RECENT = 24
"""The nearest ancestors in which to look for growth."""
LONG_BRANCH, SYMBOLS_A_TURN = 32, 4
"""A branch is long at this many repeats. Static input may add one for every few symbols."""
LONG_LIST = 256
"""The symbols from which a version for each element of a list is too much, if they are small."""
LONGEST_LIST = 2_000
"""The same if they are small, but decide something."""
SMALL_LINK = 3
"""The same for a chain that is no list. `c(1, c(2, ...))` is data, `or(gt(1), or(...))` is not."""
MANY_NODES, SYMBOLS_A_NODE = 60, 3
"""Nodes are many from this count on, and one more for every few symbols of the input."""
MOST_TRIED = 3
"""With those that rollbacks have abandoned, they may be so many times more."""
STEPS_A_SYMBOL = 20
"""What each symbol of the input adds to `thrift`."""
MANY_LOOPS = 10
"""The generalisations after which a run has no patience with an accumulator."""
FEW_VERSIONS = 8
"""Up to so many versions of a predicate, an instance of an ancestor may get its own."""
SIBLING_WINDOW = 20
"""`Patient` looks for its `siblings` among the latest `SIBLING_WINDOW * siblings` versions."""


@dataclass(frozen=True)
class Patient:
    """Embedding, told apart by characteristic trees.

    It blows on an instance of an ancestor; when an ancestor with the same characteristic tree
    differs only in its numbers; and when the goal has outgrown two such ancestors, or `patience` of
    any kind. It also blows when a recursion has given `siblings` goals of one shape, on a branch
    much longer than the input, and on one that only enumerates a long list. After `thrift` steps,
    it also blows on numbers that move on in even strides, unless they are keys of a table. A run
    with many loops gives an accumulator only one turn. After the run, a large family of versions
    gives way to one, unless each doubling of its code buys `gain` per cent of speed.
    """

    patience: int = 4
    siblings: int = 12
    thrift: int = 10_000
    gain: int = 25

    @property
    def least_gain(self) -> float:
        return self.gain / 100

    def __call__(self, node: Node) -> Alarm | None:
        if node.previous is None:
            return self._multiplies(node) if has_many_nodes(node.run) else None
        return (
            _repeats(node)
            or self._unrolls(node)
            or self._counts(node)
            or _gathers(node)
            or self._grows(node)
            or self._multiplies(node)
            or _drags_on(node)
            or (Alarm("it has a list that only piles up") if without_piles(node) else None)
        )

    def _unrolls(self, node: Node) -> Alarm | None:
        """A recursion that the unfolding rule has given up, at one version a turn."""
        reasons = given_up(node.run)
        spent = [*takewhile(reasons.__contains__, islice(node.ancestors, RECENT))]
        if len(spent) < self.patience:
            return None
        return Alarm(reasons[spent[0]], _closest(spent, node))

    def _counts(self, node: Node) -> Alarm | None:
        """`loop(1), loop(2), loop(3)`, where each value starts other static work, so that no two
        characteristic trees are alike."""
        if node.run.counts.steps < self.thrift + STEPS_A_SYMBOL * node.run.input_size:
            return None
        shaped = (a for a in islice(node.ancestors, RECENT) if a.term.size == node.term.size)
        alike = list(islice((a for a in shaped if _embeds(a, node, numbers=True)), 2))
        if len(alike) == 2 and only_count([alike[1], alike[0], node]):
            return Alarm("it only counts on from an ancestor, at a high cost", alike[0])
        return None

    def _grows(self, node: Node) -> Alarm | None:
        """`rev(T, []), rev(T, [A]), rev(T, [B, A])`."""
        smaller = [a for a in islice(node.ancestors, RECENT) if a.term.size < node.term.size]
        if has_many_nodes(node.run):
            embedded = [a for a in smaller if _embeds(a, node, numbers=True)]
            return Alarm("it grows, and the residual is large", embedded[-1]) if embedded else None
        if len(smaller) < 2:
            return None
        same = [a for a in smaller if _same_tree(a, node)]
        same = [a for a in same if _embeds(a, node, numbers=True)]
        if len({a.term.size for a in same}) >= 2:
            reason = "it keeps growing, with the same characteristic tree"
            return Alarm(reason, _closest(same, node))
        for numbers, patience in (False, self.patience), (True, 2 * self.patience):
            if len({a.term.size for a in smaller}) >= patience:
                embedded = [a for a in smaller if _embeds(a, node, numbers)]
                if len({a.term.size for a in embedded}) >= patience:
                    return Alarm("it keeps growing", _closest(embedded, node))
        return None

    def _multiplies(self, node: Node) -> Alarm | None:
        """`bits(D, 4), bits(D, 5), bits(D, 6), ...`, on different branches of one recursion."""
        if len(node.earlier) < self.siblings:
            return None
        if node.run.sparing and not _has_code(node):
            return Alarm("it has many versions, and the budget is running low", node.earlier[-1])
        alike = [
            other
            for other in node.earlier[-SIBLING_WINDOW * self.siblings :]
            if other.term.size == node.term.size and _same_tree(other, node)
        ]
        if len(alike) < self.siblings:
            return None
        closest = max(alike, key=lambda other: msg(other.term, node.term).size)
        if msg(closest.term, node.term).size < node.term.size:
            return None
        return Alarm("it has too many versions of one shape", closest)


def has_many_nodes(run: Run) -> bool:
    """There are so many, for the input or the budget, that no more should be made on a hunch."""
    most = MANY_NODES + run.input_size // SYMBOLS_A_NODE
    if run.sparing or run.counts.nodes <= most:
        return run.sparing
    standing = sum(map(len, run.comparable.values()))  # An abandoned node leaves no code.
    return standing > most or run.counts.nodes > MOST_TRIED * most


def alike_but_for_numbers(small: Term, large: Term) -> bool:
    """For embedding: numbers and variables count as one symbol."""
    if isinstance(small, Number | Var):
        return isinstance(large, Number | Var)
    return same_symbol(small, large)


def _repeats(node: Node) -> Alarm | None:
    """`p(a, X)` below `p(Y, X)`; or `count(L, 1)` below `count(L, 0)`, if both unfold alike."""
    for ancestor in _worth_a_look(node):
        # A call that leaves more to the version to bind can have a better success pattern.
        more_outputs = len(node.goal.outputs) > len(ancestor.goal.outputs)
        if ancestor.term.size > node.term.size or more_outputs:
            continue
        if is_instance(node.term, ancestor.term) and not _is_a_new_case(node, ancestor):
            return Alarm("it is an instance of an ancestor", ancestor)
        alike = ancestor.term.size == node.term.size and _same_tree(ancestor, node)
        if alike and _embeds(ancestor, node, numbers=True):
            return Alarm("it embeds an ancestor with the same characteristic tree", ancestor)
    return None


def _gathers(node: Node) -> Alarm | None:
    """`rev(T, [A])` right below `rev(L, [])`. Such a list is seldom bounded, and each turn that is
    tried runs all the loops that follow, so a run with many loops does not wait to find out."""
    parent = node.previous
    if parent is None or parent is not node.parent or parent.term.size >= node.term.size:
        return None
    if node.run.counts.generalizations < MANY_LOOPS:
        return None
    general = node.goal.generalized(msg(parent.term, node.term))
    lost = general and general.covers(node.goal)
    if lost and all(type(t) is Var or _only_variables(t) for t in lost.values()):
        return Alarm("it only gathers run-time data, as many loops have", parent)
    return None


def _only_variables(term: Term) -> bool:
    items, _ = list_items(term)
    return bool(items) and all(type(item) is Var for item in items)


def _worth_a_look(node: Node) -> Iterator[Node]:
    """The ancestors, nearest first. On a long branch, such as one through a machine's code, the far
    ones count only if they have the node's size and characteristic tree."""
    yield from islice(node.ancestors, 2 * LONG_BRANCH)
    if node.repeats > 2 * LONG_BRANCH:
        far = node.run.notes.setdefault(_FarAncestors, _FarAncestors())
        yield from far.like(node, node.repeats - 2 * LONG_BRANCH)


class _FarAncestors:
    """An index. A tree costs a probe, so a node's is looked at once another has its size."""

    def __init__(self) -> None:
        self.seen: set[Node] = set()
        self.by_size: dict[int, list[Node]] = {}
        self.by_tree: dict[Hashable, list[Node]] = {}

    def like(self, node: Node, repeats: int) -> list[Node]:
        for ancestor in takewhile(lambda each: each not in self.seen, node.ancestors):
            self.seen.add(ancestor)
            self.by_size.setdefault(ancestor.term.size, []).append(ancestor)
        if (waiting := self.by_size.get(node.term.size)) is None:
            return []
        while waiting:
            self.by_tree.setdefault(self._key(waiting[-1]), []).append(waiting.pop())
        alike = self.by_tree.get(self._key(node), [])
        found = (each for each in alike if each.status == "open" and each.repeats < repeats)
        return sorted(found, key=lambda each: -each.depth)

    def _key(self, node: Node) -> Hashable:
        return node.goal.skeleton, node.term.size, node.characteristic_tree


def _is_a_new_case(node: Node, ancestor: Node) -> bool:
    """`grant(editor, A)` below `grant(R, A)` is worth a version if `editor` decides something."""
    few = len(node.earlier) < FEW_VERSIONS
    return few and node.term.size == ancestor.term.size and not _same_tree(ancestor, node)


def _drags_on(node: Node) -> Alarm | None:
    """`p(a), p(aa), p(aaa)`, whose atoms never embed; or `member(X, [1, 2, ..., 9999])`."""
    recent = list(islice(node.ancestors, LONG_BRANCH))
    if len(recent) < LONG_BRANCH:
        return None
    if node.term.size >= recent[-1].term.size:
        if node.repeats <= LONG_BRANCH + node.run.input_size // SYMBOLS_A_TURN:
            return None
        reason = "the branch keeps growing"
    elif (
        node.term.size > LONG_LIST
        and recent[-1].term.size - node.term.size < _mere_data(node) * LONG_BRANCH
        and all(_same_tree(other, node) for other in recent)
        and (node.term.size > LONGEST_LIST or not _elements_decide(node, recent[0]))
    ):
        reason = "it would need a version for each element of a long list"
    else:
        return None
    general = msg(recent[0].term, node.term)
    return Alarm(reason, [a for a in node.ancestors if is_instance(a.term, general)][-1])


def _elements_decide(node: Node, before: Node) -> bool:
    """Whether a turn would unfold in another way without its element, as it does for a lexer's
    keywords, each of which becomes its codes. One turn answers for the whole walk."""
    known: dict[Hashable, bool] = node.run.notes.setdefault(_elements_decide, {})
    key = node.goal.skeleton, node.characteristic_tree
    if key not in known:
        blind = node.goal.generalized(msg(before.term, node.term))
        known[key] = blind is not None and node.run.characteristic_tree(blind) != key[1]
    return known[key]


def _has_code(node: Node) -> bool:
    return any(part.ground and part.size > SMALL_ELEMENT for part in subterms(node.term))


def _mere_data(node: Node) -> int:
    """The symbols that a turn takes off the goal if it finds nothing to compile."""
    parts = islice(subterms(node.term), LONG_LIST)
    is_list = any(arguments(part, CONS, 2) and 2 * part.size > LONG_LIST for part in parts)
    return SMALL_ELEMENT if is_list else SMALL_LINK


def _closest(ancestors: list[Node], node: Node) -> Node:
    """The oldest of those whose msg with the node keeps the most constants."""

    def kept(ancestor: Node) -> int:
        return sum(isinstance(part, Constant) for part in subterms(msg(ancestor.term, node.term)))

    return max(reversed(ancestors), key=kept)


def _same_tree(one: Node, other: Node) -> bool:
    return one.characteristic_tree == other.characteristic_tree


def _embeds(ancestor: Node, node: Node, numbers: bool) -> bool:
    embedding = EmbeddingTest(alike_but_for_numbers if numbers else same_symbol)
    pairs = zip(ancestor.atoms, node.atoms, strict=True)
    found = all(embedding.embeds(small, large) for small, large in pairs)
    node.run.counts.comparisons += embedding.work
    return found
