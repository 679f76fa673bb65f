"""What a check sees beyond answers: the database, global variables, files, and loading."""

import os
from pathlib import Path

import pytest

from lpe import load_program
from lpe.swi import check

STATE = ":- dynamic d/1. d(0). :- thread_local t/1. :- nb_setval(k, f(0)). "
SAVE = "save(File, Mode, X) :- open(File, Mode, S), print(S, X), close(S). "


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compared(original, residual, *queries):
    return check(original, residual, "p(X)", queries, generated=0 if queries else 3, measured=False)


@pytest.mark.parametrize(
    ("original", "residual", "place"),
    [
        ("retract(d(0))", "d(0)", "the clauses of d/1"),
        ("assertz(d(1))", "assertz(d(2))", "the clauses of d/1"),
        ("assertz(d(1))", "asserta(d(1))", "the clauses of d/1"),
        ("assertz(d(f(Y, Y)))", "assertz(d(f(_, _)))", "the clauses of d/1"),
        ("assertz((d(1) :- a))", "assertz((d(1) :- b))", "the clauses of d/1"),
        ("true", "assertz(new(1))", "the clauses of new/1"),
        ("assertz(t(1))", "true", "the clauses of t/1"),
        ("assertz(other:d(1))", "true", "the clauses of other:d/1"),
        ("assertz(d(1)), fail", "fail", "the clauses of d/1"),
        ("assertz(d(1)), throw(a)", "throw(a)", "the clauses of d/1"),
        ("( assertz(d(1)) ; true )", "( true ; assertz(d(1)) )", "by answer 1"),
        ("get_time(T), assertz(d(T))", "true", "the clauses of d/1"),
        ("nb_setval(k, 1)", "nb_setval(k, 2)", "the global variable k"),
        ("b_setval(k, 1)", "b_setval(k, 2)", "the global variable k"),
        ("nb_delete(k)", "true", "the global variable k"),
        ("nb_getval(k, T), nb_setarg(1, T, 1)", "true", "the global variable k"),
        ("T = f(T), nb_setval(k, T)", "T = f(g(T)), nb_setval(k, T)", "the global variable k"),
        ("flag(n, N, N + 1)", "true", "the counter n"),
        ("gensym(a, _)", "true", "the counter"),
        ("recordz(r(_), 1)", "recordz(r(_), 2)", "the records under r("),
        ("op(200, xfx, user:to)", "true", "operators"),
        ("set_prolog_flag(prefer_rationals, true)", "true", "the flag prefer_rationals"),
    ],
)
def test_another_change_of_state_is_a_difference(original, residual, place):
    report = compared(f"{STATE} p(_) :- {original}.", f"{STATE} p(_) :- {residual}.")
    assert report.verdict == "different", report
    assert place in report.reason
    assert "changes the" in str(report.counterexample)


@pytest.mark.parametrize("queries", [[], ["p(1)"]])
@pytest.mark.parametrize(
    ("original", "residual"),
    [
        ("retract(d(0)), assertz(d(0))", "true"),
        (
            "assertz(d(1)), assertz(d(2))",
            "assertz(d(2)), retract(d(0)), maplist(asserta, [d(1), d(0)])",
        ),
        ("catch(atom_length(_, _), E, assertz(d(E)))", "catch(atom_codes(_, _), E, assertz(d(E)))"),
        (
            "open_string(a, S), nb_setval(k, S)",
            "open_string(b, _), open_string(a, S), nb_setval(k, S)",
        ),
        ("T = f(T), nb_setval(k, T)", "T = f(f(T)), nb_setval(k, T)"),
        ("get_time(T), assertz(d(T))", None),
        ("get_time(T), save(log, append, T)", None),
        ("save(log, append, f(_))", "length(_, 9), save(log, append, f(_))"),
        ("tmp_file(a, F), save(F, write, 1), delete_file(F)", None),
        ("( exists_file(once) -> true ; save(once, write, 1) )", None),
        ("absolute_file_name(a, F), write(F)", None),
        ("use_module(library(clpfd), []), use_module(library(debug), [])", "true"),
    ],
)
def test_the_same_state_by_another_way_is_none(original, residual, queries):
    programs = (f"{STATE} {SAVE} p(_) :- {body}." for body in (original, residual or original))
    report = compared(*programs, *queries)
    if "tmp_file" in original and not queries:
        assert "kept from calling" in report.reason
    else:
        assert report.verdict == "same", report


@pytest.mark.parametrize("queries", [[], ["p(1)"]])
@pytest.mark.parametrize(
    ("original", "residual"),
    [
        ("save(out, write, a)", "save(out, write, b)"),
        ("save(out, append, a)", "save(out, append, b)"),
        ("save(out, append, a)", "save(out, write, a)"),
        ("save(out, write, a)", "true"),
        ("true", "save(out, write, a)"),
        ("tell(out), write(a), told", "tell(out), write(b), told"),
        ("save(a, write, a), rename_file(a, out)", "save(a, write, a), delete_file(a)"),
    ],
)
def test_another_file_is_a_difference(original, residual, queries):
    report = compared(f"{SAVE} p(_) :- {original}.", f"{SAVE} p(_) :- {residual}.", *queries)
    assert report.verdict == "different", report
    assert "the file out" in report.reason
    assert queries or not os.listdir()


def test_a_stream_that_a_directive_opened_is_compared():
    program = ":- open(log, write, _, [alias(log)]). p(_) :- write(log, {})."
    assert compared(program.format("a"), program.format("b")).verdict == "different"
    assert Path("log").read_text() == ""


@pytest.mark.parametrize(
    ("original", "residual", "verdict"),
    [
        ("writeln(hello)", "writeln(bye)", "different"),
        ("writeln(user_error, hello)", "true", "different"),
        ("save(out, write, a)", "save(out, write, b)", "different"),
        ("assertz(d(1))", "assertz(d(2))", "different"),
        ("nb_setval(k, 1)", "nb_setval(k, 2)", "different"),
        ("assertz(unneeded(1))", "true", "same"),
        ("get_time(T), assertz(d(T))", "get_time(T), assertz(d(T))", "same"),
        ("source_file(p(_), F), assertz(d(F))", "source_file(p(_), F), assertz(d(F))", "same"),
        ("print(f(_))", "length(_, 9), print(f(_))", "same"),
        ("get_time(T), print(T)", "get_time(T), print(T)", "same"),
        ("source_file(p(_), F), print(F)", "source_file(p(_), F), print(F)", "same"),
    ],
)
def test_what_loading_does_is_compared(original, residual, verdict):
    report = compared(*(f"{SAVE} p(1). :- initialization(({g}))." for g in (original, residual)))
    assert report.verdict == verdict, report
    assert ("while loading" in report.reason) == (verdict == "different")


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("true", "different"),
        ("t(_)", "same"),
        ("t(_), abolish_all_tables", "same"),
    ],
)
def test_order_is_ignored_only_by_a_query_that_reaches_a_table(body, verdict):
    program = ":- table t/1. t(1). :- t(_). p(X) :- {}, member(X, {})."
    report = compared(program.format(body, "[1, 2]"), program.format(body, "[2, 1]"))
    assert report.verdict == verdict


@pytest.mark.parametrize("as_source", [Path, load_program])
def test_swi_prolog_reads_the_bytes_of_a_file_itself(as_source):
    Path("p.pl").write_bytes(b'p(N) :- string_length("a\r\nb", L), N = L.\r\n')
    assert compared(as_source("p.pl"), "p(4).").verdict == "same"
    assert compared("p(3).", as_source("p.pl")).verdict == "different"
