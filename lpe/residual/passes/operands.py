"""Gives a stretch of arithmetic a quick path for the operands that callers mostly pass.

Nothing is known of a caller's operand. It may be infinite, so that `1*X` raises, or `random(9)`,
which has another value each time. Behind a test, goals can be merged, shared and decided:

    A is 0+1*X, B is A+1*Y        ( integer(X), integer(Y) -> B is X+Y ; A is 0+1*X, B is A+1*Y )
    X > 5, X >= 0, X > 1          ( number(X) -> X > 5 ; X > 5, X >= 0, X > 1 )
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, islice

from lpe.engine.code import Code, If, Instruction, Or, goals_in
from lpe.engine.origins import inheriting
from lpe.program.knowledge import TYPE_TESTS
from lpe.residual.known import COMPARISONS, Known
from lpe.residual.passes.arithmetic import Arithmetic
from lpe.residual.predicates import Residual, occurrences, size_of
from lpe.residual.simplifier import Block, Mentions, Simplifier, Successes
from lpe.terms import CUT, FAIL, Float, Struct, Term, subterms, variables

TEST, CALL = 1 / 3, 3
"""What `integer/1` and a call cost in SWI-Prolog, where an arithmetic goal, one operation or a
condition costs 1."""
WORTHWHILE = 0.9
"""What a quick path and its tests may cost of the stretch."""
WEIGHTS = {"number": 1, "integer": 1.05}
"""A path for integers counts as dearer, since floats pay for its tests and gain nothing."""
SAMPLE = 100
"""The goals by which a longer run of `is/2` is judged."""
LINKS = 12
"""The tests by which a longer chain of if-then-else is judged."""
LARGEST = 150
"""The goals in a stretch with branches that is copied."""


class OperandPaths(Simplifier):
    """A stretch is a run of arithmetic goals, or an if-then-else that starts with one."""

    shares = False

    def __init__(self, residual: Residual, successes: Successes) -> None:
        super().__init__(residual, successes)
        self._stretches: dict[int, Or] = {}
        """Each is wrapped as a choice of one branch, so that the walk offers it whole."""
        self._judged: dict[int, If] = {}
        """The links by which a long chain has been found to gain nothing."""

    def applies_to(self, body: Code) -> bool:
        return sum(map(is_arithmetic, goals_in(body))) > 1

    def block(
        self, code: Code, known: Known, outer: Block | Mentions, later: Code | None = None
    ) -> tuple[Code, bool]:
        grouped = inheriting([], code)
        for computes, group in groupby(code, is_arithmetic):
            for stretch in [list(group)] if computes else ([each] for each in group):
                if _is_stretch(stretch):
                    stretch = [wrapped := Or([stretch])]
                    self._stretches[id(wrapped)] = wrapped
                grouped += stretch
        return super().block(grouped, known, outer, later)

    def disjunction(self, choice: Or, known: Known, block: Block) -> bool:
        if id(choice) not in self._stretches:
            return super().disjunction(choice, known, block)
        (code,) = choice.branches
        if id(code[0]) not in self._judged:
            if tests := self._best_tests(code, known, block):
                return self.plain().instead([If(tests, code, code)], known, block)
            self._judged |= {id(link): link for link in _alike_links(code)}
        if type(code[0]) is If:
            return self.conditional(code[0], known, block)
        return self.plain().instead(code, known, block)

    def _best_tests(self, code: Code, known: Known, block: Block) -> Code:
        """Those under which the code is cheapest, if it is cheap enough."""
        sample, rest = _first_links(code[:SAMPLE], LINKS), code[SAMPLE:]

        def cost_under(tests: Code) -> float:
            shared, _ = self.plain().block(tests + sample, known.copy(), block, rest)
            shaping = Arithmetic(self.residual, self.successes)
            shaped, _ = shaping.block(shared, known.copy(), block, rest)
            tested = 1 + TEST * len(tests) if tests else 0
            return tested + _cost(shaped[len(tests) :]) * len(code) / len(sample)

        candidates = dict(_guards(code, known))
        slow = cost_under([]) if candidates else 0
        costs = {kind: cost_under(tests) * WEIGHTS[kind] for kind, tests in candidates.items()}
        best = min(costs, key=costs.__getitem__, default=None)
        return candidates[best] if best and costs[best] <= WORTHWHILE * slow else []


def _first_links(code: Code, count: int) -> Code:
    if len(code) != 1 or type(test := code[0]) is not If:
        return code
    return [test._replace(otherwise=_first_links(test.otherwise, count - 1)) if count else FAIL]


def _alike_links(code: Code) -> list[If]:
    """The first links of a longer chain, if they all test the same operands."""
    links: list[If] = []
    while len(code) == 1 and type(test := code[0]) is If:
        if len(links) == LINKS:
            operands = {frozenset(variables(*goals_in(link.condition))) for link in links}
            return links if len(operands) == 1 else []
        links.append(test)
        code = test.otherwise
    return []


def _guards(code: Code, known: Known) -> Iterator[tuple[str, Code]]:
    """Tests of the operands that the code is given, for each kind that they may all be of."""
    goals = [each for goal in goals_in(code) if type(each := known.current(goal)) is Struct]
    evaluated = [each for goal in goals for each in _expressions(goal)]
    counts = occurrences(*evaluated)
    results = {goal.args[0] for goal in goals if goal.name == "is"}
    given = [var for var in variables(*evaluated) if not (known.is_fresh(var) or var in results)]
    useful = {
        "number": any(counts[var] > 1 for var in given),
        "integer": not any(Float in map(type, subterms(each)) for each in evaluated),
    }
    for name in filter(useful.get, useful):
        unsure = [var for var in given if not known.within(var, TYPE_TESTS[name])]
        if unsure and all(known.kind(var) & TYPE_TESTS[name] for var in unsure):
            yield name, [Struct(name, (var,)) for var in unsure]


def _expressions(goal: Instruction) -> tuple[Term, ...]:
    if type(goal) is not Struct or len(goal.args) != 2:
        return ()
    return goal.args[1:] if goal.name == "is" else goal.args if goal.name in COMPARISONS else ()


def is_arithmetic(goal: Instruction) -> bool:
    return bool(_expressions(goal))


def _is_stretch(code: Code) -> bool:
    if type(test := code[0]) is not If:
        return len(code) > 1
    if not any(map(is_arithmetic, test.condition[:1])):
        return False
    goals = list(islice(goals_in(code), LARGEST + 1))
    return len(goals) <= LARGEST and CUT not in goals and sum(map(is_arithmetic, goals)) > 1


def _cost(code: Code) -> float:
    """The mean over the ways through it."""
    return sum(_ways(each)[1] for each in code)


def _ways(instruction: Instruction) -> tuple[int, float]:
    """How many there are, and their mean cost."""
    if type(instruction) is If:
        branches = [each for each in instruction[1:3] if each != [FAIL]] or [[]]
        ways = [_ways_through(each) for each in branches]
        count = sum(each for each, _ in ways)
        return count, 1 + _cost(instruction.condition) + sum(n * c for n, c in ways) / count
    if expressions := _expressions(instruction):
        return 1, 1 + sum(type(part) is Struct for each in expressions for part in subterms(each))
    quick = type(instruction) is Struct and instruction.name in {"=", "==", *TYPE_TESTS}
    return 1, TEST if quick else CALL * size_of([instruction])


def _ways_through(code: Code) -> tuple[int, float]:
    found = [_ways(each) for each in code]
    return max((count for count, _ in found), default=1), sum(cost for _, cost in found)
