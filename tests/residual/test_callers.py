"""What a caller may do around a residual: constrain its arguments, and change its answers."""

import pytest

from tests.residual.observing import no_worse, observed
from tests.specializing import residual

CONSTRAINTS = ["dif(X, a)", "freeze(X, X \\== a)", "when(nonvar(X), X = b)"]


@pytest.mark.parametrize(
    "text",
    [
        "p(X, R) :- ( X = a -> R = first ; var(X) -> R = open ; R = other ).",
        "p(X, R) :- X \\= a, ( nonvar(X) -> R = bound ; R = open ).",
        "p(a, first) :- !.\np(X, R) :- q(X, R).\nq(X, open) :- var(X).\nq(b, R) :- q(_, R).",
        "p(X, R) :- \\+ X = a, ( X == b -> R = same ; X = b -> R = made ; R = other ).",
        "p(X, R) :- X \\= a, ( X \\== b, R = differs ; X = b, R = unifies ).",
    ],
)
def test_a_failed_unification_does_not_show_that_a_variable_is_bound(text):
    no_worse(text, "p(X, R)", *[f"{each}, p(X, R)" for each in CONSTRAINTS])


def test_a_failed_unification_is_still_not_tried_again():
    text = "p(X, R) :- X \\= a, q(X, R).\nq(a, impossible).\nq(_, fine)."
    assert "impossible" not in no_worse(text, "p(X, R)", "dif(X, a), p(X, R)").residual


@pytest.mark.parametrize(
    ("goal", "query"),
    [
        ("catch(G, _, H)", "p(S = ok, true, S, R)"),
        ("catch(G, _, H)", "p(throw(x), S = ok, S, R)"),
        ("catch(G, S, ( S == ok -> write(H) ; write(no) ))", "p(throw(ok), yes, S, R)"),
        ("aggregate_all(max(H), G, S)", "p(true, ok, S, R)"),
    ],
)
def test_a_goal_inside_another_may_bind_what_was_seen_to_differ(goal, query):
    text = f"p(G, H, S, R) :- S \\== ok, {goal}, ( S == ok -> R = now ; R = never )."
    residual(text, "p(G, H, S, R)", query)


@pytest.mark.parametrize(
    "use", ["R is F", "R is 1 + F", "( N < F -> R = 1 ; R = 2 )", "findnsols(1, V, V is F, R)"]
)
@pytest.mark.parametrize("formula", ["undefined", "f(N)", '"ab"', "[1, 2]"])
def test_an_expression_that_is_no_function_raises_when_it_runs(use, formula):
    text = f"formula(N, {formula}).\np(0, none).\np(N, R) :- N > 0, formula(N, F), {use}."
    result = no_worse(":- use_module(library(arithmetic)).\n" + text, "p(N, R)", "p(1, R)")
    assert observed(result.residual, ["p(1, R)"])[0][0].startswith("raised(type_error")
