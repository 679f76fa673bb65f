"""The parts of the default strategy.

They lean on two ideas. Work that static data alone steers is done on fuel, and rolled back when
the fuel is gone. And a goal is generalised at once only if its characteristic tree says that
nothing is lost; otherwise it is given some time to settle.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from lpe.engine.goals import is_open_list
from lpe.engine.protocols import Alarm, Call, Generalization, Leaf, UnfoldingRule
from lpe.engine.record import Node, Run
from lpe.program.control import map_subgoals, skeleton
from lpe.strategies.strategy import Strategy
from lpe.terms import (
    Atom,
    Constant,
    EmbeddingTest,
    Int,
    Number,
    Struct,
    Term,
    Var,
    is_instance,
    is_variant,
    msg,
    struct,
    subterms,
)
from lpe.terms.embedding import same_symbol


@dataclass(frozen=True)
class StaticControl(UnfoldingRule):
    """Branches only at the root, and unrolls determinate recursion while the fuel lasts.

    A recursion may take `steps` steps, leave `code` residual goals and reach `growth` symbols, plus
    some for each symbol of its first call, so that static data can always be walked to its end. A
    predicate that has used up its fuel once gets less the next time.
    """

    steps: int = 20_000
    code: int = 300
    growth: int = 800
    lookahead: int = 2
    search: int = 10_000
    rightward: bool = True

    def stop(self, call: Call) -> Alarm | None:
        if call.choices > 1:
            return self._at_branching(call)
        if not call.leftmost:
            size = call.term.size
            # One that was itself unfolded early is smaller than all before it.
            early = call.previous and not call.previous.leftmost
            earlier = islice(call.ancestors, 1 if early else None)
            shrinks = all(size < ancestor.term.size for ancestor in earlier)
            return None if shrinks else Alarm("it does not shrink", call.previous)
        if call.previous is None:
            return None
        first, run = call.first, call.run
        shift = 4 * run.burnt.get(call.skeleton, 0)
        size, spent = first.term.size, False
        # Looking only at powers of two finds any cycle, at no cost to long recursions (Brent).
        if call.repeats & (call.repeats - 1) == 0:
            halfway = next(islice(call.ancestors, (call.repeats - 1) // 2, None))
            if is_variant(halfway.term, call.term):
                return Alarm("it repeats an ancestor", first, rollback=True)
            spent = call.term.size > (self.growth >> shift) + 4 * size
        spent |= run.counts.steps - first.steps_before > (self.steps >> shift) + 50 * size
        spent |= run.counts.emitted - first.emitted_before > (self.code >> shift) + 4 * size
        if spent:
            run.burnt[call.skeleton] = run.burnt.get(call.skeleton, 0) + 1
            return Alarm("its recursion ran out of fuel", first, rollback=True)
        return None

    def _at_branching(self, call: Call) -> Alarm | None:
        parent = call.parent if call.ends_parent else None
        if (call.cut_follows and call.previous is None) or (parent and parent.before is None):
            return None
        # A call that ends in a test makes a better goal than the test: loops then start at the top.
        whole = parent is not None and parent.choices == 1 and parent.leftmost
        return Alarm("its branches depend on run-time data", parent if whole else None, whole)


def _alike(small: Term, large: Term) -> bool:
    """Numbers and variables count as one symbol."""
    if isinstance(small, Number | Var):
        return isinstance(large, Number | Var)
    return same_symbol(small, large)


@dataclass(frozen=True)
class Patient:
    """Embedding, told apart by characteristic trees.

    It blows on an instance of an ancestor; when an ancestor with the same characteristic tree
    differs only in its numbers; and when the goal has outgrown two such ancestors, or `patience` of
    any kind. It also blows when a recursion has given `siblings` goals of one shape, on a branch
    much longer than the input, and on one that only enumerates a long list. After `thrift` steps,
    it also blows on numbers that move on in even strides.
    """

    patience: int = 4
    siblings: int = 12
    thrift: int = 10_000

    def __call__(self, node: Node) -> Alarm | None:
        if node.previous is None:
            return None
        return (
            self._repeats(node)
            or self._counts(node)
            or self._grows(node)
            or self._multiplies(node)
            or self._drags_on(node)
        )

    def _drags_on(self, node: Node) -> Alarm | None:
        recent = list(islice(node.ancestors, 32))
        if len(recent) < 32:
            return None
        if node.term.size >= recent[-1].term.size:
            if node.repeats <= 32 + node.run.input_size // 4:
                return None
            reason = "the branch keeps growing"
        elif node.term.size > 256 and all(_same_tree(other, node) for other in recent):
            reason = "it would need a version for each element of a long list"
        else:
            return None
        general = msg(recent[0].term, node.term)
        return Alarm(reason, [a for a in node.ancestors if is_instance(a.term, general)][-1])

    def _repeats(self, node: Node) -> Alarm | None:
        for ancestor in node.ancestors:
            # A call that leaves more to the version to bind can have a better success pattern.
            if ancestor.term.size > node.term.size or len(node.goal.outputs) > len(
                ancestor.goal.outputs
            ):
                continue
            if is_instance(node.term, ancestor.term):
                return Alarm("it is an instance of an ancestor", ancestor)
            alike = ancestor.term.size == node.term.size and _same_tree(ancestor, node)
            if alike and _embeds(ancestor, node, numbers=True):
                return Alarm("it embeds an ancestor with the same characteristic tree", ancestor)
        return None

    def _counts(self, node: Node) -> Alarm | None:
        """A counter whose every value starts other static work has no two trees alike."""
        if node.run.counts.steps < self.thrift + 20 * node.run.input_size:
            return None
        shaped = (a for a in islice(node.ancestors, 24) if a.term.size == node.term.size)
        alike = list(islice((a for a in shaped if _embeds(a, node, numbers=True)), 2))
        if len(alike) == 2 and _strides(alike[1], alike[0]) == _strides(alike[0], node) != []:
            return Alarm("it only counts on from an ancestor, at a high cost", alike[0])
        return None

    def _grows(self, node: Node) -> Alarm | None:
        smaller = [a for a in islice(node.ancestors, 24) if a.term.size < node.term.size]
        if overspent(node.run):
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
        if len(node.earlier) < self.siblings:
            return None
        alike = [
            other
            for other in node.earlier[-20 * self.siblings :]
            if other.term.size == node.term.size and _same_tree(other, node)
        ]
        if len(alike) < self.siblings:
            return None
        closest = max(alike, key=lambda other: msg(other.term, node.term).size)
        if msg(closest.term, node.term).size < node.term.size:
            return None
        return Alarm("it has too many versions of one shape", closest)


def _closest(ancestors: list[Node], node: Node) -> Node:
    """The oldest of those whose msg with the node keeps the most constants."""

    def kept(ancestor: Node) -> int:
        return sum(isinstance(part, Constant) for part in subterms(msg(ancestor.term, node.term)))

    return max(reversed(ancestors), key=kept)


def _strides(earlier: Node, later: Node) -> list[int]:
    pairs = zip(subterms(earlier.term), subterms(later.term), strict=False)
    return [b.value - a.value for a, b in pairs if type(a) is Int and type(b) is Int and a != b]


def _same_tree(one: Node, other: Node) -> bool:
    return one.characteristic_tree == other.characteristic_tree


def overspent(run: Run) -> bool:
    """There are so many nodes for the size of the input that no more should be made on a hunch."""
    return run.counts.nodes > 60 + run.input_size // 3


def _embeds(ancestor: Node, node: Node, numbers: bool) -> bool:
    embedding = EmbeddingTest(_alike if numbers else same_symbol)
    pairs = zip(ancestor.atoms, node.atoms, strict=True)
    found = all(embedding.embeds(small, large) for small, large in pairs)
    node.run.counts.comparisons += embedding.work
    return found


@dataclass(frozen=True)
class MsgFromTheTop:
    """The msg with the ancestor. It replaces the oldest ancestor that differs from it only in
    constants, so that the first turns of a loop are not left as copies."""

    def __call__(self, node: Node, alarm: Alarm) -> Generalization | None:
        if not isinstance(alarm.ancestor, Node):
            return None
        general, oldest = _without_long_lists(msg(alarm.ancestor.term, node.term)), alarm.ancestor
        if oldest.status != "open":
            return Generalization(general)
        for ancestor in oldest.ancestors:
            same_modes = len(ancestor.goal.outputs) == len(oldest.goal.outputs)
            if (
                ancestor.term.size == general.size
                and same_modes
                and is_instance(ancestor.term, general)
            ):
                oldest = ancestor
        return Generalization(general, replaces=oldest)


def _without_long_lists(goal: Term) -> Term:
    """The msg of two long lists is a long list of variables, which is no more use than one."""

    def argument(term: Term) -> Term:
        return Var() if term.size > 32 and is_open_list(term) else term

    def atom(term: Term) -> Term:
        assert isinstance(term, Atom | Struct)
        return struct(term.name, *map(argument, term.args)) if term.args else term

    assert type(goal) is Struct
    return Struct(goal.name, tuple(map_subgoals(each, atom) for each in goal.args))


@dataclass(frozen=True)
class Variant:
    """Folds only onto variants, which the engine finds by itself."""

    def __call__(self, node: Node) -> Node | None:
        return None


@dataclass(frozen=True)
class OpenLists:
    """Folds onto a goal that differs only in knowing less about the first cells of open lists.
    Such cells come from run-time data, and each length would get a version of its own."""

    def __call__(self, node: Node) -> Node | None:
        for other in node.earlier[-50:]:
            image = other.term.size < node.term.size and other.goal.covers(node.goal)
            if (
                image
                and len(other.goal.outputs) == len(node.goal.outputs)
                and all(map(is_open_list, image.values()))
            ):
                return other
        return None


@dataclass(frozen=True)
class OnDemand:
    """Atoms, except that a call is joined with a later one that its answers would steer."""

    def __call__(self, leaf: Leaf) -> int:
        count = 1
        if overspent(leaf.node.run):
            return count
        while (longer := leaf.consumer(count)) and not outgrows(leaf.atoms[:longer], leaf.node):
            if not leaf.pays(count, longer):
                break
            count = longer
        return count


def outgrows(atoms: Sequence[Term], parent: Node) -> bool:
    """Whether a shorter conjunction on the branch embeds in this one, literal by literal."""
    shapes = [skeleton(atom) for atom in atoms]
    embedding = EmbeddingTest(_alike)
    for ancestor in (parent, *islice(parent.branch, 100)):
        later = iter(zip(shapes, atoms, strict=True))
        if 1 < len(ancestor.atoms) < len(atoms) and all(
            any(
                shape == skeleton(small) and embedding.embeds(small, large)
                for shape, large in later
            )
            for small in ancestor.atoms
        ):
            return True
    return False


DEFAULT = Strategy(
    unfold=StaticControl(),
    whistle=Patient(),
    generalize=MsgFromTheTop(),
    fold=OpenLists(),
    split=OnDemand(),
)
