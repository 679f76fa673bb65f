"""Cuts a very long choice into pieces, each a predicate that ends by calling the next.

    p(X) :- ( X < 1 -> a ; ... ; X < 64 -> b ; p_more1(X) ).
    p_more1(X) :- ( X < 65 -> c ; ... ).

A choice becomes nested code, and most walks over that take time in the square of its depth. Pieces
keep the work in step with the length, for one call in each piece.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from lpe.program.clauses import Clause
from lpe.program.control import as_body, has_cut, is_control
from lpe.syntax.reserved import derived_name
from lpe.syntax.singletons import occurrences
from lpe.terms import (
    CUT,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    most_general,
    struct,
    variant_key,
)

LONGEST, PIECE = 200, 64
"""The alternatives beyond which a choice is cut, and those in each piece."""
MOST_SHARED = 200
"""The variables that a piece may share with the rest of its clause."""


class Pieces:
    """`first` stands in for the predicate's clauses. `more` has those of each new predicate."""

    def __init__(self, key: Indicator, clauses: list[Clause]) -> None:
        self._key = key
        self._names = 0
        self.more: list[list[Clause]] = []
        self.first = [self._clause(clause, clause is clauses[-1]) for clause in clauses]
        if len(clauses) > LONGEST and _are_tried_in_turn(clauses):
            self._cut_clauses()

    def _name(self) -> str:
        self._names += 1
        return derived_name(self._key, f"more{self._names}")

    def _cut_clauses(self) -> None:
        """A cut prunes only later clauses, so it means the same in a piece."""
        ends = range(len(self.first), 0, -PIECE)  # The last piece is whole, for the last's index.
        groups = [self.first[max(0, end - PIECE) : end] for end in reversed(ends)]
        names = [self._key[0], *(self._name() for _ in groups[1:])]
        args, pieces = most_general(self._key).args, []
        for at, (name, group) in enumerate(zip(names, groups, strict=True)):
            own = [replace(c, head=struct(name, *c.head.args)) if at else c for c in group]
            for following in names[at + 1 : at + 2]:
                own.append(Clause(struct(name, *args), struct(following, *args)))
            pieces.append(own)
        self.first = pieces[0]
        self.more += pieces[1:]

    def _clause(self, clause: Clause, is_last: bool) -> Clause:
        if clause.body.size < 2 * LONGEST:
            return clause
        count, goals = len(self.more), conjuncts(as_body(clause.body))
        uses = Counter(occurrences(clause.term))
        # With no choice open to its left, a cut prunes only the alternatives after its own.
        alone = [is_last, *(goal is CUT for goal in goals)]
        body = conjoin(self._goal(goal, uses, alone[at]) for at, goal in enumerate(goals))
        return clause if len(self.more) == count else replace(clause, body=body)

    def _goal(self, goal: Term, uses: Counter[Var], may_cut: bool = False) -> Term:
        if type(goal) is not Struct or not is_control(goal) or goal.size < 2 * LONGEST:
            return goal
        if goal.name == ",":
            return conjoin(self._goal(each, uses) for each in conjuncts(goal))
        if goal.name != ";":
            return Struct(goal.name, tuple(self._goal(arg, uses) for arg in goal.args))
        links = list[Term]()
        last: Term = goal
        while (sides := arguments(last, ";", 2)) is not None:
            links.append(sides[0])
            last = sides[1]
        links = [self._goal(each, uses) for each in (*links, last)]
        if len(links) <= LONGEST or (not may_cut and has_cut(goal)):
            return _either(links)
        shared = [var for var, count in Counter(occurrences(goal)).items() if count < uses[var]]
        while len(links) > PIECE + 1 and len(shared) <= MOST_SHARED:
            call = struct(self._name(), *shared)
            self.more.append([Clause(call, _either(links[-PIECE:]))])
            links[-PIECE:] = [call]
        return _either(links)


def _either(links: list[Term]) -> Term:
    choice = links[-1]
    for link in reversed(links[:-1]):
        choice = Struct(";", (link, choice))
    return choice


def _are_tried_in_turn(clauses: list[Clause]) -> bool:
    """Whether no index could tell them apart. SWI-Prolog's also see an equation after the head."""

    def keys(head: CallableTerm) -> list[object]:
        return [None if type(arg) is Var else variant_key(arg) for arg in head.args]

    *others, last = (keys(clause.head) for clause in clauses)
    if any(each != others[0] for each in others):
        return False
    if any(usual and key not in (None, usual) for key, usual in zip(last, others[0], strict=True)):
        return False
    firsts = (goal for clause in clauses[:-1] for goal in conjuncts(clause.body)[:1])
    return all(c.guard is None for c in clauses) and not any(arguments(g, "=", 2) for g in firsts)
