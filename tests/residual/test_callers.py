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


def changed(call):
    """The caller changes `A` in place, and looks at both."""
    return f"{call}, setarg(1, A, changed), R = A-B"


@pytest.mark.parametrize(
    "text",
    [
        "p(N, A, B) :- integer(N), new(N, A), new(N, B).\nnew(N, counter(N, 0, 0)).",
        "p(N, A, B) :- integer(N), new(s(A)), new(s(B)).\nnew(s(counter(0, 0, 0))).",
        "p(N, A, B) :- integer(N), A = c(N, X, Y), B = c(N, X, Y).",
        "p(N, A, B) :- integer(N), atom_codes(N, X), atom_codes(N, Y), A = X, B = Y.",
        "p(N, A, B) :- integer(N), msort([N, 2], X), msort([N, 2], Y), A = X, B = Y.",
        "p(N, A, B) :- integer(N), C = c(0, 0, 0), findall(C, between(1, 2, _), [A, B]).",
        """p(N, A, B) :- two(N, X, Y), write(''), A = X, B = Y.
        two(1, c(0), c(0)). two(2, d(0), d(0)).""",
        """p(N, A, B) :- grow(N, c(0), c(0), A, B).
        grow(N, X, Y, A, B) :-
            ( N =:= 0 -> A = X, B = Y ; M is N - 1, grow(M, d(X), d(Y), A, B) ).""",
    ],
)
def test_terms_that_are_built_apart_stay_apart(text):
    no_worse(text, "p(N, A, B)", *[changed(f"p({n}, A, B)") for n in (1, 2, 9)])


@pytest.mark.parametrize(
    "text",
    [
        "p(N, A, B) :- integer(N), new(N, C), A = C, B = C.\nnew(N, counter(N, 0, 0)).",
        "p(N, A, B) :- new(N, C), both(C, A, B).\nnew(N, counter(N)).\nboth(C, C, C).",
        "p(N, A, B) :- both(c(0), A, B), N > 0.\nboth(C, C, C).",
        "p(N, A, B) :- A = c(M, K), M = N, K = 0, B = A.",
        "p(N, A, B) :- A = c(N), N > 0, same(A, B).\nsame(X, X).",
    ],
)
def test_a_term_that_is_passed_on_stays_one(text):
    no_worse(text, "p(N, A, B)", changed("p(1, A, B)"))


def test_a_copy_of_an_argument_is_a_copy():
    text = "p(A, B) :- A = c(X, Y, Z), nonvar(X), B = c(X, Y, Z)."
    no_worse(text, "p(A, B)", changed("A = c(1, 2, 3), p(A, B)"))


BOARD = f"new(t({', '.join('0' * 50)})).\n"


@pytest.mark.parametrize(
    "text",
    [
        """p(N, R) :- findall(V, ( between(1, N, _), new(T), arg(1, T, V), nb_setarg(1, T, 9) ), R).
        """,
        """p(N, R) :- findall(V, ( between(1, N, _), new(T), go(N, T, V) ), R).
        go(0, T, V) :- !, arg(1, T, V), nb_setarg(1, T, 9).
        go(N, T, V) :- M is N - 1, go(M, T, V).""",
    ],
)
def test_a_large_term_that_is_changed_in_place_is_built_each_time(text):
    no_worse(BOARD + text, "p(N, R)", "p(3, R)")


@pytest.mark.parametrize("turn", ["R = T, new(U)", "new(R), U = T", "R = T, duplicate_term(T, U)"])
def test_a_large_term_that_each_turn_makes_is_new_each_time(turn):
    text = f"""
        p(N, L) :- new(T), go(N, T, L).
        go(0, _, []) :- !.
        go(N, T, [R|L]) :- M is N - 1, {turn}, go(M, U, L).
    """
    no_worse(BOARD + text, "p(N, L)", changed("p(3, [_, A, B])"))


def test_a_large_term_that_each_turn_passes_on_stays_one():
    text = """
        p(N, L) :- new(T), go(N, T, L).
        go(0, _, []) :- !.
        go(N, T, [T|L]) :- M is N - 1, go(M, T, L).
    """
    queries = changed("p(3, [_, A, B])"), "p(20000, _)"
    no_worse(BOARD + text, "p(N, L)", *queries)
