"""Builds a large static term once, where the original does, and passes it on.

SWI-Prolog builds the terms of a clause anew each time it runs them. With a table written into it,
a loop's `arg(I, t(1, 2, ..., 1024), V)` would cost the whole table at every turn.
"""

from __future__ import annotations

from functools import cache, partial

from lpe.engine.code import Code, If, Instruction, Meta, Or, equation, goals_in
from lpe.engine.identity import LARGE_TERM
from lpe.engine.record import Node, Run
from lpe.residual.large_terms import with_names
from lpe.residual.predicates import (
    Predicate,
    Residual,
    calls_in,
    is_call,
    map_blocks,
    map_goals,
    sides,
)
from lpe.terms import FAIL, Struct, Term, Var, substitute, variables

MOST_LIFTED = 32
"""New parameters for one predicate."""


def lift_constants(residual: Residual) -> None:
    goals = (goal for each in residual.predicates.values() for goal in goals_in(each.body))
    if all(arg.size < LARGE_TERM for goal in goals for arg in goal.args):
        return
    _Lifting(residual).run()
    for predicate in residual.predicates.values():
        predicate.body = _built_ahead(residual, predicate.body, False)


class _Lifting:
    """A large part of a version's goal, which the original was handed, becomes a parameter. One
    with variables must be a whole argument, which a loop never changes."""

    def __init__(self, residual: Residual) -> None:
        self.residual = residual
        self.sites: dict[str, list[tuple[str, Struct]]] = {}
        for name, predicate in residual.predicates.items():
            for call in calls_in(predicate.body):
                self.sites.setdefault(call.name, []).append((name, call))
        self.lifted: dict[str, dict[Struct, Var]] = {name: {} for name in residual.predicates}
        self.remade: dict[Term, bool] = {}
        self.parts = cache(_large_parts)
        self.callers = cache(self._callers)

    def run(self) -> None:
        predicates = self.residual.predicates
        pending = dict.fromkeys(predicates)
        while pending:
            name = pending.popitem()[0]
            terms = self._lift(name)
            for caller in dict.fromkeys(c for c, _ in self.sites.get(name, ()) if terms):
                self._pass(name, terms, predicates[caller])
                pending[caller] = None

    def _lift(self, name: str) -> list[Struct]:
        """Gives the terms for which the predicate has gained parameters."""
        predicate, lifted, new = self.residual.predicates[name], self.lifted[name], []

        def parameter(term: Struct) -> Var | None:
            if term not in lifted and len(lifted) < MOST_LIFTED and self._suits(name, term):
                new.append(term)
                lifted[term] = Var("Data")
                predicate.params = [*predicate.params, lifted[term]]
            return lifted.get(term)

        def given_away(term: Struct) -> Var | None:
            if not (predicate.node and term.ground and self._is_handed(name, term)):
                return None
            return None if self._is_remade(term, predicate.node.run) else parameter(term)

        def named(goal: Struct) -> Struct:
            naming = given_away if sides(goal) else parameter
            return with_names(self.residual, goal, naming, inputs, is_handed=True)

        inputs = predicate.inputs
        predicate.body = map_goals(predicate.body, named)
        return new

    def _pass(self, name: str, terms: list[Struct], caller: Predicate) -> None:
        callee = self.residual.predicates[name]

        def extended(goal: Struct) -> Struct:
            if goal.name != name:
                return goal
            return Struct(name, (*goal.args, *[_as_passed(t, callee, goal) for t in terms]))

        caller.body = map_goals(caller.body, extended)

    def _suits(self, name: str, term: Struct) -> bool:
        if not self._is_handed(name, term):
            return False
        return term.ground or (name in self.callers(name) and self._lasts(name, term, set()))

    def _is_handed(self, name: str, term: Term) -> bool:
        predicate = self.residual.predicates[name]
        if predicate.head is not None or predicate.node is None:
            return False
        data = (a for atom in predicate.node.atoms if type(atom) is Struct for a in atom.args)
        if term.ground:
            return any(arg.size >= term.size and term in self.parts(arg) for arg in data)
        whole = any(arg.size == term.size and arg == term for arg in data)
        return whole and set(variables(term)) <= set(predicate.params)

    def _is_remade(self, term: Struct, run: Run) -> bool:
        """Whether code that is handed the term also makes an equal one, as `p(T, T, Copy)` may with
        `Copy = t(...)`. One parameter must not stand for both: `setarg/3` would tell."""
        if term not in self.remade:
            handed: dict[Node | None, set[int]] = {}
            for node in run.nodes:
                own = _occurrences(term, node.term)
                if node.status == "done" and (own or node.parent in handed):
                    handed[node] = own
            uses: list[tuple[Node | None, Term]] = []
            uses += [(d.parent, d.goal.term) for d in run.decisions if d.source is None]
            uses += [(node, goal) for node in handed if node for goal in goals_in(node.code)]
            self.remade[term] = any(
                (id(node.sources[each][1]) if each in node.sources else each) not in handed[node]
                for node, use in uses
                if node and node in handed
                for each in _occurrences(term, use)
            )
        return self.remade[term]

    def _lasts(self, name: str, term: Term, seen: set[tuple[str, Term]]) -> bool:
        """Whether every turn of the loop hands the term on unchanged."""
        if (name, term) in seen:
            return True
        seen.add((name, term))
        for caller, call in self.sites[name]:
            passed = _as_passed(term, self.residual.predicates[name], call)
            if name in self.callers(caller) and not (
                self._is_handed(caller, passed) and self._lasts(caller, passed, seen)
            ):
                return False
        return True

    def _callers(self, name: str) -> set[str]:
        found: set[str] = set()
        pending = [name]
        while pending:
            new = {caller for caller, _ in self.sites.get(pending.pop(), ())} - found
            found |= new
            pending += new
        return found


