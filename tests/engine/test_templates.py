"""Static data that has variables of its own, and tables of shapes."""

import pytest

from tests.specializing import called, residual

LAWS = "laws([plus(0, X)-X, times(1, X)-X, times(_, 0)-0, minus(Y, Y)-0, neg(neg(Z))-Z])."
WALK = """p(T, N) :- laws(Laws), walk(Laws, T, N).
    walk(Laws, T, N) :- compound(T), !, T =.. [F|As], maplist(walk(Laws), As, Bs), U =.. [F|Bs],
        ( law(Laws, U, V) -> N = V ; N = U ).
    walk(_, T, T)."""
TERMS = "p(f(plus(0, a), times(X, 0), minus(X, X), minus(X, Y)), N)", "p(neg(neg(plus(X, 1))), N)"


@pytest.mark.parametrize(
    "law",
    [
        "law(Ls, T, V) :- member(L, Ls), copy_term(L, P-V), subsumes_term(P, T), P = T.",
        "law(Ls, T, V) :- nth1(_, Ls, L), new(L, T-V). new(L, Copy) :- copy_term(L, Copy).",
        "law(Ls, T, V) :- member(P-R, Ls), subsumes_term(P, T), copy_term(P-R, T-V).",
    ],
)
def test_rules_that_are_only_copied_survive_a_recursion(law):
    result = residual(f"{LAWS} {WALK} {law}", "p(T, N)", *TERMS)
    assert not {"copy_term", "subsumes_term"} & set(called(result))


def test_rules_that_are_not_copied_keep_their_bindings():
    law = "law(Ls, T, V) :- member(P-V, Ls), subsumes_term(P, T), P = T."
    residual(f"{LAWS} {WALK} {law}", "p(T, N)", "p(f(plus(0, a), plus(0, b)), N)", *TERMS)
