"""Finds the calls of frozen predicates that may begin after a goal has given an answer.

Such a *late* call must see what the caller asserted in the meantime, but a version has unfolded it.
The version cannot tell: a branch that fails under the frozen clauses has left no trace in it. So
this is an abstract interpretation of the original, which follows every branch that may be taken.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from functools import reduce
from typing import NamedTuple

from lpe.adaptive.reading import Predicates, Reading
from lpe.engine.context import Context, candidates
from lpe.engine.faithful.alternatives import search
from lpe.engine.faithful.collectors import collected
from lpe.engine.store import Store, Unsolved, instantiate
from lpe.program.control import Arm, arms
from lpe.program.rules import Procedure, Rule
from lpe.terms import (
    CUT,
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Substitution,
    Term,
    conjuncts,
    embeds,
    indicator,
    msg,
    rename,
    variant_key,
)

STEPS = 50_000
DEEPEST = 100
"""Nested calls of one predicate, beyond which it is generalised in any case."""


class Course(NamedTuple):
    """What a goal may do: succeed, succeed `again`, call frozen predicates, and call them late."""

    succeeds: bool = True
    again: bool = False
    reads: Predicates = frozenset()
    late: Predicates = frozenset()

    def then(self, other: Course) -> Course:
        """A conjunction. Each further answer of its left starts its right afresh."""
        late = self.late | other.late | (other.reads if self.again else frozenset())
        again = other.succeeds and (self.again or other.again)
        return Course(other.succeeds, again, self.reads | other.reads, late)

    def join(self, other: Course) -> Course:
        """One or the other."""
        return Course(
            self.succeeds or other.succeeds,
            self.again or other.again,
            self.reads | other.reads,
            self.late | other.late,
        )

    def resumed(self) -> Course:
        """As a branch that is taken after an earlier one has given an answer."""
        return Course(self.succeeds, self.succeeds, self.reads, self.reads)

    def committed(self) -> Course:
        """Before a cut."""
        return Course(self.succeeds, reads=self.reads)


_FAILS = Course(succeeds=False)


class _Path(NamedTuple):
    """A clause, or one side of a disjunction. One with a `guard` cuts off those after it."""

    guard: Sequence[Term] | None
    body: Sequence[Term]
    rule: Rule | None = None


def _path(arm: Arm) -> _Path:
    """A soft cut is ignored, which allows for more branches."""
    goals = [] if arm.guard is None else [arm.guard]
    return _Path(goals, [arm.body]) if goals and not arm.soft else _Path(None, [*goals, arm.body])


def late_calls(context: Context, goal: CallableTerm, frozen: Collection[Indicator]) -> Predicates:
    """For every instance of the goal. Errs on the side of too many."""
    return _Lateness(context, frozenset(frozen)).fixpoint(goal).late


class _Lateness:
    """After each goal, the store has only what holds in every one of its answers."""

    def __init__(self, context: Context, frozen: Predicates) -> None:
        self.context = context
        self.frozen = frozen
        self.store = Store(context.wakeups)
        self.anything = Course(True, True, frozen, frozen)
        self.steps = 0
        self.ancestors: dict[Indicator, list[Term]] = {}
        self.summaries: dict[Hashable, Course] = {}
        self.visited: set[Hashable] = set()
        self.reading = Reading(context.database, frozen)

    def fixpoint(self, goal: CallableTerm) -> Course:
        while True:
            before = dict(self.summaries)
            self.visited.clear()
            course = self._goal(self.store.expose(rename(goal)))
            if self.summaries == before:
                return course

    def _goals(self, goals: Sequence[Term]) -> Course:
        course = Course()
        for goal in goals:
            course = course.then(self._goal(goal))
            if not course.succeeds:
                break
        return course

    def _goal(self, goal: Term) -> Course:
        assert isinstance(goal, Atom | Struct)
        store, key = self.store, indicator(goal)
        self.steps += 1
        if goal is TRUE or goal is CUT:  # To ignore a cut is to allow for more branches.
            return Course()
        if goal is FAIL:
            return _FAILS
        mark = store.mark()
        try:
            if self.steps > STEPS:
                return self._unknown(goal, self.anything)
            if key == (",", 2):
                return self._goals(conjuncts(goal))
            if key == ("=", 2):
                return Course(store.unify(*goal.args) is not None)
            if (both := arms(goal)) is not None:
                return self._choose(goal, list(map(_path, both)))
            return self._call(goal)
        except Unsolved:
            store.undo(mark)
            return self._unknown(goal, self.anything)

    def _call(self, goal: CallableTerm) -> Course:
        context, store, key = self.context, self.store, indicator(goal)
        if type(goal) is Struct and goal.name == "call":
            body = context.called(goal, store)
            return self._unknown(goal, self.anything) if body is None else self._goal(body)
        reads = self._may_read(goal)
        if type(goal) is Struct and key == ("findall", 3):
            known = collected(search(context, store), goal)
            if known is not None:
                return Course(reads=reads).then(self._goal(known))
        meaning = None if key == ("catch", 3) else context.meaning(goal, store)
        if isinstance(meaning, Term):
            return self._goal(meaning)
        if meaning is None:
            builtin = context.database.builtin(key)
            if builtin is not None and (builtin.semidet or not builtin.succeeds):
                return self._unknown(goal, Course(builtin.succeeds, reads=reads))
            return self._unknown(goal, Course(True, True, reads, reads))
        if not reads and (found := search(context, store).answers(goal, goal, 1)) is not None:
            return Course(bool(found) and store.unify(goal, found[0]) is not None)
        course = self._recursion(goal, meaning)
        own = reads if key == ("clause", 2) else self.frozen & {key}
        return course._replace(reads=course.reads | own)

    def _recursion(self, goal: CallableTerm, procedure: Procedure) -> Course:
        """A call that embeds an ancestor is generalised, and gets a summary that grows."""
        call = self.store.resolve(goal)
        ancestors = self.ancestors.setdefault(indicator(goal), [])
        deep = len(ancestors) > DEEPEST
        ancestor = next((a for a in reversed(ancestors) if deep or embeds(a, call)), None)
        if ancestor is None:
            return self._resolve(goal, procedure, call)
        general = self.store.expose(rename(msg(ancestor, call)))
        assert isinstance(general, Atom | Struct)
        key = variant_key(general)
        if key not in self.visited:
            self.visited.add(key)
            self.summaries.setdefault(key, _FAILS)
            mark = self.store.mark()
            course = self._resolve(general, procedure, general)
            self.store.undo(mark)
            self.summaries[key] = self.summaries[key].join(course)
        return self._unknown(goal, self.summaries[key])

    def _resolve(self, goal: CallableTerm, procedure: Procedure, call: Term) -> Course:
        rules = candidates(procedure, goal, self.store)
        branches = [
            _Path(
                None if rule.parts.guard is None else [term for term, _ in rule.parts.guard],
                [term for term, _ in rule.parts.rest],
                rule,
            )
            for rule in rules
        ]
        ancestors = self.ancestors[indicator(goal)]
        ancestors.append(call)
        try:
            return self._choose(goal, branches)
        finally:
            ancestors.pop()

    def _choose(self, goal: CallableTerm, branches: Sequence[_Path]) -> Course:
        store = self.store
        total, resumed, answers = _FAILS, False, []
        for branch in branches:
            mark = store.mark()
            course, certain = self._branch(goal, branch)
            total = total.join(course.resumed() if resumed else course)
            if course.succeeds:
                resumed |= branch.guard is None
                answers.append(store.resolve(goal))
            store.undo(mark)
            if certain:
                break
        if answers:
            store.unify(store.expose(goal), store.expose(rename(reduce(msg, answers))))
        return total

    def _branch(self, goal: CallableTerm, branch: _Path) -> tuple[Course, bool]:
        """Its course, and whether it certainly cuts."""
        guard, body, rule = branch
        supposed = False
        if rule is not None:
            renaming: Substitution = {}
            equations = self.store.unify_head(rule.head, goal, renaming)
            if equations is None:
                return _FAILS, False
            supposed = bool(equations)
            guard = guard and [instantiate(each, renaming) for each in guard]
            body = [instantiate(each, renaming) for each in body]
        if guard is None:
            return self._goals(body), False
        reads = frozenset().union(*map(self._may_read, guard))
        decided = search(self.context, self.store).succeeds(guard)
        course = self._goals(guard).committed() if decided is None else Course(decided, reads=reads)
        if course.succeeds:
            course = course.then(self._goals(body))
        return course, bool(decided) and not supposed

    def _unknown(self, goal: CallableTerm, course: Course) -> Course:
        self.store.expose(goal)
        return course

    def _may_read(self, goal: Term) -> Predicates:
        return self.reading.of(self.store.resolve(goal))
