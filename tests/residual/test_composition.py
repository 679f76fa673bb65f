"""Two functions over a tree are tried as one, and run apart wherever their order could show."""

import pytest

from tests.residual.observing import no_worse
from tests.specializing import code

WALKS = """
    flip(l(X), l(X)).  flip(n(L, R), n(B, A)) :- flip(L, A), flip(R, B).
    mark(l(X), l(m(X))).  mark(n(L, R), n(A, B)) :- mark(L, A), mark(R, B).
    squares(l(X), l(Y)) :- Y is X * X.  squares(n(L, R), n(A, B)) :- squares(L, A), squares(R, B).
    noisy(l(X), l(X)) :- write(x).  noisy(n(L, R), n(A, B)) :- noisy(L, A), noisy(R, B).
    either(l(X), l(X)).  either(l(_), l(0)).
    either(n(L, R), n(A, B)) :- either(L, A), either(R, B).
    sum(l(X), X).  sum(n(L, R), S) :- sum(L, A), sum(R, B), S is A + B.
    total(l(X), A, S) :- S is A + X.  total(n(L, R), A, S) :- total(L, A, B), total(R, B, S).
    most(l(X), X).  most(n(L, R), M) :- most(L, A), most(R, B), ( A > B -> M = A ; M = B ).
    zeros(l(0), 1).  zeros(n(L, R), S) :- zeros(L, A), zeros(R, B), S is A + B.
    powers(l(X), X).  powers(n(L, R), S) :- powers(L, A), powers(R, B), S is A * A + B.
    ratios(l(X), X).  ratios(n(L, R), S) :- ratios(L, A), ratios(R, B), S is A // B.
    early(l(X), X).  early(n(L, R), S) :- early(L, A), S is A + B, early(R, B).
    spine(l(_), 0).  spine(n(L, _), s(N)) :- spine(L, N).
    again(l(X), X).  again(n(L, R), S) :- again(L, A), again(L, B), again(R, C), S is A + B + C.
"""
JOINED = [
    "flip(T, U), flip(U, R)",
    "flip(T, U), mark(U, R)",
    "mark(T, U), flip(U, V), mark(V, R)",
    "squares(T, U), sum(U, R)",
    "squares(T, U), flip(U, V), sum(V, R)",
    "squares(T, U), total(U, 0, R)",
    "squares(T, U), most(U, R)",
    "squares(T, U), zeros(U, R)",
    "sum(T, S), most(T, M), R = S-M",
]
APART = [
    "noisy(T, U), sum(U, R)",
    "either(T, U), sum(U, R)",
    "squares(T, U), noisy(U, R)",
    "squares(T, U), powers(U, R)",
    "squares(T, U), ratios(U, R)",
    "squares(T, U), early(U, R)",
    "squares(T, U), again(U, R)",
    "sum(T, S), spine(T, N), R = S-N",
]
TREES = [
    "l(2)",
    "n(l(0), l(0))",
    "n(n(l(1), l(2)), n(l(3), n(l(0), l(5))))",
    "n(l(1.5), l(2))",
    "n(l(a), l(_))",
    "n(l(X), l(X))",
    "n(l(R), l(1))",
    "n(n(l(1), odd), l(a))",
]


def is_tried(body):
    text = f"p(T, R) :- {body}.\n{WALKS}"
    queries = [f"p({tree}, {r})" for tree in TREES for r in ("R", "4", "n(_, l(_))")]
    result = no_worse(text, "p(T, R)", *queries, "p(n(l(1), T), R)", "p(T, R)")
    return "Result" in code(result)


@pytest.mark.parametrize("body", JOINED)
def test_two_functions_become_one(body):
    assert is_tried(body)


@pytest.mark.parametrize("body", APART)
def test_what_could_be_noticed_or_cost_more_is_not_tried(body):
    assert not is_tried(body)


def test_a_try_leaves_no_choice_point_and_wakes_nothing():
    tree = "n(n(l(1), l(X)), l(3))"
    queries = [f"{before}, p({tree}, R)" for before in ("X = 2", "dif(X, 2)", "dif(R, l(1))")]
    open_ended = "freeze(T, T = l(7)), once(p(n(T, l(1)), R))"
    no_worse(f"p(T, R) :- flip(T, U), mark(U, R).\n{WALKS}", "p(T, R)", *queries, open_ended)


def test_a_try_fails_as_soon_as_the_original():
    text = f"""{WALKS}
        p(T, R) :- flip(T, U), flip(U, R)."""
    huge = ", ".join(f"T{level + 1} = n(T{level}, T{level})" for level in range(60))
    no_worse(text, "p(T, R)", f"T0 = l(0), {huge}, p(n(odd, T60), R)")


def test_two_walks_down_a_list_become_one_with_a_last_call():
    text = """p(L, S, N) :- sum(L, 0, S), len(L, 0, N).
        sum([], S, S).  sum([X|Xs], A, S) :- B is A + X, sum(Xs, B, S).
        len([], N, N).  len([_|Xs], A, N) :- B is A + 1, len(Xs, B, N)."""
    long = "numlist(1, 50000, L), p(L, S, N), R = S-N"
    assert "Result" in code(no_worse(text, "p(L, S, N)", long, "p([1, 2.0], R, R)", "p([1], R, R)"))


def test_no_value_reaches_a_later_call_through_a_hole_in_the_tree():
    text = """p(T, R) :- f(T, U), g(U, R).
        f(e, e).  f(n(L, R), n(A, B)) :- fill(L, H, A), fill(R, H, B).
        fill(e, H, e(H)).  fill(n(L, R), H, n(A, B)) :- fill(L, H, A), f(R, B).
        g(e, 0).  g(n(L, R), N) :- get(R, A), put(L, B), N is A + B.
        put(e(1), 0).  put(n(L, R), N) :- put(L, A), g(R, B), N is A + B.
        get(e(H), N) :- N is H + 1.  get(n(L, R), N) :- get(L, A), g(R, B), N is A + B."""
    no_worse(text, "p(T, R)", "p(n(n(e, e), n(e, e)), R)")


def test_a_try_on_floats_ends_at_the_first():
    text = """p(L, R) :- sum(L, S), len(L, N), R is S / N.
        sum([], 0).  sum([X|Xs], S) :- sum(Xs, A), S is A + X.
        len([], 0).  len([_|Xs], N) :- len(Xs, M), N is M + 1."""
    result = no_worse(text, "p(L, R)", "p([1, 2], R)", "p([1, 2.5], R)")
    report = result.check(f"p({[0.5] * 100}, R)", timed=False, generated=0)
    assert "Result" in code(result)
    assert report.inferences[1] < 220
