"""Static calls of tabled predicates, evaluated by running their rules until no answer is new.

SWI-Prolog gives a table's answers in an order of its own, and a caller may commit to the first. So
a call is replaced only if it has at most one answer. Tables with more may still serve inside it:

    sum(T, [x, +, x], Rest)       has two answers, and stays
    statement(T, [x, +, x, ;])    calls that, has one answer, and is evaluated

Where answers are several, or more may come, the search must try them all. Any cut, condition or
negation that drops some, and any collection of them, ends the attempt.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from lpe.engine.budget import INPUT_COPIES
from lpe.engine.code import equation
from lpe.engine.context import Context
from lpe.engine.faithful.search import Search, Undecided
from lpe.engine.store import WALK, Store
from lpe.engine.tabling import Tables
from lpe.program.builtins.goals import all_fresh, disjoin
from lpe.program.rules import Procedure
from lpe.terms import FAIL, NIL, CallableTerm, Struct, Term, indicator, rename, variant_key

SHARE_IN_VAIN = 4
"""Attempts that come to nothing may together take one part in so many of the steps."""
MOST_OPEN = 1_000
"""The tables that may be incomplete at once. Each takes room on the C stack."""
_ALL_TRIED = Struct("all_tried", (NIL,))
"""The last alternative after a table's answers. It is known by its identity, and fails."""


@dataclass
class _Table:
    """`place` is its index among the incomplete tables, for as long as it is one."""

    call: Term
    rules: Procedure
    place: int | None
    answers: dict[Hashable, Term] = field(default_factory=dict)


class Fixpoints:
    """The tables of one run."""

    def __init__(self, context: Context, tables: Tables) -> None:
        self.context, self.tables = context, tables
        self.last_step = 0
        """That at which the present attempt gives up."""
        self._spare = context.budget.steps // SHARE_IN_VAIN
        self._running = False
        self._hopeless: set[Hashable] = set()
        self._known: dict[Hashable, _Table] = {}
        self._open: list[_Table] = []
        self._oldest_read = MOST_OPEN
        """The lowest place of an incomplete table that the rules being run have read."""
        self._found = 0

    def outcome(self, goal: CallableTerm, store: Store) -> Term | None:
        """The unification or the failure that a call comes to, if it is static and needs tables."""
        context = self.context
        if self._running or self._spare < 2 or not self.tables.are_reached_by(indicator(goal)):
            return None
        asked = store.resolve(goal)
        if not all_fresh(asked, store) or (key := variant_key(asked)) in self._hopeless:
            return None
        before, trace = context.counts.steps, context.trace
        self._running, self.last_step, context.trace = True, before + self._spare // 2, None
        try:
            answers = _Exhaustive(self, store).all_answers(goal, most=1)
        finally:
            self._running, context.trace = False, trace
        if answers is not None:
            context.note(key)
            return equation(goal, answers[0]) if answers else FAIL
        self._spare -= context.counts.steps - before
        self._hopeless.add(key)
        for table in self._open:
            del self._known[key := variant_key(table.call)]
            self._hopeless.add(key)
        self._open, self._oldest_read = [], MOST_OPEN
        return None

    def table(self, call: Term, rules: Procedure) -> _Table:
        """That of the call, as full as it can be made from here."""
        table = self._known.get(key := self._key(call))
        if table is None:
            if key in self._hopeless or len(self._open) == MOST_OPEN:
                raise Undecided
            table = self._known[key] = _Table(rename(call), rules, len(self._open))
            self._open.append(table)
            self._fill(len(self._open) - 1)
        if table.place is not None:
            self._oldest_read = min(self._oldest_read, table.place)
        return table

    def _fill(self, place: int) -> None:
        """Tables that read one another are run again, and completed, by the oldest of them."""
        outer, self._oldest_read = self._oldest_read, MOST_OPEN
        while True:
            found = self._found
            for table in reversed(self._open[place:]):
                self._run(table)
            if self._oldest_read != place or self._found == found:
                break
        if self._oldest_read < place:
            outer = min(outer, self._oldest_read)
        else:
            for table in self._open[place:]:
                table.place = None
            del self._open[place:]
        self._oldest_read = outer

    def _run(self, table: _Table) -> None:
        searcher = _Exhaustive(self, Store(), table.rules)
        answers = searcher.all_answers(table.call, searcher.fuel)
        if answers is None:
            raise Undecided
        count = len(table.answers)
        table.answers |= {self._key(answer): answer for answer in answers}
        self._found += len(table.answers) - count

    def _key(self, term: Term) -> Hashable:
        """A term that shares its parts may be too large to write down."""
        context = self.context
        if term.size > context.budget.size + INPUT_COPIES * context.meter.input_size:
            raise Undecided
        context.counts.steps += 1 + term.size // WALK**2
        return variant_key(term)


class _Exhaustive(Search):
    """A search that reads tables. With `rules`, its goal is resolved with those."""

    def __init__(self, owner: Fixpoints, store: Store, rules: Procedure | None = None) -> None:
        super().__init__(owner.context, store, owner.context.budget.steps, 0)
        self.owner, self.rules = owner, rules
        self.fruitless = set()
        self._unordered = self._all_tried = 0
        """The calls whose answers must all be tried, and those of them for which they have been."""

    def all_answers(self, goal: Term, most: int) -> list[Term] | None:
        answers = super().answers(goal, goal, most)
        return answers if self._unordered == self._all_tried else None

    def answers(
        self, goal: Term, template: Term, most: int | None = None, conditional: bool = False
    ) -> list[Term] | None:
        """Those that `findall/3` or its like collects."""
        before = self._unordered
        answers = super().answers(goal, template, most, conditional)
        return answers if self._unordered == before else None

    def _defined(self, goal: CallableTerm) -> Term | Procedure | None:
        if self.context.counts.steps > self.owner.last_step:
            raise Undecided
        if goal is _ALL_TRIED:
            self._all_tried += 1
            return FAIL
        if self.rules is not None:
            own, self.rules = self.rules, None
            return own
        if (rules := self.owner.tables.rules(indicator(goal))) is None:
            return super()._defined(goal)
        table = self.owner.table(self.store.resolve(goal), rules)
        ways: list[Term] = [equation(goal, rename(each)) for each in table.answers.values()]
        self.context.counts.steps += len(ways)
        if len(ways) > 1 or table.place is not None:
            self._unordered += 1
            ways.append(_ALL_TRIED)
        return disjoin(ways)
