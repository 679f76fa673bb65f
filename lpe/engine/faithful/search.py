"""Static search: running a goal now, as Prolog would, as long as run-time data plays no part.

It decides conditions, finds the clauses that are doomed to fail, and collects the answers of
static goals. It may suppose a binding of a run-time variable, since failure under that supposition
is failure in every instance. It gives up when such a binding would reach a cut or an answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf
from typing import NamedTuple, TypeVar

from lpe.engine.context import Context
from lpe.engine.faithful.collectors import collected
from lpe.engine.faithful.commits import Commit, excluding
from lpe.engine.glances import LONG, sifted
from lpe.engine.record import Proof
from lpe.engine.store import Mark, Store, Unsolved, instantiate
from lpe.program import library
from lpe.program.builtins.text import name_of
from lpe.program.control import BRANCHING, arms, has_cut
from lpe.program.rules import Procedure, Rule
from lpe.terms import (
    CUT,
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Int,
    Struct,
    Substitution,
    Term,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    subterms,
    variables,
    variant_key,
)


class Undecided(Exception):
    """The outcome depends on run-time data, or lies beyond the steps allowed."""


class _Waits(Undecided):
    """The selected goal can only be run at run time."""


class _Tired(Undecided):
    """The fuel has run out."""


class Case(NamedTuple):
    """One way in which a goal may succeed: as this instance, if the `remaining` goals do.
    `unless` has the earlier cases that cut this one off if they apply, even if they then fail."""

    instance: Term
    remaining: list[Term]
    proof: Proof
    unless: list[Term]


_Outcome = TypeVar("_Outcome")

# Plain tuples, since a search makes several at each step and named ones are slow to make.
_Barrier = tuple[int, int]
"""The height of the stack of choices after a cut, and the suppositions that had been made there."""
_Goals = tuple[Term, _Barrier, "_Goals"] | None
_Choice = tuple[Mark, int, _Goals, Proof, CallableTerm | None, Sequence[Rule], int]
"""What to go back to, the goals to go on with, and perhaps a call, its rules, and which is next."""


class Search:
    """`fuel` bounds the calls made on static data, and `lookahead` those made on a supposition."""

    def __init__(self, context: Context, store: Store, fuel: int, lookahead: int) -> None:
        self.context = context
        self.store = store
        self.fuel = max(fuel, lookahead)
        self.lookahead = lookahead
        self.calls = 0
        self.fruitless = context.fruitless
        self.proofs: list[Proof] = []
        """One for each answer that it last gave."""
        self.found: list[Term] = []
        """Those that `answers` last came to, even if it then gave up."""
        self._commits: list[Commit] = []
        """The cuts of earlier cases that reach as far as the present one."""
        self._clock: int | None = None
        """In overtime, the count of steps up to which it has been booked."""
        self._room = inf
        """The symbols that a result may have."""

    def succeeds(self, goals: Sequence[Term], supposed: bool = False) -> bool | None:
        """True leaves the first answer in the store; None is undecided."""
        mark, outermost = self.store.mark(), not self.calls and not supposed
        try:
            for proof, _ in self._solve(goals, int(supposed)):
                if self._room < inf and self.store.resolve(conjoin(goals)).size > self._room:
                    raise Undecided
                self.proofs = [proof]
                return True
            self.store.undo(mark)
            return False
        except (Undecided, Unsolved) as why:
            tired = type(why) is _Tired and outermost
        self.store.undo(mark)
        return self._in_overtime(conjoin(goals), lambda: self.succeeds(goals)) if tired else None

    def only_answer(self, goal: Term) -> bool:
        """Whether it succeeds and leaves no choice point. If so, the answer stays in the store."""
        mark, choices = self.store.mark(), list[_Choice]()
        self.fruitless = set()  # A longer search may still be worth its while.
        with suppress(Undecided, Unsolved):
            for proof, _ in self._solve([goal], 0, choices=choices):
                self.proofs = [proof]
                if not choices:
                    return True
                break
        self.store.undo(mark)
        return False

    def answers(
        self, goal: Term, template: Term, most: int | None = None, conditional: bool = False
    ) -> list[Term] | None:
        """The template under each answer. None if undecided, or if there are more than `most`.
        A `conditional` answer may bind run-time variables, and so holds only if they unify."""
        mark, outermost = self.store.mark(), not self.calls
        proofs: list[Proof] = []
        found = self.found = []
        size = 0
        try:
            for proof, _ in self._solve([goal], 0, conditional):
                proofs.append(proof)
                found.append(self.store.resolve(template))
                size = found[-1].size + (size if most is None else 0)  # Then they become one list.
                too_many = len(found) > (self.fuel if most is None else most)
                if too_many or size > self._room or _seems_endless(found):
                    return None
            return found
        except (Undecided, Unsolved) as why:
            # A caller that sets a limit can make do with the first answer.
            tired = type(why) is _Tired and outermost and (most is None or not found)
        finally:
            self.store.undo(mark)
            self.proofs = proofs
        if not tired:
            return None
        return self._in_overtime(goal, lambda: self.answers(goal, template, most, conditional))

    def _in_overtime(self, goal: Term, again: Callable[[], _Outcome | None]) -> _Outcome | None:
        """A second try, for a goal with no run-time variable. Its fuel is in step with its data: a
        parser has a long text, where a loop that only counts has little. Its result must be in step
        with that too, which a table of all triples is not."""
        context, goal = self.context, self.store.resolve(goal)
        if self.fuel <= _LITTLE or self._clock is not None or context.probing:
            return None
        if not context.meter.has_overtime or not all(map(self.store.is_fresh, variables(goal))):
            return None
        data = goal.size + max(len(name_of(part) or "") for part in subterms(goal))
        fuel, key = self.fuel * data // _SYMBOLS_A_TANK, variant_key(goal)
        if fuel <= self.fuel or key in context.tried_twice:
            return None
        self.fuel, self.fruitless, self._clock = self.calls + fuel, set(), context.counts.steps
        self._room = context.budget.size + _MOST_GROWTH * data
        outcome = again()
        if outcome is None and not self.found:
            context.tried_twice.add(key)
        return outcome

    def cases(self, goal: Term, most: int, first: bool) -> list[Case] | None:
        """The goal as a disjunction, with its static choices made. If only the `first` answer is
        wanted, a cut can go: when nothing after it can fail, or only tests come before it."""
        store, found = self.store, list[Case]()
        mark = store.mark()
        inputs = [var for var in variables(store.resolve(goal)) if not store.is_fresh(var)]
        try:
            for proof, rest in self._solve([goal], 0, conditional=True, partial=True):
                earlier = self._commits.copy()
                given = {var: store.resolve(var) for var in inputs if store.deref(var) is not var}
                remaining = [*map(store.resolve, self._without_cuts(_listed(rest), first, given))]
                unless = excluding(earlier, given, remaining)
                found.append(Case(store.resolve(goal), remaining, proof, unless))
                if len(found) > most or len(earlier) > _MOST_COMMITS:
                    return None
        except (Undecided, Unsolved):
            return None
        finally:
            store.undo(mark)
            self._commits.clear()
        return found

    def _without_cuts(
        self, rest: list[tuple[Term, int]], first: bool, given: Substitution | None
    ) -> list[Term]:
        """The goals at which the search has paused, under the bindings that it is `given`. Each
        comes with the reach of its cuts."""
        goals = [goal for goal, _ in rest]
        if any(goal is not CUT and has_cut(goal) for goal in goals):
            raise Undecided
        if CUT not in goals:
            return goals
        at = goals.index(CUT)
        tests, height = goals[:at], rest[at][1]
        self.store.expose(conjoin(tests))
        if first and self._inner().succeeds([goal for goal in goals[at:] if goal is not CUT]):
            return tests
        if not first or given is None or not all(map(self._only_looks, tests)):
            raise Undecided
        tests = [*map(self.store.resolve, tests)]
        # What a row of a table gives, as `V = 1` in `( K == a -> V = 1 ; ... ), V > X`.
        while at < len(goals) and (goals[at] is CUT or self._is_solved(goals[at])):
            height = min(height, rest[at][1]) if goals[at] is CUT else height
            at += 1
        self._reach(height)
        self._commits.append(Commit(height, given, tests))
        return tests + self._without_cuts(rest[at:], first, None)

    def _is_solved(self, goal: Term) -> bool:
        return goal is TRUE or bool(arguments(goal, "=", 2) and self._inner().succeeds([goal]))

    def _only_looks(self, goal: Term) -> bool:
        row = self.context.database.builtin(indicator(goal)) if type(goal) is Struct else None
        return (
            row is not None and row.only_computes and row.semidet and not (row.raises or row.binds)
        )

    def _reach(self, height: int) -> None:
        """A cut that only some calls come to must not prune what the others still try."""
        if self._commits and height < self._commits[-1].height:
            raise Undecided

    def _is_closed(self, goal: CallableTerm) -> bool:
        """Whether the goals inside it must stay inside it."""
        if indicator(goal) == ("\\+", 1):
            return self._inner().succeeds([goal]) is None
        return indicator(goal) == ("catch", 3)

    def _inner(self) -> Search:
        return Search(self.context, self.store, min(self.fuel, _LITTLE), 2)

    def _solve(
        self,
        body: Sequence[Term],
        supposed: int,
        conditional: bool = False,
        partial: bool = False,
        choices: list[_Choice] | None = None,
    ) -> Iterator[tuple[Proof, _Goals]]:
        """Prolog's own search, with a stack of choices. `supposed` counts the bindings of run-time
        variables on the way. A `partial` answer ends where run-time data begins to matter, and has
        goals left."""
        store, counts = self.store, self.context.counts
        choices = [] if choices is None else choices
        goals = _push(body, (0, supposed), None)
        choices.append((store.mark(), supposed, goals, None, None, (), 0))
        while choices:
            mark, supposed, goals, proof, call, rules, index = choices.pop()
            store.undo(mark)
            while partial and self._commits and len(choices) < self._commits[-1].height:
                self._commits.pop()
            if call is not None:
                barrier = len(choices), supposed
                if index + 1 < len(rules):
                    choices.append((mark, supposed, goals, proof, call, rules, index + 1))
                renaming: Substitution = {}
                equations = store.unify_head(rules[index].head, call, renaming)
                if equations is None:
                    continue
                supposed += len(equations)
                self.context.note(rules[index].number)
                proof = rules[index], proof
                goals = _push(
                    [instantiate(g, renaming) for g in rules[index].goals], barrier, goals
                )
            while goals is not None:
                remaining = goals
                goal, barrier, goals = goals
                assert isinstance(goal, Atom | Struct)
                effort = store.effort()
                counts.steps += 1 + effort
                self.calls += effort if self.fuel > _LITTLE else 0
                here = len(choices), supposed
                key = indicator(goal)
                if goal is TRUE:
                    pass
                elif goal is FAIL:
                    break
                elif goal is CUT:
                    height, supposed_there = barrier
                    if supposed > supposed_there and partial:
                        yield proof, remaining
                        break
                    if supposed > supposed_there:
                        raise Undecided
                    if partial:
                        self._reach(height)
                    del choices[height:]
                elif key == (",", 2):
                    goals = _push(goal.args, barrier, goals)
                elif key == ("=", 2):
                    equations = store.unify(*goal.args)
                    if equations is None:
                        break
                    supposed += len(equations)
                elif partial and self._is_closed(goal):
                    yield proof, remaining
                    break
                elif key in BRANCHING and (both := arms(goal)):
                    first, other = both[0], (both[1].body, barrier, goals)
                    choices.append((store.mark(), supposed, other, proof, None, (), 0))
                    if first.guard is None:
                        goals = first.body, barrier, goals
                    elif first.soft:
                        raise Undecided
                    else:
                        then = CUT, here, (first.body, barrier, goals)
                        goals = first.guard, (len(choices), supposed), then
                else:
                    try:
                        meaning = self._meaning(goal, supposed)
                    except _Waits:
                        if not partial:
                            raise
                        yield proof, remaining
                        break
                    if isinstance(meaning, Term):
                        goals = meaning, here, goals
                        proof = (self.proofs, proof) if key == ("findall", 3) else proof
                        continue
                    if rules := self._candidates(meaning, goal, goals[0] if goals else TRUE):
                        choices.append((store.mark(), supposed, goals, proof, goal, rules, 0))
                    break
            else:
                if supposed and not conditional:
                    raise Undecided
                yield proof, None

    def _candidates(self, procedure: Procedure, goal: CallableTerm, then: Term) -> Sequence[Rule]:
        rules = self.context.candidates(procedure, goal, self.store)
        if len(rules) < LONG or not self.context.glances:
            return rules
        return sifted(rules, goal, then, self.store)

    def _defined(self, goal: CallableTerm) -> Term | Procedure | None:
        copied = self.context.skipper.copied
        meaning = self.context.meaning(goal, self.store)
        if self.fuel <= _LITTLE:  # Its effort takes no fuel, and each call may double a list.
            self.calls += self.context.skipper.copied - copied
        return TRUE if meaning is None and self.passes_its_check(goal) else meaning

    def passes_its_check(self, goal: CallableTerm, depth: int = 0) -> bool:
        """Whether it is a library's `det/1` predicate, and certain to succeed with no choice point
        left. If so, the answer stays in the store."""
        procedure = self.context.database.checked(indicator(goal))
        if procedure is None or depth > _DEEPEST_CHECK or self.calls >= self.fuel:
            return False
        inner = _Unindexed(self, goal, procedure, depth)
        passes = inner.only_answer(goal)
        self.calls += inner.calls
        return passes

    def _meaning(self, goal: CallableTerm, supposed: int) -> Term | Procedure:
        context, key = self.context, indicator(goal)
        meaning: Term | Procedure | None
        if type(goal) is Struct and goal.name == "call":
            meaning = context.called(goal, self.store)
        elif key == ("findall", 3):
            meaning = collected(self, goal)
        elif key == ("catch", 3):  # A goal that is decided does not raise.
            meaning = Struct("call", goal.args[:1])
        else:
            meaning = self._defined(goal) or collected(self, goal)
        if isinstance(meaning, Procedure):
            self.calls += 1
            self.lookahead -= supposed > 0
            if self._clock is not None:
                self._book_overtime(self._clock)
            if self.calls > self.fuel > _LITTLE:
                self.fruitless.add(key)
            if self.calls > (min(self.fuel, _LITTLE) if key in self.fruitless else self.fuel):
                raise _Tired
        if self.lookahead < 0 or context.meter.ran_out():
            raise Undecided
        if meaning is None:
            raise _Waits
        return meaning

    def _book_overtime(self, since: int) -> None:
        """There is none to be had after a second try that has run out too."""
        meter = self.context.meter
        self._clock = meter.counts.steps
        meter.overtime += self._clock - since
        if self.calls > self.fuel or meter.overtime > meter.budget.steps:
            meter.has_overtime = False
            raise Undecided


class _Unindexed(Search):
    """Counts on no index, so it leaves every choice point that SWI-Prolog could."""

    def __init__(self, outer: Search, goal: CallableTerm, rules: Procedure, depth: int) -> None:
        super().__init__(outer.context, outer.store, outer.fuel - outer.calls, 0)
        self._root, self.depth = {id(goal): rules}, depth

    def _candidates(self, procedure: Procedure, goal: CallableTerm, then: Term) -> Sequence[Rule]:
        return procedure.rules

    def _defined(self, goal: CallableTerm) -> Term | Procedure | None:
        if rules := self._root.pop(id(goal), None):
            return rules
        database, key = self.context.database, indicator(goal)
        meaning = self.context.meaning(goal, self.store)
        if meaning is None:
            return TRUE if self.passes_its_check(goal, self.depth + 1) else None
        # What lpe puts in place of a built-in need not leave the same choice points.
        own = isinstance(meaning, Term) or library.definition(key) or key == ("clause", 2)
        builtin = database.builtin(key)
        picks_one = key == ("arg", 3) and type(self.store.deref(goal.args[0])) is Int
        return None if own and not (builtin and (builtin.semidet or picks_one)) else meaning


_MOST_COMMITS = 16
_DEEPEST_CHECK = 32
_GROWING = 16
_SYMBOLS_A_TANK = 20
"""In overtime, a search has its fuel once for every so many symbols of its goal."""
_MOST_GROWTH = 8
"""Its result may have so many symbols for each of those: codes, tokens and a tree for a text."""
_LITTLE = 100
"""The calls for a search inside another, and for a predicate on which one has been fruitless."""


def _seems_endless(answers: list[Term]) -> bool:
    """As those of `member(X, L)` with `L` unbound, each of which costs more than the last."""
    last = answers[-_GROWING:]
    growing = all(a.size < b.size and not b.ground for a, b in pairwise(last))
    return len(last) == _GROWING and growing


def _listed(goals: _Goals) -> list[tuple[Term, int]]:
    found = []
    while goals is not None:
        goal, (height, _), goals = goals
        found += [(part, height) for part in conjuncts(goal)]
    return found


def _push(body: Sequence[Term], barrier: _Barrier, goals: _Goals) -> _Goals:
    for goal in reversed(body):
        goals = goal, barrier, goals
    return goals
