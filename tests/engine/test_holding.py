"""A constraint of CLP(FD) goes if the static goals after it bind all its variables."""

import pytest

import lpe
from tests.specializing import called, code, output, residual

LIBRARY = """:- use_module(library(clpfd)).
    fact(0, 1). fact(N, F) :- N #> 0, M #= N - 1, F #= N * G, fact(M, G).
    total([], 0). total([W|Ws], N) :- N #= M + W, total(Ws, M).
    two(1). two(2).
    first(1) :- !. first(2)."""
CALLS = "p(X)", "p(1)", "p(120)", "p(a)", "p(1.0)", "p(Y + 1)", "X in 0..9, p(X)", "dif(X, 2), p(X)"


def specialised(body, **options):
    return residual(f"{LIBRARY} p(X) :- {body}.", "p(X)", *CALLS, **options)


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("fact(5, F)", 120),
        ("F #= 2^S, total([1, 2, 4], S)", 128),
        ("S #= 10 - F, total([1, 2], S)", 7),
        ("F #> 1, two(F)", 2),
        ("F in 2..sup, G #= F + 1, member(G, [2, 3])", 2),
        ("( N #< 2, total([1, 2], N) -> F = N ; F = 0 )", 0),
    ],
)
def test_constraints_that_static_goals_settle_are_evaluated(body, value):
    assert code(specialised(f"{body}, X = F")).endswith(f"p({value}).")


@pytest.mark.parametrize(
    "body",
    [
        "N #> 0, two(N)",  # Both answers stay.
        "N #> 0, write(posted), N = 1",
        "N #> 0, M #> N, M = 5",  # `N` keeps a domain.
        "N #> 0, N = a",  # It raises.
        "N #> 0, member(N-k, [a-j, 1-k])",  # It never meets `a`.
        "N #> 0, member(N-K, [a-j, 1-k]), K == k",
        "N #> 0, M #< 2, N = M",
        "N #= 1 // M, M = 0",
        "N #= N + N^M, M = -2, M = 1",  # It raises before it can fail.
        "N * 2 #= 4, ( var(N) -> fail ; N = 2 )",  # CLP(FD) has bound it.
        "N * 2 #= 4, first(N)",
        "N #> 0, copy_term(N, M), M = 0, N = 1",
        "N #> 0, findall(N, true, [0]), N = 1",
        "( M #> 5, M #< 3, !, fail ; N = 1 )",
        "N #> 0, ( M #> 5, M #< 3 -> fail ; N = 1 )",
        "N #> 0, freeze(N, write(woken)), N = 0",
        "freeze(N, write(woken)), N #= M + 1, M = 1",
        "N #= M + 1, X = 1, M = X",
    ],
)
def test_what_propagation_could_change_is_left_to_it(body):
    specialised(f"{body}, X = N")


def test_an_element_of_a_long_list_that_would_raise_is_not_passed_over():
    pairs = ", ".join(f"{key}-j" for key in [*range(40), "a", *range(40)])
    text = f"""{LIBRARY} p(X) :- N #>= 0, find([{pairs}, 1-k], N), X = N.
        find([N-K|_], N) :- K == k. find([_|Ps], N) :- find(Ps, N)."""
    residual(text, "p(X)", "p(X)")


@pytest.mark.parametrize("own", ["", "attvar(_) :- fail."])
def test_a_callers_variable_gets_its_value_if_it_has_no_constraints(own, tmp_path):
    result = residual(f"{LIBRARY} {own} p(X) :- fact(5, X).", "p(X)", *CALLS)
    (tmp_path / "r.pl").write_text(result.residual)
    quickly = "call_with_inference_limit((p(X), p(120), \\+ p(7)), 20, !), print(X)"
    assert output(quickly, tmp_path / "r.pl") == "120"


@pytest.mark.parametrize(
    "body",
    [
        "X #= N + 1, N = 1, N = 2",
        "X #> N, N = 1, X = 1",
        "X #= N + 1, M = 3, N = 1, write(M-N)",
        "X #= N + 1, two(X), N = 1",
        "X = 1, ( X #= N + 1, N = 1 -> write(yes) ; write(no) )",
    ],
)
def test_a_callers_variable_may_hold_anything(body):
    specialised(body)


def test_a_programs_own_relation_is_no_constraint():
    text = ":- op(700, xfx, #>). :- dynamic (#>)/2. _ #> _. p(X) :- N #> 1, N = 0, X = N."
    assert "#>" in called(residual(text, "p(X)", "p(X)"))


@pytest.mark.parametrize("steps", range(5, 120, 23))
def test_the_budget_may_run_out_while_a_constraint_is_held(steps):
    specialised("fact(5, F), X = F", budget=lpe.Budget(steps=steps))


def test_the_work_on_a_large_model_grows_in_step_with_it():
    def steps(size):
        chain = ", ".join(f"V{at} #< V{at + 1}" for at in range(size))
        text = f":- use_module(library(clpfd)). p(X) :- {chain}, X = V0."
        return lpe.specialize(lpe.parse_program(text), "p(X)").outcome.run.counts.steps

    assert steps(2000) < 11 * steps(200)


def test_the_constraints_of_another_module_are_held_too(tmp_path):
    (tmp_path / "sums.pl").write_text(f":- module(sums, [total/2]). {LIBRARY}")
    main = tmp_path / "main.pl"
    main.write_text(":- use_module(sums). p(X, Y) :- total([1, 2], N), X = N, total([3, 4], Y).")
    (tmp_path / "r.pl").write_text(lpe.specialize(main, "p(X, Y)").residual)
    quickly = "call_with_inference_limit(p(X, Y), 20, !), p(3, 3 + Z), print([X, Y, Z])"
    assert output(quickly, tmp_path / "r.pl") == "[3,7,4]"
