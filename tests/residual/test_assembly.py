"""The entry, and the originals that stay."""

import pytest

import lpe
from tests.specializing import code, defined, output, residual

APPEND = "app([], L, L).\napp([X|A], B, [X|C]) :- app(A, B, C).\nunused(1).\n"


def run(tmp_path, result, goal):
    result.save(tmp_path / "out.pl")
    return output(goal, tmp_path / "out.pl")


def test_a_call_outside_the_goal_raises(tmp_path):
    result = residual(APPEND, "app([a], Y, Z)")
    goal = "catch(app([b], [], _), error(existence_error(matching_rule, _), _), write(refused))"
    assert run(tmp_path, result, goal) == "refused"
    assert defined(result) == ["app"]


def test_with_fallback_it_runs_the_original(tmp_path):
    result = residual(APPEND, "app([a], Y, Z)", fallback=True)
    assert run(tmp_path, result, "forall(app(X, Y, [a]), print(X-Y))") == "[]-[a][a]-[]"


def test_an_unknown_meta_call_implies_fallback():
    result = residual(APPEND + "p(G, X) :- call(G, X).", "p(G, a)", "p(p(unused), a)", "p(=(Y), a)")
    assert result.outcome.fallback
    assert "unused" in defined(result)


def test_several_goals_and_a_conjunction():
    goals = ["app([a], Y, Z)", "app([b, c], Y, Z)", "app(A, [x], B), app(B, [y], C)"]
    assert defined(residual(APPEND, goals))[:2] == ["app", "app_app"]


def test_two_conjunctions_cannot_share_an_entry():
    with pytest.raises(lpe.LpeError, match="app_app/2"):
        goals = ["app(A, [x], B), app(B, [], B)", "app(A, [y], B), app(B, [], B)"]
        lpe.specialize(lpe.parse_program(APPEND), goals)


def test_a_module_keeps_its_exports_and_gains_a_new_entry(tmp_path):
    text = ":- module(m, [app/3, unused/1]).\n" + APPEND
    result = residual(text, "app([a], B, C), app(C, [z], D)")
    assert run(tmp_path, result, "app_app([], _, D), unused(U), print(D-U)") == "[a,z]-1"


def test_a_directive_can_still_call_the_entry(tmp_path):
    result = residual(APPEND + ":- app([b], [c], L), print(L).", "app([a], Y, Z)")
    assert run(tmp_path, result, "true") == "[b,c]"


def test_a_kept_clause_survives_the_compiler():
    text = "p(G) :- G.\nq(X, Y) :- X = f(Y), Y = a."
    assert "fail, Y = a" in code(residual(text, "p(G)", "p(q(f(b), b))"))


def test_the_library_is_not_captured_by_the_programs_names():
    text = "append(_, _, mine).\np(L, M, N) :- append(L, M), append(L, M, N)."
    residual(text, "p([A, B], M, N)", "p([[1], [2]], M, N)")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("p(X) :- reset(q, X, K), K, K. q :- shift(a).", "continuation"),
        (":- dynamic p/1.\np(1).", "dynamic"),
        (":- set_prolog_flag(prefer_rationals, true).\np(X) :- X is 1/3.", "prefer_rationals"),
        ("p(H) :- clause(H, _).", "its own clauses"),
    ],
)
def test_what_cannot_be_specialised_is_kept_and_says_why(text, why):
    result = lpe.specialize(lpe.parse_program(text), "p(X)")
    assert why in result.outcome.kept
    assert len(lpe.parse_program(result.residual).items) == len(result.program.items)


def test_a_hazard_in_dead_code_does_not_count():
    assert residual(APPEND + "q(T) :- setarg(1, T, 2).", "app([a], Y, Z)").outcome.kept is None


def test_a_test_that_the_compiler_can_decide_gives_no_warning(tmp_path):
    text = "p(X) :- q(f(X), X).\nq(T, X) :- r, ( atom(T) ; X = 1 ).\nr."
    result = lpe.specialize(lpe.parse_program(text), "p(X)", budget=lpe.Budget(steps=3))
    assert run(tmp_path, result, "p(X), print(X)") == "1"


@pytest.mark.parametrize("steps", range(2, 9))
def test_a_lambda_keeps_its_meaning_where_yall_is_loaded_already(tmp_path, steps):
    text = "p(K, L, R) :- F = [X, Y]>>(Y = X-K), maplist(F, L, R)."
    result = lpe.specialize(lpe.parse_program(text), "p(K, [a], R)", budget=lpe.Budget(steps=steps))
    result.save(tmp_path / "lambda.pl")
    goal = f"use_module(library(yall)), consult('{tmp_path}/lambda.pl'), p(k, [a], R), print(R)"
    assert run(tmp_path, lpe.specialize(lpe.parse_program("q."), "q"), goal) == "[a-k]"


@pytest.mark.parametrize("body", ["forall(( b(_x) ; b(_x) ), b(1))", "once(( b(_x) ; b(_x) ))"])
def test_a_kept_clause_loads_quietly_under_macros(body):
    text = f":- use_module(library(apply_macros)). b(1). p(_) :- \\+ b(f(_x)), {body}."
    residual(text, "p(a)", "p(a)", fallback=True)
