"""Shapes arithmetic for SWI-Prolog, where each `is/2` has a cost beyond that of its operations."""

from __future__ import annotations

from collections.abc import Iterable
from math import isfinite

from lpe.engine.code import Code, If, Instruction, equation, goals_in
from lpe.engine.origins import inheriting
from lpe.program.builtins import may_raise
from lpe.program.builtins.arithmetic import FUNCTIONS
from lpe.program.knowledge import INTEGER
from lpe.residual.known import COMPARISONS, Known
from lpe.residual.predicates import Predicate, Residual, occurrences, sides, variables_in
from lpe.residual.simplifier import Block, Simplifier, Successes
from lpe.terms import Float, Int, Struct, Term, Var, arguments, indicator, substitute, variables

LARGEST = 60
"""Symbols in one expression, beyond which it is hard to read and slow to analyse."""
LARGEST_INCREMENT = 1 << 24
"""SWI-Prolog has one instruction for `New is Old + N`, if `N` is small."""
_CHECKED = {("+", 2), ("-", 2), ("*", 2)}
"""These raise where their result would be infinite or NaN."""
_CLOSED = _CHECKED | {("max", 2), ("min", 2), ("abs", 1), ("-", 1)}
_COMMUTATIVE = {("+", 2), ("*", 2)}
_FINITE = "\0finite"
_BY_VALUE = {"==": "=:=", "\\==": "=\\="}


