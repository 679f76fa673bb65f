"""A loop that builds a list and one that reads it become one, if nothing can tell."""

import pytest

from tests.residual.observing import no_worse
from tests.specializing import residual

LOOPS = """
    squares([], []).  squares([X|Xs], [Y|Ys]) :- Y is X * X, squares(Xs, Ys).
    noisy([], []).  noisy([X|Xs], [X|Ys]) :- write(X), noisy(Xs, Ys).
    twice([], []).  twice([X|Xs], [X, X|Ys]) :- write(X), twice(Xs, Ys).
    some([], []).  some([X|Xs], L) :- write(X), ( L = [X|Ys], some(Xs, Ys) ; some(Xs, L) ).
    late([], []).  late([X|Xs], [Y|Ys]) :- write(X), late(Xs, Ys), Y = X.
    first([], []).  first([X|Xs], [X|Ys]) :- ( Xs = [Y|_] -> X = Y ; true ), nl, first(Xs, Ys).
    bumps([], _, []).
    bumps([X|Xs], C, [D|Ds]) :- duplicate_term(C, D), setarg(1, C, X), bumps(Xs, D, Ds).
    sum([], S, S).  sum([X|Xs], A, S) :- B is A + X, sum(Xs, B, S).
    len([], 0).  len([_|Xs], N) :- len(Xs, M), N is M + 1.
    most([], M, M).
    most([X|Xs], A, M) :- X > A, most(Xs, X, M).
    most([X|Xs], A, M) :- X =< A, most(Xs, A, M).
    values([], S, S).  values([_-V|Ps], A, S) :- B is A + V, values(Ps, B, S).
    counts([], S, S).  counts([c(V)|Ps], A, S) :- B is A + V, counts(Ps, B, S).
    zeros([], N, N).
    zeros([X|Xs], A, N) :- ( X == 0 -> B is A + 1, zeros(Xs, B, N) ; zeros(Xs, A, N) ).
    shown([], ok).  shown([X|Xs], R) :- print(X), shown(Xs, R).
    inverses([], S, S).  inverses([X|Xs], A, S) :- B is A + 1 // X, inverses(Xs, B, S).
    powers([], S, S).  powers([X|Xs], A, S) :- B is A * A + X, powers(Xs, B, S).
    positive([], ok).  positive([X|Xs], R) :- X > 0, positive(Xs, R).
    odd(X) :- X mod 2 =:= 1.
"""
FUSED = [
    "squares(L, Q), sum(Q, 0, R)",
    "noisy(L, Q), sum(Q, 0, R)",
    "twice(L, Q), sum(Q, 0, R)",
    "some(L, Q), sum(Q, 0, R)",
    "late(L, Q), sum(Q, 0, R)",
    "noisy(L, Q), len(Q, R)",
    "noisy(L, Q), most(Q, 0, R)",
    "first(L, Q), zeros(Q, 0, R)",
    "include(\\==(a), L, Q), values(Q, 0, R)",
    "squares(L, Q), sum_list(Q, R)",
    "L = [N|_], numlist(1, N, P), include(odd, P, O), squares(O, Q), sum_list(Q, R)",
]
APART = [
    "noisy(L, Q), shown(Q, R)",
    "noisy(L, Q), inverses(Q, 0, R)",
    "noisy(L, Q), powers(Q, 2, R)",
    "noisy(L, Q), positive(Q, R)",
    "noisy(L, Q), squares(Q, R)",
    "noisy(L, Q), values(Q, 0, R)",
    "noisy(L, Q), sum(Q, 0, S), R = S-Q",
    "bumps(L, c(0), Q), counts(Q, 0, R)",
]
LISTS = "[]", "[3, 1, 2]", "[1, 0, -2]", "[1, 2.5, 3]", "[1, a, X]", "[X, 0, Y]", "[k-1, a, j-2, b]"


def is_fused(body):
    queries = [f"p({each}, {result})" for each in LISTS for result in ("R", "6", "[9, 2|_]")]
    result = residual(f"p(L, R) :- {body}.\n{LOOPS}", "p(L, R)", *queries)
    return any(each.predicate.fused for each in result.outcome.generated)


@pytest.mark.parametrize("body", FUSED)
def test_two_loops_become_one(body):
    assert is_fused(body)


@pytest.mark.parametrize("body", APART)
def test_a_reader_that_could_be_noticed_waits(body):
    assert not is_fused(body)


@pytest.mark.parametrize("otherwise", ["Q = K-_", "K is 2*X"])
def test_a_branch_opens_a_term_only_if_it_is_taken(otherwise):
    text = f"""{LOOPS}
        p(L, P, Q, S) :- squares(L, M), mix(M, P, Q, 0, S).
        mix([], _, _, S, S).
        mix([X|Xs], P, Q, A, S) :-
            (   X > 2 -> P = K-_, B is A + K, mix(Xs, P, Q, B, S)
            ;   {otherwise}, B is A - K, mix(Xs, P, Q, B, S)
            )."""
    residual(text, "p(L, P, Q, S)", "p([1, 2], 1-a, 5-b, S)", "p([2, 3], 1-a, K-b, S)")


def test_loops_that_only_unify_once_their_tests_are_decided_become_one():
    text = """p(A, B, R) :- app(A, B, x, C), twice(C, R).
        app([], L, _, L).  app([X|Xs], L, K, [X|Ys]) :- K \\= y, app(Xs, L, K, Ys).
        twice([], []).  twice([X|Xs], [X, X|Ys]) :- twice(Xs, Ys)."""
    queries = "p([a, b], [c], R)", "p([a, R], [c], [Y, Y, b|_])", "limit(4, p(A, [], R))"
    result = no_worse(text, "p(A, B, R)", *queries)
    assert any(each.predicate.fused for each in result.outcome.generated)


def test_a_result_that_an_early_equation_passes_on_is_no_longer_new():
    text = """p(A, B, Y, R) :- app(A, B, x, C), c(C, Y, Z), R = Z.
        app([], L, _, L).  app([X|Xs], L, K, [X|Ys]) :- K \\= y, app(Xs, L, K, Ys).
        c([], _, _).
        c([X|Xs], Y, Z) :- ( nonvar(Z) -> c(Xs, Y, Z) ; Z = f(X, T), Y = Z, c(Xs, Y, T) )."""
    no_worse(text, "p(A, B, Y, R)", "p([a, b, c], [], f(a, z), R)")
