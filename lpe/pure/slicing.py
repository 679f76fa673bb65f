"""Slicing (Leuschel and Vidal, 2005): the source, without the clauses that the goals cannot use.

A clause stays if it is on a branch whose resultant can take part in an answer, or if it has shown
a negation to be false. A directive that runs the program, such as `:- initialization(main)`, goes.
"""

from __future__ import annotations

from lpe.engine.record import Step
from lpe.program.clauses import Clause, Directive
from lpe.program.loading import write_program
from lpe.program.loading.writing import Item
from lpe.program.program import Program
from lpe.pure.clauses import reachable
from lpe.pure.deduction import Deduction
from lpe.pure.renaming import Renamed
from lpe.pure.specific import most_specific
from lpe.terms import FAIL, CallableTerm, Struct, indicator, most_general, subterms


def sliced(deduction: Deduction) -> str:
    database = deduction.context.database
    program, used = database.program, _used(deduction)
    kept = [
        clause
        for key, clauses in program.predicates.items()
        for clause, linked in zip(clauses, database.linked(key) or clauses, strict=True)
        if linked in used
    ]
    # A predicate that is still called must stay defined, or its failure would become an error.
    goals = [root.goal.term for root in deduction.run.roots]
    data = [arg for clause in kept for arg in clause.head.args]  # It may be called, by call/N.
    parts = subterms(Struct("", (*goals, *data, *(clause.body for clause in kept))))
    called = {part.name for part in parts if isinstance(part, CallableTerm)}
    done, stays = {indicator(clause.head) for clause in kept}, set(kept)
    items: list[Item] = []
    for item in program.items:
        if isinstance(item, Directive) and _runs_the_program(item, program):
            continue
        if not isinstance(item, Clause) or item in stays:
            items.append(item)
        elif (key := indicator(item.head)) not in done and (
            key[0] in called or key in program.exports
        ):
            done.add(key)
            head = most_general(key)
            items.append(Clause(head, FAIL, position=item.position))
    return write_program(items, program, program.folder)


def _runs_the_program(directive: Directive, program: Program) -> bool:
    goals = (part for part in subterms(directive.term) if isinstance(part, CallableTerm))
    return directive.runs and any(indicator(goal) in program.predicates for goal in goals)


def _used(deduction: Deduction) -> set[Clause]:
    renamed, database = Renamed(deduction), deduction.context.database
    program = reachable(most_specific(renamed.program, deduction.logic))
    parents: dict[Step, Step | None] = {
        step: parent
        for node in renamed.nodes.values()
        if node.tree
        for step, parent, _ in node.tree.walk()
    }
    used = {rule.clause for rule in deduction.logic.refuting}
    steps = [step for own in program.values() for each in own for step in each.steps]
    for step in steps:
        used |= {step.rule.clause} if step.rule else set()
        steps += filter(None, [parents.pop(step, None)])
    copied = (renamed.copies[name] for name in program if name in renamed.copies)
    return used.union(*(database.clauses(key) or () for key in copied))
