"""Deforestation and tupling: two functions that pass a term, or walk the same one, become one.

Prolog runs all of the first before any of the second, and the order shows in answers and errors. So
the joint function is only tried, and fails wherever the order could matter:

    squares(T, U), sum(U, S)        (   var(S), nonvar(T), both(T, R)
                                    ->  S = R
                                    ;   squares(T, U), sum(U, S)
                                    )

It does a bounded amount of work for each step of the first, and takes those steps in their order. A
try in vain therefore costs a constant factor.
"""

from __future__ import annotations

from collections.abc import Set
from contextlib import suppress

from lpe.engine.code import Code, If, Or, equation
from lpe.engine.origins import inheriting
from lpe.program.analysis.graphs import cycles
from lpe.residual.known import UNKNOWN
from lpe.residual.modes import simplify
from lpe.residual.passes.functions import Copier, Functions, NoFunction, clauses, switches
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    calls_in,
    is_call,
    leading_equations,
    map_blocks,
    uses,
)
from lpe.residual.simplifier import Simplifier
from lpe.terms import FAIL, Struct, Term, Var

MOST_STAGES = 4
"""The calls in a row that become one."""
MOST_IN_VAIN = 40
"""The attempts that may come to nothing in one residual. Each costs as much as a small run."""


def compose_functions(residual: Residual) -> None:
    sites = _Sites(residual)
    for name, caller in list(residual.predicates.items()):
        if name not in sites.copied:
            caller.body = sites.composed(caller.body, name, _links(caller.body, caller.params))
    residual.prune()
    if sites.copied:
        simplify(residual)


def _links(code: Code, params: list[Var]) -> set[Var]:
    """The variables that can do no more than take a term from one goal to another."""
    return {var for var, count in uses(code).items() if count == 2}.difference(params)


def _shared(residual: Residual, first: Struct, second: Struct, links: Set[Var]) -> Var | None:
    """What the second call switches on, if the first builds it, or switches on it too."""

    def switched(call: Struct) -> list[Term]:
        return [call.args[at] for at in switches(residual.predicates[call.name])]

    common = [
        arg
        for arg in second.args
        if type(arg) is Var and first.args.count(arg) == second.args.count(arg) == 1
    ]
    found = (v for v in common if v in switched(second) and (v in links or v in switched(first)))
    return next(found, None)


class _Sites:
    """`copied` has the predicates behind a try. They get none of their own, or each level of a
    tree could be tried in vain again."""

    def __init__(self, residual: Residual) -> None:
        self.residual = residual
        self.copied: set[str] = set()
        self.in_vain = 0

    def composed(self, code: Code, caller: str, links: set[Var]) -> Code:
        out, at = inheriting([], code), 0
        while at < len(code):
            stages = self._stages(code[at : at + MOST_STAGES], links)
            while len(stages) > 1 and not (attempt := self._attempt(stages, caller, links)):
                stages.pop()
            if len(stages) > 1:
                out += attempt
            else:
                out.append(map_blocks(code[at], lambda block: self.composed(block, caller, links)))
            at += len(stages) or 1
        return out

    def _stages(self, code: Code, links: set[Var]) -> list[Struct]:
        stages: list[Struct] = []
        for call in code:
            if type(call) is not Struct or not is_call(call) or self.in_vain >= MOST_IN_VAIN:
                break
            if stages and not _shared(self.residual, stages[-1], call, links):
                break
            stages.append(call)
        return stages

    def _attempt(self, stages: list[Struct], caller: str, links: set[Var]) -> Code:
        node = self.residual.predicates[stages[0].name].node
        # Results come last by custom. A wrong guess gives no function, or one that is not tried.
        lasts = [arg for call in stages for arg in call.args[-1:]]
        inner = links & _links([*stages], [])
        for guess in lasts, [*lasts, *stages[-1].args[-2:-1]]:
            results = [var for var in dict.fromkeys(guess) if type(var) is Var and var not in inner]
            outer = [var for var in uses([*stages]) if var not in inner and var not in results]
            whole = Predicate([*outer, *results], [*stages], node)
            with suppress(NoFunction):
                return [self._tried(whole, len(outer), caller)]
        self.in_vain += 1
        return []

    def _tried(self, whole: Predicate, inputs: int, caller: str) -> If:
        own = {Var("Result"): var for var in whole.params[inputs:]}
        call = Struct(self.residual.add(whole), (*whole.params[:inputs], *own))
        places = tuple(range(inputs, len(call.args)))
        apart, composer = Functions(self.residual), _Composer(self.residual)
        apart.call(call, places)
        names = {name for name, _ in apart.names}
        joint = composer.alone(call, producers=1)
        if caller in names or not composer.has_loop():
            raise NoFunction
        (guarded,) = calls_in(Functions(self.residual).call(joint, places))
        tried = called_with(self.residual.predicates[guarded.name], guarded.args)
        self.copied |= names
        # A result that the caller gives may stop the original at once.
        unbound = [Struct("var", (var,)) for var in own.values()]
        return If(
            [*unbound, *tried], [equation(v, result) for result, v in own.items()], whole.body
        )


