"""One line on why a run went as it did, for the feedback to a strategy's author."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from lpe.engine.goals import Goal
from lpe.engine.record import Node, Run, Step, literals_of
from lpe.online import Outcome
from lpe.program.control import is_control
from lpe.syntax.reserved import RESERVED
from lpe.terms import Atom, Struct, Term

MANY_VERSIONS = 20


def account(outcome: Outcome) -> str:
    """Where the budget went; or else where a goal was given up, or a whistle blew, most."""
    run = outcome.run
    if run.exhausted:
        return f"the budget of {run.exhausted} ran out{_culprit(run)}"
    if outcome.kept:
        return f"kept the original: {outcome.kept}"
    # A goal that is closed costs most, and there the generaliser had the last word.
    closed = [decision for decision in run.decisions if decision.kind == "close"]
    alarms = Counter(
        f"{'gave up' if closed else 'generalised'} {_goal(d.goal, d.parent)}: {d.alarm.reason}"
        for d in closed or run.decisions
        if d.alarm and d.kind != "unfold"
    ) or Counter(
        f"stopped unfolding at {_selected(step)}: {step.alarm.reason}"
        for step in _steps(run)
        if step.alarm and step.resolvent
    )
    return alarms.most_common(1)[0][0] if alarms else ""


def _culprit(run: Run) -> str:
    for goal, count in Counter(_goal(n.goal, n.parent) for n in run.nodes).most_common(1):
        if count >= MANY_VERSIONS:
            ignored = sum(
                d.kind == "unfold" and bool(d.alarm) and not d.source for d in run.decisions
            )
            blame = "; the whistle blew, but the generaliser gave the goals back"
            return f", with {count:,} versions of {goal}{blame * (2 * ignored > count)}"
    unfolded = Counter(
        _selected(step) for step in _steps(run) if step.action == "unfold" and step.resolvent
    )
    return "".join(f", mostly in unfolding {goal}" for goal, _ in unfolded.most_common(1))


def _steps(run: Run) -> Iterator[Step]:
    stack = [node.tree for node in reversed(run.nodes) if node.tree]
    while stack:
        step = stack.pop()
        yield step
        stack += [*step.children, *step.inner]


def _selected(step: Step) -> str:
    """The selected literal's predicate; for a control construct, that of the clause it is in."""
    literal = next(islice(literals_of(step.resolvent), step.selected, None))
    while is_control(literal.term) and literal.parent:
        literal = literal.parent.literal
    return _names([literal.term]) or "a branch"


def _goal(goal: Goal, parent: Node | None) -> str:
    while not (names := _names(goal.atoms)) and parent:
        goal, parent = parent.goal, parent.parent
    return names or "the goal"


def _names(atoms: Sequence[Term]) -> str:
    calls = [a for a in atoms if isinstance(a, Atom | Struct) and not is_control(a)]
    # A library's predicate goes by the name that the user knows.
    names = [
        f"{a.name.rpartition('$')[2] if a.name.startswith(RESERVED) else a.name}/{len(a.args)}"
        for a in calls[:3]
    ]
    return " & ".join(names + ["..."] * (len(calls) > 3))
