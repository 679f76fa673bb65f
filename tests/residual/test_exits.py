"""Balls that a program throws to leave a loop or a block."""

import pytest

from tests.residual.observing import no_worse, observed
from tests.specializing import called, code, residual

LANGUAGE = """
    p(N, R) :- body(B), catch(foldl(do, B, [n-N, k-0], _), return(V), R = V).
    body([loop([when(n =< 1, break), set(k, k+1), when(n > 9, [set(n, n-9), continue]),
                set(n, n-1)]), return(k)]).
    do([S|Ss], E0, E) :- foldl(do, [S|Ss], E0, E).
    do(set(K, X), E0, E) :- value(E0, X, Y), V is Y, selectchk(K-_, E0, K-V, E).
    do(when(C, S), E0, E) :- value(E0, C, Test), ( Test -> do(S, E0, E) ; E = E0 ).
    do(break, E, _) :- throw(break(E)).
    do(continue, E, _) :- throw(continue(E)).
    do(return(X), E, _) :- value(E, X, V), throw(return(V)).
    do(loop(B), E0, E) :- catch(turns(B, E0), break(E), true).
    turns(B, E0) :- catch(do(B, E0, E), continue(E), true), turns(B, E).
    value(_, N, N) :- integer(N), !.
    value(E, K, V) :- atom(K), !, memberchk(K-V, E).
    value(E, T, V) :- T =.. [F|As], maplist(value(E), As, Vs), V =.. [F|Vs].
"""


def test_break_and_continue_compile_away():
    queries = "p(0, R)", "p(25, R)", "p(25, 3)", "p(a, R)", "p(N, R)", "p(2+2, R)"
    result = residual(LANGUAGE, "p(N, R)", *queries)
    assert not {"catch", "throw"} & set(called(result)) and "[" not in code(result)
    no_worse(LANGUAGE, "p(N, R)", "p(2000000, R)")


def test_a_loop_that_never_continues_keeps_its_environment():
    text = LANGUAGE.replace("when(n > 9, [set(n, n-9), continue]),", "")
    result = residual(text, "p(N, R)", "p(0, R)", "p(25, R)", "p(25, 3)", "p(a, R)", "p(N, R)")
    assert not {"catch", "throw"} & set(called(result)) and "[" not in code(result)


def test_nested_catches_with_nothing_to_catch_do_not_double_the_work():
    level = "l{0}(X, E) :- catch(( write({0}), l{1}(X, F), E = f(F) ), b{0}(E), true). "
    text = (
        "".join(level.format(i, i + 1) for i in range(14))
        + "l14(X, X). p(X, R) :- l0(X, E), R = E."
    )
    result = residual(text, "p(X, R)", "p(a, R)")
    assert "catch" not in called(result)
    assert result.outcome.run.counts.steps < 10_000


FIND = """
    walk([], S, S).
    walk([X|Xs], S0, S) :- ( X == stop -> throw(found(Xs-S0)) ; true ), walk(Xs, [X|S0], S).
"""


@pytest.mark.parametrize(
    "body",
    [
        "catch(walk(L, [], A), found(A), true)",
        "catch(( walk(L, [], A), throw(found(A)) ), found(B), true), A = B",
        "catch(( A = f(B), walk(L, [], B) ), found(_), true)",
        "catch(( L = [A|_], walk(L, [], _) ), found([]-_), true)",
        "catch(( walk(L, [], S), walk([stop], S, _) ), found(_-A), true)",
        "catch(catch(walk(L, [], _), found(A-[]), throw(found(A))), found(A), true)",
    ],
)
def test_a_jump_undoes_and_copies_as_a_throw_does(body):
    text = f"{FIND} p(L, R) :- {body}, R = L-A."
    lists = "[]", "[1, 2]", "[1, stop]", "[stop, X, X]", "[X, stop, X]", "[1|foo]", "[stop|_]"
    queries = [f"catch(p({each}, R), R, true)" for each in lists]
    others = "limit(3, p([1|_], R))", "dif(X, 1), catch(p([stop, X], R), R, true)"
    changed = "T = f(1), catch(p([T, stop, T], R), R, true), setarg(1, T, 2)"
    assert "nonvar" in called(no_worse(text, "p(L, R)", *queries, *others, changed))


