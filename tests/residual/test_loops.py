"""Unrolled and skipped loops give the same answers, in the same stack, with no new choice."""

import pytest

import lpe
from tests.residual.observing import no_worse, observed
from tests.specializing import called, code, residual

EACH = "p([], []).\np([X|Xs], [Y|Ys]) :- q(X, Y), p(Xs, Ys).\n"
INNER = [
    "q(L, R) :- rev(L, [], R). rev([], A, A). rev([X|Xs], A, R) :- rev(Xs, [X|A], R).",
    "q([], 0). q([X|Xs], S) :- q(Xs, T), S is X + T.",
    "q([X|Xs], Y) :- ( X > 1 -> Y = X ; q(Xs, Y) ).",
]


def peano(n):
    return "s(" * n + "0" + ")" * n


def inferences(text, query):
    result = lpe.specialize(lpe.parse_program(text), "p(L, R)")
    report = result.check(query, timed=False, generated=0)
    assert report.verdict == "same"
    return report.inferences


@pytest.mark.parametrize("inner", INNER)
def test_an_inner_loop_takes_two_turns_a_call(inner):
    before, after = inferences(EACH + inner, f"p([[{'1, ' * 100}2]], R)")
    assert after < 60 < before
    odd = "p([[1, 2|a]], R)", "p([[1|f(x)]], R)", "limit(4, p([[3|_]], R)), R = [[3]]"
    no_worse(EACH + inner, "p(L, R)", *odd[: 3 if "rev" in inner else 2])
    no_worse(EACH + inner, "p(L, R)", "p([[2], [1, 2], [1, 1, 2]], R)")


def test_an_unrolled_loop_keeps_its_last_call():
    text = EACH + "q(N, R) :- ( N > 0 -> M is N - 1, q(M, R) ; R = N )."
    no_worse(text, "p(L, R)", "p([500001], R)")


def test_a_loop_on_its_own_stays_as_it_is_written():
    assert "compound" not in called(lpe.specialize(lpe.parse_program(INNER[0]), "q(L, R)"))


def test_a_bare_walk_is_left_to_is_list():
    text = "p(L, R) :- nonvar(L), w(L, done, R).\nw([], A, A).\nw([_|T], A, R) :- w(T, A, R)."
    before, after = inferences(text, f"p([{'a, ' * 100}b], R)")
    assert after < 10 < before
    result = no_worse(text, "p(L, R)", "p([a|b], R)", "p([], R)", "limit(3, p([a|_], R))")
    assert "is_list" in called(result)


def test_a_walk_that_looks_at_its_elements_is_not():
    text = "p(L, R) :- nonvar(L), w(L, R).\nw([], _).\nw([A|T], A) :- w(T, A)."
    assert "is_list" not in called(no_worse(text, "p(L, R)", "p([a, b], R)"))


MACHINE = """
    p(Es, R) :- run(Es, idle, 0, R).
    run([], S, N, S-N).
    run([E|Es], S, N, R) :- next(S, E, N, T, M), run(Es, T, M, R).
    next(idle, coin(C), N, paid, M) :- !, M is N+C.
    next(paid, coin(C), N, paid, M) :- !, M is N+C.
    next(paid, take, N, busy, M) :- N >= 2, !, M is N-2.
    next(busy, done, N, idle, N) :- !.
    next(S, _, N, S, N).
"""


def test_a_machine_gets_a_predicate_for_each_state():
    events = "[coin(1), take, coin(1), take, done, x]", "[_, _, _]", "[coin(a)]", "[coin(1)|x]"
    queries = [f"p({each}, R)" for each in events]
    long = "findall(E, (between(1, 9000, _), member(E, [coin(2), take, done])), L), p(L, R)"
    result = no_worse(MACHINE, "p(Es, R)", *queries, long, "dif(E, take), p([coin(2), E], R)")
    assert len([each for each in result.outcome.generated if len(each.clauses) == 2]) == 3
    assert code(result).count("paid") == 1  # In the answer.


def test_a_step_with_several_answers_keeps_their_order():
    text = """p([], N, N). p([A|As], N, R) :- step(A, N, M), p(As, M, R).
        step(up, N, s(N)). step(down, s(N), N). step(down, N, N) :- write(stay)."""
    residual(text, "p(L, N, R)", "p([_, _, _], 0, R)", "p([up, down], N, N)", "p([down], N, R)")


def test_a_list_that_is_reversed_at_once_is_built_backwards():
    text = "p(L, R) :- twice(L, M), reverse(M, N), R = r(N). twice([], [])."
    text += " twice([X|Xs], [Y|Ys]) :- Y is 2*X, twice(Xs, Ys)."
    result = no_worse(text, "p(L, R)", "p([1, 2, 3], R)", "p([1|a], R)", "p([1, a], R)")
    assert len(result.outcome.generated) == 2 and "reverse" not in called(result)


def test_a_result_that_may_be_known_still_bounds_a_reversal():
    no_worse("p(R, L) :- reverse(R, L).", "p(R, L)", "p(R, [a, b])")


def test_a_reversal_is_judged_by_all_the_calls_that_reach_it():
    text = "p(L, M, R) :- back(L, A), back(M, A), R = A. back(L, R) :- L \\== x, reverse(L, R)."
    no_worse(text, "p(L, M, R)", "p([a, b], M, R)", "p([], M, R)")


def test_a_leaf_needs_no_call():
    text = "p(T, R) :- s(T, N), R = n(N). s(nil, 0). s(t(L, R), N) :- s(L, A), s(R, B), N is A+B."
    before, after = inferences(text, "p(t(t(nil, nil), t(nil, nil)), R)")
    assert after <= 5 < before
    others = "p(t(a, _), R)", "once(p(t(X, nil), n(_))), R = X", "p(t(nil, nil), R)"
    no_worse(text, "p(T, R)", *others)


