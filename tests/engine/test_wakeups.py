"""A program that suspends goals is unfolded too, and each goal wakes when it did."""

import pytest

from tests.specializing import called, defined, residual

WATCH = "watch(X, Name) :- freeze(X, write(Name))."


def test_an_interpreter_that_computes_with_constraints_compiles_away():
    text = """:- use_module(library(clpfd)).
        p(X, V) :- maplist({X}/[K, K-X]>>true, [x, y], Env),
            eval(if(zero(x), 1, x + y), Env, V).
        eval(N, _, N) :- integer(N).
        eval(K, Env, V) :- atom(K), memberchk(K-V, Env).
        eval(A + B, Env, V) :- eval(A, Env, X), eval(B, Env, Y), V #= X + Y.
        eval(zero(A), Env, V) :- eval(A, Env, X), X #= 0 #<==> V.
        eval(if(C, T, E), Env, V) :- eval(C, Env, B), pick(B, T, E, Next), eval(Next, Env, V).
        pick(1, T, _, T).
        pick(0, _, E, E)."""
    result = residual(text, "p(X, V)", "p(0, V)", "p(4, V)", "p(X, 6)", "p(a, V)")
    assert not {"eval", "pick"} & set(defined(result))
    assert ">>" not in result.residual


@pytest.mark.parametrize(
    "clauses",
    [
        "q(k, 1, 2).",  # Both are bound before either wakes.
        "q(k, f(A, B), g(B, A)).",
        "q(k, 1, _) :- fail. q(k, 2, _).",  # It wakes in vain.
        "q(k, 1, _) :- 1 > 2, !. q(k, _, 2).",
        "q(k, 1, 2) :- !. q(k, 2, 1).",
        "q(k, X, Y) :- f(k, X, Y) = f(_, 1, 2).",
        "q(k, 1, _). q(k, 2, _) :- member(_, [a, b]).",  # It wakes once for both answers.
        "q(k, X, Y) :- call([1, 2]>>true, X, Y).",  # One wakes before the other is bound.
    ],
)
def test_goals_wake_as_they_did(clauses):
    text = f"""p(X, Y) :- freeze(X, ( var(Y) -> write(early) ; write(late) )), watch(Y, y),
        q(k, X, Y). {WATCH} {clauses}"""
    residual(text, "p(X, Y)", "p(X, Y)", "p(X, X)", "p(X, 3)", "p(f(X, Y), g(1, 2))")


def test_parts_of_a_run_time_term_wake_in_the_order_of_the_head():
    text = f"""p :- watch(A, a), watch(B, b), b_setval(v, f(A, B)), b_getval(v, T), q(T, 1, 2).
        q(f(A, B), B, A). {WATCH}"""
    assert "q" not in called(residual(text, "p", "p"))


def test_a_cut_prunes_the_answers_of_a_goal_that_the_head_wakes():
    text = "p(X, Y) :- freeze(X, member(Y, [1, 2])), q(k, X). q(k, a) :- !."
    assert "q" not in called(residual(text, "p(X, Y)", "p(X, Y)"))


@pytest.mark.parametrize(
    "call",
    [
        *["nth1(X, [1, 2], Y)", "nth0(1, X, Y)", "nth0(X, [1, 2], 2, Y)", "nth1(1, [1, 2], X, Y)"],
        *["numlist(1, 2, X)", "list_to_set([1, 2, 1], [X, Y])", "permutation([1, 2], X)"],
        *["pairs_keys_values(X, [1, 2], Y)", "transpose([[1, 2]], [X, Y])"],
        "list_to_assoc([1-a, 2-b], X)",
    ],
)
def test_a_library_call_wakes_goals_in_its_own_steps(call):
    text = f""":- use_module(library(clpfd), [transpose/2]).
        p(X, Y) :- freeze(X, show(x, X-Y)), freeze(Y, show(y, X-Y)), {call}.
        show(Name, T) :- copy_term_nat(T, Copy), numbervars(Copy, 0, _), print(Name-Copy)."""
    residual(text, "p(X, Y)", "p(X, Y)")


@pytest.mark.parametrize("call", ["nth1(1, [a, b], X)", "memberchk(k-X, [j-a, k-b])"])
def test_a_lookup_prunes_the_answers_of_a_goal_that_it_wakes(call):
    result = residual(f"p(X, Y) :- freeze(X, member(Y, [1, 2])), {call}.", "p(X, Y)", "p(X, Y)")
    assert not {"nth1", "memberchk"} & set(called(result))


def test_a_lookup_that_binds_only_its_index_is_still_unfolded():
    text = f"p(I) :- watch(I, i), nth0(I, [a, b], Op), do(Op). do(a). do(b) :- nl. {WATCH}"
    assert not {"nth0", "do"} & set(called(residual(text, "p(I)", "p(I)", "p(1)")))


@pytest.mark.parametrize(
    "call",
    [
        "call([1, 3]>>true, X, Y)",
        "maplist([f(A), A]>>true, [X], [Y])",
        "call({Y}/[1, Y]>>true, X, 2)",
    ],
)
def test_a_compiled_lambda_matches_all_its_parameters_before_a_goal_wakes(call):
    text = f""":- use_module(library(apply_macros)). :- use_module(library(yall)).
        p(X, Y) :- freeze(X, ( var(Y) -> write(early) ; write(late) )), {call}."""
    residual(text, "p(X, Y)", "p(X, Y)", "p(X, 4)")


@pytest.mark.parametrize(
    "body", ["maplist(=(1), [B, A])", "B = 1, maplist(=, [A], [2])", "phrase([a], B), A = 1"]
)
def test_equations_that_a_macro_makes_in_a_kept_clause_wake_goals_in_their_order(body):
    text = f""":- use_module(library(apply_macros)). :- multifile q/2.
        p :- watch(A, a), watch(B, b), q(A, B).  q(A, B) :- {body}.  {WATCH}"""
    residual(text, "p", "p")


def test_a_clause_that_is_inspected_gets_no_barrier_before_a_macro():
    text = ":- multifile q/2. p(Body) :- clause(q(_, _), Body). q(A, B) :- maplist(=(1), [B, A])."
    residual(text, "p(Body)", "p(Body)")
