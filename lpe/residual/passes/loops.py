"""Spares the calls of small loops, where a call is much of the cost of a turn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from lpe.engine.code import Code, If, Or, blocks, equation, goals_in
from lpe.engine.origins import inheriting
from lpe.engine.record import Node
from lpe.program.analysis.graphs import cycles, reachable
from lpe.residual.choices import CHAIN, bodies_of, keys_of
from lpe.residual.known import UNKNOWN, Known
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    calls_in,
    cuts,
    is_call,
    map_blocks,
    size_of,
    swells,
    variables_in,
)
from lpe.residual.simplifier import Block, Simplifier
from lpe.terms import CONS, NIL, Struct, Term, Var, arguments, make_list, variables

LARGEST = 10
"""Goals in a loop that is unrolled. In a longer one the call no longer matters."""
LARGEST_SWITCH, SMALL_SWITCH = 30, 8
"""Goals in a choice that is copied to its one call, and to each of several."""


class ListLoop(NamedTuple):
    """The two clauses of a loop over its first argument: for `[]`, and for a cell."""

    end: Code
    turn: Code


class Reversing(Simplifier):
    """The library's `reverse/2` walks its result too, in case only that is known. For a new result
    that is a third of its time, so such a call gets the textbook's loop."""

    _node: Node | None = None
    """That of the predicate being walked."""

    def applies_to(self, body: Code) -> bool:
        return any(arguments(goal, "reverse", 2) for goal in goals_in(body))

    def predicate(self, predicate: Predicate, called: list[int]) -> tuple[Code, list[int] | None]:
        self._node = predicate.node
        return super().predicate(predicate, called)

    def builtin(self, goal: Struct, known: Known, block: Block) -> bool:
        items, result = arguments(goal, "reverse", 2) or (NIL, NIL)
        if type(result) is not Var or not known.is_fresh(result) or result in variables(items):
            return super().builtin(goal, known, block)
        rest, stack, out, head, tail = map(Var, ("List", "Stack", "Reversed", "X", "Xs"))
        loop = Predicate([rest, stack, out], [], self._node)
        name, loop.part, loop.succeeds_with = self.residual.add(loop), True, [UNKNOWN] * 3
        turn = Struct(name, (tail, make_list([head], stack), out))
        end: Code = [equation(rest, NIL), equation(out, stack)]
        loop.body = [Or([end, [equation(rest, make_list([head], tail)), turn]])]
        return self.call(Struct(name, (items, NIL, result)), known, block)


def shorten_loops(residual: Residual) -> None:
    predicates, graph = residual.predicates, residual.call_graph()
    # A fused loop calls the two that it stands for only once, and hardly ever.
    loops = (set(loop) for loop in cycles(graph) if not predicates[loop[0]].fused)
    called = (callee for loop in loops for n in loop for callee in graph[n] if callee not in loop)
    inner = set(reachable(called, graph.__getitem__))
    # A search is a loop round the goals after it.
    searches = {name for name, each in predicates.items() if _searches(name, each)}
    for name in graph.keys() - searches:
        inner.update([callee for callee in graph[name] if callee in searches][1:])
    walks: dict[str, Code] = {}
    for name, predicate in predicates.items():
        if set(graph[name]) != {name} or size_of(predicate.body) > LARGEST or cuts(predicate.body):
            continue
        loop = _as_list_loop(residual, predicate)
        if loop and _only_walks(name, predicate, loop):
            walks[name] = loop.end[1:]
        elif name in inner:
            _unroll(residual, name, loop)
    if walks and residual.builtin(Struct("is_list", (NIL,))):
        for name, predicate in predicates.items():
            if name not in walks:
                predicate.body = _with_calls(predicate.body, partial(_tested, residual, walks))


def _searches(name: str, predicate: Predicate) -> bool:
    """As `member/2` does: `L = [X|T], ( Found ; p(T) )`."""
    match predicate.body:
        case [_, Or([_, [Struct() as call]])]:
            return call.name == name
    return False


def inline_switches(residual: Residual) -> None:
    """In a loop, a few tests with `==` are quicker than a call that an index decides. The call
    stays for a key that is unbound.

        step(E, S)        ( E == up -> ... ; nonvar(E) -> E = down, ... ; step(E, S) )
    """
    predicates, graph = residual.predicates, residual.call_graph()
    looping = [name for cycle in cycles(graph) for name in cycle]
    sites = Counter(callee for callees in graph.values() for callee in callees)
    reached, switches = list(reachable(looping, graph.__getitem__)), {}
    for name in reached:
        predicate, most = predicates[name], LARGEST_SWITCH if sites[name] == 1 else SMALL_SWITCH
        cases = _cases(predicate) if size_of(predicate.body) <= most else {}
        # A loop keeps the call that takes it to the next cell.
        if cases and name not in graph[name] and not ((CONS, 2) in cases and name in looping):
            switches[name] = _as_tests(name, predicate, cases)

    def tested(call: Struct) -> Code:
        switch = switches.get(call.name)
        return called_with(switch, call.args) if switch and not swells(switch, call) else [call]

    for name in reached if switches else ():
        if name not in switches:
            predicates[name].body = _with_calls(predicates[name].body, tested)