def test_a_compound_leaf_is_left_to_the_index():
    text = "f(leaf(X), leaf(X)).  f(t(L, R), t(B, A)) :- f(L, A), f(R, B)."
    assert set(called(no_worse(text, "f(T, R)", "f(t(leaf(1), leaf(2)), R)"))) <= {"f", "true"}


def test_a_result_that_all_clauses_build_stays_in_their_heads():
    text = "i(X, L, [X|L]).  i(X, [H|T], [H|R]) :- i(X, T, R)."
    result = no_worse(text, "i(X, L, R)", "i(x, [a, b], R)", "i(R, _, [a, b])")
    assert not {"=", "nonvar"} & set(called(result))


def test_a_key_inside_a_cell_after_the_first_argument_keeps_its_index():
    text = "q(V, [_|T], _) :- q(V, T, _).  q(a, [a|T], T)."
    result = no_worse(text, "q(V, L, R)", "q(V, [b, a], R)", "q(a, [b, a], R)")
    assert set(called(result)) <= {"q", "true"}


WORKFLOW = """
    edge(draft, edit, draft).   edge(draft, submit, review).
    edge(review, reject, draft).   edge(review, note(_), review).
    p(Es, R) :- walk(Es, draft, R).
    walk([], S, S).
    walk([E|Es], S, R) :- edge(S, E, T), walk(Es, T, R).
"""


def test_a_step_with_few_keys_needs_no_call():
    before, after = inferences(WORKFLOW, f"p([{'edit, submit, note(1), reject, ' * 25}edit], R)")
    assert after < 110 < 200 < before
    odd = "[E, F]", "[submit, note(1, 2)]", "[other]", "[submit, E, reject]"
    no_worse(WORKFLOW, "p(L, R)", *[f"p({es}, S), R = {es}-S" for es in odd])
    no_worse(WORKFLOW, "p(L, R)", "dif(E, edit), p([E], R)", "p([submit, reject], R)")


COUNTS = [
    "c([], 0).  c([_|T], N) :- c(T, K), M is K + 1, N is M + 2.",
    "c([], 0).  c([_|T], N) :- c(T, M), N is M + 1.",
    "c([], 5).  c([X|T], N) :- ( X == a -> c(T, M), N is -2 + M ; c(T, N) ).",
    "c([], N) :- !, N = 0.  c([X|T], N) :- nonvar(X), c(T, M), N is M + 1.",
]


@pytest.mark.parametrize("text", COUNTS)
def test_a_count_is_made_on_the_way_down(text):
    odd = "c([a, b, a], R)", "c([a], 1.0)", "c([a, X], X)", "c([a|_], R)", "c([a|b], R)"
    result = no_worse(text, "c(L, N)", *odd)
    query = "length(L, 60000), maplist(=(a), L), c(L, R)"
    assert "resource_error" in observed(text, [query])[0][0]
    assert "resource_error" not in observed(result.residual, [query])[0][0]


@pytest.mark.parametrize("base", ["c([], 0.1).", "c([], _).", "c([], 0).  c([a], b)."])
def test_a_count_from_any_other_start_keeps_its_order(base):
    no_worse(f"{base}  c([_|T], N) :- c(T, M), N is M + 1.", "c(L, N)", "c([a, b, c], R)")


def test_an_inlined_step_makes_the_next_call():
    text = """p(0, Y, Y).  p(X, Y, R) :- step(X-Y, A-B), p(A, B, R).
        step(s(X)-Y, X-s(Y)).  step(s(s(X))-Y, X-Y)."""
    before, after = inferences(f"p(N, R) :- p(N, 0, R), R = no.\n{text}", f"p({peano(12)}, R)")
    assert after < 0.6 * before
    no_worse(text, "p(X, Y, R)", f"p({peano(4)}, 0, R)", "limit(5, p(R, 0, _))")


def test_a_test_does_the_work_of_an_index_on_a_result():
    text = "s(X, [X|T], T).  s(X, [H|T], [H|R]) :- s(X, T, R)."
    given = "s(R, [a], [])", "s(R, [a, b], [a])", "s(R, [a|c], c)", "s(b, R, [a])"
    unbound = "s(b, [a, b], R)", "limit(3, s(a, R, _))", "dif(R, [b]), s(_, [a, b], R)"
    assert set(called(no_worse(text, "s(X, L, R)", *given, *unbound))) <= {"s", "=", "nonvar"}


def test_a_search_inside_a_search_takes_two_turns_a_call():
    text = "p(L, R) :- m(a, L), m(b(R), L).  m(X, [X|_]).  m(X, [_|T]) :- m(X, T)."
    before, after = inferences(text, f"p([a, {'c, ' * 100}b(1)], R)")
    assert after < 0.8 * before


def test_a_key_is_tested_if_its_clauses_are_no_neighbours():
    text = "p([], end).  p([C|W], R) :- d(C, W, R).\n"
    text += "d(a, W, R) :- p(W, R).  d(b, W, R) :- p(W, R).  d(a, [b], found)."
    result = no_worse(text, "p(L, R)", "p([b, a, b], R)", "p([X, b], R)", "p([c], R)")
    assert "==" in called(result)


def test_an_index_stays_for_keys_with_arguments():
    text = "t(or(A, _)) :- t(A).  t(and(A, B)) :- t(A), t(B).  t(or(_, B)) :- t(B).  t(true)."
    assert "nonvar" not in called(no_worse(text, "t(F)", "t(or(true, and(true, true)))"))
