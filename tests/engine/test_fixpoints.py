"""Static calls of tabled predicates."""

import pytest

import lpe
from lpe.engine.budget import Budget
from tests.specializing import code, defined, residual

GRAMMAR = """
:- table sum//1, product//1.
sum(A + B) --> sum(A), [+], product(B).
sum(A) --> product(A).
product(A * B) --> product(A), [*], product(B).
product(x) --> [x].
product(A) --> [<], sum(A), [>].
statement(A) --> sum(A), [;].
value(x, X, X).
value(A + B, X, V) :- value(A, X, U), value(B, X, W), V is U + W.
value(A * B, X, V) :- value(A, X, U), value(B, X, W), V is U * W.
"""
GRAPH = """
:- table path/2.
path(X, Z) :- path(X, Y), edge(Y, Z).
path(X, Y) :- edge(X, Y).
edge(1, 2). edge(2, 3). edge(3, 1). edge(4, 1).
"""


def is_evaluated(result):
    return ":- table" not in result.residual


@pytest.mark.parametrize(
    "parse",
    [
        "sum(T, [x, +, x, *, <, x, +, x, >], [])",
        "once(phrase(sum(T), [x, +, x, *, x]))",
        "once(statement(T, [x, *, x, +, x, ;], _))",
        "( phrase(statement(T), [x, +, ;]) -> true ; phrase(statement(T), [x, +, x, ;]) )",
        "findall(S, phrase(sum(S), [x, +, x]), [T])",
    ],
)
def test_a_known_text_is_parsed_by_a_left_recursive_grammar(parse):
    result = residual(f"{GRAMMAR} p(X, V) :- {parse}, value(T, X, V).", "p(X, V)", "p(3, V)")
    assert defined(result) == ["p"]


@pytest.mark.parametrize(("pair", "found"), [("4, 3", "yes"), ("1, 4", "no")])
def test_a_cycle_ends(pair, found):
    result = residual(f"{GRAPH} p(R) :- ( path({pair}) -> R = yes ; R = no ).", "p(R)", "p(R)")
    assert code(result) == f"p({found})."


def test_tables_that_read_one_another_are_completed_together():
    text = """:- table a/1, b/1, c/1.
        a(X) :- b(Y), Y < 9, X is Y + 1.
        b(X) :- c(X).  b(0).
        c(X) :- c(X).  c(X) :- a(X).
        p(R) :- ( a(9), c(9), \\+ b(10) -> R = yes ; R = no )."""
    assert code(residual(text, "p(R)", "p(R)")) == "p(yes)."


def test_each_call_is_computed_once():
    text = """:- table fib/2.
        fib(N, F) :- ( N < 2 -> F = N ; A is N - 1, B is N - 2, fib(A, G), fib(B, H), F is G + H ).
        p(R) :- fib(90, F), R = F."""
    assert code(residual(text, "p(R)", "p(R)")) == "p(2880067194370816120)."


def test_answers_share_no_variables():
    text = ":- table t/1. t(f(_)). t(f(_)). p(R) :- t(A), t(B), A = f(1), B = f(2), R = A-B."
    assert code(residual(text, "p(R)", "p(R)")) == "p(f(1)-f(2))."


def test_an_answer_may_be_changed_in_place():
    text = ":- table t/1. t(c(0)). p(R) :- t(C), t(D), setarg(1, C, 1), R = C-D."
    residual(text, "p(R)", "p(R)")


@pytest.mark.parametrize(
    "rules",
    [
        "q(X) :- path(1, X).",
        "q(X) :- path(1, X), !.",
        "q(X) :- ( path(1, X), X > 1 -> true ; X = 0 ).",
        "q(X) :- findall(Y, path(1, Y), [X|_]).",
        ":- table q/1. q(1) :- \\+ q(_).",
        ":- table q/1. q(1) :- findall(X, q(X), _).",
        ":- table q/1. q(1). q(2) :- once(q(_)), fail.",
        ":- table q/1. q(1) :- write(once).",
        ":- table q/1. q(X) :- X is 1 / 0.",
        ":- table q/1. :- dynamic d/1. d(1). q(X) :- d(X).",
        ":- table q(max). q(1).",
        ":- table q/1. q(0). q(X) :- q(Y), X is Y + 1.",
        ":- table q/1, r/1. q(1) :- r(0). r(N) :- M is N + 1, r(M).",
        ":- table q/1. q(a). q(f(X, X)) :- q(X).",
    ],
)
def test_what_order_or_run_time_could_change_stays_tabled(rules):
    program = lpe.parse_program(f"{GRAPH} {rules} p(R) :- q(X), R = X.")
    result = lpe.specialize(program, "p(R)", budget=Budget(steps=40_000))
    assert not is_evaluated(result) and not result.outcome.run.exhausted


def test_a_run_time_argument_keeps_the_table():
    text = ":- table t/1. t(X) :- var(X), X = 1. p(X) :- t(X)."
    assert not is_evaluated(residual(text, "p(X)", "p(X)", "p(1)", "dif(X, 2), p(X)"))
