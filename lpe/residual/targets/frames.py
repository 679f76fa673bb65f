"""Lets the branches of a clause use the same variables.

    ( K = a -> p(X), q(X) ; K = b -> r(X1), q(X1) )    ( K = a -> p(X), q(X) ; K = b -> r(X), q(X) )

SWI-Prolog gives each variable a slot in the clause's frame, and a branch ends by initialising the
slots that only the others use. So every call of a long choice would pay for all of its branches.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from lpe.program.clauses import Clause
from lpe.syntax.singletons import occurrences
from lpe.terms import TRUE, Struct, Substitution, Term, Var, arguments, resolve

Slots = dict[str, list[Var]]
"""Variables that occur nowhere else, by name. Those of other names would mislead a reader."""


def with_shared_slots(clause: Clause) -> Clause:
    everywhere = Counter(occurrences(Struct("", (clause.head, clause.guard or TRUE, clause.body))))
    renaming: Substitution = {}

    def sequence(body: Term, outer: Counter[Var]) -> Slots:
        """`outer` gains the occurrences of the variables that are not the body's own."""
        slots: Slots = {}
        found, pending = Counter[Var](), [body]
        for goal in pending:
            if type(goal) is Struct and goal.name in (",", "->", "*->") and len(goal.args) == 2:
                pending += goal.args
            elif arguments(goal, ";", 2):
                for name, taken in choice(goal, found).items():
                    slots.setdefault(name, []).extend(taken)
            else:
                found.update(occurrences(goal))
        for var, count in found.items():
            if count < everywhere[var]:
                outer[var] += count
            elif count > 1:
                slots.setdefault(var.name.rstrip("0123456789"), []).append(var)
        return slots

    def choice(rest: Term, outer: Counter[Var]) -> Slots:
        branches = []
        while sides := arguments(rest, ";", 2):
            branches.append(sides[0])
            rest = sides[1]
        slots: Slots = {}
        for branch in (*branches, rest):
            for name, own in sequence(branch, outer).items():
                taken = slots.setdefault(name, [])
                renaming.update(zip(own, taken, strict=False))
                taken += own[len(taken) :]
        return slots

    sequence(clause.body, Counter())
    return replace(clause, body=resolve(clause.body, renaming)) if renaming else clause
