"""Code that does not pay gives way to a shared version or a loop, and code that pays stays."""

from dataclasses import replace
from unittest.mock import patch

import pytest

import lpe
from lpe.engine.faithful.sharing import Sharing
from lpe.strategies.default import DEFAULT, Patient
from tests.specializing import called, code, defined, residual

UNWEIGHED = replace(DEFAULT, whistle=Patient(gain=0))
EVAL = """
    eval(x, X, X).
    eval(n(N), _, N).
    eval(add(A, B), X, V) :- eval(A, X, P), eval(B, X, Q), V is P + Q.
    eval(mul(A, B), X, V) :- eval(A, X, P), eval(B, X, Q), V is P * Q.
    sum(I, N, F, S0, S) :-
        ( I > N -> S = S0 ; eval(F, I, V), S1 is S0 + V, J is I + 1, sum(J, N, F, S1, S) )."""
FORMULA = "add(x, mul(n(3), x))"
ROWS = ", ".join(f"row(n{n}, {20 + n}, {'abc'[n % 3]})" for n in range(30))
BLOATING = {
    "a formula at static points": (f"{EVAL} p(F, S) :- sum(1, 30, F, 0, S).", FORMULA),
    "a query of a static table": (
        f"""holds(older(N), row(_, Age, _)) :- Age > N.
            holds(in(Team), row(_, _, Team)).
            holds(and(A, B), Row) :- holds(A, Row), holds(B, Row).
            holds(not(A), Row) :- \\+ holds(A, Row).
            p(Query, Rows) :- include(holds(Query), [{ROWS}], Rows).""",
        "and(older(30), not(in(b)))",
    ),
    "a pattern against static words": (
        """match(char(C), [C|T], T).
           match(seq(A, B), S, T) :- match(A, S, U), match(B, U, T).
           match(alt(A, B), S, T) :- ( match(A, S, T) ; match(B, S, T) ).
           begins(Pattern, Word) :- atom_chars(Word, Cs), match(Pattern, Cs, _), !.
           words([apple, banana, cherry, damson, fig, grape, kiwi, lemon, mango, olive, pear]).
           p(Pattern, Found) :- words(All), include(begins(Pattern), All, Found).""",
        "alt(seq(char(b), char(a)), char(f))",
    ),
}


@pytest.mark.parametrize("name", BLOATING)
def test_versions_that_decide_nothing_are_shared(name):
    text, argument = BLOATING[name]
    result = residual(text, "p(X, Y)", f"p({argument}, Y)")
    unweighed = lpe.specialize(result.program, "p(X, Y)", UNWEIGHED)
    assert 2 * len(result.residual) < len(unweighed.residual)
    assert "times as fast as one that they share" in result.explain()


@pytest.mark.parametrize("name", BLOATING)
def test_a_budget_that_is_enough_for_the_versions_is_enough_to_share_them(name):
    program = lpe.parse_program(BLOATING[name][0])
    nodes = lpe.specialize(program, "p(X, Y)", UNWEIGHED).run.counts.nodes
    result = lpe.specialize(program, "p(X, Y)", budget=lpe.Budget(nodes=nodes))
    assert result.figures["status"] == "finished"
    assert result.residual == lpe.specialize(program, "p(X, Y)").residual


def is_weighed_and_kept(text, goal, query):
    with patch.object(Sharing, "_loss", autospec=True, side_effect=Sharing._loss) as weighing:
        result = residual(text, goal, query)
    unweighed = lpe.specialize(result.program, goal, UNWEIGHED)
    same = result.residual == unweighed.residual and result.explain() == unweighed.explain()
    return weighing.called and same


def test_versions_that_save_much_stay():
    text = """p(D, Near) :- numlist(1, 40, Ns), include(near(D), Ns, Near).
        near(D, N) :- A is N * N, B is A + N, C is B // 2, E is C - 1, E < D, !.
        near(D, N) :- A is N mod 7, B is A + 1, C is 3 * B, C =:= D."""
    assert is_weighed_and_kept(text, "p(D, Near)", "p(12, Near)")


def test_versions_stay_if_a_caller_gains_from_their_results():
    text = """p(L, Rs) :- numlist(1, 30, Ns), maplist(after(L), Ns, Rs).
        after(L, N, R) :- walk(L, N, Op), act(Op, L, R).
        walk([], N, Op) :- Op is N mod 2.
        walk([X|T], N, Op) :- X > N, X < 99, X =\\= 50, X =\\= 60, walk(T, N, Op).
        act(0, L, even(L)).  act(1, L, odd(L))."""
    assert is_weighed_and_kept(text, "p(L, Rs)", "p([40, 41], Rs)")


