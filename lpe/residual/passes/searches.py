"""Takes the choice points out of a search of which only the first answer counts.

In a condition, a last disjunction is an if-then-else. A generator and the tests after it become one
loop, and so do `forall/2` and its body:

    ( member(X, L), X > 5 -> ... )        ( first(L, X) -> ... )
                                          first([Y|T], X) :- ( X = Y, X > 5 -> true ; first(T, X) ).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container

from lpe.engine.code import Code, If, Instruction, Or, blocks
from lpe.engine.origins import inheriting
from lpe.program.analysis.graphs import cycles, reachable
from lpe.residual.choices import CHAIN, switch_of
from lpe.residual.known import Known
from lpe.residual.modes import infer_modes
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    calls_in,
    constructs_in,
    cuts,
    ends,
    is_call,
    map_blocks,
    map_ends,
    map_goals,
    only_equations,
    replaced,
    size_of,
    uses,
    variables_in,
)
from lpe.residual.simplifier.certainty import cannot_fail
from lpe.terms import FAIL, Struct, Term, Var, variables

MOST_COPIED = 16
"""The goals that may be added by putting the tests at each exit of a generator."""


def commit_searches(residual: Residual) -> None:
    _commit_greedy_loops(residual)
    predicates = residual.predicates
    generators = {name: p for name, p in predicates.items() if _is_generator(name, p)}
    graph = {name: [call.name for call in _last_calls(p.body)] for name, p in predicates.items()}
    committed = _asked_once(residual, graph)
    loops = {name: set(cycle) for cycle in cycles(graph) for name in cycle}
    pending, bodies = list(predicates), {}
    for name in pending:
        predicate, first = predicates[name], name in committed or name not in graph
        if first or If in map(type, constructs_in(predicate.body)):
            walk = _Walk(residual, generators, predicate, loops.get(name, {name}))
            bodies[predicate] = walk.block(predicate.body, first and not cuts(predicate.body))
            pending += walk.added
    for predicate, body in bodies.items():
        predicate.body = body
    residual.prune()


def _commit_greedy_loops(residual: Residual) -> None:
    """A loop cannot fail if its last clause only gives values to new variables. So where only its
    first answer counts, a turn can commit before it calls the next:

    digits([D|Ds]) --> digit(D), digits(Ds).        ( digit(D) -> digits(Ds), R = [D|Ds]
    digits([]) --> [].                              ; R = [] )
    """
    predicates = residual.predicates
    tests = (t for p in predicates.values() for t in constructs_in(p.body) if type(t) is If)
    asked = (call.name for test in tests if not test.soft for call in _last_calls(test.condition))
    loops = {name: found for name in asked if (found := _clauses_of_loop(name, predicates[name]))}
    if not loops:
        return
    infer_modes(residual)
    copies = {name: _committed(residual, name, clauses) for name, clauses in loops.items()}

    def ending(end: Code) -> Code:
        calls = [call for call in _last_calls(end) if copies.get(call.name)]
        return [*end[:-1], Struct(copies[calls[0].name], calls[0].args)] if calls else end

    def redirected(each: Instruction) -> Code | None:
        if type(each) is not If or each.soft:
            return None
        test = each._replace(condition=map_ends(each.condition, ending))
        return [map_blocks(test, lambda block: replaced(block, redirected))]

    for predicate in predicates.values():
        predicate.body = replaced(predicate.body, redirected)
    residual.prune()


def _clauses_of_loop(name: str, predicate: Predicate) -> list[Code]:
    """Those of a short loop whose last clause only unifies."""
    match predicate.body:
        case [Or(clauses)] if 1 < len(clauses) <= CHAIN and only_equations(clauses[-1]):
            loops = any(call.name == name for call in calls_in(predicate.body))
            return clauses if loops and not predicate.head and not cuts(predicate.body) else []
    return []


def _committed(residual: Residual, name: str, clauses: list[Code]) -> str:
    """The name of a new loop that gives the first answer of this one, if that cannot fail."""
    loop, known = residual.predicates[name], Known()
    known.touch(*loop.inputs)
    *turns, code = clauses
    if not cannot_fail(code, known, residual, []):
        return ""
    first = Predicate([*loop.params], [], loop.node)
    key, first.modes = residual.add(first), {**loop.modes}
    for turn in reversed(turns):
        at = max((at for at, each in enumerate(turn) if not only_equations([each])), default=0)
        test, then = turn[:at], turn[at:]
        again = bool(then) and type(then[0]) is Struct and then[0].name == name
        if again and cannot_fail(then[1:], known, residual, turn[: at + 1]):
            then = map_goals(then[:1], lambda call: Struct(key, call.args)) + then[1:]
        else:
            test, then = turn, []
        code = [If(inheriting(test, turn), inheriting(then, turn), code)]
    first.body = code
    return key


def _last_calls(code: Code) -> list[Struct]:
    lasts = (end[-1] for end in ends(code) if end)
    return [last for last in lasts if type(last) is Struct and is_call(last)]


def _asked_once(residual: Residual, tails: dict[str, list[str]]) -> set[str]:
    """The predicates that are called only at the end of a condition, or of another of them.
    `tails` has the last calls of each."""
    others: list[str] = []
    for name, predicate in residual.predicates.items():
        body = predicate.body
        tests = (each for each in constructs_in(body) if type(each) is If and not each.soft)
        last = Counter(call.name for test in tests for call in _last_calls(test.condition))
        others += Counter(call.name for call in calls_in(body)) - last - Counter(tails[name])
        others += [name] if predicate.head is not None else []
    return tails.keys() - set(reachable(others, tails.__getitem__))


def _is_generator(name: str, predicate: Predicate) -> bool:
    """A loop that leaves choice points, and calls nothing else."""
    body, calls = predicate.body, [call.name for call in calls_in(predicate.body)]
    if set(calls) != {name} or len(calls) > len(_last_calls(body)) or cuts(body):
        return False
    choices = (each for each in constructs_in(body) if type(each) is Or)
    return predicate.head is None and any(_is_open(each, predicate.inputs) for each in choices)


def _is_open(choice: Or, bound: Container[Var]) -> bool:
    """Whether no index would pick the branch."""
    return len(choice.branches) > 1 and switch_of(choice.branches, bound) is None


class _Walk:
    """Rewrites the body of `owner`, whose last calls of the `cycle` may lead back to it."""

    def __init__(
        self,
        residual: Residual,
        generators: dict[str, Predicate],
        owner: Predicate,
        cycle: set[str],
    ) -> None:
        self.residual, self.generators, self.owner, self.cycle = residual, generators, owner, cycle
        self.added: list[str] = []
        self._bound = owner.inputs

    def block(self, code: Code, first: bool) -> Code:
        """`first`: only its first answer counts."""
        out = inheriting([], code)
        for at, each in enumerate(code):
            if first and type(each) is Struct and (loop := self._joined(each, code[at + 1 :])):
                self._bound.update(variables(loop))
                return inheriting([*out, loop], code)
            if first and (rows := self._unrolled(each, code[at + 1 :])):
                return inheriting([*out, *self._instruction(rows, True)], code)
            out += self._instruction(each, first and at + 1 == len(code))
        return out

    def _instruction(self, each: Instruction, first: bool) -> Code:
        if type(each) is If:
            condition = self.block(each.condition, not each.soft)
            if first and not each.then and each.otherwise == [FAIL]:
                return inheriting(condition, each.then)
            then, otherwise = (self.block(block, first) for block in (each.then, each.otherwise))
            return [If(condition, then, otherwise, each.soft)]
        if type(each) is not Or:
            each = map_blocks(each, lambda block: self.block(block, False))
            self._bound.update(variables_in([each]))
            return [each]
        commits = first and self._is_better_as_tests(each)
        branches = [self.block(branch, first) for branch in each.branches]
        if not commits:
            return [Or(branches, each.indexed)]
        code = branches.pop()
        for branch in reversed(branches):
            code = [If(branch, inheriting([], branch), code)]
        return code

    def _is_better_as_tests(self, choice: Or) -> bool:
        """A few tests are as quick as an index. A loop's call stays a last call, and so out of a
        condition."""
        if not any(calls_in([choice])) and 0 < len(choice.branches) <= CHAIN:
            return True
        early = (call.name for branch in choice.branches[:-1] for call in _last_calls(branch))
        return self.cycle.isdisjoint(early) and _is_open(choice, self._bound)

    def _unrolled(self, each: Instruction, tests: Code) -> Or | None:
        """A short table that only generates, with the tests in each row."""
        if type(each) is not Struct or not is_call(each) or not tests:
            return None
        table = self.residual.predicates[each.name]
        if table.head is not None or table.inputs or any(calls_in(tests)) or cuts(tests):
            return None
        match called_with(table, each.args):
            case [Or(rows)] if len(rows) <= CHAIN and all(map(only_equations, rows)):
                if (len(rows) - 1) * size_of(tests) <= MOST_COPIED:
                    return Or([inheriting([*row, *tests], row) for row in rows])
        return None

    def _joined(self, call: Struct, tests: Code) -> Struct | None:
        """A call of a new loop, which is the generator with the tests at its exits."""
        generator = self.generators.get(call.name)
        if generator is None or generator is self.owner:
            return None
        params, turns = generator.params, _last_calls(generator.body)
        exits = len([*ends(generator.body)]) - len(turns)
        if (exits - 1) * size_of(tests) > MOST_COPIED:
            return None
        moving = [at for at, p in enumerate(params) if any(t.args[at] is not p for t in turns)]
        args = [Var(params[at].name) if at in moving else a for at, a in enumerate(call.args)]
        body = called_with(generator, tuple(args))

        # The other variables are new in each turn, unless something but the tests sees them.
        total, inside = self.owner.uses(), uses([call, *tests])
        passed = [each.args[at] for each in (call, *_last_calls(body)) for at in moving]
        seen = {*variables(*passed), *_before_turns(body)}
        fixed = [arg for at, arg in enumerate(args) if at not in moving]
        mentioned = dict.fromkeys([*variables(*fixed), *variables_in(tests)])
        shared = [var for var in mentioned if var in seen or total[var] > inside[var]]

        loop = Predicate([*variables(*[args[at] for at in moving]), *shared], [], generator.node)
        name = self.residual.add(loop)

        def turn(args: tuple[Term, ...]) -> Struct:
            return Struct(name, (*[args[at] for at in moving], *shared))

        def ending(end: Code) -> Code:
            calls = _last_calls(end)
            return [*end[:-1], turn(calls[0].args)] if calls else [*end, *tests]

        loop.body = map_ends(body, ending)
        loop.part = True
        self.added.append(name)
        return turn(call.args)


def _before_turns(code: Code) -> list[Var]:
    """The variables that a loop may mention on its way to the next turn."""
    if not any(calls_in(code)):
        return []
    last = code[-1]
    if type(last) is If:
        guard = last.condition if any(calls_in(last.then)) else []
        inner = [*variables_in(guard), *_before_turns(last.then), *_before_turns(last.otherwise)]
    else:
        inner = [var for block in blocks(last) for var in _before_turns(block)]
    return [*variables_in(code[:-1]), *inner]