class _Composer(Copier):
    """Gives each call, alone or with a later one, a predicate in which all such pairs are one."""

    def has_loop(self) -> bool:
        """Whether a pair has become one recursion, and no other is left to outweigh it."""
        new = {name: self.residual.predicates[name] for name in self.names.values()}
        graph = {name: [call.name for call in calls_in(p.body)] for name, p in new.items()}
        pairs = {name for (_, second), name in self.names.items() if second}
        return {not pairs.isdisjoint(cycle) for cycle in cycles(graph)} == {True}

    def alone(self, call: Struct, producers: int | None = None) -> Struct:
        if call.name in self.names.values():
            return call
        if (key := (call.name, ())) not in self.names:
            general = self.general(call)
            new = self.declare(key, general.args)
            new.body = [Or([self._paired(c, new, producers) for c in clauses(self.body(general))])]
        return Struct(self.names[key], call.args)

    def _both(self, first: Struct, second: Struct, var: Var, passed: bool) -> Struct:
        """`passed`: the variable goes from one to the other, and so is no argument of theirs."""
        out, into = first.args.index(var), second.args.index(var)

        def joined(first: Struct, second: Struct) -> tuple[Term, ...]:
            own = (*first.args[:out], *first.args[out + passed :])
            return *own, *second.args[:into], *second.args[into + 1 :]

        key = first.name, (out, second.name, into, passed)
        if key not in self.names:
            one, other = self.general(first), self.general(second)
            new = self.declare(key, joined(one, other))
            sources = (self.residual.predicates[call.name] for call in (first, second))
            new.fused = [node for each in sources for node in each.fused or [each.node]]
            bodies = []
            for clause in clauses(self.body(one)):
                code = self._driven(_followed(clause, one.args[out], passed, other, into), new)
                if FAIL not in code:
                    bodies.append(self._paired(code, new, len([*calls_in(clause)])))
            new.body = [Or(bodies)]
        return Struct(self.names[key], joined(first, second))

    def _driven(self, code: Code, new: Predicate) -> Code:
        """The second takes its steps on what the clause of the first has built or matched."""
        plain = Simplifier(self.residual, lambda _, modes: [UNKNOWN] * len(modes))
        while True:
            clause = Predicate(new.params, code, new.node)
            code, _ = plain.predicate(clause, [UNKNOWN] * len(new.params))
            for at, call in enumerate(code):
                if type(call) is Struct and is_call(call) and self._is_decided(call):
                    code = inheriting([*code[:at], *self.body(call), *code[at + 1 :]], code)
                    break
            else:
                return code

    def _is_decided(self, call: Struct) -> bool:
        places = switches(self.residual.predicates[call.name])
        return any(type(call.args[at]) is not Var for at in places)

    def _paired(self, code: Code, new: Predicate, producers: int | None) -> Code:
        """Each call after the first `producers` must become one with an earlier call. The pairs
        take the places of the later calls, in the order of the earlier."""
        links = _links(code, new.params)
        calls: list[Struct] = []
        places: list[int] = []
        found = [(at, e) for at, e in enumerate(code) if type(e) is Struct and is_call(e)]
        for count, (at, call) in enumerate(found):
            for rank, earlier in enumerate(calls):
                if var := _shared(self.residual, earlier, call, links):
                    calls[rank], places[rank] = self._both(earlier, call, var, var in links), at
                    break
            else:
                if producers is not None and count >= producers:
                    raise NoFunction
                calls.append(call)
                places.append(at)
        placed = dict(zip(sorted(places), map(self.alone, calls), strict=True))
        kept = (at for at, each in enumerate(code) if at in placed or not is_call(each))
        return inheriting([placed.get(at, code[at]) for at in kept], code)


def _followed(clause: Code, shared: Term, passed: bool, second: Struct, into: int) -> Code:
    """The clause with the second call. If that walks the same term, it goes ahead of what the
    clause does with the results of its own calls."""
    end, term = len(clause), shared
    if not passed:
        end = max((at + 1 for at, each in enumerate(clause) if is_call(each)), default=end)
        term = next(
            t for var, t in leading_equations(clause) if var is shared and type(t) is not Var
        )
    call = Struct(second.name, (*second.args[:into], term, *second.args[into + 1 :]))
    return inheriting([*clause[:end], call, *clause[end:]], clause)
