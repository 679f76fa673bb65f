"""The flag `optimise` compiles the arithmetic of generated clauses, and changes nothing else."""

import pytest

import lpe
from lpe.strategies import PRESETS, vary
from tests.specializing import output, residual

DEBUG = """:- use_module(library(debug)).
    :- multifile prolog:assertion_failed/2. prolog:assertion_failed(_, _) :- writeln(failed).
"""
CHANGED_BY_THE_FLAG = [
    "assertion(X > 0)",
    "findall(Z, (member(Z, X), assertion(Z > 0)), _)",
    "maplist(assertion, X)",
    "( debugging(t) -> true ; debug(t), debugging(t), nodebug(t) )",
    "( X > 0 -> true ; _ is foo+1 )",
    "( X > 0 -> true ; _ is New+1, writeln(New) )",
    "( X > 0 -> true ; \\+ q(New), New > 1 )",
    "( X > 0 -> true ; q(New) ; New > 1 )",
    "( X > 0 -> true ; New is New+1 )",
    '( X > 0 -> true ; _ is "ab"+[X] )',
    "G = (fail, X), catch(G, error(E, _), (print(E), nl))",
    "setup_call_cleanup(true, ((X > 0 -> fail), true ; writeln(other)), true)",
]


def saved(tmp_path, text, goal, **options):
    lpe.specialize(lpe.parse_program(text), goal, **options).save(tmp_path / "fast.pl")
    return tmp_path / "fast.pl"


def test_arithmetic_is_compiled(tmp_path):
    file = saved(tmp_path, "p(X, Y) :- Y is X*X+1.", "p(X, Y)")
    assert "a_mul" in output("vm_list(p/2)", file)


def test_it_can_be_switched_off(tmp_path):
    strategy = vary(PRESETS["default"], ["optimise"])
    file = saved(tmp_path, "p(X, Y) :- Y is X*X+1.", "p(X, Y)", strategy=strategy)
    assert "optimise" not in file.read_text()


def test_code_without_arithmetic_sets_no_flag():
    assert "optimise" not in residual("p(X) :- q(X). q(a). q(b).", "p(X)").residual


@pytest.mark.parametrize("body", CHANGED_BY_THE_FLAG)
def test_goals_that_the_flag_would_change_keep_their_meaning(body):
    text = f"{DEBUG}:- dynamic q/1. p(X, Y) :- {body}, Y is X*2."
    queries = ["p(1, Y)", "p(-1, Y)", "p([1, -1], Y)", "p([fail], Y)"]
    made = residual(text, "p(X, Y)", *queries).residual
    assert "optimise" in made or "assertion" in body or "debug" in body


def test_the_users_own_flag_still_removes_assertions(tmp_path):
    saved(tmp_path, f"{DEBUG} p(X, Y) :- assertion(X > 0), Y is 2*X.", "p(X, Y)")
    goal = "load_files(fast, [optimise(true)]), p(-1, Y), print(Y)"
    assert output(goal, cwd=tmp_path) == "-2"


@pytest.mark.parametrize("flag", ["true", "false"])
def test_the_flag_is_given_back_to_what_follows(tmp_path, flag):
    (tmp_path / "other.pl").write_text(":- current_prolog_flag(optimise, F), writeln(F).")
    text = "p(X, Y) :- Y is X*2.\n:- current_prolog_flag(optimise, F), writeln(F)."
    saved(tmp_path, text, "p(X, Y)")
    (tmp_path / "app.pl").write_text(
        f":- set_prolog_flag(optimise, {flag}). :- include(fast). :- ensure_loaded(other)."
    )
    assert output("true", tmp_path / "app.pl").split() == [flag, flag]


def test_an_assertion_from_another_file_survives_the_main_files_own_flag(same):
    u = f":- module(u, [r/1]). {DEBUG} r(X) :- assertion(atom(X))."
    main = ":- use_module(u). :- set_prolog_flag(optimise, true). p(X) :- r(X)."
    same(main, "p(X)", "p(1)", "p(a)", u=u)


def test_the_check_also_races_under_equal_flags():
    text = "p(0) :- !. p(N) :- M is N*1-1, p(M)."
    report = lpe.specialize(lpe.parse_program(text), "p(N)").check("p(50)", generated=0)
    assert report.speedup_optimised
    assert "with the flag optimise on for both" in str(report)
