"""Walks down long lists and tables, whose elements are passed over at a glance."""

import pytest

import lpe
from lpe.engine.walkers import walker_of
from lpe.program.database import Database
from tests.engine.test_large_programs import listed
from tests.specializing import code, residual

WALKERS = {
    "a cut": "w(K, [K-V|_], V) :- !.  w(K, [_|T], V) :- w(K, T, V).",
    "all answers": "w(K, [K-V|_], V).  w(K, [_|T], V) :- w(K, T, V).",
    "the recursion first": "w(K, [_|T], V) :- w(K, T, V).  w(K, [K-V|_], V).",
    "a condition": "w(K, [J-W|T], V) :- ( K == J -> V = W ; w(K, T, V) ).",
    "a negation": "w(K, [J-W|T], V) :- ( \\+ K = J -> w(K, T, V) ; V = W ).",
    "a guard": "w(K, [J-V|_], V) :- J == K, !.  w(K, [_|T], V) :- w(K, T, V).",
    "an order": "w(K, [J-W|T], V) :- ( J > K -> V = W ; w(K, T, V) ).",
    "a constant": "w(_, [30-V|_], V).  w(K, [_|T], V) :- w(K, T, V).",
    "a copy": "w(K, [], [K-z]).  w(K, [K-_|T], [K-z|T]) :- !.  w(K, [P|T], [P|U]) :- w(K, T, U).",
    "a new pair": "w(K, [K-_|T], T).  w(K, [J-W|T], [J-W|U]) :- K \\= J, w(K, T, U).",
    "an equation": "w(K, [J-W|T], R) :- ( K = J -> R = T ; R = [J-W|U], w(K, T, U) ).",
    "no test": "w(K, [], [K]).  w(K, [H|T], [H|U]) :- w(K, T, U).",
}
OTHERS = {
    "an effect": "w(K, [K-V|_], V).  w(K, [P|T], V) :- print(P), w(K, T, V).",
    "work after": "w(K, [K-V|_], V).  w(K, [_|T], V) :- w(K, T, V), print(V).",
    "a swap": "w(K, [K-_|_], a).  w(K, [_|T], V) :- w(V, T, K).",
    "a new variable": "w(K, [K-V|_], V).  w(K, [_|T], _) :- w(K, T, _).",
    "a binding": "w(K, [K-V|_], V).  w(K, [_-V|T], V) :- w(K, T, V).",
    "a changed copy": "w(K, [K-_|T], T).  w(K, [J-W|T], [W-J|U]) :- w(K, T, U).",
    "two cells": "w(K, [K-V|_], V).  w(K, [_, _|T], V) :- w(K, T, V).",
    "an exit at each": "w(_, L, L).  w(K, [_|T], V) :- w(K, T, V).",
    "a test of the list": "w(L, L, _).  w(K, [_|T], V) :- w(K, T, V).",
    "a turn that commits": "w(K, [K-V|_], V).  w(K, [_|T], V) :- ( w(K, T, V) -> true ).",
    "a negated turn": "w(K, [K-V|_], V).  w(K, [_|T], V) :- ( w(K, T, V) -> fail ; true ).",
    "a test too early": "w(_, [], end).  w(K, [J-_|T], V) :- Z \\== J, Z = K, w(Z, T, V).",
}
LIBRARY = {
    "member": "w(K, L, V) :- member(K-V, L).",
    "memberchk": "w(K, L, V) :- memberchk(K-V, L).",
    "memberchk of a value": "w(K, L, V) :- ( memberchk(K-again, L) -> V = yes ; V = no ).",
    "select/3": "w(K, L, R) :- select(K-_, L, R).",
    "selectchk/3": "w(K, L, R) :- selectchk(K-_, L, R).",
    "select/4": "w(K, L, R) :- select(K-_, L, new, R).",
    "selectchk/4": "w(K, L, R) :- selectchk(K-_, L, new, R).",
    "delete": "w(K, L, R) :- delete(L, K-_, R).",
}
PAIRS = [f"{n}-v{n}" for n in range(40)]
LISTS = {
    "static": listed([*PAIRS, "30-again"]),
    "run-time values": listed([*PAIRS[:5], "5-X", *PAIRS[6:30], "30-X", "30-again"]),
    "a run-time key": listed([*PAIRS[:20], "X-x", *PAIRS[20:]]),
    "no pair": listed([*PAIRS[:20], "X", "odd", "30.0-f", *PAIRS[20:]]),
    "a run-time tail": f"[{', '.join(PAIRS[:25])}, 30-a|X]",
}
ALL = WALKERS | OTHERS | LIBRARY


@pytest.mark.parametrize("name", WALKERS | OTHERS)
def test_a_walker_is_told_by_its_clauses(name):
    procedure = Database(lpe.parse_program(ALL[name])).procedure(("w", 3))
    assert (walker_of(procedure) is not None) == (name in WALKERS)


@pytest.mark.parametrize("name", ALL)
def test_a_walk_keeps_its_answers(name):
    calls = (f"p({n}, X, Y) :- w(30, {each}, R), Y = R." for n, each in enumerate(LISTS.values()))
    text = f"{ALL[name]} {' '.join(calls)} p(5, _, Y) :- w(99, {LISTS['static']}, R), Y = R."
    queries = [f"p({n}, {x}, Y)" for n in range(6) for x in ("[]", "30", "30-b")]
    residual(text, "p(N, X, Y)", *queries)


def test_the_rest_of_a_selection_may_be_part_of_its_element():
    table = listed([*PAIRS, "30-[_|_]"])
    residual(f"p(Y) :- ( selectchk(30-R, {table}, R) -> Y = yes ; Y = no ).", "p(Y)", "p(Y)")


