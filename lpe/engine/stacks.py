"""Splits a stack that would grow without end into one call for each cell (after Turchin).

    solve([A, B|Gs], S0, S)        solve_top([A], S0, _, S1), solve([B|Gs], S1, S)

`solve_top` has the rules of `solve`, but where its stack is empty it gives the other arguments
back. The last cell stays with the last call. A stack that stays bounded gives better code whole, so
a stack is split only after a generalisation has lost some of it, and the run then starts again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from lpe.engine.record import Decision
from lpe.engine.store import Store
from lpe.program.analysis.stacks import Stack, find_stack
from lpe.program.clauses import Clause
from lpe.program.control import map_subgoals, subgoals
from lpe.program.database import Database
from lpe.syntax.reserved import derived_name
from lpe.syntax.singletons import occurrences
from lpe.terms import (
    CONS,
    CUT,
    NIL,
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
    list_items,
    make_list,
    match,
    most_general,
    struct,
    symbol,
    variables,
)

_POPPED = Atom("popped")
"""The last result of a `_top` predicate that may halt. If it has, that stays unbound."""


class StackGrows(Exception):
    """One more stack is to be split, from the start of the run."""


class Stacks:
    """The stacks of one program that are split. It lasts from one attempt to the next."""

    def __init__(self, database: Database, wakeups: bool = False) -> None:
        self.database, self.wakeups = database, wakeups
        self.split: dict[Indicator, Splitting] = {}
        self._found: dict[Indicator, list[Stack]] = {}

    def watch(self, decision: Decision) -> None:
        """Raises `StackGrows` if the generalisation loses static cells of a stack."""
        for key, place in _lost_lists(decision):
            for stack in chain.from_iterable(map(self._popped_by, self.database.unfolded())):
                concerned = stack.places.get(key) == place or key in stack.helpers
                if concerned and self.split.keys().isdisjoint(stack.places):
                    splitting = Splitting(stack, self.database)
                    self.split |= dict.fromkeys(splitting.originals, splitting)
                    raise StackGrows

    def reach(self, atoms: Sequence[Term], store: Store) -> int:
        """The literals to take as one goal, or a residual call would hide what it pushes:

        rule(above(X, Y), Body), append(Body, [], Next), solve(Next)
        """
        first, *later = atoms or [TRUE]
        if not isinstance(first, CallableTerm) or all(_is_bare(a, store) for a in first.args):
            return 1
        for count, atom in enumerate(later, 2):
            assert isinstance(atom, CallableTerm)
            for place in self._places(indicator(atom)):
                tail = list_items(store.resolve(atom.args[place]))[1]
                if type(tail) is Var and store.is_fresh(tail):
                    return count
        return 1

    def _places(self, key: Indicator) -> list[int]:
        if (splitting := self.split.get(key)) is not None:
            return [splitting.stack.places[splitting.originals[key]]]
        return [stack.places[key] for stack in self._popped_by(key)]

    def _popped_by(self, key: Indicator) -> list[Stack]:
        if key not in self._found:
            places = range(key[1]) if self.database.is_users(key) else ()
            found = (find_stack(self.database, key, place) for place in places)
            # The test for a cue is one more unification, which would wake a suspended goal.
            self._found[key] = [each for each in found if each and not (each.cue and self.wakeups)]
        return self._found[key]


def _is_bare(term: Term, store: Store) -> bool:
    """Whether it is a variable, or a list of nothing else."""
    items, tail = list_items(store.resolve(term))
    return (tail is NIL or type(tail) is Var) and all(type(item) is Var for item in items)


def _lost_lists(decision: Decision) -> Iterator[tuple[Indicator, int]]:
    """The arguments that were lists with something static in them, and now have an open end."""
    assert decision.general is not None
    general = decision.general
    image = match(general.term, decision.goal.term) or {}
    for atom in chain.from_iterable(map(subgoals, general.atoms)):
        if type(atom) is not Struct:
            continue
        for place, arg in enumerate(atom.args):
            lost = (image[var] for var in variables(list_items(arg)[1]))
            if any(type(item) is not Var for term in lost for item in list_items(term)[0]):
                yield indicator(atom), place


class Splitting:
    """Defines the `_top` predicates of one stack, and rewrites its calls."""

    def __init__(self, stack: Stack, database: Database) -> None:
        self.stack = stack
        popper, place = stack.popper, stack.places[stack.popper]
        others = [at for at in range(popper[1]) if at != place]
        self._passed = {at: found for at in others if (found := _passed_on(stack, at))}
        """The popper's arguments that never change, and their places in each predicate."""
        self._idle = [places for places in self._passed.values() if _is_idle(stack, places)]
        self._changing = [at for at in others if at not in self._passed]
        self._tops = {key: derived_name(key, "top") for key in stack.places}
        self.originals = {key: key for key in stack.places}
        for key, clauses in self._clauses().items():
            if key == popper:
                self.originals[database.derive(_with_rules_apart(clauses, database), clauses)] = key
            else:
                self.originals[database.derive(clauses)] = key

    def _clauses(self) -> dict[Indicator, list[Clause]]:
        stack = self.stack
        results = [Var("End") for _ in range(len(self._changing) + stack.halts)]
        clauses: dict[Indicator, list[Clause]] = {key: [] for key in stack.places}
        halting = self._halting(results)
        for rule, calls in stack.steps:

            def renamed(goal: Term, calls: list[Struct] = calls) -> Term:
                last = next((call for call in calls if call is goal), None)
                return goal if last is None else self._top(last, results)

            body = _with_halts(rule.body, calls, halting) if halting is not TRUE else rule.body
            head, body = self._top(rule.head, results), map_subgoals(body, renamed)
            clauses[indicator(rule.head)].append(Clause(head, body, None, rule.clause.position))
        place, args = stack.places[stack.popper], [*most_general(stack.popper).args]
        args[place] = NIL
        ends = [args[at] for at in self._changing] + [_POPPED] * stack.halts
        head = self._top(Struct(stack.popper[0], tuple(args)), ends)
        takes_empty = any(type(each.head.args[place]) is Var for each in clauses[stack.popper])
        ending: Term = CUT if takes_empty else TRUE
        if stack.cue is not None:
            at, cue = stack.cue
            ending = conjoin([struct("\\+", struct("\\=", args[at], _shell(cue))), ending])
        clauses[stack.popper].insert(0, Clause(head, ending))
        return clauses

    def _halting(self, results: Sequence[Term]) -> Term:
        """Nothing reads the results after a halt, but if they lacked the cue so would their msg."""
        cue = self.stack.cue
        if not (results and self.stack.halts and cue and cue[0] in self._changing):
            return TRUE
        return struct("=", results[self._changing.index(cue[0])], _shell(cue[1]))

    def _top(self, goal: CallableTerm, results: list[Var] | list[Term]) -> Struct:
        return Struct(self._tops[indicator(goal)], (*goal.args, *results))

    def body_for(self, goal: CallableTerm, store: Store) -> Term | None:
        """The two calls that the goal comes to, if there is more on its stack than the top."""
        stack, key = self.stack, self.originals[indicator(goal)]
        args, outer = [*goal.args[: key[1]]], goal.args[key[1] :]
        cell = arguments(store.deref(args[stack.places[key]]), CONS, 2)
        pops = key == stack.popper
        if pops and stack.cue is not None:
            pops = symbol(store.deref(args[stack.cue[0]])) in (None, symbol(stack.cue[1]))
        if cell is None or (pops and store.deref(cell[1]) is NIL):
            return None
        if pops and key != indicator(goal) and type(store.deref(cell[1])) is Var:
            return None  # `top([A|B]) :- top([A]), top(B)` could fold onto itself, with no step.
        top, below = (cell[:1], cell[1]) if pops else ((), Struct(CONS, cell))
        results = {at: Var("Next") for at in self._changing}
        known = {at: args[places[key]] for at, places in self._passed.items()} | results
        later = tuple(known.get(at, below) for at in range(stack.popper[1]))
        args[stack.places[key]] = make_list(top)
        for places in self._idle:
            args[places[key]] = NIL
        name = stack.popper[0] if key == indicator(goal) else self._tops[stack.popper]
        how = [Var("How")] * stack.halts
        rest: Term = Struct(name, later + outer)
        first = Struct(self._tops[key], (*args, *results.values(), *how))
        if how:
            rest = struct(
                ";", struct("->", struct("==", *how, _POPPED), rest), self._halting(outer)
            )
        return Struct(",", (first, rest))


