"""Adapts a program to one run of a workload."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lpe.adaptive.candidates import candidates
from lpe.adaptive.guards import adapted_text
from lpe.adaptive.monitor import Monitor
from lpe.adaptive.selection import Finding, Policy, Selector
from lpe.adaptive.versions import Version
from lpe.errors import LpeError
from lpe.program.clauses import Directive
from lpe.program.program import Program
from lpe.swi import GIVEN, measure
from lpe.swi.measuring import BATCH
from lpe.syntax import read_term, write_term
from lpe.terms import FAIL, TRUE, Atom, Int, Struct, Term, Var, conjoin

SLOWER = 0.95
"""A whole program that measures below this against the original is given up."""


@dataclass
class Adapted:
    """`speedup` is for the whole workload, and None if that cannot be repeated for timing.
    `warnings` has the errors that loading met."""

    program: Program
    findings: list[Finding]
    versions: list[Version]
    text: str
    speedup: float | None
    warnings: list[str]


@dataclass
class _Observed:
    """One query of the workload. `generation` dates its beginning."""

    goal: Term
    generation: int
    seconds: float


def adapt(program: Program, queries: Sequence[str], policy: Policy, seconds: float) -> Adapted:
    """The queries run in order, each to its last answer, and keep their effects."""
    goals = [read_term(query, program.syntax, "<query>") for query in queries]
    keys = candidates(program)
    with Monitor(program, seconds) as monitor:
        monitor.watch({key: [] for key in keys})
        runs = [_observe(monitor, *each, seconds) for each in zip(queries, goals, strict=True)]
        calls = {key: n for key, n in zip(keys, monitor.counts(keys), strict=True) if n}
        findings = Selector(monitor, policy).round(calls, [])
        dynamic = monitor.dynamic()
    versions = [version for finding in findings for version in finding.kept]
    relied = [dynamic[key].generation for version in versions for key in version.relies_on]
    speedup = _speedup(program, versions, runs, max(relied, default=0)) if versions else None
    if speedup is not None and speedup < SLOWER:
        for finding in findings:
            finding.kept = []
            finding.reason = finding.reason or "the whole workload measured slower with versions"
        versions, speedup = [], None
    return Adapted(
        program,
        findings,
        versions,
        adapted_text(program, versions, program.folder),
        speedup,
        monitor.warnings,
    )


def _observe(monitor: Monitor, query: str, goal: Term, seconds: float) -> _Observed:
    start, generation = monitor.ask("clock")
    # Without its variables, no time is spent on writing answers.
    outcome = monitor.query(
        f"lpe_watching:silently({write_term(Atom(query))})", GIVEN.answers, seconds=seconds
    )
    if outcome.end == "raised":
        cause = outcome.detail.removeprefix("lpe_watching:silently/1: ")
        raise LpeError(f"the query {query} raises an error: {cause}")
    if outcome.end == "interrupted":
        raise KeyboardInterrupt
    if outcome.reset:
        raise LpeError(f"the query {query} ends in {outcome.detail}")
    if outcome.more:
        goal = Struct("once", (Struct("findnsols", (Int(GIVEN.answers), TRUE, goal, Var())),))
    return _Observed(goal, generation, monitor.ask("clock")[0] - start)


def _speedup(
    program: Program, versions: list[Version], runs: list[_Observed], settled: int
) -> float | None:
    """Timing repeats the workload. So the queries that set up the database are run just once."""
    setup = [run for run in runs[:-1] if run.generation < settled]
    timed = runs[len(setup) :]
    if timed[0].generation < settled and sum(run.seconds for run in timed) < 10 * BATCH:
        return None
    directives = [Directive(Struct(":-", (_exhausted(run.goal),))) for run in setup]
    prepared = replace(program, items=(*program.items, *directives))
    rivals = [
        replace(program, text=adapted_text(prepared, each, program.folder))
        for each in ([], versions)
    ]
    return measure(rivals, [conjoin(_exhausted(run.goal) for run in timed)])[1].speedup


def _exhausted(goal: Term) -> Term:
    return Struct("\\+", (Struct(",", (Struct("call", (goal,)), FAIL)),))
