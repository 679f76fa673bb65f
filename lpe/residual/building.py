"""From the record of a run to residual predicates."""

from __future__ import annotations

from collections.abc import Sequence

from lpe.engine.code import Code, If, code_of
from lpe.engine.goals import Goal
from lpe.engine.record import Decision, Run
from lpe.residual.known import FREE
from lpe.residual.predicates import Predicate, Residual, is_call, map_goals
from lpe.terms import TRUE, CallableTerm, Struct, Term, variables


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

    for name, twin in twins.items():
        residual.predicates[twin].modes = dict(versions[name].modes)
        residual.predicates[twin].body = copied(residual.predicates[twin].body)
    for entry, test in assumptions:
        if test is not TRUE:
            entry.body = [If(code_of(test), copied(entry.body), entry.body)]
