"""Says, in the program's terms, where static data was lost and why."""

from __future__ import annotations

from collections.abc import Iterator

from lpe.engine.record import Decision, Node, versions_called
from lpe.engine.recursion import deep_recursion
from lpe.online import Outcome
from lpe.program.program import Program
from lpe.residual.comments import shown, shown_key
from lpe.syntax import shortened
from lpe.terms import Number, Struct, Term, Var, conjoin, match, symbol
from lpe.views.notes import remarks
from lpe.views.stops import place, stops


def explain(outcome: Outcome) -> str:
    if outcome.kept:
        return "\n".join([f"Nothing was specialised: {outcome.kept}.", *remarks(outcome), ""])
    live = versions_called(root.node for root in outcome.run.roots)
    with deep_recursion():
        found = list(_generalizations(outcome, live))
        stopped = [note for node in live for note in stops(outcome, node)]
    # A counter has to be generalised, so those come last.
    notes = [*remarks(outcome), *(note for note, counter in found if not counter), *stopped]
    notes += [note for note, counter in found if counter]
    if outcome.run.exhausted:
        notes.append(
            f"The budget of {outcome.run.exhausted} ran out. The goals that were still open call "
            f"the original program.\n  would help:  --budget {outcome.run.exhausted}="
            f"{5 * getattr(outcome.budget, outcome.run.exhausted)}"
        )
    elif outcome.run.sparing:
        notes.append(
            "The budget of steps ran low, so the last goals were specialised more coarsely.\n"
            f"  would help:  --budget steps={5 * outcome.budget.steps}"
        )
    notes = [*(notes or ["No static data was lost."]), *_split_stacks(outcome)]
    return "\n\n".join(dict.fromkeys(notes)) + "\n"


def _split_stacks(outcome: Outcome) -> Iterator[str]:
    for splitting in outcome.stacks.split.values() if outcome.stacks else ():
        key, places = splitting.stack.popper, splitting.stack.places
        yield (
            f"Argument {places[key] + 1} of {shown_key(key)} is a stack that would grow, so each "
            "of its cells has become a call."
        )


def _generalizations(outcome: Outcome, live: list[Node]) -> Iterator[tuple[str, bool]]:
    """Each note, and whether only numbers were lost."""
    program = outcome.program
    used = {node.goal.key for node in live}
    reported = set()
    for decision in outcome.run.decisions:
        general, alarm = decision.general, decision.alarm
        if alarm is None or general is None or general.key not in used or general.key in reported:
            continue
        reported.add(general.key)
        if not (lost := _lost(decision)):
            continue
        rows = {
            "goal:": decision.goal.term,
            "ancestor:": alarm.ancestor.term if alarm.ancestor else None,
            "generalised:": general.term,
        }
        where = place(decision.goal.sites, decision.parent)
        lines = [f"{where}a goal was generalised, because {alarm.reason}."]
        for label, term in rows.items():
            if term is not None:
                lines.append(f"  {label:13}{_goal(term, general.term, program)}")
        values = ", ".join(dict.fromkeys(shown(value, program, 12) for value in lost))
        lines.append(f"  {'lost:':13}{values}")
        yield "\n".join(lines), all(isinstance(value, Number) for value in lost)


def _lost(decision: Decision) -> list[Term]:
    assert decision.general is not None
    goals = [decision.goal, *([decision.node.goal] if decision.node else [])]
    images = [match(decision.general.term, goal.term) or {} for goal in goals]
    return [value for image in images for value in image.values() if type(value) is not Var]


def _goal(goal: Struct, general: Struct, program: Program) -> str:
    atoms = map(_without_common_data, goal.args, general.args)
    return shown(conjoin(atoms), program, 120)


def _without_common_data(term: Term, general: Term) -> Term:
    """Large static parts that the generalisation keeps would only hide the ones that it loses."""
    if general.ground and general.size > 8:
        return shortened(term, 4)
    if type(term) is Struct and type(general) is Struct and symbol(term) == symbol(general):
        return Struct(term.name, tuple(map(_without_common_data, term.args, general.args)))
    return term
