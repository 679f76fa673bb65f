"""From SLD trees to a program: resultants, closedness and renaming.

The driver keeps the set of atoms, or of conjunctions, with a node for each. Every branch of a
node's tree gives a resultant. Each call in its body goes back to the driver, which finds or makes a
node that covers it: that is closedness. Each node has a predicate of its own, over the variables of
its goal: that is independence, and it filters out the structure that is known.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import combinations, islice, takewhile
from typing import NamedTuple

from lpe.engine.budget import Meter
from lpe.engine.context import Context
from lpe.engine.driver import Driver
from lpe.engine.goals import Goal, Success
from lpe.engine.record import BRANCH, BodyLiteral, Node, Step, literals_of
from lpe.engine.sealing import amend
from lpe.program.control import as_body, subgoals
from lpe.program.database import Database
from lpe.program.entries import entry_head
from lpe.program.hazards import Hazards
from lpe.pure.logic import Logic
from lpe.pure.sld import WINDOW, BranchEnd, SldBuilder
from lpe.strategies.strategy import Strategy
from lpe.terms import (
    TRUE,
    Atom,
    CallableTerm,
    Struct,
    Term,
    Var,
    conjoin,
    conjuncts,
    indicator,
    match,
    msg,
    struct,
    unifiable,
)


class Resultant(NamedTuple):
    """`head :- body`. `steps` are the leaves of the branches that it stands for."""

    head: CallableTerm
    body: Sequence[Term]
    steps: frozenset[Step] = frozenset()

    @property
    def size(self) -> int:
        return self.head.size + sum(literal.size for literal in self.body)


class Deduction(Driver):
    """The driver with the pure local control. Start at `unfold`. For the goal `app(X, [a], Z)`:

    resultants    app([H|X], [a], [H|Z]) :- app(X, [a], Z).
    renamed       app_1([H|X], [H|Z]) :- app_1(X, Z).
    entries       app(X, [a], Z) :- app_1(X, Z).

    A node's goal is a conjunction, so the head of a resultant is `goal(Atom, ...)`.
    """

    def __init__(self, database: Database, strategy: Strategy, meter: Meter) -> None:
        super().__init__(Context(database, strategy, meter, Hazards()))
        self.passes = strategy.passes
        self.logic = Logic(self.context)
        self.resultants: dict[Node, list[Resultant]] = {}
        self.renamed: dict[Node, list[Resultant]] = {}
        self.entries: list[Resultant] = []
        self._terms: dict[Term, Term] = {}

    def deduce(self, goals: Sequence[Term]) -> None:
        database = self.context.database
        for goal in _independent(goals):
            atoms = conjuncts(as_body(database.link(goal))) or [TRUE]
            root = self.decide(self._goal([BodyLiteral(atom, None, None) for atom in atoms]), None)
            self.run.roots.append(root)
            call = call_of(root.node, atoms)
            self.entries.append(Resultant(entry_head(goal, database.program), conjuncts(call)))

    def unfold(self, node: Node) -> None:
        """Local control, for a goal that the driver has decided to unfold."""
        tree = SldBuilder(self.context, self.logic, node)
        amend(node, tree=tree.root)  # Strategies see nodes, so plain assignment is refused.
        self.resultants[node], self.renamed[node] = [], []
        for leaf in tree.leaves:
            assert type(leaf.head) is Struct
            steps = frozenset([leaf.step])
            self.resultants[node].append(Resultant(leaf.head, [g.term for g in leaf.body], steps))
            head = call_of(node, leaf.head.args)
            assert isinstance(head, CallableTerm)
            self.renamed[node].append(Resultant(head, self._cover(node, leaf), steps))
        # There are no success patterns here. The views only ask whether the goal can succeed.
        amend(node, success=Success.unknown(node.goal) if tree.leaves else None)

    def _cover(self, node: Node, leaf: BranchEnd) -> list[Term]:
        """Closedness: each part of the leaf goes to `decide`, and becomes a call of its node.

        p(X), q(X), X > 0, \\+ r(X)    becomes    p_1(X), X > 0, \\+ r_2(X)

        Literals keep their order, so that in Prolog each still has the bindings that it had. The
        `step`s only record this for the views, one for each part.
        """
        body: list[Term] = []
        step, alarm = leaf.step, leaf.step.alarm
        while (rest := step.resolvent) is not None:
            part, inside = self._next_part(node, [*islice(literals_of(rest), WINDOW)])
            step.action, step.alarm, step.selected = "keep", None, 0
            step.taken = 1 if inside else max(1, len(part))
            literal = rest[0].term
            if part:
                step.action, step.alarm = "stop", alarm
                step.decision = self.decide(self._goal(part), node)
                if step.decision.node is not None:
                    self.tree.note_call(node, step.decision.node)
                literal = call_of(step.decision.node, [each.term for each in part])
            body += [Struct("\\+", (literal,))] if inside else conjuncts(literal)
            for _ in range(step.taken):
                rest = rest and rest[1]
            step.children.append(step := Step(rest))
        step.action, step.alarm = "success", None
        return body

    def _next_part(self, node: Node, rest: list[BodyLiteral]) -> tuple[list[BodyLiteral], bool]:
        """The literals that go to the driver next, and whether they are inside a negation.
        There are none if the first is a built-in, which stays as it is."""
        kind, first = self.logic.kind, rest[0]
        if kind(first.term) == "negation":
            inside = self.logic.negated(first.term)
            if any(kind(goal) != "built-in" for goal in subgoals(inside)):
                return [first._replace(term=goal) for goal in conjuncts(inside)], True
        calls = list(takewhile(lambda literal: kind(literal.term) == "call", rest))
        if len(calls) > 1:
            calls = calls[: max(1, int(self.strategy.split(_Calls(node, calls))))]
        return calls, False

    def _goal(self, literals: Sequence[BodyLiteral]) -> Goal:
        return Goal([self._shared(g.term) for g in literals], [g.site for g in literals])

    def _shared(self, term: Term) -> Term:
        """Equal subterms become one object, so that `p(f(a), f(a))` may be generalised to
        `p(X, X)`. Otherwise the driver keeps them apart, for fear of `setarg/3`, which no pure
        program calls. All goals share them, so the rest of a long list is not copied for each."""
        if type(term) is Struct and term not in self._terms:
            term = Struct(term.name, tuple(map(self._shared, term.args)))
            self._terms[term] = term
        return self._terms.get(term, term)

    def characteristic_tree(self, goal: Goal) -> tuple[Hashable, ...]:
        """The characteristic tree: the predicates and clauses on the branches that do not fail."""
        tree = SldBuilder(self.context, self.logic, Node(goal, None, None, self.run))
        return _choices(tree.root, {leaf.step for leaf in tree.leaves}) or ()


def call_of(node: Node | None, atoms: Sequence[Term]) -> Term:
    """The renaming, of an instance of the node's goal. With no node, the original has to serve."""
    if node is None:
        return conjoin(atoms)
    image = match(node.term, Struct(node.term.name, tuple(atoms)))
    assert image is not None
    return struct(node.name, *[image[var] for var in node.goal.variables])


