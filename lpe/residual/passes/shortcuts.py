"""Gives some built-ins a quick path in goals that SWI-Prolog compiles in line.

succ(X, Y)        ( integer(X), X >= 0 -> Y is X+1 ; succ(X, Y) )
"""

from __future__ import annotations

from collections.abc import Callable

from lpe.engine.code import Code, If, Instruction, equation, goals_in
from lpe.engine.identity import LARGE_TERM
from lpe.program.builtins.goals import names
from lpe.program.knowledge import ATOMIC, INTEGER, UNBOUND
from lpe.residual.known import OPEN, Known
from lpe.residual.predicates import occurrences
from lpe.residual.simplifier import Block, Simplifier
from lpe.syntax.reserved import RESERVED, is_dict
from lpe.terms import (
    FAIL,
    NIL,
    Atom,
    CallableTerm,
    Indicator,
    Int,
    String,
    Struct,
    Term,
    Var,
    arguments,
    make_list,
    symbol,
    variables,
)

Shortcut = tuple[Code, Code] | None
"""Tests, and the code that does as the call where they hold."""

_COMPARE_TEXT = names("""
    atom_concat string_concat atomic_list_concat atom_string atom_codes atom_chars string_codes
    string_chars
""")
"""Given a result of the kind that they make, these only compare it."""
_TEXTS: dict[type, str] = {Atom: "atom", String: "string"}


class Shortcuts(Simplifier):
    def applies_to(self, body: Code) -> bool:
        return any(_key(goal) in _SHORTCUTS or self._lacks_one(goal) for goal in goals_in(body))

    def builtin(self, goal: Struct, known: Known, block: Block) -> bool:
        find = _SHORTCUTS.get(_key(goal))
        shortcut = self._known_result(goal, known) or (find and find(known, *goal.args))
        if not shortcut or not all(map(self.residual.builtin, goals_in([If(*shortcut, [])]))):
            return super().builtin(goal, known, block)
        return self.plain().instead([If(*shortcut, [goal])], known, block)

    def _lacks_one(self, goal: CallableTerm) -> bool:
        """Whether it has an evaluator, and one variable, which may be its result."""
        builtin = self.residual.builtin(goal)
        if not (builtin and builtin.evaluate and builtin.binds) or builtin.meta or builtin.hazard:
            return False
        return goal.name != "is" and occurrences(goal).total() == 1

    def _known_result(self, goal: Struct, known: Known) -> Shortcut:
        """`atom_codes(A, [43])` has stayed, since a caller may give `"+"` for `A`. Few do."""
        builtin = self.residual.builtin(goal)
        if not self._lacks_one(goal) or self.residual.database.may_see_layout(goal):
            return None
        assert builtin is not None and builtin.evaluate is not None
        (var,) = variables(goal)
        # `var/1` holds under a constraint too, with which `memberchk/2` may pick another member.
        unbound = Known()
        unbound.modes[var] = UNBOUND | OPEN
        answer = arguments(builtin.evaluate(goal.args, unbound) or FAIL, "=", 2)
        if not answer or answer[0] is not var or not answer[1].ground:
            return None
        if not known.may_unify(*answer):
            return None
        test: Instruction = Struct("var", (var,))
        if goal.name in _COMPARE_TEXT and (kind := _TEXTS.get(type(answer[1]))):
            test = If([test], [], [Struct(kind, (var,))])
        return [test], [equation(*answer)]


def _key(goal: CallableTerm) -> Indicator:
    return goal.name.removeprefix(RESERVED), len(goal.args)


def _is_new(term: Term, known: Known) -> bool:
    return type(term) is Var and known.is_fresh(term)


def _integers(known: Known, *terms: Term) -> Code | None:
    """Tests that they are, if they may be."""
    possible = all(known.kind(term) & INTEGER for term in terms)
    return [Struct("integer", (term,)) for term in terms] if possible else None


def _evaluation(result: Term, operation: str, *operands: Term) -> Code:
    return [Struct("is", (result, Struct(operation, operands)))]


def _succ(known: Known, before: Term, after: Term) -> Shortcut:
    if _is_new(after, known) and (tests := _integers(known, before)):
        return [*tests, Struct(">=", (before, Int(0)))], _evaluation(after, "+", before, Int(1))
    if _is_new(before, known) and (tests := _integers(known, after)):
        return [*tests, Struct(">", (after, Int(0)))], _evaluation(before, "-", after, Int(1))
    return None


