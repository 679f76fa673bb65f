"""Budgets. They count work and never seconds, so a result is the same on every machine."""

from __future__ import annotations

from dataclasses import dataclass, replace

from lpe.terms import CallableTerm, Int, Struct, Term

INPUT_COPIES = 4
"""A goal may hold its static input this many times over before it counts as grown."""
SYMBOLS_A_BUDGET = 8_000
"""A clause or goal of so many symbols adds the budget once more."""
EXPLORING = 2 / 3
"""The share of the steps in which a run may do work that it might throw away."""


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

    def allowing_for(self, static_term: int) -> Budget:
        """The work on an object program of so many symbols grows with it, and so do the bounds."""
        scale = 1 + static_term / SYMBOLS_A_BUDGET
        work = self.steps, self.nodes, self.comparisons * scale  # Each node meets its ancestors.
        steps, nodes, comparisons = (int(bound * scale) for bound in work)
        return replace(self, steps=steps, nodes=nodes, comparisons=comparisons)


@dataclass
class Counts:
    """The work done. `lpe.engine.costs` has what large terms add to the `steps`."""

    steps: int = 0
    nodes: int = 0
    comparisons: int = 0
    generalizations: int = 0
    emitted: int = 0
    dear: int = 0
    """Residual goals that take far longer to run than a resolution step, such as `format/3` or the
    call of a generalised version, less those that were evaluated."""
    looked_up: int = 0
    """The symbols of the facts that keys have picked from tables, counted each time."""


class Meter:
    """Holds a run's counts against its budget. `exhausted` names the bound that was passed.

    The input has `input_size` symbols, and its largest clause or goal has `largest_term`.
    """

    def __init__(self, budget: Budget, input_size: int, largest_term: int = 0) -> None:
        self.given, self._largest_term = budget, largest_term
        self.budget = budget.allowing_for(largest_term)
        self.input_size = input_size
        self.counts = Counts()
        self.exhausted: str | None = None
        self.overtime = 0
        """The steps of long static searches. They have a budget of their own, as large as that of
        the others, so that parsing an object program leaves enough to compile it."""
        self.has_overtime = True
        self.rows: set[int] = set()
        self.table_size = 0
        """The symbols of those `rows`: static input that the goal only has a key to."""
        self.keys: set[Term] = set()

    def look_up(self, row: CallableTerm) -> None:
        """An object program in facts, such as `instr(7, add)`, counts as one in the goal does."""
        self.counts.looked_up += row.size
        if id(row) not in self.rows:
            self.rows.add(id(row))
            self.note_keys(row)
            self.table_size += row.size
            self.budget = self.given.allowing_for(self._largest_term + self.table_size)

    def note_keys(self, row: Term) -> None:
        """The numbers in a row of a static table, such as the line `120-print(x)`. A counter that
        only takes such values is bounded."""
        if type(row) is Struct:
            self.keys.update(arg for arg in row.args if type(arg) is Int)

    def ran_out(self) -> bool:
        counts, budget = self.counts, self.budget
        if self.exhausted is None:
            if counts.steps - self.overtime > budget.steps:
                self.exhausted = "steps"
            elif counts.nodes > budget.nodes:
                self.exhausted = "nodes"
            elif counts.comparisons > budget.comparisons:
                self.exhausted = "comparisons"
        return self.exhausted is not None

    @property
    def sparing(self) -> bool:
        """Whether the rest of the budget is needed to finish the goals that are open. A loop's
        version is of no use until it is finished, so nothing more should be tried on a hunch."""
        steps = self.counts.steps - self.overtime
        return self.exhausted is not None or steps > EXPLORING * self.budget.steps

    def measure(self, goal: Term) -> None:
        if goal.size > self.budget.size + INPUT_COPIES * self.input_size:
            self.exhausted = self.exhausted or "size"

    @property
    def reason(self) -> str:
        return f"the budget of {self.exhausted} ran out"
