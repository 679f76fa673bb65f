"""The pipeline: a program and goals in, a residual and the record of the run out."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from lpe.engine.driver import Driver
from lpe.engine.goals import Goal
from lpe.engine.protocols import Budget, Strategy
from lpe.engine.record import Run
from lpe.errors import LpeError
from lpe.program.clauses import Clause, Program
from lpe.program.control import as_body, confine_cuts
from lpe.program.database import Database
from lpe.program.entries import entry_head
from lpe.program.hazards import Hazards, find_hazards
from lpe.program.loading import write_program
from lpe.residual import passes
from lpe.residual.assembly import (
    Assembly,
    Generated,
    Item,
    Unspecializable,
    original_items,
)
from lpe.residual.clauses import clauses_of, name_versions
from lpe.residual.comments import comment_on, shown
from lpe.residual.predicates import Residual
from lpe.terms import (
    TRUE,
    Atom,
    Indicator,
    Struct,
    Term,
    conjuncts,
    indicator,
    is_variant,
    subterms,
    variables,
)


@dataclass
class Outcome:
    """`generated` has the new predicates, each with its clauses and its node of the global tree.
    `kept` says why the residual is the original program, if it is. With `fallback`, calls outside
    the goals run the original."""

    program: Program
    goals: list[Term]
    strategy: Strategy
    run: Run
    items: list[Item]
    text: str = ""
    generated: list[Generated] = field(default_factory=list)
    fallback: bool = False
    kept: str | None = None


def specialize(
    program: Program,
    goals: Sequence[Term],
    strategy: Strategy,
    budget: Budget | None = None,
    fallback: bool = False,
    assumptions: Sequence[Term] = (),
) -> Outcome:
    """`goals` share no variables. `assumptions` is empty, or has a test for each goal."""
    _refuse_clashing_entries(program, goals)
    database, hazards = Database(program), Hazards()
    source = Struct("", (*goals, *_terms_of(program)))
    functors = dict.fromkeys(indicator(t) for t in subterms(source) if isinstance(t, Atom | Struct))
    keep = [indicator(entry_head(goal, program)) for goal in goals] if fallback else []
    keep += [] if "dead" in strategy.passes else program.predicates
    with deep_recursion():
        # A hazard does no harm before it first runs, so a residual made without regard to it still
        # shows it. The work is then done again, with care.
        while True:
            driver = Driver(database, strategy, budget or Budget(), source.size, hazards)
            outcome = Outcome(program, list(goals), strategy, driver.run, [])
            try:
                assembly = _generate(outcome, driver, assumptions, keep, {n for n, _ in functors})
                assumed, hazards = hazards, hazards.join(find_hazards(assembly.reach, functors))
                if hazards.fatal:
                    raise Unspecializable(hazards.fatal)
                if hazards == assumed:
                    outcome.items, outcome.fallback = assembly.items(), bool(assembly.falling_back)
                    outcome.text = _written(outcome.items)
                    return outcome
            except Unspecializable as reason:
                return _as_original(outcome, str(reason), hazards.wakeups)


def _generate(
    outcome: Outcome,
    driver: Driver,
    assumptions: Sequence[Term],
    keep: list[Indicator],
    taken: set[str],
) -> Assembly:
    """Runs the driver and the passes."""
    program, context = outcome.program, driver.context
    heads = [entry_head(goal, program) for goal in outcome.goals]
    goals = [Goal(conjuncts(confine_cuts(as_body(goal))) or [TRUE]) for goal in outcome.goals]
    run = driver.specialize(goals)

    # An entry that only called its own predicate would loop.
    unchanged = [
        indicator(head)
        for head, root in zip(heads, run.roots, strict=True)
        if not (root.node and root.node.tree)
        or (root.node.tree.action == "keep" and indicator(head) in program.predicates)
    ]
    wanted = [at for at in _distinct(heads) if indicator(heads[at]) not in unchanged]
    if not wanted or any(key not in program.predicates for key in unchanged):
        if run.exhausted:
            raise Unspecializable(f"the budget of {run.exhausted} ran out")
        why = context.database.why_kept(unchanged[0]) or "not one to unfold"
        raise Unspecializable("{}/{} is {}".format(*unchanged[0], why))

    residual = Residual(context.database, context.wakeups)
    passes.add_versions(residual, run)
    entries = {at: passes.add_entry(residual, heads[at], goals[at], run.roots[at]) for at in wanted}
    if assumptions:
        passes.assume(residual, [(entry, assumptions[at]) for at, entry in entries.items()])
    # What a runaway strategy leaves is large, and mostly calls the original: not worth polishing.
    polish = not run.exhausted or len(residual.predicates) < 100
    passes.optimize(residual, outcome.strategy.passes if polish else ("index",))

    taken |= {head.name for head in heads}
    names = name_versions(residual, taken)
    outcome.generated = [
        Generated(predicate, comment_on(predicate, program), clauses_of(residual, key, names))
        for key, predicate in residual.predicates.items()
    ]
    return Assembly(
        context.database, outcome.generated, [*keep, *unchanged], taken, context.wakeups
    )


def _written(items: list[Item]) -> str:
    try:
        return write_program(items)
    except LpeError as error:  # A computed term is nested deeper than SWI-Prolog reads.
        raise Unspecializable(str(error)) from None


def _distinct(heads: Sequence[Atom | Struct]) -> list[int]:
    """The goals that need an entry clause: one that takes every call leaves none for others."""
    total = {indicator(h): at for at, h in enumerate(heads) if list(h.args) == variables(h)}
    return [at for at, head in enumerate(heads) if total.get(indicator(head), at) == at]


def _as_original(outcome: Outcome, reason: str, wakeups: bool) -> Outcome:
    program = outcome.program
    pairs = [(entry_head(goal, program), goal) for goal in outcome.goals]
    entries = {indicator(head): Clause(head, goal) for head, goal in pairs if head is not goal}
    comment = f"This is the original program: {reason}."
    outcome.items = [comment, *original_items(program, list(entries.values()), wakeups)]
    outcome.text = write_program(outcome.items)
    outcome.generated, outcome.fallback, outcome.kept = [], True, reason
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


def _terms_of(program: Program) -> Iterator[Term]:
    for item in program.items:
        if isinstance(item, Clause):
            yield from (item.head, item.body, *([item.guard] if item.guard else []))
        else:
            yield item.term


@contextmanager
def deep_recursion() -> Iterator[None]:
    """The driver recurses as deep as the global tree, which its budget bounds. Since Python 3.11
    such calls take no room on the C stack. Nearly all that it allocates stays in the record, so
    frequent garbage collections would only walk that again and again."""
    limit, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(limit, 1_000_000))
    gc.set_threshold(max(thresholds[0], 200_000), *thresholds[1:])
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)