class Arithmetic(Simplifier):
    """Moves an expression into the one goal that uses its value, if that is the next goal.

        A is X * 2, B is A // 3        B is X * 2 // 3
        A is X * 2, B is A + Y * 3     B is Y * 3 + X * 2

    No other error may come ahead of the expression's. SWI-Prolog evaluates the arguments of a
    function from right to left, and the sides of a comparison from left to right.
    """

    shares = False

    def __init__(self, residual: Residual, successes: Successes) -> None:
        super().__init__(residual, successes)
        self._results: set[Term] = set()
        """The variables that were fresh at the last `is/2` that they are the result of."""
        self._total: dict[int, Instruction] = {}
        """The emitted `is/2` goals that can neither fail nor raise."""
        self._params: set[Var] = set()

    def applies_to(self, body: Code) -> bool:
        return any(goal.name == "is" for goal in goals_in(body))

    def predicate(self, predicate: Predicate, called: list[int]) -> tuple[Code, list[int] | None]:
        self._params = set(predicate.params)
        return super().predicate(predicate, called)

    def conditional(self, test: If, known: Known, block: Block) -> bool:
        if test.condition and type(first := test.condition[0]) is Struct:
            goal = known.current(first)
            assert type(goal) is Struct
            others = [*test.condition[1:], *test.then, *test.otherwise]
            if sides(goal) and _are_integers(goal.args, known):
                goal = Struct("==", goal.args)  # It binds nothing, so needs no choice point.
            goal = self._comparison(goal, known, block, others) or goal
            test = test._replace(condition=inheriting([goal, *test.condition[1:]], test.condition))
        return super().conditional(test, known, block)

    def equate(self, left: Term, right: Term, known: Known, block: Block) -> bool:
        test = self._comparison(Struct("==", (left, right)), known, block, [])
        return (
            self.builtin(test, known, block) if test else super().equate(left, right, known, block)
        )

    def builtin(self, goal: Struct, known: Known, block: Block) -> bool:
        return super().builtin(self._comparison(goal, known, block, []) or goal, known, block)

    def _comparison(self, goal: Struct, known: Known, block: Block, others: Code) -> Struct | None:
        """`R is N mod 2, R == 0` becomes `N mod 2 =:= 0`. None if nothing is merged."""
        if len(goal.args) == 2 and goal.name in _BY_VALUE and _are_integers(goal.args, known):
            goal = Struct(_BY_VALUE[goal.name], goal.args)
        if len(goal.args) != 2 or goal.name not in COMPARISONS:
            return None
        merged = self._merged(goal, known, block, others)
        return None if merged is goal else merged

    def emit_equation(self, var: Var, term: Term, known: Known, block: Block) -> None:
        """Arithmetic that cannot raise goes ahead of the equations before it, so that they fuse:
        `S = [A|T], B is N>>8, T = [B|U]` becomes `B is N>>8, S = [A|T], T = [B|U]`."""
        out = block.out
        start = end = len(out)
        while end and id(out[end - 1]) in self._total:
            start = end = end - 1
        while end < len(out) and start and sides(out[start - 1]):
            start -= 1
        # Equations at the very start may go into the head, for an index.
        if 0 < start < end and var in variables_in(out[end - 1 : end]):
            equations, sums = out[start:end], out[end:]
            bound = variables_in(equations)
            operands = variables(*[goal.args[1] for goal in sums if type(goal) is Struct])
            if set(operands).isdisjoint(bound):
                out[start:] = sums + equations
        super().emit_equation(var, term, known, block)

    def arithmetic(self, goal: Struct, known: Known, block: Block) -> bool:
        goal = self._merged(goal, known, block, [])
        result, expression = goal.args
        if type(result) is Var and known.is_fresh(result) and result not in occurrences(expression):
            self._results.add(result)
        else:
            self._results.discard(result)
        if goal.name == "is" and (terms := arguments(expression, "+", 2)) and type(terms[0]) is Int:
            expression = Struct("+", terms[::-1])
        if goal.name != "is":
            return super().arithmetic(goal, known, block)
        if not _is_increment(expression):
            return self._evaluation(goal, known, block)
        # An increment needs no call at all, if its result is a variable not seen before.
        new = type(result) is Var and known.is_fresh(result) and result not in self._params
        if new:
            return self._evaluation(Struct("is", (result, expression)), known, block)
        value = Var(result.name if type(result) is Var else "_")
        block.pin(value)
        super().arithmetic(Struct("is", (value, expression)), known, block)
        block.out.append(equation(result, value))
        known.touch(result)
        known.narrow(result, known.mode(value))
        return True

    def _evaluation(self, goal: Struct, known: Known, block: Block) -> bool:
        result, expression = goal.args
        checked = type(expression) is Struct and (expression.name, len(expression.args)) in _CHECKED
        if checked or self._only_overflows(expression, known):
            known.holders[Struct(_FINITE, (result,))] = result
        total = goal.args[0] in self._results and not may_raise(goal.args[1], known)
        count, succeeds = len(block.out), super().arithmetic(goal, known, block)
        if total and len(block.out) > count and not sides(block.out[-1]):
            self._total[id(block.out[-1])] = block.out[-1]
        return succeeds

    def _only_overflows(self, term: Term, known: Known) -> bool:
        """Whether it has a finite value, or else raises `float_overflow`."""
        if type(term) is Struct:
            closed = (term.name, len(term.args)) in _CLOSED
            return closed and all(self._only_overflows(arg, known) for arg in term.args)
        if type(term) is Float:
            return isfinite(term.value)
        return known.within(term, INTEGER) or Struct(_FINITE, (term,)) in known.holders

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
            if _is_increment(value) and known.kind(variables(value)[0]) & INTEGER:
                break
            same_error = all(self._only_overflows(each, known) for each in (value, *operands.args))
            if may_raise(value, known) and not same_error:
                if (arranged := _starting_with(var, goal, known)) is None:
                    break
                goal = arranged
            block.out.pop()
            goal = Struct(goal.name, tuple(substitute(arg, {var: value}) for arg in goal.args))
        return goal


def _are_integers(terms: Iterable[Term], known: Known) -> bool:
    return all(known.within(term, INTEGER) for term in terms)


def _starting_with(var: Var, term: Struct, known: Known) -> Struct | None:
    """The same goal or expression, in which nothing can raise before the variable is evaluated."""
    args, key = [*term.args], indicator(term)
    at = next(at for at, arg in enumerate(args) if var in occurrences(arg))
    sooner = args[:at] if term.name in COMPARISONS else args[at + 1 :]
    if any(may_raise(arg, known) for arg in sooner):
        swaps = key in _COMMUTATIVE and not may_raise(args[at], known)
        return Struct(term.name, term.args[::-1]) if swaps else None
    if type(inner := args[at]) is Struct:
        arranged = indicator(inner) in FUNCTIONS and _starting_with(var, inner, known)
        if not arranged:
            return None
        args[at] = arranged
    return Struct(term.name, tuple(args))


def _is_increment(expression: Term) -> bool:
    terms = arguments(expression, "+", 2) or arguments(expression, "-", 2)
    return (
        terms is not None
        and type(terms[0]) is Var
        and type(terms[1]) is Int
        and abs(terms[1].value) < LARGEST_INCREMENT
    )