def _shell(cue: Term) -> Term:
    return most_general(indicator(cue)) if type(cue) is Struct else cue


def _with_halts(body: Term, calls: list[Struct], halting: Term) -> Term:
    """With that goal ahead of each last goal that is none of the `calls`."""
    *goals, last = conjuncts(body) or [TRUE]
    if type(last) is Struct and symbol(last) in ((";", 2), ("->", 2), ("*->", 2)):
        left, right = last.args
        left = _with_halts(left, calls, halting) if last.name == ";" else left
        last = Struct(last.name, (left, _with_halts(right, calls, halting)))
    elif not any(call is last for call in calls):
        goals.append(halting)
    # `( true, ( C -> T ) ; E )` must not become an if-then-else.
    return Struct(",", (conjoin(goals), last)) if goals or symbol(body) == (",", 2) else last


def _with_rules_apart(clauses: list[Clause], database: Database) -> list[Clause]:
    """The popper as a residual has it. The first clause, for the empty stack, has variables for
    its other arguments. Beside it, SWI-Prolog would not index `down(z)` and `down(s(V))`."""
    empty, *rules = clauses
    key = indicator(empty.head)
    name, head = derived_name(key, "rules"), most_general(key)
    database.derive([Clause(Struct(name, c.head.args), c.body, None, c.position) for c in rules])
    ending = conjoin([goal for goal in conjuncts(empty.body) if goal is not CUT] + [CUT])
    return [Clause(empty.head, ending), Clause(head, Struct(name, head.args))]


def _passed_on(stack: Stack, place: int) -> dict[Indicator, int] | None:
    """Where each predicate has that argument of the popper, if they all pass it on as it is."""
    places = {stack.popper: place}
    for rule, calls in stack.steps:
        var = rule.head.args[places[indicator(rule.head)]]
        for call in calls:
            if type(var) is not Var or var not in call.args:
                return None
            if call.args[places.setdefault(indicator(call), call.args.index(var))] is not var:
                return None
    return places


def _is_idle(stack: Stack, places: dict[Indicator, int]) -> bool:
    """Whether it is only passed on, as a final result is."""
    if stack.cue is not None and stack.cue[0] == places[stack.popper]:
        return False
    for rule, calls in stack.steps:
        var = rule.head.args[places[indicator(rule.head)]]
        uses = sum(each is var for each in chain(occurrences(rule.head), occurrences(rule.body)))
        if uses != 1 + len(calls):
            return False
    return True
