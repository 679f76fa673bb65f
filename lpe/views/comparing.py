"""The first decision at which two runs part."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from lpe.engine.record import Decision, Node, Step, literals_of
from lpe.online import Outcome
from lpe.terms import Struct, Term, variant_key
from lpe.views.diagram import plain
from lpe.views.global_tree import chain, decision_at
from lpe.views.terms import Printer

MOST_INNER = 2
"""Goals inside one literal: `catch/3` has two."""


class Turn(NamedTuple):
    """What a run did at one point. `step` is in the local tree of `node`; a decision on one of the
    user's goals has neither. Two choices are the same if their `key` is."""

    key: Hashable
    node: Node | None
    step: Step | None
    decision: Decision | None = None
    later: Sequence[Decision] = ()


class Parting(NamedTuple):
    """`goal` is what both runs had before them, and `actions` says what each did with it.
    `agreed` counts the decisions before that, local and global."""

    goal: str
    actions: tuple[str, str]
    agreed: int
    choices: tuple[Turn, Turn]

    def __str__(self) -> str:
        return f"At {self.goal}, the first {self.actions[0]}. The second {self.actions[1]}."


def first_parting(first: Outcome, second: Outcome) -> Parting | None:
    """Walks both runs depth first, as the driver works. None if they built the same trees."""
    roots = zip(first.run.roots, second.run.roots, strict=True)
    stack = [(_decided(a, None, None), _decided(b, None, None)) for a, b in roots][::-1]
    seen: set[tuple[Node, Node]] = set()
    agreed = 0
    while stack:
        a, b = stack.pop()
        if a.key != b.key:
            actions = _action(a, first), _action(b, second)
            return Parting(_written(_goal(a), first), actions, agreed, (a, b))
        agreed += 1
        for x, y in reversed(list(zip_longest(_next(a), _next(b)))):
            if x is None or y is None:  # Only one run knows that a call never succeeds.
                continue
            if x.node and y.node and x.decision is None and x.step is x.node.tree:
                if (x.node, y.node) in seen:
                    continue
                seen.add((x.node, y.node))
            stack.append((x, y))
    return None


def _decided(last: Decision, node: Node | None, step: Step | None) -> Turn:
    """The first decision on a goal. A rollback is met at the descendant that caused it."""
    return _chained([d for d in chain(last) if d.kind != "rollback" or d is last], node, step)


def _chained(decisions: list[Decision], node: Node | None, step: Step | None) -> Turn:
    each, *later = decisions
    # Whether a goal's node is new depends only on what else has been tried.
    kind = "fold" if each.kind == "unfold" else each.kind
    covering = each.general or (each.node and each.node.goal)
    key = kind, variant_key(each.goal.term), covering and variant_key(covering.term)
    return Turn(key, node, step, each, later)


def _stepped(node: Node, step: Step) -> Turn:
    edges = [child.rule.number if child.rule else child.label for child in step.children]
    key = "stop" if decision_at(node, step) else (step.action, step.selected, *edges)
    return Turn(key, node, step)


def _next(choice: Turn) -> list[Turn | None]:
    """What follows, in places that correspond in two runs that agree on this choice."""
    node, step, decision = choice.node, choice.step, choice.decision
    if decision is not None:
        callee = decision.node if decision.kind != "rollback" else None
        return [
            _stepped(callee, callee.tree) if callee and callee.tree else None,
            _chained(list(choice.later), node, step) if choice.later else None,
        ]
    assert node is not None and step is not None
    if (last := decision_at(node, step)) is not None:
        return [_decided(last, node, step), *(_stepped(node, each) for each in step.children)]
    inner = [_stepped(node, each) for each in step.inner]
    gaps = [None] * (MOST_INNER - len(inner))
    return [*inner, *gaps, *(_stepped(node, each) for each in step.children)]


def _goal(choice: Turn) -> tuple[Term, ...]:
    if choice.decision is not None:
        return choice.decision.goal.atoms
    assert choice.node and choice.node.tree and choice.step
    resolve = next(now for step, _, now in choice.node.tree.walk() if step is choice.step)
    return tuple(resolve(each.term) for each in islice(literals_of(choice.step.resolvent), 1))


def _written(atoms: tuple[Term, ...], outcome: Outcome) -> str:
    printer = Printer(outcome.program.syntax)
    return plain(printer.conjunction(printer.arguments(printer.part(Struct("", atoms))), 90))


def _action(choice: Turn, outcome: Outcome) -> str:
    decision, step = choice.decision, choice.step
    if decision is not None:
        because = f", because {decision.alarm.reason}" if decision.alarm else ""
        goal = _written(decision.goal.atoms, outcome)
        if decision.general is not None:
            verb = (
                "rolls back an ancestor to" if decision.kind == "rollback" else "generalises it to"
            )
            return f"{verb} {_written(decision.general.atoms, outcome)}{because}"
        if decision.node is None:
            return f"leaves it to the original program{because}"
        if decision.kind == "fold":
            return f"folds it into {_written(decision.node.atoms, outcome)}"
        return f"makes a new node for {goal}"
    assert step is not None
    if step.alarm is not None:
        return f"stops, because {step.alarm.reason}"
    if step.action != "unfold":
        words = {"evaluate": "solves it now", "keep": "leaves it to run time"}
        return words.get(step.action, "finds that it fails")
    if step.selected:
        return "passes over it, to unfold a literal on its right"
    if step.children[0].label == "answer":
        return "solves it by search"
    ways = [f"clause {child.rule.number}" if child.rule else child.label for child in step.children]
    return f"unfolds it ({', '.join(ways[:6])}{', …' * (len(ways) > 6)})"
