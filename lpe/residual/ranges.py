"""Bounds on numbers: after `X > 5`, `X < 0` fails, and after `B is X /\\ 255`, `B >> 8` is 0."""

from __future__ import annotations

from collections.abc import Callable
from math import ceil, floor, inf, isfinite
from typing import NamedTuple

from lpe.terms import Int, Struct, Term

LESS, EQUAL, GREATER, UNORDERED = (1 << bit for bit in range(4))
"""How two numbers may compare. A NaN is unordered: `X < Y` and `X >= Y` both fail."""

EXACT = 1 << 53
"""Up to here, an integer compares with a float as in mathematics."""

Bound = tuple[float, int]
"""A number, and a side of it: `(5, 1)` is just above 5, `(5, -1)` just below."""


class Range(NamedTuple):
    low: Bound = (-inf, 0)
    high: Bound = (inf, 0)
    may_be_nan: bool = True

    def __and__(self, other: Range) -> Range:
        nan = self.may_be_nan and other.may_be_nan
        return Range(max(self.low, other.low), min(self.high, other.high), nan)

    def __or__(self, other: Range) -> Range:
        nan = self.may_be_nan or other.may_be_nan
        return Range(min(self.low, other.low), max(self.high, other.high), nan)

    def outcomes(self, other: Range) -> int:
        """How a number in this range may compare with one in the other."""
        return (
            LESS * (self.low < other.high)
            | EQUAL * (self.low <= other.high and other.low <= self.high)
            | GREATER * (self.high > other.low)
            | UNORDERED * (self.may_be_nan or other.may_be_nan)
        )

    @property
    def integers(self) -> tuple[float, float]:
        """The least and the greatest in it."""
        (low, above), (high, below) = self.low, self.high
        if isfinite(low):
            low = floor(low) + 1 if above > 0 else ceil(low)
        if isfinite(high):
            high = ceil(high) - 1 if below < 0 else floor(high)
        return low, high


EVERY_NUMBER = Range()


def mirrored(outcomes: int) -> int:
    """Those of `Y` against `X`, from those of `X` against `Y`."""
    same = outcomes & (EQUAL | UNORDERED)
    return same | LESS * bool(outcomes & GREATER) | GREATER * bool(outcomes & LESS)


def between(low: float, high: float) -> Range:
    """Bounds that are not `EXACT` are given up."""
    low, high = min(low, EXACT), max(high, -EXACT)
    return Range((low if low >= -EXACT else -inf, 0), (high if high <= EXACT else inf, 0), False)


def compared(outcomes: int, constant: float) -> Range:
    """The numbers that compare with the constant in one of these ways."""
    if not abs(constant) < EXACT:
        return EVERY_NUMBER
    strict = int(not outcomes & EQUAL)
    low = EVERY_NUMBER.low if outcomes & LESS else (constant, strict)
    high = EVERY_NUMBER.high if outcomes & GREATER else (constant, -strict)
    return Range(low, high, bool(outcomes & UNORDERED))


def with_bounds(
    expression: Term, of_integer: Callable[[Term], Range | None]
) -> tuple[Term, Range | None]:
    """The expression without the operations that bounds make needless, and its range if it is an
    integer. `of_integer` gives that of an operand."""
    if type(expression) is not Struct:
        return expression, of_integer(expression)
    if len(expression.args) != 2 or expression.name not in _OPERATIONS:
        return expression, None
    name = expression.name
    (left, first), (right, second) = (with_bounds(arg, of_integer) for arg in expression.args)
    if left is not expression.args[0] or right is not expression.args[1]:
        expression = Struct(name, (left, right))
    if name in ("+", "-"):
        if first is None or second is None:
            return expression, None
        (a, b), (c, d) = first.integers, second.integers
        return expression, between(a + c, b + d) if name == "+" else between(a - d, b - c)
    if type(right) is not Int or not 0 < (constant := right.value) <= EXACT:
        return expression, None
    low, high = first.integers if first else (-inf, inf)
    if name == "*":
        return expression, first and between(low * constant, high * constant)
    if name == "mod" or name == "/\\":
        most = constant - (name == "mod")
        whole = name == "mod" or constant & (constant + 1) == 0
        if first and whole and low >= 0 and high <= most:
            return left, first
        return expression, between(0, most)
    if first is None or low < 0 or (name == ">>" and constant > EXACT.bit_length()):
        return expression, between(-inf, inf)
    divisor = 1 << constant if name == ">>" else constant
    low, high = low // divisor, high // divisor if high < inf else inf
    # An operand that is no variable must still be evaluated, for its errors.
    constant_result = low == high and type(left) is not Struct
    return Int(int(low)) if constant_result else expression, between(low, high)


_OPERATIONS = {"+", "-", "*", "mod", "/\\", ">>", "//", "div"}
