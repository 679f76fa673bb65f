"""The control protocols. Strategies advise through them; the engine decides what is legal."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from lpe.engine.record import Node, Resolvent, Run
from lpe.engine.store import Store, StoreView
from lpe.program.control import is_control, skeleton
from lpe.program.rules import Rule, Site
from lpe.terms import Struct, Term, Var


class Call:
    """A selected literal in a local tree: a call of a predicate, or a branching control construct.

    It has the same `term`, `atoms`, `sites`, `ancestors` and `branch` as a global `Node`, so one
    whistle serves at both levels. `term` is worked out when it is first read, which is cheap for
    rules that seldom look; a rule that compares with ancestors should read it at every call.
    """

    def __init__(
        self, resolvent: Resolvent, store: Store, node: Node, before: Call | None, choices: int
    ) -> None:
        assert resolvent is not None
        literal, self.rest = resolvent
        self.literal = literal
        self.node = node
        """The root of the local tree."""
        self.before = before
        """The call that was unfolded last on this branch."""
        self.choices = choices
        """The number of branches that unfolding would give."""
        self.rules: Sequence[Rule] = ()
        self.leftmost = True
        self.cut_follows = False
        """A later literal cuts the clause, so nothing from there on can leave this tree."""
        self.depth: int = before.depth + 1 if before else 0
        self.branchings: int = before.branchings + (before.choices > 1) if before else 0
        """The number of branching steps above."""
        self.skeleton: Hashable = skeleton(literal.term)
        self.parent = literal.parent
        """The nearest covering ancestor: the call from whose body this literal comes."""
        self.previous = self.parent.covering.get(self.skeleton) if self.parent else None
        """The nearest covering ancestor with the same predicate."""
        self.repeats: int = self.previous.repeats + 1 if self.previous else 0
        self.first: Call = self.previous.first if self.previous else self
        """The oldest such ancestor, or else this call."""
        self.steps_before = node.run.counts.steps
        self.emitted_before = node.run.counts.emitted
        self.store = StoreView(store)

    @property
    def ends_parent(self) -> bool:
        """Whether it is a control construct, and the last goal of the clause that it is in."""
        last = self.parent is not None and self.parent.rest is self.rest
        return last and is_control(self.literal.term)

    @cached_property
    def covering(self) -> dict[Hashable, Call]:
        return (self.parent.covering if self.parent else {}) | {self.skeleton: self}

    @cached_property
    def term(self) -> Struct:
        return Struct("goal", (self.store.resolve(self.literal.term),))

    @property
    def atoms(self) -> tuple[Term, ...]:
        return self.term.args

    @property
    def sites(self) -> tuple[Site | None, ...]:
        return (self.literal.site,)

    @property
    def run(self) -> Run:
        return self.node.run

    @property
    def ancestors(self) -> Iterator[Call]:
        """The covering ancestors with the same predicate, nearest first."""
        call = self.previous
        while call is not None:
            yield call
            call = call.previous

    @property
    def branch(self) -> Iterator[Call]:
        """Every call unfolded on this branch, nearest first."""
        call = self.before
        while call is not None:
            yield call
            call = call.before


class Alarm(NamedTuple):
    """A reason to stop. With `rollback`, local control stops at `ancestor` instead."""

    reason: str
    ancestor: Call | Node | None = None
    rollback: bool = False


class UnfoldingRule:
    """Local control. The engine always takes the first step of a tree, and then asks `stop`."""

    lookahead: int = 0
    """A clause that fails within this many calls does not count as a choice."""
    search: int = 0
    """The steps allowed for solving a call outright, by search, when it needs no run-time data."""
    rightward: bool = False
    """Whether to offer determinate calls to the right of logical goals."""

    def stop(self, call: Call) -> Alarm | None:
        """None to unfold the call; an alarm to hand it to global control."""
        raise NotImplementedError


class Candidate(Protocol):
    """A call that a computation rule may select."""

    @property
    def atom(self) -> Term: ...

    @property
    def position(self) -> int:
        """Among all the literals of the goal, from 0."""

    @property
    def leftmost(self) -> bool:
        """No call stands to its left, though a test may, which waits for its arguments."""

    @property
    def choices(self) -> int:
        """The clauses that match it, and do not make the goal fail within the lookahead."""


class ComputationRule(Protocol):
    def __call__(self, calls: Sequence[Candidate]) -> Candidate | None:
        """One of the calls, which come from left to right; or None, to end the branch. If the
        unfolding rule stops that call, this rule is asked again without it."""


class Whistle(Protocol):
    def __call__(self, node: Node) -> Alarm | None:
        """An alarm if the node, which is not yet in the global tree, threatens termination."""


class Generalization(NamedTuple):
    """A term more general than the node's. With `replaces`, an ancestor that it also generalises,
    the work below that ancestor is rolled back; otherwise only the node is replaced."""

    term: Term
    replaces: Node | None = None


class Generalizer(Protocol):
    def __call__(self, node: Node, alarm: Alarm) -> Generalization | None:
        """None, or a term that is no generalisation, leaves the goal to the original program."""


class Folder(Protocol):
    def __call__(self, node: Node) -> Node | None:
        """An earlier node to reuse, when none is a variant. It is ignored unless more general."""


class Leaf(Protocol):
    """The literals from a stopped call onwards, as far as they may form one goal."""

    @property
    def atoms(self) -> Sequence[Term]: ...

    @property
    def node(self) -> Node:
        """The root of the local tree."""

    def is_fresh(self, var: Var) -> bool: ...

    def consumer(self, count: int) -> int | None:
        """Specialises the first `count` literals. If their answers differ in a way that decides
        how a later literal unfolds, gives the count that takes in that literal."""

    def pays(self, count: int, longer: int) -> bool:
        """False if the first `count` literals are a loop that builds a structure, and taking
        `longer` does not fuse it with the rest: that would only copy its first turns."""


class Splitter(Protocol):
    def __call__(self, leaf: Leaf) -> int:
        """How many literals go to global control together. The others stay in the local tree."""


class Control(Protocol):
    """What the engine asks of a strategy."""

    @property
    def unfold(self) -> UnfoldingRule: ...

    @property
    def whistle(self) -> Whistle: ...

    @property
    def generalize(self) -> Generalizer: ...

    @property
    def fold(self) -> Folder: ...

    @property
    def split(self) -> Splitter: ...

    @property
    def select(self) -> ComputationRule | None: ...

    @property
    def success_patterns(self) -> bool:
        """Whether to work out what the answers of a version have in common."""


@dataclass(frozen=True)
class Budget:
    """Bounds on work. When one runs out, the open goals are left to the original program.

    `size` is how many symbols a goal may have beyond those of the program and the user's goal.
    A call with more than `choices` matching clauses is left to the original, which indexes them.
    """

    steps: int = 400_000
    nodes: int = 10_000
    comparisons: int = 4_000_000
    size: int = 2_000
    choices: int = 500
