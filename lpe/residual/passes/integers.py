"""Gives a run of `is/2` goals a quick path for integers.

Nothing is known of a caller's operand, so even `1*X` must stay: it raises if `X` is infinite. Nor
can the goals be merged, since another error might come first. Behind a test, both can be done:

    A is 0+1*X, B is A+1*Y        ( integer(X), integer(Y) -> B is X+Y ; A is 0+1*X, B is A+1*Y )
"""

from __future__ import annotations

from itertools import groupby

from lpe.engine.code import Code, If, Instruction, Or, goals_in
from lpe.engine.origins import inheriting
from lpe.program.knowledge import INTEGER, NUMBER
from lpe.residual.known import Known
from lpe.residual.passes.arithmetic import Arithmetic
from lpe.residual.predicates import Residual
from lpe.residual.simplifier import Block, Mentions, Simplifier, Successes
from lpe.terms import Float, Struct, arguments, subterms, variables

TEST = 1 / 3
"""What `integer/1` costs in SWI-Prolog, where `is/2`, one operation or a condition costs 1."""
WORTHWHILE = 0.75
"""The quick path and its tests may cost this much of the run. Floats pay for a failed test."""
SAMPLE = 100
"""The goals by which a longer run is judged."""


class IntegerPaths(Simplifier):
    shares = False

    def __init__(self, residual: Residual, successes: Successes) -> None:
        super().__init__(residual, successes)
        self._runs: dict[int, Or] = {}
        """Each is wrapped as a choice of one branch, so that the walk offers it whole."""

    def applies_to(self, body: Code) -> bool:
        return sum(map(_is_evaluation, goals_in(body))) > 1

    def block(
        self, code: Code, known: Known, outer: Block | Mentions, later: Code | None = None
    ) -> tuple[Code, bool]:
        grouped = inheriting([], code)
        for evaluates, group in groupby(code, _is_evaluation):
            run = list(group)
            if evaluates and len(run) > 1 and not any(map(_has_floats, run)):
                run = [wrapped := Or([run])]
                self._runs[id(wrapped)] = wrapped
            grouped += run
        return super().block(grouped, known, outer, later)

    def disjunction(self, choice: Or, known: Known, block: Block) -> bool:
        if id(choice) not in self._runs:
            return super().disjunction(choice, known, block)
        (code,) = choice.branches
        evaluated = (known.current(goal.args[1]) for goal in code if type(goal) is Struct)
        operands = [var for var in variables(*evaluated) if not known.is_fresh(var)]
        tests: Code = [Struct("integer", (v,)) for v in operands if not known.within(v, INTEGER)]
        if tests and not any(known.within(v, NUMBER & ~INTEGER) for v in operands):
            shaping = Arithmetic(self.residual, self.successes)
            sample, rest = code[:SAMPLE], code[SAMPLE:]
            slow, quick = (
                _cost(shaping.block(each, known.copy(), block, rest)[0]) * len(code) / len(sample)
                for each in (sample, tests + sample)
            )
            if 1 + TEST * len(tests) + quick <= WORTHWHILE * slow:
                code = [If(tests, code, code)]
        return self.plain().instead(code, known, block)


def _is_evaluation(instruction: Instruction) -> bool:
    return type(instruction) is Struct and arguments(instruction, "is", 2) is not None


def _has_floats(goal: Instruction) -> bool:
    return type(goal) is Struct and Float in map(type, subterms(goal))


def _cost(code: Code) -> int:
    goals = filter(_is_evaluation, goals_in(code))
    return sum(type(part) is Struct for goal in goals for part in subterms(goal))
