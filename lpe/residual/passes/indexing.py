"""Gives choices predicates of their own, so that SWI-Prolog's indexes pick the branch."""

from __future__ import annotations

from collections.abc import Sequence, Set

from lpe.engine.code import Code, If, Instruction, Meta, Or, blocks, equation
from lpe.engine.origins import inheriting
from lpe.program.knowledge import UNBOUND
from lpe.residual import matching
from lpe.residual.choices import bodies_of, clause_bodies, keys_of, selector, switch_of
from lpe.residual.known import FREE, UNKNOWN
from lpe.residual.passes.arguments import rearrange
from lpe.residual.predicates import (
    Predicate,
    Residual,
    cuts,
    is_call,
    leading_equations,
    map_blocks,
    sides,
    substituted,
    uses,
    variables_in,
)
from lpe.terms import FAIL, Int, Struct, Term, Var, is_variant, substitute, variables


def index_first(residual: Residual) -> None:
    """Gives each indexable choice inside a body, and each meta-called body, a predicate of its
    own. Moves the argument that tells clauses apart to the front."""
    for predicate in list(residual.predicates.values()):
        _Extraction(residual, predicate).run()
    orders = {}
    for name, predicate in residual.predicates.items():
        order = orders[name] = list(range(len(predicate.params)))
        switch = _first_argument(predicate, bodies_of(residual, predicate))
        if switch is not None and predicate.head is None:
            order.insert(0, order.pop(predicate.params.index(switch)))
    rearrange(residual, orders)


def _factor_common_cell(residual: Residual, predicate: Predicate) -> None:
    """If the first argument leaves a doubt, SWI-Prolog may index on a cell that all heads have, in
    the hope of keys inside it, and so leave a choice point. Such a cell is opened first:

        p(a, [_|T]) :- A.  p(_, [_|T]) :- B.  ...        p(K, [_|T]) :- p1(K, T).
    """
    clauses = bodies_of(residual, predicate)
    switch = _first_argument(predicate, clauses)
    if len(clauses) <= 2 or any(map(cuts, clauses)) or all(switch in keys_of(c) for c in clauses):
        return
    for var in predicate.params:
        if var is switch or var not in predicate.inputs:
            continue
        cells = [cell for clause in clauses if (cell := _own_cell(clause, var, predicate))]
        if len(cells) == len(clauses) and all(is_variant(cell, cells[0]) for cell in cells):
            shared = substitute(cells[0], {each: Var() for each in variables(cells[0])})
            branches = [
                substituted(
                    inheriting([each for each in clause if sides(each) != (var, cell)], clause),
                    dict(zip(variables(cell), variables(shared), strict=True)),
                )
                for clause, cell in zip(clauses, cells, strict=True)
            ]
            predicate.body = [equation(var, shared), Or(branches)]
            return


def _own_cell(clause: Code, var: Var, predicate: Predicate) -> Struct | None:
    """The compound term that the clause's head has for the parameter, if it holds no other."""
    for left, term in leading_equations(clause):
        if left is var and type(term) is Struct:
            return term if set(variables(term)).isdisjoint(predicate.params) else None
    return None


def _first_argument(predicate: Predicate, clauses: list[Code]) -> Var | None:
    """One that is certain to pick a single clause; or else the one that the original has first."""
    keys = [keys_of(clause) for clause in clauses]
    for var in keys[0] if len(clauses) > 1 else ():
        symbols = {each.get(var) for each in keys} - {None}
        if len(symbols) == len(clauses) and not predicate.modes.get(var, UNKNOWN) & UNBOUND:
            return var
    return selector(clauses, predicate.inputs) or switch_of(clauses, predicate.inputs)


