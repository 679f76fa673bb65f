"""The pipeline: a program and goals in, a residual and the record of the run out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from lpe.engine.budget import Budget, Meter
from lpe.engine.context import Context
from lpe.engine.faithful.sharing import Sharing, SharingDriver, VersionsDoNotPay
from lpe.engine.goals import Goal
from lpe.engine.record import Run
from lpe.engine.recursion import deep_recursion, roomy
from lpe.engine.stacks import StackGrows, Stacks
from lpe.engine.tabling import Tables, TablesRefused
from lpe.errors import LpeError
from lpe.program.analysis.effects import Purity
from lpe.program.builtins.flags import noting_flags
from lpe.program.clauses import Clause, Directive
from lpe.program.control import as_body, confine_cuts
from lpe.program.database import Database
from lpe.program.entries import as_called, entry_head, needing_entries
from lpe.program.hazards import Hazards
from lpe.program.headers import module_as_data
from lpe.program.lending import Lending, lent_records
from lpe.program.loading import write_program
from lpe.program.loading.relocation import relocated
from lpe.program.program import Program
from lpe.residual.assembly import (
    Assembly,
    Generated,
    Item,
    Unspecializable,
    original_items,
    unexpanded,
)
from lpe.residual.building import add_entry, add_versions, assume
from lpe.residual.clauses import clauses_of
from lpe.residual.comments import comment_on, shown
from lpe.residual.hosts import with_checks
from lpe.residual.names import Names
from lpe.residual.passes import run_passes
from lpe.residual.predicates import Residual
from lpe.residual.tabled import seal_tables
from lpe.residual.worth import costs_more_to_enter
from lpe.strategies.strategy import Strategy
from lpe.terms import (
    TRUE,
    Atom,
    Indicator,
    String,
    Struct,
    Term,
    conjuncts,
    indicator,
    is_variant,
    subterms,
)

if TYPE_CHECKING:
    from lpe.pure.deduction import Deduction


@dataclass
class Outcome:
    """`generated` has the new predicates, each with its clauses and its node of the global tree.
    `kept` says why the residual is the original program, if it is. With `fallback`, calls outside
    the goals run the original. `text` is for a file in the original's folder."""

    program: Program
    goals: list[Term]
    strategy: Strategy
    budget: Budget
    run: Run
    database: Database
    hazards: Hazards
    items: list[Item] = field(default_factory=list)
    text: str = ""
    generated: list[Generated] = field(default_factory=list)
    fallback: bool = False
    kept: str | None = None
    flags: frozenset[str] = frozenset()
    """Those that static arithmetic has taken to have their default values."""
    stacks: Stacks | None = None
    tables: Tables | None = None
    deduction: Deduction | None = None
    """The stages of a classical partial deduction."""

    def text_in(self, folder: Path) -> str:
        """The residual for a file in that folder, which finds the program's other files."""
        program, terms = self.program, (i for i in self.items if isinstance(i, Clause | Directive))
        if self.text and all(
            relocated(term, folder, program) == relocated(term, program.folder, program)
            for term in terms
        ):
            return self.text
        items = self.items if self.kept else unexpanded(self.items, self.program)
        return write_program(items, self.program, folder)


@roomy
def specialize(
    program: Program,
    goals: Sequence[Term],
    strategy: Strategy,
    budget: Budget | None = None,
    fallback: bool = False,
    assumptions: Sequence[Term] = (),
    wakeups: bool = False,
) -> Outcome:
    """`goals` share no variables. `assumptions` is empty, or has a test for each goal. `wakeups`
    says that the goals' variables may have goals suspended on them whose effects must be kept."""
    _refuse_clashing_entries(program, goals)
    database, hazards, budget = Database(program), Hazards(wakeups=wakeups), budget or Budget()
    sizes = [_symbols(term) for term in (*program.source.args, *goals)]
    new_meter = partial(Meter, input_size=1 + sum(sizes), largest_term=max(sizes))
    if strategy.select is not None:
        if fallback or assumptions or wakeups:
            raise LpeError("--pure cannot be combined with --fallback, --assume or suspended goals")
        return _deduce(database, list(goals), strategy, new_meter(budget))
    keep = [indicator(entry_head(goal, program)) for goal in goals] if fallback else []
    keep += program.predicates if fallback or "dead" not in strategy.passes else []
    database.cuts_long_choices = True
    stacks, tables = _stacks_and_tables(database, strategy, hazards)
    lending = cache(lambda: Lending(Database(program), goals))

    def new_context(budget: Budget) -> Context:
        return Context(database, strategy, new_meter(budget), hazards, stacks, tables)

    sharing = Sharing(strategy.least_gain, new_context)
    with deep_recursion():
        # The first attempt supposes that there is no hazard, and may be wrong after one:
        #   p(Y) :- T = f(a), setarg(1, T, b), T = f(Y).    gives    p(Y) :- setarg(1, ...), Y = a.
        # But it is right up to the hazard, so that shows, and the work is done again with care.
        while True:
            driver = SharingDriver(new_context(budget), sharing.shared)
            outcome = Outcome(program, list(goals), strategy, budget, driver.run, database, hazards)
            outcome.stacks, outcome.tables = stacks, tables
            try:
                with noting_flags() as flags:
                    assembly = _generate(outcome, driver, sharing, assumptions, keep)
                code = [clause for each in outcome.generated for clause in each.clauses]
                hazards = hazards.join(assembly.hazards)
                hazards = hazards.join(lent_records(assembly.reach, lending, code, hazards.lent))
                hazards = hazards.join(module_as_data(database, code))
                if hazards == outcome.hazards:
                    outcome.items, outcome.flags = with_checks(assembly, flags), frozenset(flags)
                    outcome.fallback = bool(assembly.falling_back)
                    outcome.text = _written(outcome)
                    return outcome
                if hazards.changes_terms:
                    database = _careful(lending(), goals, hazards)
                stacks, tables = _stacks_and_tables(database, strategy, hazards)
            except (StackGrows, TablesRefused, VersionsDoNotPay):
                continue
            except Unspecializable as reason:
                return _as_original(outcome, str(reason), hazards.wakeups)


