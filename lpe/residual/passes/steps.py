"""Moves the goal after a choice into each of its branches, where it sees what they give.

A loop's step then makes the next call itself, and passes no results back:

    run([A|As], S) :- step(A, S, T), run(As, T).        run([A|As], S) :- step(A, S, As).
    step(up, N, s(N)).                                  step(up, N, As) :- run(As, s(N)).

And a table of formulas is compiled:

    price(wine, P, P*1.2).  ... price(K, P, E), V is E  price(wine, P, V) :- V is P*1.2.
"""

from __future__ import annotations

from collections import Counter
from functools import partial

from lpe.engine.code import Code, If, Instruction, Or, goals_in
from lpe.engine.origins import inheriting
from lpe.program.analysis.graphs import cycles
from lpe.residual.modes import simplify
from lpe.residual.passes.operands import is_arithmetic
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    cuts,
    ends,
    is_call,
    map_blocks,
    map_ends,
    sides,
    size_of,
    substituted,
    variables_in,
)
from lpe.terms import Struct, Var, variables

MOST_COPIED = 400
"""The symbols of all the copies of the goal."""
LARGEST_TABLE = 1_000
"""The goals of a table of formulas, in all its copies."""


def compile_formulas(residual: Residual) -> None:
    mover = _Mover(residual)
    for predicate in list(residual.predicates.values()):
        if any(map(is_arithmetic, goals_in(predicate.body))):
            predicate.body = mover.evaluating(predicate.body, _links(predicate))
    if mover.moved:
        simplify(residual)


def continue_in_steps(residual: Residual) -> None:
    mover = _Mover(residual)
    for name in (name for loop in cycles(mover.graph) for name in loop):
        predicate = residual.predicates[name]
        predicate.body = map_ends(predicate.body, partial(mover.going_on, _links(predicate)))
    if mover.moved:
        simplify(residual)


def _links(predicate: Predicate) -> set[Var]:
    """The variables that occur just twice on a path, and are unbound at first."""
    return {var for var, count in predicate.uses().items() if count == 2} - {*predicate.params}


def _has_room(choice: Instruction, goal: Struct) -> bool:
    return len([*ends([choice])]) * goal.size <= MOST_COPIED


class _Mover:
    def __init__(self, residual: Residual) -> None:
        residual.prune()
        self.residual, self.moved = residual, False
        self.graph = residual.call_graph()
        self._sites = Counter(callee for callees in self.graph.values() for callee in callees)

    def going_on(self, links: set[Var], code: Code) -> Code:
        first, last = code[-2:] if len(code) > 1 else (None, None)
        if first is None or type(last) is not Struct or not is_call(last):
            return code
        if type(first) is Or and not cuts([first]):  # A step that has been inlined.
            results = links.intersection(variables_in([first]), variables(last))
            if not results or not _has_room(first, last):
                return code
            self.moved = True
            self._sites[last.name] += 1
            return map_ends(inheriting(code[:-1], code), lambda end: [*end, last])
        if type(first) is not Struct or self._sites[first.name] != 1:
            return code
        results = links.intersection(first.args, variables(last))
        if not results or not (step := self._choice(first)) or not _has_room(step, last):
            return code
        self._sites[last.name] += 1
        return inheriting([*code[:-2], self._joined(first, last, results)], code)

    def evaluating(self, code: Code, links: set[Var]) -> Code:
        out = inheriting([], code)
        for each in code:
            each = map_blocks(each, lambda block: self.evaluating(block, links))
            if type(each) is Struct and is_arithmetic(each) and out:
                out[-1:] = self._evaluated(out[-1], each, links) or [out[-1], each]
            else:
                out.append(each)
        return out

    def _evaluated(self, first: Instruction, goal: Struct, links: set[Var]) -> Code | None:
        """Both in one, if some branch of the first gives the goal an expression."""
        results = links.intersection(variables(goal))
        choice = self._choice(first) if results and is_call(first) else first
        if type(choice) is not If and type(choice) is not Or:
            return None
        pairs = filter(None, (sides(each) for end in ends([choice]) for each in end))
        if not any(var in results and type(term) is Struct for var, term in pairs):
            return None
        if not _has_room(choice, goal):
            return None
        if type(first) is not Struct:
            self.moved = True
            return map_ends([first], lambda end: [*end, goal])
        if self._sites[first.name] * size_of([choice]) > LARGEST_TABLE:
            return None
        return [self._joined(first, goal, results.intersection(first.args))]

    def _choice(self, call: Instruction) -> Instruction | None:
        """The body for this call, if it is one choice."""
        callee = self.residual.predicates.get(call.name) if type(call) is Struct else None
        if not callee or callee.head is not None or len(callee.body) > 1:
            return None
        assert type(call) is Struct
        return next((e for e in called_with(callee, call.args) if type(e) in (If, Or)), None)

    def _joined(self, call: Struct, goal: Struct, results: set[Var]) -> Struct:
        """One call for the two. The `results` are no longer passed back."""
        callee = self.residual.predicates[call.name]
        params = tuple(Var(var.name) for var in callee.params)
        pairs = list(zip(params, call.args, strict=True))
        inside = {arg: param for param, arg in pairs if type(arg) is Var}
        others = {var: Var(var.name) for var in variables(goal) if var not in inside}
        rest = substituted([goal], inside | others)
        body = map_ends(called_with(callee, params), lambda end: [*end, *rest])
        kept = [(param, arg) for param, arg in pairs if arg not in results]
        both = Predicate([*(param for param, _ in kept), *others.values()], body, callee.node)
        both.part, self.moved = callee.part, True
        return Struct(self.residual.add(both), (*(arg for _, arg in kept), *others))
