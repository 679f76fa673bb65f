"""The record of a run: the global tree, each local SLD tree, and each decision with its reason."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import sub
from typing import Any, Literal, NamedTuple

from lpe.engine.budget import Counts, Meter
from lpe.engine.code import VERSION, Code
from lpe.engine.goals import Goal, Success
from lpe.engine.sealing import Sealed
from lpe.engine.store import Store, StoreView
from lpe.program.analysis.effects import Purity
from lpe.program.analysis.graphs import reachable
from lpe.program.control import is_control, skeleton
from lpe.program.rules import Rule, Site
from lpe.terms import Struct, Substitution, Term, Var, resolve

LAYER = 64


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


class Work(NamedTuple):
    """The first three are as in `Counts`, but for one local tree. The last two include the
    versions that it calls."""

    steps: int
    emitted: int
    dear: int
    steps_below: int
    """The steps of the versions that the tree calls."""
    decisions: int
    looked_up: int


class Call:
    """A selected literal in a local tree: a call of a predicate, or a branching control construct.

    It has the same `term`, `atoms`, `sites`, `ancestors` and `branch` as a global `Node`, so one
    whistle serves at both levels. `term` is the literal as it was when it was selected.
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
        self.leftmost = True
        self.depth: int = before.depth + 1 if before else 0
        self.branchings: int = before.branchings + (before.choices > 1) if before else 0
        """The number of branching steps above."""
        self.skeleton: Hashable = skeleton(literal.term)
        self.parent = literal.parent
        """The nearest covering ancestor: the call from whose body this literal comes."""
        self.previous = self.parent.covering(self.skeleton) if self.parent else None
        """The nearest covering ancestor with the same predicate."""
        self.repeats: int = self.previous.repeats + 1 if self.previous else 0
        self.first: Call = self.previous.first if self.previous else self
        """The oldest such ancestor, or else this call."""
        self.store = StoreView(store)
        self._moment = store.moment()
        self._work = node.work

    @property
    def work_since(self) -> Work:
        """What has been done since it was selected."""
        return Work._make(map(sub, self.node.work, self._work))

    @property
    def ends_parent(self) -> bool:
        """Whether it is a control construct, and the last goal of the clause that it is in."""
        last = self.parent is not None and self.parent.rest is self.rest
        return last and is_control(self.literal.term)

    def covering(self, predicate: Hashable) -> Call | None:
        """The nearest call with that skeleton, among this one and its covering ancestors."""
        for calls in self._covering:
            if predicate in calls:
                return calls[predicate]
        return None

    @property
    def recursions(self) -> Iterable[Call]:
        """The same for every predicate."""
        return ChainMap(*self._covering).values()

    @cached_property
    def _covering(self) -> tuple[dict[Hashable, Call], ...]:
        """In layers, of which only the first is copied: a chain of predicates can be long."""
        nearest, *others = self.parent._covering if self.parent else ({},)
        if len(nearest) >= LAYER:
            nearest, others = {}, [nearest, *others]
        return nearest | {self.skeleton: self}, *others

    @cached_property
    def term(self) -> Struct:
        return Struct("goal", (self._moment.resolve(self.literal.term),))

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


class Parameter(NamedTuple):
    """An argument of a residual call: the version's own variable for it. The call is `recursive`
    if the version was still being built."""

    node: Node
    var: Var
    recursive: bool


class Answer(NamedTuple):
    """What one exit of a version gives to its inputs and results. Some variables in those `values`
    have their `origins` in a residual call."""

    values: dict[Var, Term]
    origins: dict[Var, Parameter]


class Node(Sealed):
    """A node of the global tree: a goal, which becomes a specialised *version* of its predicates.

    `previous` is the nearest comparable ancestor. A node is `abandoned` when a rollback, or a
    wider success pattern further up, took away its reason to be.
    """

    def __init__(self, goal: Goal, parent: Node | None, previous: Node | None, run: Run) -> None:
        self.goal = goal
        self.term, self.atoms, self.sites = goal.term, goal.atoms, goal.sites
        self.parent = parent
        self.previous = previous
        self.run = run
        self.number = -1
        self.depth: int = parent.depth + 1 if parent else 0
        self.repeats: int = previous.repeats + 1 if previous else 0
        self.status: Literal["open", "done", "abandoned"] = "open"
        self.generalized = False
        self.children: list[Node] = []
        self.loops: set[Node] = set()
        """Nodes at or above it that it calls again, itself or through others."""
        self.tree: Step | None = None
        self.code: Code = []
        self.sources: dict[int, tuple[Struct, Struct]] = {}
        """Of the large terms in its tree, as in `lpe.engine.identity`."""
        self.success: Success | None = None
        """None if no call of the goal succeeds."""
        self.answers: Sequence[Answer] = ()
        self.below = Counts()
        """The work that the trees of its children have taken."""

    @property
    def work(self) -> tuple[int, ...]:
        """The run's counts so far, as the fields of `Work`."""
        run, whole, below = self.run, self.run.counts, self.below
        own = whole.steps - below.steps, whole.emitted - below.emitted, whole.dear - below.dear
        return *own, below.steps, len(run.decisions), whole.looked_up

    @property
    def name(self) -> str:
        return f"{VERSION}{self.number}"

    @property
    def steps(self) -> Iterator[Step]:
        """Those of its tree, in preorder."""
        stack = [self.tree] if self.tree else []
        while stack:
            step = stack.pop()
            yield step
            stack += reversed([*step.inner, *step.children])

    @property
    def callees(self) -> list[Node]:
        """The versions that its tree calls."""
        return [step.decision.node for step in self.steps if step.decision and step.decision.node]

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
        return [*self.run.comparable.get(self.goal.skeleton, ())]

    @cached_property
    def characteristic_tree(self) -> tuple[Hashable, ...]:
        """The choices made in unfolding the goal, in preorder: see `faithful.probing`."""
        return self.run.characteristic_tree(self.goal)


def versions_called(starts: Iterable[Node | None]) -> list[Node]:
    """These nodes and all that they lead to, the nearest first."""
    return reachable(filter(None, starts), lambda node: node.callees)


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


class Run:
    """`nodes` and `decisions` are in order of time. `roots` has the decision on each of the user's
    goals. `probe` is the local control's way to find a characteristic tree."""

    def __init__(
        self, purity: Purity, meter: Meter, probe: Callable[[Goal], tuple[Hashable, ...]]
    ) -> None:
        self.program, self.is_logical = purity.database.program, purity.is_logical
        self.meter, self.counts, self.input_size = meter, meter.counts, meter.input_size
        self.nodes: list[Node] = []
        self.decisions: list[Decision] = []
        self.roots: list[Decision] = []
        self.comparable: dict[Hashable, list[Node]] = {}
        self.notes: dict[Hashable, Any] = {}
        """A strategy serves many runs. Here it can keep what it has found out in this one."""
        self._probe = probe
        self._trees: dict[Hashable, tuple[Hashable, ...]] = {}

    @property
    def exhausted(self) -> str | None:
        """The budget that ran out, if one did."""
        return self.meter.exhausted

    @property
    def sparing(self) -> bool:
        """Whether so much of the budget is spent that the rest should go to finishing."""
        return self.meter.sparing

    def characteristic_tree(self, goal: Goal) -> tuple[Hashable, ...]:
        if goal.key not in self._trees:
            self._trees[goal.key] = self._probe(goal)
        return self._trees[goal.key]