def _stacks_and_tables(
    database: Database, strategy: Strategy, hazards: Hazards
) -> tuple[Stacks | None, Tables | None]:
    """Each sees for itself a hazard that concerns it: a goal that changes a term or suspends
    another is not pure, and exposes any stack that it gets."""
    return (
        Stacks(database, hazards.wakeups) if "stacks" in strategy.passes else None,
        Tables(Purity(database)) if "tabling" in strategy.passes else None,
    )


def _symbols(given: Term) -> int:
    """A long text counts as the list of codes that it may become."""
    parts = [part for part in subterms(given) if isinstance(part, Atom | String)]
    lengths = (len(part.name if isinstance(part, Atom) else part.value) for part in parts)
    return given.size + sum(2 * length for length in lengths if length > 100)


def _deduce(database: Database, goals: list[Term], strategy: Strategy, meter: Meter) -> Outcome:
    from lpe.pure import deduction, output, purity

    driver, budget = deduction.Deduction(database, strategy, meter), meter.given
    outcome = Outcome(database.program, goals, strategy, budget, driver.run, database, Hazards())
    with deep_recursion():
        try:
            purity.require_pure(database, goals, meter.input_size)
            driver.deduce(goals)
            outcome.generated, outcome.items, outcome.text = output.residual_of(driver)
        except Unspecializable as reason:
            return _as_original(outcome, str(reason), wakeups=False)
    outcome.deduction = driver
    return outcome


def _careful(lending: Lending, goals: Sequence[Term], hazards: Hazards) -> Database:
    from lpe.program.mutation import careful_database

    database = careful_database(lending, goals, hazards)
    if database is None:
        raise Unspecializable("a part of the goal itself may be changed in place")
    database.cuts_long_choices = True
    return database


def _generate(
    outcome: Outcome,
    driver: SharingDriver,
    sharing: Sharing,
    assumptions: Sequence[Term],
    keep: list[Indicator],
) -> Assembly:
    """Runs the driver and the passes."""
    program, database, context = outcome.program, outcome.database, driver.context
    calls = as_called(outcome.goals, database)
    heads = [entry_head(call, program) for call in calls]
    bodies = [confine_cuts(as_body(database.link(call))) for call in calls]
    goals = [Goal(conjuncts(body) or [TRUE]) for body in bodies]
    run = driver.specialize(goals)
    tabled = context.tabling.checked(run) if context.tabling else []
    sharing.weigh(run)

    # An entry that only called its own predicate would loop.
    unchanged = [
        indicator(head)
        for head, root in zip(heads, run.roots, strict=True)
        if not (root.node and root.node.tree)
        or (root.node.tree.action == "keep" and indicator(head) in program.replaceable)
    ]
    wanted = [at for at in needing_entries(heads) if indicator(heads[at]) not in unchanged]
    if not wanted or any(key not in program.replaceable for key in unchanged):
        if run.exhausted:
            raise Unspecializable(run.meter.reason)
        raise Unspecializable(database.excuse(unchanged[0]))

    residual = Residual(database, context.wakeups)
    add_versions(residual, run)
    entries = {at: add_entry(residual, heads[at], goals[at], run.roots[at]) for at in wanted}
    names = Names(database, [heads[at] for at in wanted], Struct("", tuple(calls)))
    seal_tables(residual, tabled, names)
    if assumptions:
        assume(
            residual, [(e, assumptions[at]) for at, e in entries.items() if at < len(assumptions)]
        )
    run_passes(residual, outcome.strategy.passes)
    if costs_more_to_enter(residual, run.counts.steps):
        raise Unspecializable("checking the goal's arguments would cost more than it saves")

    versions = names.versions(residual)
    outcome.generated = [
        Generated(predicate, comment_on(predicate, program), clauses_of(residual, key, versions))
        for key, predicate in residual.predicates.items()
    ]
    optimise = "optimise" in outcome.strategy.passes
    kept = [*keep, *unchanged]
    return Assembly(database, outcome.generated, kept, names, context.wakeups, optimise)


def _written(outcome: Outcome) -> str:
    try:
        return outcome.text_in(outcome.program.folder)
    except LpeError as error:  # A computed term is nested deeper than SWI-Prolog reads.
        raise Unspecializable(str(error)) from None


def _as_original(outcome: Outcome, reason: str, wakeups: bool) -> Outcome:
    program = outcome.program
    pairs = [(entry_head(goal, program), goal) for goal in outcome.goals]
    entries = {indicator(head): Clause(head, goal) for head, goal in pairs if head is not goal}
    comment = f"This is the original program: {reason}."
    outcome.items = [comment, *original_items(program, list(entries.values()), wakeups)]
    outcome.generated, outcome.fallback, outcome.kept = [], True, reason
    outcome.text = outcome.text_in(program.folder)
    return outcome


def _refuse_clashing_entries(program: Program, goals: Sequence[Term]) -> None:
    new: dict[tuple[str, int], Term] = {}
    for goal in goals:
        head = entry_head(goal, program)
        if head is not goal and not is_variant(new.setdefault(indicator(head), goal), goal):
            raise LpeError(
                f"{shown(goal, program)} would have the entry {head.name}/{len(head.args)}, like "
                "an earlier goal; give one of them a predicate of its own in the program"
            )