@pytest.mark.parametrize(
    "goal",
    [
        "X = bound, throw(b(1))",
        "B = 2, ( X == 1 -> throw(b(1)) ; throw(b(2)) )",
        "b_setval(v, X), throw(b(1))",
        "member(X, [1, 2]), ( X == 2 -> throw(b(1)) ; true )",
        "( X == 1 -> throw(b(f(1))) ; throw(X) )",
        "( X == 1 -> throw(b(f(1))) ; call(X) )",
        "( X == 1 -> throw(b(f(1))) ; \\+ throw(b(g(X))) )",
    ],
)
def test_what_a_jump_could_not_do_stays_under_the_catch(goal):
    text = f"""p(X, R) :- b_setval(v, old), catch(( {goal} ), b(B), true), b_getval(v, V),
        ( B = f(A) -> R = X-A-V ; R = X-B-V )."""
    values = "1", "true", "throw(b(7))"
    queries = [f"catch(p({x}, R), R, true)" for x in values]
    no_worse(text, "p(X, R)", *queries, "catch(p(X, R), b(_), true)")


def test_a_ball_that_a_constraint_refuses_goes_no_further():
    text = "p(X, B) :- catch(( X > 0 -> throw(b(X)) ; true ), b(B), true)."
    queries = [f"{first}, catch(p(1, B), R, true)" for first in ("dif(B, 1)", "B = 2", "B = 1")]
    assert "=" in called(no_worse(text, "p(X, B)", *queries))


@pytest.mark.parametrize("other", ["X is N*2, skip(L)", "L = [X|T], skip(T)"])
def test_a_value_from_one_branch_outlasts_a_loop_that_both_call(other):
    text = f"""skip([]).   skip([X|Xs]) :- ( X == stop -> throw(halted) ; true ), skip(Xs).
        p(N, L, R) :- catch(( ( N > 0 -> skip(L) ; {other} ), R = f(X) ), halted, R = no)."""
    residual(text, "p(N, L, R)", "p(0, [a], R)", "p(1, [a], R)", "p(0, [a, stop], R)")


def test_the_ball_of_a_hook_is_still_caught():
    text = """user:exception(undefined_global_variable, limit, _) :- throw(stop(unset)).
        check(N) :- nb_getval(limit, M), ( N >= M -> throw(stop(late)) ; true ).
        p(N, R) :- catch(check(N), stop(Why), true), R = Why."""
    assert observed(no_worse(text, "p(N, R)").residual, ["p(0, R)"]) == [["unset!"]]


@pytest.mark.parametrize("goal", ["p(N, R)", "p(5, R)"])
def test_a_hook_still_swaps_the_ball(goal):
    text = """:- multifile user:prolog_exception_hook/4, prolog:prolog_exception_hook/5.
        user:prolog_exception_hook(stop(late), stop(hooked), _, _).
        prolog:prolog_exception_hook(stop(late), stop(hooked), _, _, _).
        check(N) :- ( N >= 3 -> throw(stop(late)) ; true ).
        p(N, R) :- catch(check(N), stop(Why), true), R = Why."""
    assert observed(no_worse(text, goal).residual, ["p(5, R)"]) == [["hooked!"]]


def test_the_ball_of_an_alarm_is_still_caught():
    text = """count(N, M) :- ( N >= M -> throw(stop(found(N))) ; K is N+1, count(K, M) ).
        p(M, R) :- start, catch(count(0, M), stop(Why), true), R = Why.
        start :- alarm(0.3, throw(stop(late)), _, [remove(true)])."""
    result = no_worse(text, "p(M, R)")
    assert observed(result.residual, ["p(inf, R)"]) == [["late!"]]