def _as_passed(term: Term, callee: Predicate, call: Struct) -> Term:
    return substitute(term, dict(zip(callee.params, call.args, strict=False)))


def _occurrences(term: Struct, inside: Term) -> set[int]:
    """The identities of the parts that equal the term."""
    found, seen, pending = set(), set(), [inside]
    while pending:
        part = pending.pop()
        if type(part) is Struct and part.size >= term.size and id(part) not in seen:
            seen.add(id(part))
            if part.size == term.size and part == term:
                found.add(id(part))
            pending += part.args
    return found


def _large_parts(term: Term) -> set[Term]:
    found: set[Term] = set()
    pending = [term]
    while pending:
        if type(part := pending.pop()) is Struct and part.size >= LARGE_TERM and part not in found:
            found.add(part)
            pending += part.args
    return found


def _built_ahead(residual: Residual, code: Code, searching: bool) -> Code:
    """Builds a term ahead of a goal with many answers, and not once for each of them. A term in a
    branch that may seldom be taken stays there, unless the code is certainly `searching`."""
    at = next((at for at, each in enumerate(code) if _may_repeat(residual, each)), len(code))
    generator = at < len(code) and type(first := code[at]) is Struct and residual.builtin(first)
    certain = searching or generator or code[-1:] == [FAIL]
    equations: Code = []

    def named(goal: Struct) -> Struct:
        return goal if sides(goal) else _with_equations(residual, goal, equations)

    def ahead(each: Instruction) -> Instruction:
        if certain or type(each) is Struct:
            return map_goals([each], named)[0]
        if type(each) is If:
            return each._replace(condition=[*map(ahead, each.condition)])
        return each

    out: Code = []
    later = [*map(ahead, code[at + 1 :])]
    for each in (*code[:at], *equations, *code[at : at + 1], *later):
        if type(each) is Struct and is_call(each) and _has_several(each):
            each = _with_equations(residual, each, out)
        inside = type(each) is Meta or (type(each) is If and each.then == [FAIL])
        out.append(map_blocks(each, partial(_built_ahead, residual, searching=inside)))
    return out


def _has_several(call: Struct) -> bool:
    return sum(arg.ground and arg.size >= LARGE_TERM for arg in call.args) > 1


def _with_equations(residual: Residual, goal: Struct, equations: Code) -> Struct:
    """The goal with variables for its large ground terms, which `equations` gains. One that lies
    inside another, as a list's tail does, is built once for both."""
    found: list[tuple[Var, Struct]] = []

    def new(term: Struct) -> Var | None:
        if not term.ground:
            return None
        found.append((Var("Data"), term))
        return found[-1][0]

    goal = with_names(residual, goal, new)
    smaller: dict[Struct, Var] = {}
    for var, term in sorted(found, key=lambda pair: pair[1].size):
        equations.append(with_names(residual, equation(var, term), smaller.get, {var}))
        smaller[term] = var
    return goal


def _may_repeat(residual: Residual, instruction: Instruction) -> bool:
    if type(instruction) is Struct:
        builtin = residual.builtin(instruction)
        return builtin is None or not builtin.semidet
    return type(instruction) is Or
