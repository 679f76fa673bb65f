"""Where local control meets global control: a stopped call becomes a call to a version."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice, pairwise, takewhile
from typing import Protocol

from lpe.engine.code import spelled_out
from lpe.engine.context import candidates
from lpe.engine.faithful import alternatives
from lpe.engine.faithful.branches import Branch, origin_of
from lpe.engine.faithful.probing import choices_of
from lpe.engine.faithful.search import Search
from lpe.engine.faithful.unfolding import Unfolder
from lpe.engine.goals import Goal, Success
from lpe.engine.protocols import Choices, FaithfulLeaf
from lpe.engine.record import Call, Decision, Node, Parameter, Resolvent, literals_of
from lpe.engine.store import NOTHING, Store, Unsolved, instantiate
from lpe.engine.tabling import tabled_goal
from lpe.program.control import has_cut
from lpe.terms import (
    FAIL,
    NIL,
    Atom,
    Struct,
    Substitution,
    Term,
    Var,
    arguments,
    conjuncts,
    indicator,
    substitute,
    variables,
)

LONGEST = 16
"""The most literals in one goal."""
MOST_EXCLUDED = 100
"""The symbols that a goal may say a variable has not. A long chain of tests adds one each."""
NEAR, FAR = 8, 200
"""The later literals in which to look for a variable: at first, and at most."""


class GlobalControl(Protocol):
    def decide(self, goal: Goal, parent: Node | None) -> Decision: ...

    def success(self, callee: Node, caller: Node) -> Success | None: ...


class HandOver:
    """Takes the first few literals from a stopped call onwards to global control. The splitter
    says how many, and the tree goes on with the rest:

    len(L, N), show(N)    becomes    len_1(L, N)    in the code, and show(N) is selected next.
    """

    def __init__(self, control: GlobalControl, unfolder: Unfolder, branch: Branch) -> None:
        self.control = control
        self.unfolder = unfolder
        self.branch = branch
        self.node = unfolder.node
        self.store = unfolder.store
        ahead = islice(literals_of(branch.resolvent, branch.until), LONGEST)
        # A cut means something else in another clause.
        self.literals = list(takewhile(lambda literal: not has_cut(literal.term), ahead))
        self._decided: dict[int, tuple[Goal, Decision]] = {}

    def carry_out(self) -> None:
        strategy, tables = self.unfolder.context.strategy, self.unfolder.context.tabling
        if tables and tables.is_tabled(self.branch.literal.term):
            goal = tabled_goal(self.branch.literal, self.store)
            covering = tables.covering(goal, self.node.run)
            return self._go_on(goal, self.control.decide(covering, self.node), 1)
        if strategy.unfold.rightward and self._is_doomed():
            return self.unfolder.fail(self.branch)
        if strategy.unfold.rightward and self._unfold_rightward():
            return
        count = max(1, min(int(strategy.split(_LeafView(self))), len(self.literals)))
        self._go_on(*self.decide(count), count)

    def _go_on(self, goal: Goal, decision: Decision, count: int) -> None:
        step = self.branch.step
        step.decision, step.taken = decision, count
        if decision.node is None:
            step.taken = 1
            self.unfolder.keep(self.branch)
        else:
            call, succeeds = self._call(goal, decision.node)
            self.unfolder.emit(self.branch, spelled_out(call))
            self.unfolder.count_call(self.branch, decision)
            if succeeds:
                self.unfolder.advance(self.branch, "stop", self._after(count))
            self.branch.open = succeeds
        step.action = "stop"

    def up_to_stack(self) -> int:
        stacks = self.unfolder.context.stacks
        return stacks.reach([each.term for each in self.literals], self.store) if stacks else 1

    @cached_property
    def atoms(self) -> Sequence[Term]:
        return tuple(self.store.resolve(literal.term) for literal in self.literals)

    @contextmanager
    def calling(self, count: int) -> Iterator[dict[Var, Parameter]]:
        """Supposes the call of the first literals' version. Gives what later ones get from it."""
        store = self.store
        goal, decision = self.decide(count)
        mark = store.mark()
        try:
            given = variables(self._call(goal, decision.node)[0]) if decision.node else []
            later = set(variables(*map(store.resolve, self.atoms[count:])))
            origins = {var: origin_of(store, var) for var in given if var in later}
            yield {var: origin for var, origin in origins.items() if origin}
        finally:
            store.undo(mark)

    def _after(self, count: int) -> Resolvent:
        rest = self.branch.resolvent
        for _ in range(count):
            assert rest is not None
            rest = rest[1]
        return rest

    def decide(self, count: int) -> tuple[Goal, Decision]:
        if count not in self._decided:
            store = self.store
            atoms = [store.resolve(literal.term) for literal in self.literals[:count]]
            found = variables(*atoms)
            fresh = [var for var in found if store.is_fresh(var)]
            excluded = {v: keys for v in found if (keys := store.facts.get(v, NOTHING).excluded)}
            excluded = {v: keys for v, keys in excluded.items() if len(keys) <= MOST_EXCLUDED}
            sites = [literal.site for literal in self.literals[:count]]
            goal = Goal(atoms, sites, fresh, self._live(fresh, count), excluded)
            self._decided[count] = goal, self.control.decide(goal, self.node)
        return self._decided[count]

    def _live(self, fresh: list[Var], count: int) -> set[Var]:
        """Those that are used after the first literals. In a long body, any may be."""
        live = set[Var]()
        for most in (NEAR, FAR) if fresh else ():
            later = [each.term for each in islice(literals_of(self._after(count)), most)]
            terms = self.store.resolve(Struct("", (*later, *self.node.goal.outputs)))
            live = set(variables(terms)).intersection(fresh)
            if len(later) < most or len(live) == len(fresh):
                return live
        return set(fresh)

    def _call(self, goal: Goal, node: Node) -> tuple[Struct, bool]:
        """The call of a version, and whether it can succeed. Binds the outputs to its pattern."""
        store = self.store
        image = node.goal.covers(goal)
        assert image is not None
        inputs = [store.passed(image[var]) for var in node.goal.inputs]
        success = self.control.success(node, self.node)
        if success is None:
            return Struct(node.name, tuple(inputs)), False
        renaming: Substitution = {var: inputs[at] for var, at in success.inputs.items()}
        for output, value in zip(node.goal.outputs, success.values, strict=True):
            own = image[output]
            assert type(own) is Var
            if type(value) is Var and value not in renaming:
                renaming[value] = own
            else:
                store.bind(own, instantiate(value, renaming))
        args = (*inputs, *[store.expose(renaming[var]) for var in success.results])
        for parameter, arg in zip(node.goal.inputs + success.results, args, strict=True):
            if type(arg) is Var:
                origin = Parameter(node, parameter, recursive=node.status != "done")
                store.learn(arg, store.facts[arg]._replace(origin=origin))
        return Struct(node.name, args), True

    def _is_doomed(self) -> bool:
        """Whether only logical goals stand before one that fails, whatever they bind, as in
        `app(X, Y, Z), member(Z, [])`."""
        context, store = self.unfolder.context, self.store
        mark = store.mark()
        try:
            for before, literal in pairwise(self.literals):
                if context.wakeups or not context.purity.is_logical(before.term):
                    break
                store.expose(before.term)
                searcher = Search(context, store, 0, context.strategy.unfold.lookahead)
                if searcher.succeeds([literal.term], supposed=True) is False:
                    return True
            return False
        finally:
            store.undo(mark)

    def _unfold_rightward(self) -> bool:
        """Unfolds a determinate call to the right of logical goals, which is what fuses a producer
        with its consumer. The answers keep their order, since the step adds no branch."""
        unfolder, branch, store = self.unfolder, self.branch, self.store
        context = unfolder.context
        for at, literal in enumerate(self.literals[1:], 1):
            goal = literal.term
            if context.wakeups or not context.purity.is_logical(self.literals[at - 1].term):
                break
            assert isinstance(goal, Atom | Struct)
            if self._uncover_call(at):
                return True
            procedure = context.database.procedure(indicator(goal))
            if procedure is None:
                continue
            library = context.database.is_library(indicator(goal))
            if (library or len(self.node.atoms) == 1) and not context.purity.is_logical(goal):
                continue
            rules = candidates(procedure, goal, store)
            # Only a head may be unified early: what a guard or a test sees could still change.
            rules = [rule for rule in rules if alternatives.may_match(store, rule, goal)]
            if len(rules) != 1 or rules[0].parts.guard is not None or rules[0].parts.branch_cut:
                continue
            call = Call(self._after(at), store, self.node, branch.before, 1)
            call.leftmost = False
            if unfolder.advice(call) is not None:
                continue
            ahead = branch.fork()
            ahead.resolvent = self._after(at)
            mark = store.mark()
            try:
                choice = alternatives.Alternative(None, rules[0].parts.rest, rules[0])
                code, _, _ = unfolder.enter(ahead, choice, call)
            except Unsolved:
                store.undo(mark)
                continue
            unfolder.emit(branch, code)
            self._adopt(ahead, at)
            branch.before = call
            return True
        return False

    def _uncover_call(self, at: int) -> bool:
        """Takes a step on `G =.. [swap, X, Y]` or `call(swap, X, Y)`, where it stands."""
        unfolder, store, goal = self.unfolder, self.store, self.literals[at].term
        ahead, mark = self.branch.fork(), store.mark()
        ahead.resolvent = self._after(at)
        if type(goal) is Struct and goal.name == "call":
            body = unfolder.context.called(goal, store)
            if (
                body is None
                or FAIL in conjuncts(body)
                or not unfolder.context.purity.is_logical(body)
            ):
                return False
            unfolder.replace(ahead, body)
        elif type(goal) is Struct and indicator(goal) == ("=..", 2):
            result = store.deref(goal.args[0])
            unbound = type(result) is Var and store.is_fresh(result)
            if not unbound or result in variables(*self.atoms[:at]):
                return False
            meaning = unfolder.context.meaning(goal, store)
            sides = arguments(meaning, "=", 2) if isinstance(meaning, Term) else None
            with suppress(Unsolved):
                if sides and store.unify(*sides) == []:
                    unfolder.advance(ahead, "evaluate", ahead.rest)
        if ahead.step is self.branch.step:
            store.undo(mark)
            return False
        self._adopt(ahead, at)
        return True

    def _adopt(self, ahead: Branch, at: int) -> None:
        """Goes on from a step that was taken on a later literal."""
        branch, resolvent = self.branch, ahead.resolvent
        for left in reversed(self.literals[:at]):
            resolvent = left, resolvent
        branch.step.selected, branch.step.alarm = at, None
        branch.resolvent = ahead.step.resolvent = resolvent
        branch.step, branch.recorded = ahead.step, ahead.recorded