def _choices(step: Step, leaves: set[Step]) -> tuple[Term, ...] | None:
    """The characteristic tree below the step, or None if all its branches fail."""
    if step in leaves:
        return ()
    found: list[Term] = []
    alive = False
    for child in step.children:
        if (below := _choices(child, leaves)) is not None:
            alive, rule = True, child.rule
            label = rule and Atom(f"{rule.head.name}/{len(rule.head.args)}:{rule.number}")
            found += [Struct(BRANCH, (label, *below))] if label else below
    return tuple(found) if alive else None


def _independent(goals: Sequence[Term]) -> list[Term]:
    """Entries are not renamed, so with the goals `p(a, Y)` and `p(X, b)`, the query `p(a, b)` would
    get the answers of both. Such goals give way to their msg."""
    for one, other in combinations(goals, 2):
        if isinstance(one, CallableTerm) and indicator(one) != (",", 2) and unifiable(one, other):
            others = [goal for goal in goals if goal is not one and goal is not other]
            return _independent([msg(one, other), *others])
    return list(goals)


class _Calls:
    """Calls in a row, as a splitter sees them: `lpe.engine.protocols.Leaf`."""

    def __init__(self, node: Node, calls: Sequence[BodyLiteral]) -> None:
        self.node, self.atoms = node, tuple(each.term for each in calls)

    def is_fresh(self, var: Var) -> bool:
        return False  # Pure goals have no modes: a caller may bind any variable.
