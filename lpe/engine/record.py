"""The record of a run: the global tree, each local SLD tree, and each decision with its reason."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from lpe.engine.code import VERSION, Code
from lpe.engine.goals import Goal, Success
from lpe.program.program import Program
from lpe.program.rules import Rule, Site
from lpe.terms import Struct, Substitution, Term, Var, resolve

if TYPE_CHECKING:
    from lpe.engine.protocols import Alarm, Call


class BodyLiteral(NamedTuple):
    """A literal, its place in the source, and the call whose unfolding brought it in."""

    term: Term
    site: Site | None
    parent: Call | None


Resolvent = tuple[BodyLiteral, "Resolvent"] | None
"""The literals still to solve, as a linked list that branches share."""


def literals_of(resolvent: Resolvent, until: Resolvent = None) -> Iterator[BodyLiteral]:
    while resolvent is not until and resolvent is not None:
        literal, resolvent = resolvent
        yield literal


Action = Literal["unfold", "evaluate", "keep", "stop", "success", "failure", "done"]
"""unfold: resolved with clauses, or a control construct entered. evaluate: solved now. keep: left
to run time as it is. stop: handed to global control. done: the end of an inner tree."""


Proof = tuple["Rule | Sequence[Proof]", "Proof"] | None
"""The rules behind an answer of a static search, last first. A `findall/3` in it has a sequence."""


class Step:
    """A node of a local SLD tree.

    `rule` or `label`, and `unifier`, describe the edge that leads here, and `proofs` what a static
    search did on it. `action` is what became of the literal at `selected`.
    After a stop, `decision` says what global control did with the first
    `taken` literals, and the one child goes on with the others. `inner` holds the trees of goals
    inside negation, `findall/3` and the like. Terms are kept unresolved: read them with `walk`.
    """

    __slots__ = (
        "action", "alarm", "children", "decision", "inner", "label", "proofs", "resolvent",
        "rule", "selected", "taken", "unifier",
    )  # fmt: skip

    def __init__(
        self,
        resolvent: Resolvent,
        unifier: tuple[tuple[Var, Term], ...] = (),
        rule: Rule | None = None,
        label: str = "",
    ) -> None:
        self.resolvent = resolvent
        self.unifier = unifier
        self.rule = rule
        self.label = label
        self.proofs: Sequence[Proof] = ()
        self.action: Action = "failure"
        self.selected = 0
        self.taken = 0
        self.alarm: Alarm | None = None
        self.decision: Decision | None = None
        self.children: list[Step] = []
        self.inner: tuple[Step, ...] = ()

    @property
    def searched(self) -> list[Rule]:
        """The rules in its proofs, each once."""
        rules, seen, pending = {}, set(), list(self.proofs)
        while pending:
            if (proof := pending.pop()) is not None and id(proof) not in seen:
                seen.add(id(proof))
                pending.append(proof[1])
                if isinstance(proof[0], Rule):
                    rules[id(proof[0])] = proof[0]
                else:
                    pending += proof[0]
        return [*rules.values()][::-1]

    def walk(self) -> Iterator[tuple[Step, Step | None, Callable[[Term], Term]]]:
        """Each step in preorder, with its parent and a function that gives a term as it is at that
        step. The function holds only until the next step is drawn."""
        bindings: Substitution = {}
        stack: list[tuple[Step, Step | None, int]] = [(self, None, 0)]
        while stack:
            step, parent, count = stack.pop()
            while len(bindings) > count:
                bindings.popitem()
            bindings.update(step.unifier)
            yield step, parent, lambda term: resolve(term, bindings)
            stack += [(c, step, len(bindings)) for c in reversed([*step.inner, *step.children])]


BRANCH = "\0branch"
"""In a real characteristic tree, the functor of a step: its choice, and then the steps below."""


class Node:
    """A node of the global tree: a goal, which becomes a specialised *version* of its predicates.

    `previous` is the nearest comparable ancestor. A node is `abandoned` when a rollback, or a
    wider success pattern further up, took away its reason to be.
    """

    def __init__(self, goal: Goal, parent: Node | None, previous: Node | None, run: Run) -> None:
        self.goal = goal
        self.parent = parent
        self.previous = previous
        self.run = run
        self.number = -1
        self.depth: int = parent.depth + 1 if parent else 0
        self.repeats: int = previous.repeats + 1 if previous else 0
        self.status: Literal["open", "done", "abandoned"] = "open"
        self.generalized = False
        self.recursive = False
        self.fused = False
        """A conjunction at or below it has become one loop."""
        self.tree: Step | None = None
        self.code: Code = []
        self.sources: dict[int, tuple[Struct, Struct]] = {}
        """Of the large terms in its tree, as in `lpe.engine.identity`."""
        self.success: Success | None = None
        """None if no call of the goal succeeds."""
        self.cases: dict[Var, tuple[Term, ...]] = {}
        """For results and inputs, values on which the answers differ."""
        self.values: dict[Var, tuple[Term, ...]] = {}
        """The same, but also where following them would not pay."""
        self.awaits: Node | None = None
        """The highest open node whose success pattern this version takes for granted."""

    @property
    def name(self) -> str:
        return f"{VERSION}{self.number}"

    @property
    def term(self) -> Struct:
        return self.goal.term

    @property
    def atoms(self) -> tuple[Term, ...]:
        return self.goal.atoms

    @property
    def sites(self) -> tuple[Site | None, ...]:
        return self.goal.sites

    @property
    def ancestors(self) -> Iterator[Node]:
        """The comparable ancestors, nearest first."""
        node = self.previous
        while node is not None:
            yield node
            node = node.previous

    @property
    def branch(self) -> Iterator[Node]:
        """All the ancestors, nearest first."""
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    @property
    def earlier(self) -> list[Node]:
        """Every comparable node so far, on any branch, oldest first."""
        return self.run.comparable.get(self.goal.skeleton, [])

    @property
    def characteristic_tree(self) -> tuple[Hashable, ...]:
        """The choices made in unfolding the goal, in preorder: see `faithful.probing`."""
        return self.run.characteristic_tree(self.goal)


class Decision(NamedTuple):
    """One act of global control on `goal`, which came up in the local tree of `parent`.

    unfold: it became `node`. fold: it is an instance of `node`. generalize: the whistle blew, and
    `general` is tried in its place. rollback: `general` replaces the ancestor `node` instead.
    close: it is left to the original program. `source` is the decision that led to this one.
    """

    kind: Literal["unfold", "fold", "generalize", "rollback", "close"]
    goal: Goal
    parent: Node | None
    node: Node | None = None
    alarm: Alarm | None = None
    general: Goal | None = None
    source: Decision | None = None


@dataclass
class Counts:
    """The work done, which is the same on every machine. Budgets bound it."""

    steps: int = 0
    nodes: int = 0
    comparisons: int = 0
    generalizations: int = 0
    emitted: int = 0


@dataclass
class Run:
    """`nodes` and `decisions` are in order of time. `roots` has the decision on each of the user's
    goals. `exhausted` names the budget that ran out, if one did."""

    characteristic_tree: Callable[[Goal], tuple[Hashable, ...]]
    input_size: int
    program: Program
    counts: Counts = field(default_factory=Counts)
    nodes: list[Node] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    roots: list[Decision] = field(default_factory=list)
    comparable: dict[Hashable, list[Node]] = field(default_factory=dict)
    exhausted: str | None = None
    burnt: dict[Hashable, int] = field(default_factory=dict)
    """For an unfolding rule that works on fuel: how often each predicate has used it up."""