class _LeafView(FaithfulLeaf):
    """All that a splitter gets of a leaf."""

    def __init__(self, leaf: HandOver) -> None:
        self._leaf = leaf

    @property
    def atoms(self) -> Sequence[Term]:
        return self._leaf.atoms

    @property
    def node(self) -> Node:
        return self._leaf.node

    def is_fresh(self, var: Var) -> bool:
        return self._leaf.store.is_fresh(var)

    def version(self, count: int) -> Node | None:
        return self._leaf.decide(count)[1].node

    def up_to_stack(self) -> int:
        return self._leaf.up_to_stack()

    def passed_on(self, count: int) -> list[Parameter]:
        with self._leaf.calling(count) as shared:
            return list(shared.values())

    def choices_after(
        self, count: int, values: Mapping[Parameter, Term], like: Choices | None = None
    ) -> Choices:
        leaf, store = self._leaf, self._leaf.store
        with leaf.calling(count) as shared:
            for var, origin in shared.items():
                if origin in values:
                    store.bind(var, _as_answered(values[origin], origin.node, store))
            states = [each for each in values.values() if type(each) is Atom and each is not NIL]
            later = leaf.literals[count:]
            return choices_of(leaf.unfolder.context, leaf.node, store, later, like, states)


def _as_answered(value: Term, producer: Node, store: Store) -> Term:
    """A copy of the value. Its variables are run-time data, but for those of a static pattern,
    such as the `X` in `member(Rule, [rule(p(X), [q(X)])]), copy_term(Rule, Copy)`."""
    copies = {var: Var(var.name) for var in variables(value)}
    for var, copy in copies.items():
        if var not in producer.goal.fresh:
            store.expose(copy)
    return substitute(value, copies)
