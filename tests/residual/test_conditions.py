"""Conditions that fail early, and arithmetic tests that exclude each other."""

import pytest

from lpe.strategies import vary
from lpe.strategies.default import DEFAULT
from tests.residual.observing import no_worse
from tests.specializing import code, output, residual


def test_a_condition_looks_at_its_input_before_it_builds_its_output():
    text = """lex(A, Ts) :- atom_codes(A, Cs), tokens(Ts, Cs, []).
        tokens([open|Ts]) --> "((", !, tokens(Ts).
        tokens([close|Ts]) --> "))", !, tokens(Ts).
        tokens([]) --> []."""
    result = residual(text, "lex(A, Ts)", "lex('(())', Ts)", "lex('((', [close])", "lex('(', Ts)")
    assert code(result).index("[40, 40|") < code(result).index("[open|")


def test_an_output_does_not_become_a_part_of_the_input():
    text = "p(In, Out) :- nonvar(In), ( Out = c(_), In = w(Out) -> true ; Out = none )."
    no_worse(text, "p(In, Out)", "R = w(c(0)), p(R, Out), setarg(1, Out, 1)")


def parity(expression):
    return f"p(X, even) :- {expression} =:= 0, print(e).  p(X, odd) :- {expression} =\\= 0."


def test_tests_of_one_expression_leave_no_choice_point(tmp_path):
    result = residual(parity("X mod 2"), "p(X, R)", "p(2, R)", "p(3, R)", "p(1.5, R)", "p(X, R)")
    result.save(tmp_path / "residual.pl")
    goal = "call_cleanup(p(4, _), Done = yes), print(Done)"
    assert output(goal, tmp_path / "residual.pl") == "eyes"


@pytest.mark.parametrize("expression", ["X * random(1)", "7 mod X", "X + foo"])
def test_an_expression_that_may_vary_or_raise_is_tested_in_each_clause(expression):
    result = residual(parity(expression), "p(X, R)", "p(0, R)", "p(7, R)", "p(0, odd)")
    assert "integer(" not in code(result)


@pytest.mark.parametrize("test", ["b >= X", "7 mod X > 1"])
def test_a_test_that_may_raise_stays_behind_the_head(test):
    text = f"q(X, a) :- X == a.  q(X, b) :- {test}.  p(X, Y) :- q(X, Y)."
    residual(text, "p(X, Y)", "p(0, a)", "p(0, b)", "p(0, Y)")


def test_a_flag_is_followed_through_a_table_that_turns_it_round():
    text = """p([], []). p([X|Xs], [Y|Ys]) :- holds(X > 1, A), not(A, B), add(B, X, Y), p(Xs, Ys).
        holds(Test, Flag) :- ( Test -> Flag = yes ; Flag = no ).
        not(yes, no). not(no, yes).
        add(Flag, X, Y) :- ( Flag == yes -> Y is X+1 ; Y = X )."""
    apart = vary(DEFAULT, split="atoms")
    assert "yes" not in code(residual(text, "p(Xs, Ys)", "p([0, 2, a], Ys)", strategy=apart))