def _cases(predicate: Predicate) -> dict[Hashable, Code]:
    """Its few clauses by their first argument, if that tells them apart, and is a constant in all
    but one."""
    match predicate.body, predicate.params:
        case [Or(clauses)], [key, *_] if key in predicate.inputs and not cuts(predicate.body):
            cases = {keys_of(clause).get(key): clause for clause in clauses}
            few = 1 < len(cases) == len(clauses) <= CHAIN and predicate.head is None
            if few and None not in cases and sum(type(each) is tuple for each in cases) < 2:
                return {**cases}
    return {}


def _as_tests(name: str, predicate: Predicate, cases: dict[Hashable, Code]) -> Predicate:
    key, call = predicate.params[0], Struct(name, tuple(predicate.params))
    *constants, last = sorted(cases, key=lambda each: type(each) is tuple)
    code: Code = [If([Struct("nonvar", (key,))], cases[last], [call])]
    for constant in reversed(constants):
        assert isinstance(constant, Term)
        code = [If([Struct("==", (key, constant))], cases[constant], code)]
    return Predicate(predicate.params, code, predicate.node)


def _as_list_loop(residual: Residual, predicate: Predicate) -> ListLoop | None:
    clauses = bodies_of(residual, predicate)
    if len(clauses) != 2 or not predicate.params:
        return None
    cases = {keys_of(clause[:1]).get(predicate.params[0]): clause for clause in clauses}
    return ListLoop(cases[NIL], cases[CONS, 2]) if cases.keys() == {NIL, (CONS, 2)} else None


def _only_walks(name: str, predicate: Predicate, loop: ListLoop) -> bool:
    """Whether a turn is `p([_|T], A, B) :- p(T, A, B)`, and the end does not use the list."""
    first, *others = predicate.params
    cell = [var for var in variables_in(loop.turn[:1]) if var not in predicate.params]
    if len(cell) != 2 or first in variables_in(loop.end[1:]):
        return False
    step = equation(first, Struct(CONS, tuple(cell)))
    return loop.turn == [step, Struct(name, (cell[1], *others))]


def _tested(residual: Residual, walks: dict[str, Code], call: Struct) -> Code:
    """`p(L, A)` becomes `( is_list(L) -> End ; p(L, A) )`. The built-in walks far faster."""
    if call.name not in walks:
        return [call]
    end = _instance(residual.predicates[call.name], walks[call.name], call)
    return [If([Struct("is_list", call.args[:1])], end, [call])]


def _unroll(residual: Residual, name: str, loop: ListLoop | None) -> None:
    """Does two turns for each call. Only a loop inside another is run often enough to be worth the
    longer text. Tests stand in for the index of a loop over a list:

        rev(Xs, A, R)        (   compound(Xs) -> Xs = [Y|Ys], rev(Ys, [Y|A], R)
                             ;   Xs == [] -> R = A
                             ;   rev(Xs, A, R)
                             )
    """
    predicate = residual.predicates[name]
    if loop is None and len(bodies_of(residual, predicate)) > 1:
        return
    # One that fills in a list in its head, as append/3 does, is as quick as it will be.
    if loop and len(keys_of(loop.turn)) > 1:
        return
    # The calls inside a choice are the slow ones, if there are others.
    quick = _calls_outside_choices(predicate.body)
    if (quick or len([*calls_in(predicate.body)])) > 1:
        return

    def unrolled(call: Struct) -> Code:
        if loop is None:
            return called_with(predicate, call.args)
        turn, end = (_instance(predicate, code, call) for code in (loop.turn, loop.end))
        ended = If([Struct("==", (call.args[0], NIL))], end, [call])
        return [If([Struct("compound", call.args[:1])], turn, [ended])]

    predicate.body = _with_calls(predicate.body, unrolled, anywhere=not quick)


def _calls_outside_choices(code: Code) -> int:
    inner = (block for each in code if type(each) is If for block in blocks(each))
    return sum(map(is_call, code)) + sum(map(_calls_outside_choices, inner))


def _instance(predicate: Predicate, part: Code, call: Struct) -> Code:
    return called_with(Predicate(predicate.params, part, predicate.node), call.args)


def _with_calls(code: Code, change: Callable[[Struct], Code], anywhere: bool = True) -> Code:
    out = inheriting([], code)
    for each in code:
        if type(each) is Struct and is_call(each):
            out += change(each)
        elif type(each) is If and _is_slow_path(each):
            out.append(each._replace(then=_with_calls(each.then, change, anywhere)))
        elif anywhere or type(each) is If:
            out.append(map_blocks(each, lambda block: _with_calls(block, change, anywhere)))
        else:
            out.append(each)
    return out


def _is_slow_path(test: If) -> bool:
    """`( nonvar(K) -> ... ; p(K) )`, in which no test of `K` could spare the call."""
    match test:
        case If([Struct(name="nonvar", args=(key,))], _, [Struct() as call]):
            return is_call(call) and call.args[:1] == (key,)
    return False
