"""Shapes arithmetic for SWI-Prolog, where each `is/2` or comparison costs a call."""

from __future__ import annotations

from lpe.engine.code import Code, If, equation, goals_in
from lpe.program.builtins import may_raise
from lpe.residual.known import COMPARISONS, Known
from lpe.residual.predicates import Residual, occurrences
from lpe.residual.simplifier import Block, Simplifier, Successes
from lpe.terms import Int, Struct, Term, Var, arguments, substitute

LARGEST = 60
"""Symbols in one expression, beyond which it is hard to read and slow to analyse."""
LARGEST_INCREMENT = 1 << 24
"""SWI-Prolog has one instruction for `New is Old + N`, if `N` is small."""


class Arithmetic(Simplifier):
    """Moves an expression into the one goal that uses its value, if that is the next goal.

        A is X * 2, B is A // 3        B is X * 2 // 3

    The order in which operands are evaluated is not specified, so nothing beside the value may be
    able to raise an error that would then come first.
    """

    shares = False

    def __init__(self, residual: Residual, successes: Successes) -> None:
        super().__init__(residual, successes)
        self._results: set[Term] = set()
        """The variables that were fresh at the last `is/2` that they are the result of."""

    def applies_to(self, body: Code) -> bool:
        return any(goal.name == "is" for goal in goals_in(body))

    def conditional(self, test: If, known: Known, block: Block) -> bool:
        first = test.condition[0] if test.condition else None
        if type(first) is Struct and len(first.args) == 2 and first.name in COMPARISONS:
            goal = known.current(first)
            assert type(goal) is Struct
            others = [*test.condition[1:], *test.then, *test.otherwise]
            if (merged := self._merged(goal, known, block, others)) is not goal:
                test = test._replace(condition=[merged, *test.condition[1:]])
        return super().conditional(test, known, block)

    def arithmetic(self, goal: Struct, known: Known, block: Block) -> bool:
        goal = self._merged(goal, known, block, [])
        result, expression = goal.args
        if type(result) is Var and known.is_fresh(result) and result not in occurrences(expression):
            self._results.add(result)
        else:
            self._results.discard(result)
        if goal.name == "is" and (terms := arguments(expression, "+", 2)) and type(terms[0]) is Int:
            expression = Struct("+", terms[::-1])
        if goal.name != "is" or not _is_increment(expression):
            return super().arithmetic(goal, known, block)
        # An increment needs no call at all, if its result is a variable not seen before.
        new = type(result) is Var and known.is_fresh(result) and block.owns(result)
        if new:
            return super().arithmetic(Struct("is", (result, expression)), known, block)
        value = Var(result.name if type(result) is Var else "_")
        super().arithmetic(Struct("is", (value, expression)), known, block)
        block.out.append(equation(result, value))
        known.touch(result)
        known.narrow(result, known.mode(value))
        return True

    def _merged(self, goal: Struct, known: Known, block: Block, others: Code) -> Struct:
        while block.out and type(last := block.out[-1]) is Struct:
            var, value = arguments(last, "is", 2) or (None, last)
            if type(var) is not Var or not block.is_dead(var, others):
                break
            if var not in self._results or occurrences(goal)[var] != 1:
                break
            operands = Struct("", goal.args[1:] if goal.name == "is" else goal.args)
            if occurrences(operands)[var] != 1 or goal.size + value.size > LARGEST:
                break
            if _is_increment(value) or (
                may_raise(value, known) and not _alone(var, operands, known)
            ):
                break
            block.out.pop()
            goal = Struct(goal.name, tuple(substitute(arg, {var: value}) for arg in goal.args))
        return goal


def _alone(var: Var, expression: Term, known: Known) -> bool:
    """Whether only the operations above the variable can raise."""
    if type(expression) is not Struct:
        return expression is var
    return expression.name != "[|]" and all(
        _alone(var, arg, known) if var in occurrences(arg) else not may_raise(arg, known)
        for arg in expression.args
    )


def _is_increment(expression: Term) -> bool:
    terms = arguments(expression, "+", 2) or arguments(expression, "-", 2)
    return (
        terms is not None
        and type(terms[0]) is Var
        and type(terms[1]) is Int
        and abs(terms[1].value) < LARGEST_INCREMENT
    )