def _plus(known: Known, x: Term, y: Term, z: Term) -> Shortcut:
    for result, operation, *operands in (z, "+", x, y), (y, "-", z, x), (x, "-", z, y):
        if _is_new(result, known) and (tests := _integers(known, *operands)):
            return tests, _evaluation(result, operation, *operands)
    return None


def _between(known: Known, low: Term, high: Term, value: Term) -> Shortcut:
    tests = _integers(known, value, low, high)
    return (tests, [Struct(">=", (value, low)), Struct("=<", (value, high))]) if tests else None


def _arg(known: Known, index: Term, whole: Term, part: Term) -> Shortcut:
    """It is one instruction, if its result is a new variable."""
    if type(index) is not Int or type(part) is Var:
        return None
    return [], [Struct("arg", (index, whole, found := Var("Arg"))), equation(found, part)]


def _dot(known: Known, whole: Term, function: Term, value: Term) -> Shortcut:
    """`Dict.key`, `Dict.get(Key)`, `Dict.get(Key, Default)` and `Dict.put(Key, Value)`. On a
    compound term that is no dict and no list, `get_dict/3` raises the same error, so it needs no
    call of `is_dict/1`."""
    key, *more = function.args if type(function) is Struct and function.args else (function,)
    if not (type(whole) is Var or is_dict(whole)) or not _is_new(value, known):
        return None
    if type(key) not in (Atom, Var):
        return None
    no_list = If([equation(whole, make_list([Var()], Var()))], [FAIL], [])
    is_key: Code = [Struct("atom", (key,))] if type(key) is Var else []
    tests: Code = [*is_key, Struct("compound", (whole,)), no_list]
    lookup = Struct("get_dict", (key, whole, value))
    if key is function:
        return [*tests, lookup], []
    if symbol(function) == ("get", 1):
        return tests, [lookup]
    if symbol(function) == ("get", 2):
        return tests, [If([lookup], [], [equation(value, more[0])])]
    if symbol(function) == ("put", 2):
        put = Struct("put_dict", (key, whole, more[0], value))
        return [*is_key, Struct("is_dict", (whole,))], [put]
    return None


def _phrase(known: Known, body: Term, start: Term, rest: Term = NIL) -> Shortcut:
    """In `digits(N) --> { number_codes(N, Cs) }, Cs`, the list would be translated at each call."""
    if type(body) is not Var:
        return None
    tests: Code = [Struct("is_list", (body,))]
    for each in start, rest:
        is_cell: Code = [equation(each, make_list([Var()], Var()))]
        is_list = If([Struct("==", (each, NIL))], [], is_cell)
        tests.append(If([Struct("var", (each,))], [], [is_list]))
    appending = Struct(RESERVED + "append", (body, rest, whole := Var("List")))
    return tests, [appending, equation(start, whole)]


def _copy(known: Known, original: Term, copy: Term) -> Shortcut:
    """Atomic values need none. The cells around them are built anew."""
    if original.size > LARGE_TERM or not all(known.kind(v) & ATOMIC for v in variables(original)):
        return None
    return [Struct("atomic", (var,)) for var in variables(original)], [equation(copy, original)]


def _copy_of_lambda(known: Known, original: Term, copy: Term) -> Shortcut:
    """In `copy_term_nat(v(Free, X), v(Free, Y))`, as yall has it, only `X` is copied."""
    if type(original) is Struct and type(copy) is Struct and symbol(original) == symbol(copy):
        pairs = [pair for pair in zip(original.args, copy.args, strict=True) if pair[0] != pair[1]]
        original, copy = (Struct("v", tuple(pair[at] for pair in pairs)) for at in (0, 1))
    return _copy(known, original, copy)


_SHORTCUTS: dict[Indicator, Callable[..., Shortcut]] = {
    ("succ", 2): _succ,
    ("plus", 3): _plus,
    ("between", 3): _between,
    ("arg", 3): _arg,
    (".", 3): _dot,
    ("phrase", 2): _phrase,
    ("phrase", 3): _phrase,
    ("duplicate_term", 2): _copy,
    ("copy_term_nat", 2): _copy_of_lambda,
}
