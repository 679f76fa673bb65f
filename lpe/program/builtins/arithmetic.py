"""The values of ground arithmetic expressions, as SWI-Prolog computes them with default flags.

A function raises ArithmeticError or ValueError to leave its value to run time: where SWI-Prolog
raises, where its versions or builds differ, and where the value is huge.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from lpe.program.builtins.flags import rely_on
from lpe.terms import Float, Indicator, Int, Number, Rational

Value = Any
"""An int, a float or a Fraction."""

VOLATILE = ("random", "random_float", "cputime", "realtime")
"""The functions whose value changes from one evaluation to the next."""

MOST_BITS = 4096
_EXACT_IN_FLOAT = 2**53


def _require(condition: bool) -> None:
    if not condition:
        raise ArithmeticError


def _fraction(numerator: Value, denominator: Value = 1) -> Value:
    from fractions import Fraction  # It takes milliseconds to import, and few programs need it.

    return Fraction(numerator) / denominator


def _float(x: Value) -> float:
    """Rounding of big integers and of rationals depends on the bignum library."""
    _require(type(x) is float or (type(x) is int and abs(x) <= _EXACT_IN_FLOAT))
    return float(x)


def _alike(*xs: Value) -> Sequence[Value]:
    return [_float(x) for x in xs] if float in map(type, xs) else xs


def _mixed(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *xs: function(*_alike(*xs))


def _on_floats(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *xs: function(*map(_float, xs))


def _only(function: Callable[..., Value], accepts: Callable[..., bool]) -> Callable[..., Value]:
    def restricted(*xs: Value) -> Value:
        _require(accepts(*xs))
        return function(*xs)

    return restricted


def _on_integers(function: Callable[..., Value]) -> Callable[..., Value]:
    return _only(function, lambda *xs: all(type(x) is int for x in xs))


def _on_rationals(function: Callable[..., Value]) -> Callable[..., Value]:
    return _only(function, lambda *xs: float not in map(type, xs))


def _divide(x: Value, y: Value) -> Value:
    if type(x) is int and type(y) is int:
        _require((x, y) != (-(2**63), -1))  # SWI-Prolog overflows a word, and gets a signal.
        rely_on("iso" if x % y == 0 else "prefer_rationals")
        return x // y if x % y == 0 else _float(x) / _float(y)
    x, y = _alike(x, y)
    return x / y


def _quotient(x: int, y: int) -> int:
    return x // y if (x < 0) == (y < 0) else -(-x // y)


def _power(x: Value, y: Value, *, integral: bool) -> Value:
    if type(y) is int and type(x) is not float:
        _require(abs(y) * max(x.numerator.bit_length(), x.denominator.bit_length()) <= MOST_BITS)
        if y >= 0 or type(x) is not int:
            return x**y
        if abs(x) == 1:
            return x**-y
        _require(not integral)
        rely_on("prefer_rationals")
    # With a float, SWI-Prolog answers some of these with an integer: 2.0**0 is 1.
    _require(y != 0 and x not in (0, 1, -1))
    return math.pow(_float(x), _float(y))


def _shift_left(x: int, places: int) -> int:
    _require(abs(places) <= MOST_BITS)
    if places < 0:
        # Builds disagree on negative numbers that are shifted by a whole word.
        _require(x >= 0 or places > -64)
        return x >> -places
    return x << places


def _extreme(choose: Callable[..., Value]) -> Callable[..., Value]:
    def extreme(x: Value, y: Value) -> Value:
        _require(compare(x, y) != 0 or repr(x) == repr(y))
        return choose(x, y)

    return extreme


def _round(x: Value) -> int:
    whole: int = math.trunc(x)
    return whole if abs(x - whole) < 0.5 else whole + (1 if x > 0 else -1)


def _sign(x: Value) -> Value:
    if type(x) is float:
        _require(x != 0)
        return math.copysign(1.0, x)
    return (x > 0) - (x < 0)


def compare(x: Value, y: Value) -> int:
    """The sign of `x - y`."""
    x, y = _alike(x, y)
    _require(x == x and y == y)
    return int(x > y) - int(x < y)


_REAL = (
    *(math.sqrt, math.exp, math.log, math.log10),
    *(math.sin, math.cos, math.tan, math.asin, math.acos, math.atan),
    *(math.sinh, math.cosh, math.tanh, math.asinh, math.acosh, math.atanh),
)

FUNCTIONS: dict[Indicator, Callable[..., Value]] = {
    ("pi", 0): lambda: math.pi,
    ("e", 0): lambda: math.e,
    ("epsilon", 0): lambda: math.ulp(1.0),
    ("+", 1): operator.pos,
    ("-", 1): operator.neg,
    ("+", 2): _mixed(operator.add),
    ("-", 2): _mixed(operator.sub),
    ("*", 2): _mixed(operator.mul),
    ("/", 2): _divide,
    ("//", 2): _on_integers(_quotient),
    ("div", 2): _on_integers(operator.floordiv),
    ("mod", 2): _on_integers(operator.mod),
    ("rem", 2): _on_integers(lambda x, y: x - y * _quotient(x, y)),
    ("rdiv", 2): _on_rationals(_fraction),
    ("**", 2): lambda x, y: _power(x, y, integral=False),
    ("^", 2): lambda x, y: _power(x, y, integral=True),
    ("<<", 2): _on_integers(_shift_left),
    (">>", 2): _on_integers(lambda x, places: _shift_left(x, -places)),
    ("/\\", 2): _on_integers(operator.and_),
    ("\\/", 2): _on_integers(operator.or_),
    ("xor", 2): _on_integers(operator.xor),
    ("\\", 1): _on_integers(operator.invert),
    ("gcd", 2): _on_integers(math.gcd),
    ("lcm", 2): _on_integers(math.lcm),
    ("msb", 1): _on_integers(_only(lambda x: x.bit_length() - 1, lambda x: x > 0)),
    ("lsb", 1): _on_integers(_only(lambda x: (x & -x).bit_length() - 1, lambda x: x > 0)),
    ("popcount", 1): _on_integers(_only(int.bit_count, lambda x: x >= 0)),
    ("getbit", 2): _on_integers(_only(lambda x, at: x >> at & 1, lambda x, at: x >= 0 <= at < 64)),
    ("abs", 1): abs,
    ("sign", 1): _sign,
    ("max", 2): _extreme(max),
    ("min", 2): _extreme(min),
    ("float", 1): _float,
    ("integer", 1): _round,
    ("round", 1): _round,
    ("truncate", 1): math.trunc,
    ("floor", 1): math.floor,
    ("ceiling", 1): math.ceil,
    ("ceil", 1): math.ceil,
    ("float_integer_part", 1): _only(lambda x: math.modf(x)[1], lambda x: type(x) is float),
    ("float_fractional_part", 1): _only(lambda x: math.modf(x)[0], lambda x: type(x) is float),
    ("rational", 1): _fraction,
    ("numerator", 1): _on_rationals(lambda x: x.numerator),
    ("denominator", 1): _on_rationals(lambda x: x.denominator),
    ("copysign", 2): _only(_on_floats(math.copysign), lambda x, y: type(x) is float),
    ("atan", 2): _on_floats(_only(math.atan2, lambda y, x: y != 0 or x != 0)),
    ("atan2", 2): _on_floats(_only(math.atan2, lambda y, x: y != 0 or x != 0)),
    **{(function.__name__, 1): _on_floats(function) for function in _REAL},
}


def apply_function(function: Indicator, operands: Sequence[Number]) -> Number | None:
    """The value of one function, or None to leave it to run time."""
    values = [operand.value for operand in operands]
    try:
        _require(all(type(x) is not float or math.isfinite(x) for x in values))
        value = FUNCTIONS[function](*values)
    except (ArithmeticError, ValueError):
        return None
    if type(value) is float:
        return Float(value) if math.isfinite(value) else None
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > MOST_BITS:
        return None
    return Int(value.numerator) if value.denominator == 1 else Rational(value)
