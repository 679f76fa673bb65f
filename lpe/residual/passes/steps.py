"""Has each clause of a loop's step go on with the loop itself, so that no results are passed back.

run([A|As], S) :- step(A, S, T), run(As, T).        run([A|As], S) :- step(A, S, As).
step(up, N, s(N)).                                  step(up, N, As) :- run(As, s(N)).
step(down, s(N), N).                                step(down, s(N), As) :- run(As, N).
"""

from __future__ import annotations

from collections import Counter
from functools import partial

from lpe.engine.code import Code, blocks
from lpe.engine.origins import inheriting
from lpe.program.analysis.graphs import cycles
from lpe.residual.modes import simplify
from lpe.residual.predicates import Residual, calls_in, ends, is_call, map_ends, substituted
from lpe.terms import Struct, Var, variables

MOST_COPIED = 400
"""The symbols of all the copies of the last call."""


def continue_in_steps(residual: Residual) -> None:
    residual.prune()
    graph = {n: [call.name for call in calls_in(p.body)] for n, p in residual.predicates.items()}
    sites = Counter(callee for callees in graph.values() for callee in callees)
    calls = sites.total()
    for name in (name for loop in cycles(graph) for name in loop):
        predicate = residual.predicates[name]
        links = {var for var, count in predicate.uses().items() if count == 2}
        joined = partial(_joined, residual, sites, links.difference(predicate.params))
        predicate.body = map_ends(predicate.body, joined)
    if sites.total() > calls:
        simplify(residual)


def _joined(residual: Residual, sites: Counter[str], links: set[Var], code: Code) -> Code:
    """The `links` occur just twice, and are unbound at first."""
    first, last = code[-2:] if len(code) > 1 else (None, None)
    if not (type(first) is Struct and type(last) is Struct and is_call(first) and is_call(last)):
        return code
    step, passed = residual.predicates[first.name], variables(last)
    results = links.intersection(first.args).intersection(passed)
    if sites[first.name] > 1 or step.head is not None or not results:
        return code
    if len(step.body) != 1 or not blocks(step.body[0]):
        return code
    if len([*ends(step.body)]) * last.size > MOST_COPIED:
        return code
    pairs = list(zip(step.params, first.args, strict=True))
    inside = {arg: param for param, arg in pairs if type(arg) is Var}
    others = {var: Var(var.name) for var in passed if var not in inside}
    rest = substituted([last], inside | others)
    step.body = map_ends(step.body, lambda end: [*end, *rest])
    step.params = [*(param for param, arg in pairs if arg not in results), *others.values()]
    step.walks = []
    sites[last.name] += 1
    args = *(arg for arg in first.args if arg not in results), *others
    return inheriting([*code[:-2], Struct(first.name, args)], code)
