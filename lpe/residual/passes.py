"""From the record of a run to residual predicates, and the order of the passes over them."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from lpe.engine.code import Code, If, code_of
from lpe.engine.goals import Goal
from lpe.engine.record import Decision, Run
from lpe.residual.arguments import filter_from_callers, filter_from_heads
from lpe.residual.arithmetic import Arithmetic
from lpe.residual.constants import pass_constants
from lpe.residual.cuts import compile_called_bodies, remove_cuts
from lpe.residual.equations import Hoisting, fuse_equations, keep_last_calls
from lpe.residual.facts import FREE
from lpe.residual.indexing import index_first
from lpe.residual.inlining import Threading, inline
from lpe.residual.matching import is_chain
from lpe.residual.merging import merge_equal
from lpe.residual.predicates import Predicate, Residual, is_call, map_goals, size_of
from lpe.residual.simplification import ModeAnalysis, simplify
from lpe.residual.switching import Switching
from lpe.residual.tables import tabulate
from lpe.residual.walker import Walker
from lpe.terms import TRUE, CallableTerm, Struct, Term, variables

PASSES = {
    "success": "success patterns, which carry structure out of residual calls",
    "inline": "inlining of small predicates, and of those called once",
    "simplify": "removal of decided tests, needless equations and repeated pure computations",
    "raf": "filtering of the arguments that no caller uses",
    "far": "filtering of the arguments that the predicate does not use",
    "switch": "if-then-else in place of choice points, behind a run-time test",
    "arithmetic": "merging of arithmetic goals",
    "index": "the switching argument first",
    "merge": "merging of equal versions",
    "dead": "removal of the original predicates that are no longer reachable",
    "optimise": "SWI-Prolog's flag optimise around the generated clauses, to compile arithmetic",
}

LARGE = 5_000
"""Goals in a residual, beyond which it gets one round of the cheaper passes."""


def add_versions(residual: Residual, run: Run) -> None:
    for node in run.nodes:
        if node.status == "done":
            results = node.success.results if node.success else ()
            version = Predicate([*node.goal.inputs, *results], node.code, node)
            version.modes = dict.fromkeys(results, FREE)
            residual.predicates[node.name] = version


def add_entry(residual: Residual, head: CallableTerm, goal: Goal, root: Decision) -> Predicate:
    assert root.node is not None
    image = root.node.goal.covers(goal)
    assert image is not None
    call = Struct(root.node.name, tuple(image[var] for var in root.node.goal.inputs))
    entry = Predicate(variables(head), [call], root.node, head)
    residual.add(entry)
    return entry


def assume(residual: Residual, assumptions: Sequence[tuple[Predicate, Term]]) -> None:
    """Has each entry test its assumption, and call a copy of the code where that holds. The mode
    analysis then takes the assumption through the copy."""
    residual.prune()
    versions = {name: p for name, p in residual.predicates.items() if p.head is None}
    twins = {
        name: residual.add(Predicate(p.params, p.body, p.node)) for name, p in versions.items()
    }

    def copied(code: Code) -> Code:
        return map_goals(code, lambda g: Struct(twins[g.name], g.args) if is_call(g) else g)

    for twin in twins.values():
        residual.predicates[twin].body = copied(residual.predicates[twin].body)
    for entry, test in assumptions:
        if test is not TRUE:
            entry.body = [If(code_of(test), copied(entry.body), entry.body)]


def optimize(residual: Residual, passes: Collection[str]) -> None:
    residual.prune()
    compile_called_bodies(residual)
    if residual.wakeups:  # Every other pass rearranges unifications.
        passes = {"inline", "raf", "far", "merge", "index"}.intersection(passes)
    if "simplify" in passes:
        fuse_equations(residual)
    else:
        keep_last_calls(residual)
    large = sum(size_of(predicate.body) for predicate in residual.predicates.values()) > LARGE
    threading = [Threading] if "inline" in passes and not large else []

    # Choices keep their own predicates until they have been shaped, which copies their branches.
    if "inline" in passes and not large:
        _tidy(residual, passes, branching=False)
        tabulate(residual)
    if "switch" in passes and not large:
        _tidy(residual, passes, Switching, *threading, branching=False)
    _tidy(residual, passes)
    pass_constants(residual)
    if "merge" in passes:
        merge_equal(residual)
    if "index" in passes:
        if "simplify" in passes and not large:
            ModeAnalysis(residual)
        index_first(residual)
    if "simplify" in passes:
        arithmetic = [Arithmetic] if "arithmetic" in passes and not large else []
        simplify(residual, *threading, Hoisting, *arithmetic)
        fuse_equations(residual)
    if "far" in passes:
        filter_from_heads(residual)
    if "merge" in passes:
        merge_equal(residual)
    if "simplify" in passes and any(is_chain(p.body) for p in residual.predicates.values()):
        ModeAnalysis(residual)  # Its rules rest on the modes, which merging has changed.
    _absorb_entries(residual)


def _tidy(
    residual: Residual, passes: Collection[str], *walkers: type[Walker], branching: bool = True
) -> None:
    if "raf" in passes:
        filter_from_callers(residual)
    if "inline" in passes:
        remove_cuts(residual)
        inline(residual, branching)
    if "simplify" in passes or walkers:
        simplify(residual, *walkers)
    if "far" in passes:
        filter_from_heads(residual)


def _absorb_entries(residual: Residual) -> None:
    """An entry that takes every call, and only passes it on, is the version itself."""
    for name, entry in [(n, p) for n, p in residual.predicates.items() if p.head is not None]:
        call = entry.body[0] if len(entry.body) == 1 else None
        if not entry.guarded and type(call) is Struct and is_call(call):
            version = residual.predicates[call.name]
            plain = version.head is None and not is_chain(version.body)
            if plain and list(call.args) == entry.params:
                assert entry.head is not None
                version.head = (
                    Struct(entry.head.name, tuple(version.params)) if version.params else entry.head
                )
                del residual.predicates[name]
    residual.prune()