class _Extraction:
    """Rewrites one predicate. `bound` always has the variables that may be bound at that point."""

    def __init__(self, residual: Residual, predicate: Predicate) -> None:
        self.residual = residual
        self.predicate = predicate
        if not residual.wakeups:
            _factor_common_cell(residual, predicate)
        self.total = predicate.uses()

    def run(self) -> None:
        predicate, bound = self.predicate, self.predicate.inputs
        clauses = bodies_of(self.residual, predicate)
        if predicate.head is None and matching.is_chain(predicate.body):
            predicate.body = self._rules(predicate.body, bound)
        elif predicate.head is None or self._entry_can_have(clauses):
            bodies = [self._within(clause, bound) for clause in clauses]
            predicate.body = bodies[0] if len(bodies) == 1 else [Or(bodies)]
        elif len(clauses) > 1 and not predicate.guarded:
            predicate.body = [self._part(predicate.body, bound)]
        else:
            predicate.body = self._within(predicate.body, bound)

    def _entry_can_have(self, clauses: list[Code]) -> bool:
        """An entry's arguments stay in their order."""
        entry = self.predicate
        if entry.guarded or matching.is_chain(entry.body):
            return False
        chosen = selector(clauses, entry.inputs) and _first_argument(entry, clauses)
        return chosen is None or chosen is entry.params[0]

    def _within(self, code: Code, bound: Set[Var], unbound: Sequence[Term] = ()) -> Code:
        out = inheriting([], code)
        bound = set(bound)
        for at, each in enumerate(code):
            if at:
                bound.update(variables_in(code[at - 1 : at]))
            if blocks(each):
                out += self._construct(each, bound, unbound)
            else:
                out.append(each)
        return out

    def _construct(self, each: Instruction, bound: Set[Var], unbound: Sequence[Term]) -> Code:
        if type(each) is Meta:
            return [map_blocks(each, lambda goal: self._called(goal, bound))]
        keys = bound - set(unbound)
        cases = clause_bodies([each], bound, not self.residual.wakeups)
        switch = selector(cases, keys)
        chain = type(each) is If and len(cases) > 1 and not keys.isdisjoint(keys_of(cases[0]))
        if switch or chain or switch_of(cases, keys) or matching.is_chain([each]):
            if not cuts([each]):
                return [self._part([each], bound)]
            if switch and type(each) is Or and selector(each.branches, {switch}):
                return self._numbered(each, switch, bound)
        if type(each) is not If:
            return [map_blocks(each, lambda block: self._within(block, bound, unbound))]
        condition = self._within(each.condition, bound)
        then = self._within(each.then, bound | set(variables_in(each.condition)))
        return [If(condition, then, self._within(each.otherwise, bound, _tested(each)), each.soft)]

    def _part(self, code: Code, bound: Set[Var]) -> Struct:
        inside = uses(code)
        outer = [var for var in variables_in(code) if self.total[var] > inside[var]]
        part = Predicate(outer, code, self.predicate.node)
        part.part, part.modes = True, {var: FREE for var in outer if var not in bound}
        name = self.residual.add(part)
        _Extraction(self.residual, part).run()
        return Struct(name, tuple(outer))

    def _called(self, goal: Code, bound: Set[Var]) -> Code:
        """SWI-Prolog compiles a compound goal of `findall/3` at each call, but a predicate once."""
        if len(goal) == 1 and type(goal[0]) is Meta and goal[0].name == "call":
            (goal,) = blocks(goal[0])  # It is there to wake goals, which any clause does too.
            return goal if len(goal) == 1 and is_call(goal[0]) else [self._part(goal, bound)]
        return [self._part(goal, bound)] if len(goal) > 1 or any(map(blocks, goal)) else goal

    def _numbered(self, choice: Or, switch: Var, bound: Set[Var]) -> Code:
        """Branches that cut their clause must stay in it. Facts then give the number of each
        branch that may apply: `choice(X, N), ( N == 0 -> ... ; N == 1 -> ... )`."""
        number, rows = Var("Branch"), []
        chain: Code = [FAIL]
        for at, branch in reversed(list(enumerate(choice.branches))):
            key = keys_of(branch).get(switch)
            if type(key) is tuple:
                key = Struct(key[0], tuple(Var() for _ in range(key[1])))
            matches: Code = [equation(switch, key)] if isinstance(key, Term) else []
            rows.append([*matches, equation(number, Int(at))])
            chain = [If([Struct("==", (number, Int(at)))], self._within(branch, bound), chain)]
        table = Predicate([switch, number], [Or(rows[::-1])], self.predicate.node)
        table.part = True
        return [Struct(self.residual.add(table), (switch, number)), *chain]

    def _rules(self, chain: Code, bound: Set[Var]) -> Code:
        tests, otherwise = matching.links(chain)
        code = self._within(otherwise, bound)
        for test in reversed(tests):
            count = len(list(matching.plain_start(test.condition, self.residual)))
            guard, others = test.condition[:count], test.condition[count:]
            if others:
                guard.append(self._part(others, bound | set(variables_in(guard))))
            code = [If(guard, self._within(test.then, bound | set(variables_in(guard))), code)]
        return code


def _tested(test: If) -> Sequence[Term]:
    """`X` in `( nonvar(X) -> ... ; Else )`. It is unbound in `Else`, so an index is of no use."""
    only = test.condition[0] if len(test.condition) == 1 else None
    return only.args if type(only) is Struct and only.name == "nonvar" else ()