@pytest.mark.parametrize("test", ["N > 30", "\\+ N < K", "N \\== 3", "N = 7", "f(N) == f(K)"])
def test_a_scan_of_a_table_keeps_its_answers(test):
    rows = " ".join(f"row({n}, r{n})." for n in (*range(20), "2.5", "30+1", *range(20, 40)))
    text = f"""{rows} row(N, computed) :- N is 5*7.
        p(K, L) :- findall(R, (row(N, R), {test}), L).
        p(_, R) :- K = 25, row(N, R), {test}, !.
        p(N, R) :- K = 25, once((row(N, R), {test}))."""
    residual(text, "p(K, L)", "p(31, L)", "p(7, L)", "p(K, r35)")


def test_a_redefined_test_is_not_decided_at_a_glance():
    text = f""":- redefine_system_predicate(_ \\= _).    X \\= _ :- X == 0.
        {WALKERS["a new pair"]}    p(R) :- ( w(30, {LISTS["static"]}, R) -> true ; R = none )."""
    assert "\\=" in code(lpe.specialize(lpe.parse_program(text), "p(R)"))


def assignments(count, get, put):
    body = listed(f"add(v{n + 1}, v{n})" for n in range(count))
    env = listed(["v0-N", *(f"v{n + 1}-0" for n in range(count))])
    return f"""p(N, Y) :- loop(N, {body}, {env}, E), get(v{count}, E, Y).
        loop(N, B, E0, E) :- ( N > 0 -> foldl(do, B, E0, F), M is N-1, loop(M, B, F, E) ; E = E0 ).
        do(add(A, B), E0, E) :- get(A, E0, X), get(B, E0, Y), Z is (X+Y) mod 97, put(A, Z, E0, E).
        {get} {put}"""


@pytest.mark.parametrize(
    ("get", "put"),
    [
        (
            "get(K, [J-W|T], V) :- ( K == J -> V = W ; get(K, T, V) ).",
            "put(K, V, [K-_|T], [K-V|T]) :- !.  put(K, V, [P|T], [P|U]) :- put(K, V, T, U).",
        ),
        ("get(K, E, V) :- memberchk(K-V, E).", "put(K, V, E, F) :- selectchk(K-_, E, K-V, F)."),
    ],
    ids=["its own walks", "the library's"],
)
def test_a_loop_that_assigns_many_variables_takes_few_steps_for_each(get, put):
    result = residual(assignments(150, get, put), "p(N, Y)", "p(3, Y)")
    assert "add(" not in code(result) and result.figures["steps"] < 500 * 150


BASIC = """p(N, X) :- go(10, N, N, X).
    go(L, X0, N, X) :- line(L, S), do(S, L, X0, N, X).
    on(L, X0, N, X) :- next(L, M), go(M, X0, N, X).
    do(add(K), L, X0, N, X) :- X1 is (X0 + K) mod 1000, on(L, X1, N, X).
    do(if(K, To), L, X0, N, X) :- ( X0 > K -> go(To, X0, N, X) ; on(L, X0, N, X) ).
    do(again, _, X0, N, X) :- ( N > 0 -> K is N - 1, go(10, X0, K, X) ; X = X0 ).
"""
STATEMENTS = (f"if({n}, {10 * n + 30})" if n % 4 == 1 else f"add({n})" for n in range(300))
LINES = [(10 * at, each) for at, each in enumerate([*STATEMENTS, "again"], 1)]
LISTED = f"""lines({listed(f"{at}-{each}" for at, each in LINES)}).
    next(L, M) :- lines(P), after(P, L, M).
    after([K-_|P], L, M) :- ( K > L -> M = K ; after(P, L, M) )."""
STORES = {
    "facts": "next(L, M) :- line(M, _), M > L, !. "
    + " ".join(f"line({a}, {s})." for a, s in LINES),
    "memberchk": f"line(L, S) :- lines(P), memberchk(L-S, P). {LISTED}",
    "member": f"line(L, S) :- lines(P), member(L-S, P), !. {LISTED}",
}


@pytest.mark.parametrize("store", STORES)
def test_a_basic_that_searches_for_the_next_line_is_compiled(store):
    result = residual(BASIC + STORES[store], "p(N, X)", "p(2, X)")
    assert "add(" not in code(result) and result.figures["steps"] < 200 * len(LINES)


def test_a_short_search_does_not_double_a_list_until_the_budget_is_spent():
    text = f"""p(X) :- ( \\+ grow({list(range(20))}), X > 0 -> q(X) ; true ).  q(_).
        grow(L) :- app(L, L, M), grow(M).
        app([], L, L).  app([H|T], L, [H|R]) :- app(T, L, R)."""
    assert lpe.specialize(lpe.parse_program(text), "p(X)").figures["status"] == "finished"


def test_a_list_that_ends_in_its_own_copy_does_not_spend_the_budget():
    text = f"""p(X) :- ( X > 0 -> w(k, [{", ".join(PAIRS)}|R], R) ; true ).  {WALKERS["no test"]}"""
    assert lpe.specialize(lpe.parse_program(text), "p(X)").figures["status"] == "finished"


@pytest.mark.parametrize(
    ("key", "at_a_glance"),
    [
        ("var(X, {})", True),
        (f"{'s(' * 50}{{}}{')' * 50}", True),
        (f"{'s(' * 50}{{}}+X{')' * 50}", False),
    ],
    ids=["in a later argument", "deep and static", "deep beside a variable"],
)
def test_a_key_that_would_take_a_long_look_takes_steps(key, at_a_glance):
    table = listed(f"{key.format(n)}-X" for n in range(100))
    text = f"p(X, V) :- w({key.format(99)}, {table}, V).  {WALKERS['a cut']}"
    assert (residual(text, "p(X, V)", "p(1, V)").figures["steps"] < 100) == at_a_glance
