"""Makes run-time values of the terms that may be changed in place, and leaves the rest static.

The engine copies terms, shares them and remembers what they hold, so it must never see inside a
mutable one. A goal that would show it is *hidden*: it gets a name that means nothing to the engine,
and is written as it was.

    p(Ops) :- run(Ops, count(0)).      becomes      p(Ops) :- hidden(C = count(0)), run(Ops, C).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lpe.program.builtins.blind import hidden_goals, is_blind
from lpe.program.calls import goals_of, modes_in
from lpe.program.clauses import Clause
from lpe.program.control import map_subgoals, split_at_cut, subgoals
from lpe.program.database import Database
from lpe.program.flow import Flow, data_of
from lpe.program.hazards import Hazards
from lpe.program.lending import Lending
from lpe.program.lists import item_and_list, walk_of
from lpe.syntax.reserved import RESERVED, as_it_is, is_hidden
from lpe.syntax.singletons import occurrences
from lpe.terms import (
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    struct,
    symbol,
    unifiable,
)

FEW = 8
"""The clauses that may be tried in turn, where the original had an index."""

Careful = dict[Indicator, list[Clause] | None]


def careful_database(lending: Lending, goals: Sequence[Term], hazards: Hazards) -> Database | None:
    """None if a part of a goal itself may be changed."""
    changed = Flow(lending.flow.database, goals, hazards.opened) if hazards.mutation else None
    flow = lending.mark(hazards.lent, changed)
    for goal in goals:
        whole = Clause(Atom("goal"), goal)
        repeated = [var for var, count in Counter(occurrences(goal)).items() if count > 1]
        if _Hider(flow, whole).clause([whole]) is not whole or any(map(flow.is_involved, repeated)):
            return None
    database = Database(flow.database.program, hiding(flow))
    database.hidden = hidden_goals(flow.mutable_forms())
    return database


def hiding(flow: Flow) -> Careful:
    """The clauses of each predicate that has a goal to hide. A fold has one: at the end of the
    list it unifies its accumulator with its result."""
    careful: Careful = {}
    for key in flow.parameters:
        clauses = flow.clauses(key)
        hidden = [_Hider(flow, clause).clause(clauses) for clause in clauses]
        if hidden != clauses:
            careful[key] = None if None in hidden else [clause for clause in hidden if clause]
    for key in (RESERVED + "foldl", 4), (RESERVED + "foldl", 5), (RESERVED + "foldl", 6):
        end, turn = flow.clauses(key)
        last = as_it_is(Struct("=", (end.head.args[-1], result := Var("Acc"))))
        careful[key] = [Clause(struct(key[0], *end.head.args[:-1], result), last), turn]
    return careful


class _Hider:
    def __init__(self, flow: Flow, clause: Clause) -> None:
        self.flow = flow
        self.original = clause
        self.seen: set[Var] = set()

    def clause(self, siblings: Sequence[Clause]) -> Clause | None:
        """None if it would lose a pattern that indexing or matching needs."""
        clause, equations = self.original, list[Term]()
        args = [self.extract(arg, equations, linear=True) for arg in clause.head.args]
        patterns = any(type(each.args[1]) is Struct for each in equations if type(each) is Struct)
        head = struct(clause.head.name, *args)
        if equations and clause.guard is not None:
            return None
        if patterns and not _keeps_its_index(clause, head, siblings):
            return None
        guard = clause.guard and self.body(clause.guard)
        body = self.body(clause.body)
        if not equations and body is clause.body and guard is clause.guard:
            return clause
        if _is_told_by_an_equation(clause, siblings) and is_hidden(conjuncts(body)[0]):
            return None
        return replace(clause, head=head, guard=guard, body=conjoin([*equations, body]))

    def body(self, body: Term) -> Term:
        changes = [(goal, self.goal(goal)) for goal in subgoals(body)]
        if all(new is old for old, new in changes):
            return body
        changed = iter(changes)
        return map_subgoals(body, lambda _: next(changed)[1])

    def goal(self, goal: Term) -> Term:
        flow, database = self.flow, self.flow.database
        if not isinstance(goal, CallableTerm) or goal is TRUE:
            self.seen.update(occurrences(goal))
            return goal
        key = indicator(goal)
        equations: list[Term] = []
        if key in flow.parameters or self.only_looks_up(goal) or self.only_walks(goal):
            args = [self.extract(arg, equations) for arg in goal.args]
            result = conjoin([*equations, struct(goal.name, *args)]) if equations else goal
        elif key == ("=", 2):
            result = self.unification(goal)
        elif is_blind(goal) and database.is_library(key):
            result = goal
        elif any(map(flow.is_involved, data_of(goal, database.modes(goal)))):
            result = as_it_is(goal)
        else:
            result = self.meta_call(goal)
        self.seen.update(occurrences(goal))
        return result

    def unification(self, goal: CallableTerm) -> Term:
        """It may be seen if it only takes a term apart, or only builds one. Else the engine would
        take two equal terms for the same."""
        for side, other in goal.args, goal.args[::-1]:
            if self.only_takes_apart(side, goal):
                equations: list[Term] = []
                built = self.extract(other, equations)
                if not equations:
                    return goal
                if type(side) is Var and side not in self.seen and type(built) is not Var:
                    return conjoin([*equations, Struct("=", (side, built))])
        parts: list[Term] = []
        sides = (a if self.flow.is_mutable(a) else self.extract(a, parts) for a in goal.args)
        hidden = as_it_is(Struct("=", tuple(sides)))
        return conjoin([*parts, hidden])

    def only_looks_up(self, goal: CallableTerm) -> bool:
        """As `memberchk(Name-Cell, Env)` does, if only the cells are changed."""
        pair = item_and_list(goal, self.flow.database)
        if pair is None or self.flow.is_mutable(pair[1]):
            return False
        return self.only_takes_apart(pair[0], goal)

    def only_walks(self, goal: CallableTerm) -> bool:
        """As `maplist(run(Counter), Steps)` does, which leaves the rest to the clauses of run/2."""
        flow, walk = self.flow, walk_of(goal, self.flow.database)
        if walk is None or any(map(flow.is_mutable, (goal.args[0], *walk.lists))):
            return False
        call = flow.database.link(walk.call)
        return isinstance(call, CallableTerm) and indicator(call) in flow.parameters

    def only_takes_apart(self, pattern: Term, goal: Term) -> bool:
        """Whether the pattern has only new variables where it may meet a mutable term."""
        counts, equations = Counter(occurrences(goal)), list[Term]()
        self.extract(pattern, equations)
        return not equations and all(
            (var not in self.seen and counts[var] == 1) or not self.flow.is_involved(var)
            for var in occurrences(pattern)
        )

    def meta_call(self, goal: CallableTerm) -> Term:
        """Goals in it are rewritten in place. If a closure would have to be, all is hidden."""
        modes, args = modes_in(goal, self.flow.database.modes(goal)), list(goal.args)
        for at, mode in enumerate(modes):
            if mode == 0 and type(args[at]) is not Var and not _is_qualified(args[at]):
                args[at] = self.body(args[at])
            elif mode is not None and self.holds_mutable(goal, at):
                return as_it_is(goal)
        same = all(new is old for new, old in zip(args, goal.args, strict=True))
        return goal if same else Struct(goal.name, tuple(args))

    def holds_mutable(self, goal: CallableTerm, at: int) -> bool:
        flow = self.flow
        only = [mode if i == at else None for i, mode in enumerate(flow.database.modes(goal))]
        for inside, _ in goals_of(goal, tuple(only)):
            for call in subgoals(flow.database.link(inside)):
                unfolds = isinstance(call, CallableTerm) and indicator(call) in flow.parameters
                if not unfolds and flow.is_involved(call):
                    return True
                if unfolds and self.goal(call) is not call:
                    return True
        return False

    def extract(self, term: Term, equations: list[Term], linear: bool = False) -> Term:
        """The term with a variable for each mutable part, which a new equation gives. In a `linear`
        one, so is each repetition of a variable that may hold such a part."""
        if not self.flow.is_involved(term):
            self.seen.update(occurrences(term) if linear else ())
            return term
        if type(term) is Struct and not self.flow.is_mutable(term):
            args = [self.extract(arg, equations, linear) for arg in term.args]
            same = all(new is old for new, old in zip(args, term.args, strict=True))
            return term if same else Struct(term.name, tuple(args))
        if type(term) is Var and not (linear and term in self.seen):
            self.seen.update([term] if linear else ())
            return term
        held = Var(term.name if type(term) is Var else "Mutable")
        equations.append(as_it_is(Struct("=", (held, term))))
        self.seen.update(occurrences(term) if linear else ())
        return held


def _keeps_its_index(clause: Clause, head: CallableTerm, siblings: Sequence[Clause]) -> bool:
    """Whether it can do with this `head`, which has lost a pattern. It can if its first argument
    tells it from the others, if it is a row of a table, or if cuts do the work of an index."""
    old, new = clause.head.args[0], head.args[0]
    firsts = [symbol(other.head.args[0]) for other in siblings if other is not clause]
    is_keyed = type(new) is not Var and new is old
    if (is_keyed or len(siblings) <= FEW) and all(split_at_cut(c.body) for c in siblings[:-1]):
        return True
    if not is_keyed:
        return False
    return (clause.body is TRUE and clause.head.ground) or not {symbol(old), None} & {*firsts}


def _is_told_by_an_equation(clause: Clause, siblings: Sequence[Clause]) -> bool:
    """SWI-Prolog indexes `p(S) :- S = count(_), ...` on `count/1`."""
    pair = arguments(next(subgoals(clause.body), TRUE), "=", 2) or ()
    if not any(type(side) is Var and side in clause.head.args for side in pair):
        return False
    return any(other is not clause and unifiable(other.head, clause.head) for other in siblings)


def _is_qualified(term: Term) -> bool:
    return type(term) is Struct and indicator(term) == (":", 2)
