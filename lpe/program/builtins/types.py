"""Evaluators for the type tests, `must_be/2` and `is_of_type/2`."""

from __future__ import annotations

from functools import partial

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import (
    LONGEST_PATTERN,
    Args,
    disjoin,
    equal,
    has_kind,
    if_then_else,
    proper_list,
    truth,
)
from lpe.program.knowledge import (
    ATOM,
    ATOMIC,
    BLOB,
    COMPOUND,
    EMPTY_LIST,
    NOTHING_KNOWN,
    TYPE_TESTS,
    UNBOUND,
    Knowledge,
)
from lpe.syntax.reserved import RESERVED, as_it_is
from lpe.terms import (
    FAIL,
    NIL,
    TRUE,
    Atom,
    Constant,
    Float,
    Indicator,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    list_items,
    make_list,
    variables,
)

_MOST_CHOICES = 16
_LEAST = {"nonneg": 0, "positive_integer": 1}


def _of_kind(wanted: int, args: Args, knowledge: Knowledge) -> Term | None:
    kind = knowledge.kind(args[0])
    return FAIL if not kind & wanted else None if kind & ~wanted else TRUE


def _callable(args: Args, knowledge: Knowledge) -> Term | None:
    (term,) = args
    if type(term) is Struct:
        return None if term.name == NIL.name else TRUE
    if has_kind(term, ATOM, knowledge):
        return TRUE
    return None if knowledge.kind(term) & (ATOM | BLOB | COMPOUND) else FAIL


def _is_list(args: Args, knowledge: Knowledge) -> Term | None:
    tail = list_items(args[0])[1]
    if type(tail) is Var and knowledge.kind(tail) & COMPOUND:
        return None
    return _of_kind(EMPTY_LIST, (tail,), knowledge)


def _ground(args: Args, knowledge: Knowledge) -> Term | None:
    found = [knowledge.kind(var) for var in variables(args[0])]
    if UNBOUND in found:
        return FAIL
    return None if any(kind & ~ATOMIC for kind in found) else TRUE


def _cyclic(wanted: bool, args: Args, knowledge: Knowledge) -> Term | None:
    if any(knowledge.kind(var) & COMPOUND for var in variables(args[0])):
        return None
    return truth(not wanted)


_TESTS: dict[str, Evaluator] = {
    **{name: partial(_of_kind, wanted) for name, wanted in TYPE_TESTS.items()},
    "callable": _callable,
    "ground": _ground,
}


def _type_test(name: Term, value: Term, knowledge: Knowledge) -> Term | None:
    """`true`, `fail`, or an ISO test that succeeds when the value has the type."""
    if type(name) is Atom:
        return _named_type_test(name.name, value, knowledge)
    if element := arguments(name, "list", 1):
        items = proper_list(value)
        tests = [_type_test(element[0], item, knowledge) or FAIL for item in items or ()]
        tests = [test for test in tests if test is not TRUE]
        if items and len(tests) <= LONGEST_PATTERN and FAIL not in tests:
            return conjoin(tests)
        if items is None and _is_tested(element[0]):
            each = Struct(":", (Atom("error"), Struct("is_of_type", element)))
            return conjoin(
                [
                    Struct(RESERVED + "is_list", (value,)),
                    Struct(RESERVED + "maplist", (each, value)),
                ]
            )
    elif choices := arguments(name, "oneof", 1):
        items = proper_list(choices[0])
        if items is not None and name.ground and value.ground:
            return truth(value in items)
        if items and len(items) <= _MOST_CHOICES and all(isinstance(i, Constant) for i in items):
            return if_then_else(disjoin([Struct("==", (value, i)) for i in items]), TRUE, FAIL)
    elif bounds := arguments(name, "between", 2):
        low, high = bounds
        if type(low) is Int and type(high) is Int:
            return _integer_test(value, low.value, high.value)
        if type(low) is Float and type(high) in (Int, Float) and type(value) is Var:
            within = Struct(">=", (value, low)), Struct("=<", (value, high))
            return conjoin([Struct("number", (value,)), *within])
    return None


def _is_tested(name: Term) -> bool:
    """Whether the type comes to a test, for a value of which nothing is known."""
    return name.ground and _type_test(name, Var(), NOTHING_KNOWN) is not None


def _named_type_test(name: str, value: Term, knowledge: Knowledge) -> Term | None:
    if name in _TESTS:
        decided = _TESTS[name]((value,), knowledge)
        # A program may have a string/1 or rational/1 of its own.
        return decided or (None if name in ("string", "rational") else Struct(name, (value,)))
    if name in _LEAST:
        return _integer_test(value, _LEAST[name], None)
    if name in ("list", "proper_list"):
        return _is_list((value,), knowledge) or Struct(RESERVED + "is_list", (value,))
    if name == "pair":
        return conjoin([Struct("nonvar", (value,)), equal(value, Struct("-", (Var(), Var())))])
    if name == "char":
        return conjoin([Struct("atom", (value,)), Struct("atom_length", (value, Int(1)))])
    if name == "boolean":
        return _type_test(Struct("oneof", (make_list([TRUE, Atom("false")]),)), value, knowledge)
    return TRUE if name == "any" else None


def _integer_test(value: Term, low: int, high: int | None) -> Term | None:
    if type(value) is not Var:
        return truth(
            type(value) is Int and low <= value.value and (high is None or value.value <= high)
        )
    tests = [Struct("integer", (value,)), Struct(">=", (value, Int(low)))]
    return conjoin(tests if high is None else [*tests, Struct("=<", (value, Int(high)))])


def _has_type(name: str, args: Args, knowledge: Knowledge) -> Term | None:
    """`error:has_type/2` is multifile. Its own clauses come first, so a test that succeeds settles
    the call. Where the test fails, a clause of the application may still accept the value."""
    test = _type_test(args[0], args[1], knowledge)
    if test is None or test is FAIL:
        return None
    return TRUE if test is TRUE else if_then_else(test, TRUE, as_it_is(Struct(name, args)))


EVALUATORS: dict[Indicator, Evaluator] = {
    **{(name, 1): evaluate for name, evaluate in _TESTS.items()},
    ("is_list", 1): _is_list,
    ("cyclic_term", 1): partial(_cyclic, True),
    ("acyclic_term", 1): partial(_cyclic, False),
    **{(name, 2): partial(_has_type, name) for name in ("must_be", "is_of_type")},
}