def test_a_long_walk_that_only_calls_loops_stays_a_loop():
    text = f"{EVAL} p(F, Ys) :- numlist(1, 100, Xs), maplist(eval(F), Xs, Ys)."
    result = residual(text, "p(F, Ys)", f"p({FORMULA}, Ys)")
    assert len(defined(result)) < 10 and len(called(result)) < 100
    assert "would save little for its length" in result.explain()


def test_a_long_walk_whose_choices_print_stays_a_loop():
    text = """p(X) :- numlist(1, 200, Ns), maplist(compared(X), Ns).
        compared(X, N) :- ( X < N -> print(low) ; print(high) )."""
    assert len(called(residual(text, "p(X)", "p(70)"))) < 30


def test_a_walk_over_large_elements_is_unrolled_for_their_shape():
    text = """value(v(Name), Env, V) :- memberchk(Name-V, Env).
        value(not(A), Env, V) :- value(A, Env, P), V is 1 - P.
        bit(Name, Name-V) :- member(V, [0, 1]).
        p(F, Vs) :- findall(E, maplist(bit, [a, b, c, d, e, f], E), Es),
            maplist(value(F), Es, Vs)."""
    assert "memberchk" not in called(residual(text, "p(F, Vs)", "p(not(v(c)), Vs)"))


def test_a_walk_that_is_given_up_leaves_one_copy_of_its_turn():
    text = """:- dynamic cell/4.
        p(V) :- numlist(1, 6, L), maplist(plane(L, V), L).
        plane(L, V, X) :- maplist(line(L, V, X), L).
        line(L, V, X, Y) :- maplist(put(V, X, Y), L).
        put(V, X, Y, Z) :- assertz(cell(X, Y, Z, V))."""
    assert called(residual(text, "p(V)", "p(0)")).count("assertz") == 36


PAYING_WALKS = {
    "each turn has a version to its own exponent": (
        """p(L, Ms) :- numlist(1, 70, Ns), maplist(moment(L), Ns, Ms).
           moment(L, N, M) :- K is N mod 8 + 2, foldl(add(K), L, 0, M).
           add(K, X, A, B) :- power(K, X, P), B is A + P.
           power(K, X, P) :- ( K =:= 0 -> P = 1 ; J is K - 1, power(J, X, Q), P is Q * X ).""",
        "[1, 2, 3]",
        " mod ",
    ),
    "each turn makes its key in advance": (
        """p(Env, Vs) :- numlist(1, 90, Ns), maplist(value(Env), Ns, Vs).
           value(Env, N, V) :- atom_concat(k, N, Key), look(Env, Key, W), V is W + 1.
           look([], _, 0).
           look([K-V|T], Key, W) :- ( K == Key -> W = V ; look(T, Key, W) ).""",
        "[k7-2]",
        "atom_concat",
    ),
    "each turn computes its places in advance": (
        """p(Grid, _) :- numlist(1, 80, Ns), maplist(cell(Grid), Ns).
           cell(Grid, N) :- I is N mod 9 + 1, arg(I, Grid, Marks), clear(Marks).
           clear([]).  clear([0|T]) :- clear(T).""",
        "g([0], [], [], [], [], [], [], [], [0, 0])",
        " mod ",
    ),
}


@pytest.mark.parametrize("name", PAYING_WALKS)
def test_a_walk_that_calls_loops_is_unrolled_if_that_saves_work(name):
    text, argument, static_work = PAYING_WALKS[name]
    assert static_work not in code(residual(text, "p(X, Y)", f"p({argument}, Y)"))


def test_a_walk_is_not_copied_for_each_shape_of_an_unknown_formula():
    text = f"""{EVAL} p(F, Ys) :- numlist(1, 12, Xs), maplist(point(F), Xs, Ys).
        point(F, X, Y) :- eval(F, X, Y), print(Y)."""
    assert called(residual(text, "p(F, Ys)", f"p({FORMULA}, Ys)")).count("print") <= 12


def test_layers_of_helpers_do_not_double_the_code():
    layers = (f"p{n}(K, A, C) :- p{n + 1}(K, A, B), p{n + 1}(K, B, C)." for n in range(12))
    text = f"{' '.join(layers)} p12(K, A, B) :- term_hash(K-A, B)."
    assert len(called(residual(text, "p0(k, A, B)", "p0(k, a, B)"))) < 2**12 // 8
