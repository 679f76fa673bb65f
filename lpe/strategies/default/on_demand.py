"""The default splitter: a call is joined with a later one only if its answers would steer that one.

sign(X, S), show(S)      % One goal: each clause of sign/2 picks a clause of show/1.
len(L, N), show(N)       % Two goals: no answer of len/2 tells show/1 anything.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from lpe.engine.protocols import FaithfulLeaf, Leaf
from lpe.engine.record import Node, Step
from lpe.program.analysis.graphs import reachable
from lpe.program.control import is_control, skeleton
from lpe.strategies.default.cases import cases_at, cases_of
from lpe.strategies.default.whistle import LONG_LIST, alike_but_for_numbers, has_many_nodes
from lpe.terms import (
    CONS,
    Constant,
    EmbeddingTest,
    Struct,
    Term,
    arguments,
    conjoin,
    subterms,
    variables,
    variant_key,
)

RECENT = 100
"""The nearest ancestors that a longer conjunction is compared with."""
MOST_WITHOUT_DATA = 60
"""The conjunctions of one run that may have no static data in them. Each row that the run has
looked up in a table adds one, since a mere atom can be a label in an object program."""


@dataclass(frozen=True)
class OnDemand:
    """Atoms, except that a call is joined with a later one that its answers would steer."""

    def __call__(self, leaf: Leaf) -> int:
        count = leaf.up_to_stack() if isinstance(leaf, FaithfulLeaf) else 1
        if count > 1 or has_many_nodes(leaf.node.run):
            return count
        while found := consumer(leaf, count) or _relayed(leaf, count):
            if (shorter := _outgrown(leaf, found.end)) and not _looks_up(leaf, count):
                return _ahead_of(shorter, leaf.atoms[: found.end]) or count
            if not _admit(leaf, found.end):
                break
            if found.of_structure and _only_peels(leaf, count, found.end):
                break
            count = found.end
        return count


class Consumer(NamedTuple):
    """The count of literals up to its `end`, and whether it gets more than constants."""

    end: int
    of_structure: bool = False


def consumer(leaf: Leaf, count: int) -> Consumer | None:
    """The first later literal that unfolds in another way if it knows which answer the first
    `count` literals gave. The pure local control cannot be asked, so there a shared variable
    decides."""
    given = set(variables(*leaf.atoms[:count]))
    if not isinstance(leaf, FaithfulLeaf):
        shares = not given.isdisjoint(variables(*leaf.atoms[count : count + 1]))
        return Consumer(count + 1) if shares else None
    if given.isdisjoint(variables(*leaf.atoms[count:])):
        return None
    producer = leaf.version(count)
    if producer is None or producer.status != "done" or not cases_of(producer).worth_following:
        return None
    cases = {each: values for each in leaf.passed_on(count) if (values := cases_at(each))}
    end = len(leaf.atoms)
    if all(isinstance(case, Constant) for values in cases.values() for case in values):
        end = next((at for at in range(count, end) if _gathers(leaf.atoms[at], leaf.node)), end)
    if not cases or given.isdisjoint(variables(*leaf.atoms[count:end])):
        return None
    uninformed, steered = leaf.choices_after(count, {}), None
    for row in range(max(map(len, cases.values()))):
        answer = {each: values[row % len(values)] for each, values in cases.items()}
        informed = leaf.choices_after(count, answer, like=uninformed[:steered])
        pairs = enumerate(zip(uninformed, informed, strict=False))
        steered = next((at for at, (before, after) in pairs if before != after), steered)
    of_structure = any(not case.ground for values in cases.values() for case in values)
    if steered is None or count + steered >= end:
        return None
    return Consumer(count + steered + 1, of_structure)


def _relayed(leaf: Leaf, count: int) -> Consumer | None:
    """The next literal, if it only hands the rows of a table on to a consumer:

    constraint(Body), select(Goal, Body, Rest), solve(Goal)
    """
    if not isinstance(leaf, FaithfulLeaf) or count + 1 >= len(leaf.atoms):
        return None
    producer, relay = leaf.version(count), leaf.atoms[count]
    if producer is None or producer.status != "done" or producer.loops:
        return None
    if set(variables(*leaf.atoms[:count])).isdisjoint(variables(relay)):
        return None
    cases = (case for each in leaf.passed_on(count) for case in cases_at(each))
    if not any(type(case) is Struct and case.name != CONS for case in cases):
        return None
    if not leaf.node.run.is_logical(relay) or _outgrown(leaf, count + 1):
        return None
    return Consumer(count + 1) if consumer(leaf, count + 1) else None


def _looks_up(leaf: Leaf, count: int) -> bool:
    """The first literals fetch code by a key, and have no loop. To leave out the literal that runs
    it would lose that code, and the conjunction is short again once they are unfolded:

    rule(edge(X, Z), B), demo(B), rule(path(Z, Y), C)   and then   demo(C)
    """
    if not isinstance(leaf, FaithfulLeaf) or not _has_key(leaf.atoms[count - 1]):
        return False
    producer = leaf.version(count)
    return producer is not None and not producer.loops


def _gathers(atom: Term, node: Node) -> bool:
    """Whether the atom is a later turn of a long walk in the node's conjunction, and has grown. It
    keeps each case, so the branches never meet again, and each would do all of the walk:

    gate(or, A, B, C), run([G2, G3, ...], [w1-C|Wires])   then   run([G3, ...], [w2-D, w1-0|Wires])
    """
    for before in node.atoms[1:]:
        if type(atom) is Struct and (earlier := arguments(before, atom.name, len(atom.args))):
            pairs = [*zip(earlier, atom.args, strict=True)]
            walks = any(a.ground and b.ground and b.size < a.size > LONG_LIST for a, b in pairs)
            if walks and any(a.size < b.size for a, b in pairs):
                return True
    return False


def _admit(leaf: Leaf, count: int) -> bool:
    """Counts a conjunction with no static data in it, and refuses it if there are too many.

    It has no code to compile, and only saves some tests. On an unknown formula,
    `eval(X, A), eval(Y, B), and(A, B, C), or(C, ...)` comes in any order.
    """
    goal, first = conjoin(leaf.atoms[:count]), leaf.atoms[0]
    if any(type(part) is Struct and part.ground for part in subterms(goal)) or _has_key(first):
        return True
    joined: set[Hashable] = leaf.node.run.notes.setdefault(OnDemand, set())
    key = variant_key(goal)
    if len(joined) < MOST_WITHOUT_DATA + len(leaf.node.run.meter.rows):
        joined.add(key)
    return key in joined


def _has_key(call: Term) -> bool:
    """As `rule(app(X, Y, Z), Body)` has, which looks up the code of an object program."""
    args = call.args if type(call) is Struct and not is_control(call) else ()
    return any(type(arg) is Struct and arg.name != CONS for arg in args)


def _only_peels(leaf: Leaf, count: int, longer: int) -> bool:
    """A loop that builds a list gains only if it fuses with its consumer into one loop, as
    `app(A, B, T), app(T, C, D)` does. Otherwise joining them just copies its first turns."""
    assert isinstance(leaf, FaithfulLeaf)
    producer = leaf.version(count)
    if producer is None or not producer.loops:
        return False
    if _forks(producer) or not all(map(leaf.node.run.is_logical, leaf.atoms[: longer - 1])):
        return True
    joined = leaf.version(longer)
    return joined is None or not (joined.status == "open" or _is_fused(joined))


def _forks(node: Node) -> bool:
    """Whether one branch recurses twice, as over a tree. Only its last call could fuse, and the
    consumers of the others pile up in ever longer conjunctions. The pass `fusion` does better."""

    def recurses(step: Step) -> bool:
        callee = step.decision and step.decision.node
        return callee is not None and (callee in node.loops or node in callee.loops)

    later = (child for step in filter(recurses, node.steps) for child in step.children)
    return any(map(recurses, reachable(later, lambda step: step.children)))


def _is_fused(node: Node) -> bool:
    """A conjunction at or below it has become one loop."""
    below = (child for child in node.children if len(child.atoms) > 1 and child.status == "done")
    return any(len(loop.atoms) > 1 for loop in node.loops) or any(map(_is_fused, below))


def _ahead_of(ancestor: Node, atoms: Sequence[Term]) -> int:
    """The literals before the ancestor's, if those come last. To split among them would part a
    step from the loop that it steers, as in `pop(T, X), step(q, X, Q), run(Q)`."""
    extra, shapes = len(atoms) - len(ancestor.atoms), tuple(map(skeleton, atoms))
    last = shapes[extra:] == ancestor.goal.skeleton
    return extra if last else 0


def _outgrown(leaf: Leaf, count: int) -> Node | None:
    """A shorter conjunction on the branch that embeds in these literals, one by one, as
    `rev(T, S), app(S, [A], R)` does in `rev(U, V), app(V, [B], S), app(S, [A], R)`."""
    atoms: Sequence[Term] = leaf.atoms[:count]
    shapes = [skeleton(atom) for atom in atoms]
    embedding = EmbeddingTest(alike_but_for_numbers)
    for ancestor in (leaf.node, *islice(leaf.node.branch, RECENT)):
        later = iter(zip(shapes, atoms, strict=True))
        if 1 < len(ancestor.atoms) < len(atoms) and all(
            any(
                shape == skeleton(small) and embedding.embeds(small, large)
                for shape, large in later
            )
            for small in ancestor.atoms
        ):
            return ancestor
    return None
