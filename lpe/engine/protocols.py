"""The control protocols. Strategies advise through them; the engine decides what is legal."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

from lpe.engine.record import Alarm, Call, Node, Parameter
from lpe.terms import Term, Var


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

    def guesses_results(self, atoms: Sequence[Term]) -> bool:
        """Whether these atoms get a success pattern. A recursive call starts from a guess at it,
        and a wrong guess costs building all that is below them again."""
        return True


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


Choices = Sequence[Sequence[Hashable]]


class FaithfulLeaf(Leaf):
    """A leaf of the faithful local control, where a splitter can also try a split out."""

    @abstractmethod
    def version(self, count: int) -> Node | None:
        """Specialises the first `count` literals as one goal."""

    @abstractmethod
    def up_to_stack(self) -> int:
        """The literals up to a call whose stack those before it push static cells on; or 1."""

    @abstractmethod
    def passed_on(self, count: int) -> list[Parameter]:
        """The residual calls' arguments that the literals after those would get."""

    @abstractmethod
    def choices_after(
        self, count: int, values: Mapping[Parameter, Term], like: Choices | None = None
    ) -> Choices:
        """The choices made in unfolding each later literal, given these values. It goes only as far
        as they are `like` some others, and one choice further."""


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
