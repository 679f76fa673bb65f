"""Deforestation: a loop that builds a list and one that reads it become one loop, with no list.

The engine fuses loops that are logical in the program. One that computes may raise, and the
producer's errors and effects must come first. So the consumer takes its turn early only behind a
test under which nothing can notice. If that fails, the two loops do the rest one after the other:

    squares(Xs, Ys), sum(Ys, 0, S)        both([X|Xs], A, S) :-
                                              Y is X*X,
                                              (   integer(Y), integer(A)
                                              ->  B is A+Y, both(Xs, B, S)
                                              ;   squares(Xs, Ys), sum([Y|Ys], A, S)
                                              ).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from lpe.engine.code import Code, If, Instruction, Or, goals_in
from lpe.engine.origins import inheriting
from lpe.program.analysis.graphs import cycles
from lpe.residual.modes import simplify
from lpe.residual.passes.propagation import logical_predicates
from lpe.residual.passes.turns import Producer, Reader, early_turn
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    calls_in,
    is_call,
    map_blocks,
    sides,
    size_of,
    uses,
    variables_in,
)
from lpe.terms import CONS, Struct, Term, Var, arguments, list_items

LARGEST = 100
"""Goals in the predicates that one fusion copies. In longer loops the list no longer matters."""


class Pipe(NamedTuple):
    """Two calls, and the position in the first of the list that it hands to the second."""

    producer: Struct
    out: int
    consumer: Reader

    @property
    def key(self) -> Hashable:
        return self.producer.name, self.out, self.consumer.call.name, *self.consumer[1:]

    @property
    def other_arguments(self) -> tuple[Term, ...]:
        first, second = self.producer.args, self.consumer.call.args
        out, into = self.out, self.consumer.into
        return *first[:out], *first[out + 1 :], *second[:into], *second[into + 1 :]


def fuse_loops(residual: Residual) -> None:
    """Each round joins the stages of a pipeline in pairs. The new predicates are not searched, or
    `rev(T, S), app(S, [H], R)` would be fused with itself again and again."""
    callers = list(residual.predicates.values())
    while callers:
        readers = {name for name, p in residual.predicates.items() if _opens_a_list(p)}
        logical = logical_predicates(residual) if readers else set()
        if changed := {each for each in callers if _fuse_in(residual, each, readers, logical)}:
            simplify(residual)
        callers = [each for each in residual.predicates.values() if each in changed]


def _fuse_in(residual: Residual, caller: Predicate, readers: set[str], logical: set[str]) -> bool:
    if not any(call.name in readers for call in calls_in(caller.body)):
        return False
    count, used = len(residual.predicates), caller.uses()
    links = {var for var in used if used[var] == 2} - caller.inputs
    sites = _Sites(residual, readers, logical, links, links.intersection(caller.params))
    caller.body = sites.fused(caller.body)
    return len(residual.predicates) > count


def _opens_a_list(predicate: Predicate) -> bool:
    pairs = filter(None, map(sides, goals_in(predicate.body)))
    return any(var in predicate.params and arguments(term, CONS, 2) for var, term in pairs)


class _Sites(NamedTuple):
    """Finds the pipes in one body. Its `links` occur just twice, and are unbound at first. For the
    `results` among them, one of the two places is the head."""

    residual: Residual
    readers: set[str]
    logical: set[str]
    links: set[Var]
    results: set[Var]

    def fused(self, code: Code) -> Code:
        out = inheriting([], code)
        for at, each in enumerate(code):
            pipes = self._pipes(code, at) if at and out[-1] is code[at - 1] else ()
            calls = (_fused(self.residual, pipe, self.logical) for pipe in pipes)
            if call := next(filter(None, calls), None):
                out[-1] = call
            else:
                out.append(map_blocks(each, self.fused))
        return out

    def _pipes(self, code: Code, at: int) -> Iterator[Pipe]:
        call = code[at]
        if type(call) is Struct and call.name in self.readers:
            unseen = self.results | self.links.intersection(variables_in(code[at + 1 : at + 2]))
            own = frozenset(place for place, arg in enumerate(call.args) if arg in unseen)
            for into, arg in enumerate(call.args):
                if arg in self.links:
                    yield from _pipe(self.residual, code[at - 1], arg, Reader(call, into, own))


def _pipe(residual: Residual, producer: Instruction, var: Term, consumer: Reader) -> list[Pipe]:
    """One, if the producer is a call of a version with the variable among its arguments."""
    if type(producer) is not Struct or not is_call(producer) or var not in producer.args:
        return []
    is_version = residual.predicates[producer.name].head is None
    return [Pipe(producer, producer.args.index(var), consumer)] if is_version else []


def _fused(residual: Residual, pipe: Pipe, logical: set[str]) -> Struct | None:
    """One call for the two, if it is a loop in which the consumer takes turns."""
    fusion = _Fusion(residual, logical)
    call = fusion.call(pipe)
    new = {name: residual.predicates[name] for name in fusion.names.values()}
    graph = {name: [each.name for each in calls_in(p.body)] for name, p in new.items()}
    if fusion.size <= LARGEST and any(fusion.turning.intersection(c) for c in cycles(graph)):
        return call
    for name in new:
        del residual.predicates[name]
    return None


class _Fusion:
    """Gives each pair of a producer and a consumer that it meets a predicate: the producer's body,
    with the consumer at the end of each path."""

    def __init__(self, residual: Residual, logical: set[str]) -> None:
        self.residual, self.logical = residual, logical
        self.names: dict[Hashable, str] = {}
        self.turning: set[str] = set()
        """Those in which the consumer takes a turn."""
        self.size = 0

    def call(self, pipe: Pipe) -> Struct:
        if pipe.key not in self.names:
            self._define(pipe)
        return Struct(self.names[pipe.key], pipe.other_arguments)

    def _define(self, pipe: Pipe) -> None:
        residual = self.residual
        producer = residual.predicates[pipe.producer.name]
        consumer = residual.predicates[pipe.consumer.call.name]
        first = Struct(pipe.producer.name, tuple(Var(var.name) for var in producer.params))
        second = Struct(pipe.consumer.call.name, tuple(Var(var.name) for var in consumer.params))
        general = Pipe(first, pipe.out, pipe.consumer._replace(call=second))
        both = Predicate([v for v in general.other_arguments if type(v) is Var], [], producer.node)
        both.fused = [*(producer.fused or [producer.node]), *(consumer.fused or [consumer.node])]
        self.names[pipe.key] = residual.add(both)
        self.size += size_of(producer.body) + size_of(consumer.body)
        if self.size <= LARGEST:
            body = called_with(producer, first.args)
            paths = _Paths(self, general, uses([first, *body]))
            both.body = paths.feeding(body, [], first.args[pipe.out])


class _Paths(NamedTuple):
    fusion: _Fusion
    pipe: Pipe
    used: Counter[Var]

    def feeding(self, code: Code, items: list[Term], tail: Term) -> Code:
        """The code, which is to bind the `tail` of a list that starts with `items`, and then the
        consumer of that list."""
        own = type(tail) is Var and self.used[tail] == 2
        for at, each in enumerate(code if own else ()):
            if (pair := sides(each)) and pair[0] is tail:
                more, end = list_items(pair[1])
                rest = inheriting([*code[:at], *code[at + 1 :]], code)
                return self.feeding(rest, [*items, *more], end)
        last = code[-1] if own and code and tail not in uses(code[:-1]) else None
        if last and (pipes := _pipe(self.fusion.residual, last, tail, self.pipe.consumer)):
            ending = self._interleaved(pipes[0], items)
        elif type(last) is If and tail not in uses(last.condition):
            then, otherwise = (self.feeding(block, items, tail) for block in last[1:3])
            ending = [last._replace(then=then, otherwise=otherwise)]
        elif type(last) is Or:
            ending = [last._replace(branches=[self.feeding(b, items, tail) for b in last.branches])]
        else:
            return inheriting([*code, self.pipe.consumer.reading(items, tail)], code)
        return inheriting([*code[:-1], *ending], code)

    def _interleaved(self, pipe: Pipe, items: list[Term]) -> Code:
        """The consumer's turns on the items, and then the fused loop again."""
        if not items:
            return [self.fusion.call(pipe)]

        def go_on(consumer: Reader) -> Code:
            return self._interleaved(pipe._replace(consumer=consumer), items[1:])

        fusion, residual, (producer, out, consumer) = self.fusion, self.fusion.residual, pipe
        apart: Code = [producer, consumer.reading(items, producer.args[out])]
        rest = Producer(_only_computes(residual, producer.name), producer.name in fusion.logical)
        turn = early_turn(residual, consumer, items[0], rest, go_on)
        if turn is None:
            return apart
        fusion.turning.add(fusion.names[self.pipe.key])
        return [If(turn.guard, turn.code, apart)] if turn.guard else turn.code


def _only_computes(residual: Residual, name: str) -> bool:
    """Any other producer may yet change an element in place."""
    goals = (g for g in goals_in(residual.predicates[name].body) if g.name != name)
    return all((builtin := residual.builtin(goal)) and builtin.only_computes for goal in goals)
