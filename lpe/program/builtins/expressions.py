"""Arithmetic expressions that are only partly known: what they may yield, and simpler forms."""

from __future__ import annotations

import math
from typing import NamedTuple

from lpe.program.builtins.arithmetic import FUNCTIONS, MOST_BITS, apply_function
from lpe.program.builtins.flags import rely_on
from lpe.program.builtins.goals import names
from lpe.program.knowledge import FLOAT, INTEGER, NUMBER, RATIONAL, UNBOUND, Knowledge, kind_of
from lpe.terms import Atom, Float, Int, Number, String, Struct, Term, Var

_EXACT = INTEGER | RATIONAL

_TO_INTEGER = names(
    r"// div mod rem << >> /\ \/ xor \ gcd lcm msb lsb getbit popcount numerator denominator"
)
_ROUNDING = names("integer round truncate floor ceiling ceil")
_TO_FLOAT = names(
    "float sqrt sin cos tan asin acos atan atan2 exp log log10 sinh cosh tanh asinh acosh atanh"
)
_TOTAL_ON_INTEGERS = _ROUNDING | names(r"+ - * /\ \/ xor \ abs sign max min gcd")
_RIGHT_IDENTITY = {"+": 0, "-": 0, "*": 1, "/": 1, "//": 1, "div": 1, "<<": 0, ">>": 0, "\\/": 0}
_RIGHT_IDENTITY |= {"xor": 0, "/\\": -1, "^": 1, "**": 1}
_CHECKED = frozenset({("+", 2), ("-", 2), ("*", 2), ("/", 2), ("sqrt", 1)})
"""These raise where their result would be infinite or NaN. In version 10, `float/1` does not."""
_COMMUTATIVE = frozenset(("+", "*", "\\/", "xor", "/\\"))


class _Summary(NamedTuple):
    term: Term
    kind: int
    raises: bool


def partial_evaluate(expression: Term, knowledge: Knowledge) -> Term:
    """An expression with the same value or error: constants folded, exact identities applied."""
    return _summarise(expression, knowledge).term


def expression_kind(expression: Term, knowledge: Knowledge) -> int:
    """The kinds of number that the expression may yield."""
    return _summarise(expression, knowledge).kind


def may_raise(expression: Term, knowledge: Knowledge) -> bool:
    """False if it is certain to have a value, the same each time. Memory is taken to suffice."""
    return _summarise(expression, knowledge).raises


def _summarise(expression: Term, knowledge: Knowledge) -> _Summary:
    done: dict[int, _Summary] = {}
    stack = [expression]
    while stack:
        term = stack[-1]
        if id(term) in done:
            stack.pop()
        elif type(term) is Struct and term.args and (term.name, len(term.args)) in FUNCTIONS:
            pending = [arg for arg in term.args if id(arg) not in done]
            if pending:
                stack += pending
            else:
                done[id(term)] = _application(term, [done[id(arg)] for arg in term.args])
        else:
            done[id(term)] = _leaf(term, knowledge)
    return done[id(expression)]


def _constant(number: Number) -> _Summary:
    return _Summary(number, kind_of(number), False)


def _leaf(term: Term, knowledge: Knowledge) -> _Summary:
    if isinstance(term, Number):
        return _constant(term)
    if type(term) is Var:
        kind = knowledge.kind(term)
        if kind & NUMBER and not kind & ~(NUMBER | UNBOUND):
            return _Summary(term, kind & NUMBER, bool(kind & UNBOUND))
    elif type(term) is Atom and (term.name, 0) in FUNCTIONS:
        return _constant(Float(FUNCTIONS[term.name, 0]()))
    elif type(term) is String and len(term.value) == 1 and term.value.isascii():
        return _constant(Int(ord(term.value)))  # As in `Digit is Code - "0"`.
    return _Summary(term, NUMBER, True)


def _application(term: Struct, operands: list[_Summary]) -> _Summary:
    args = tuple(operand.term for operand in operands)
    numbers = [arg for arg in args if isinstance(arg, Number)]
    if len(numbers) == len(args):
        value = apply_function((term.name, len(args)), numbers)
        if value is not None:
            return _constant(value)
    elif len(args) == 2:
        simpler = _identity(term.name, *operands)
        if simpler is None and term.name in _COMMUTATIVE:
            simpler = _identity(term.name, *operands[::-1])
        if simpler is not None:
            return simpler
    if any(new is not old for new, old in zip(args, term.args, strict=True)):
        term = Struct(term.name, args)
    return _Summary(term, _result_kind(term.name, operands), _raises(term.name, operands))


def _identity(name: str, left: _Summary, right: _Summary) -> _Summary | None:
    """A simpler form of `left name right`, for a constant on the right."""
    constant = right.term
    if left.kind == FLOAT and name in ("*", "/") and constant in (Int(1), Float(1.0)):
        return left if _is_finite(left.term) else None
    if type(constant) is not Int or left.kind != INTEGER:
        return None
    if _RIGHT_IDENTITY.get(name) == constant.value:
        if name == "/":
            rely_on("iso")
        return left
    if name in ("*", "/\\") and constant.value == 0 and not left.raises:
        return right
    inner = left.term
    if name in ("+", "-") and type(inner) is Struct and inner.name in ("+", "-"):
        leads = inner.name == "+" and type(inner.args[0]) is Int
        *base, offset = inner.args[::-1] if leads else inner.args
        if base and type(offset) is Int:
            total = offset.value if inner.name == "+" else -offset.value
            total += constant.value if name == "+" else -constant.value
            shifted = Struct("+" if total > 0 else "-", (base[0], Int(abs(total))))
            return left._replace(term=shifted if total else base[0])
    return None


def _is_finite(term: Term) -> bool:
    """It is neither infinite nor NaN, for which `1.0*X` raises and `round(X)` is `X`."""
    if type(term) is Struct:
        return (term.name, len(term.args)) in _CHECKED
    return type(term) is Float and math.isfinite(term.value)


def _result_kind(name: str, operands: list[_Summary]) -> int:
    first, last = operands[0].kind, operands[-1].kind
    if name in _TO_INTEGER:
        return INTEGER
    if name in _ROUNDING:
        return INTEGER if _is_finite(operands[0].term) else INTEGER | first & FLOAT
    if name in _TO_FLOAT:
        return FLOAT
    if name in ("max", "min", "abs") or (name in ("+", "-") and len(operands) == 1):
        return first | last
    if name == "/" and last & FLOAT and first != FLOAT and not _is_finite(operands[1].term):
        return NUMBER  # 1/inf is 0.
    if name in ("+", "-", "*", "/"):
        if FLOAT in (first, last):
            return FLOAT
        # Under the flag `prefer_rationals`, a quotient of integers may be a rational.
        return NUMBER if name == "/" else INTEGER | (first | last) & (FLOAT | RATIONAL)
    if name == "sign":
        return (INTEGER if first & _EXACT else 0) | first & FLOAT
    if name in ("^", "**") and first == last == INTEGER:
        exponent = operands[1].term
        natural = type(exponent) is Int and exponent.value >= 0
        return INTEGER if natural else NUMBER
    return NUMBER


def _raises(name: str, operands: list[_Summary]) -> bool:
    if any(operand.raises or operand.kind != INTEGER for operand in operands):
        return True
    last = operands[-1].term
    if name in ("//", "div", "mod", "rem"):
        return type(last) is not Int or last.value == 0
    if name in ("<<", ">>", "^", "**"):
        return type(last) is not Int or not 0 <= last.value <= MOST_BITS
    return name not in _TOTAL_ON_INTEGERS
