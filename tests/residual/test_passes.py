"""Each pass, on a program where switching it off shows."""

import pytest

import lpe
from lpe.residual.modes import simplify, under_modes
from lpe.residual.passes import FINISHING, IMPROVING, name_of
from lpe.residual.simplifier import Simplifier
from lpe.strategies import vary
from lpe.strategies.default import DEFAULT
from tests.specializing import called, code, defined, residual

MATCH = """
    match(P, T) :- scan(P, T, P, T).
    scan([], _, _, _).
    scan([A|_], [B|_], P, [_|T]) :- A \\== B, scan(P, T, P, T).
    scan([A|Ps], [A|Ts], P, T) :- scan(Ps, Ts, P, T).
"""
LARGEST = """
    largest([], M, M).
    largest([X|Xs], A, M) :- X =< A, largest(Xs, A, M).
    largest([X|Xs], A, M) :- X > A, largest(Xs, X, M).
"""


def without(*passes):
    return vary(DEFAULT, without=list(passes))


def widest(result):
    return max(len(each.clauses[0].head.args) for each in result.outcome.generated)


def test_the_matcher_never_goes_back_in_the_text():
    text = ",".join("aaaac" * 20)
    query = f"match([a,a,a,a,b], [{text}])"
    result = residual(MATCH, "match([a,a,a,a,b], T)", query, "match([a,a,a,a,b], [a,X,a,a,a,b])")
    original, compiled = result.check(query, timed=False, generated=0).inferences
    assert compiled <= len(text.split(",")) + 5 < original / 2


def test_complementary_tests_leave_no_choice_point_but_keep_nan_and_errors():
    queries = "largest([1, 3, 2], 0, M)", "largest([1.5NaN], 0, M)", "largest([a], 0, M)"
    assert "->" in code(residual(LARGEST, "largest(L, 0, M)", *queries))
    assert "->" not in code(residual(LARGEST, "largest(L, 0, M)", strategy=without("switch")))


def test_an_assumption_gives_a_quick_path_and_keeps_the_general_one():
    text = "tag(X, int) :- integer(X).\ntag(X, other) :- \\+ integer(X).\np(X, T) :- tag(X, T)."
    result = residual(text, "p(X, T)", "p(1, T)", "p(a, T)", "p(X, T)", assume="integer(X)")
    assert code(result).startswith("p(X, T) :- ( integer(X) -> T = int ;")


def test_arguments_that_nobody_needs_go():
    text = """
        ends(L) :- walk(L, []).
        walk([], _) :- nl.
        walk([X|T], Seen) :- write(X), walk(T, [X|Seen]).
    """
    assert widest(residual(text, "ends(L)", "ends([1, 2])")) == 1
    assert widest(residual(text, "ends(L)", strategy=without("far"))) > 1


def test_a_result_that_no_caller_reads_goes():
    text = """
        p(L) :- write(L), size(L, N), unread(N).
        unread(_).
        size([], z) :- nl.
        size([_|T], N) :- size(T, N).
    """
    assert widest(residual(text, "p(L)", "p([1, 2])", strategy=without("success"))) == 1
    assert widest(residual(text, "p(L)", strategy=without("success", "raf"))) == 2


def test_equal_versions_are_merged():
    text = """
        p(A, B) :- walk(A, x), write(-), walk(B, y).
        walk([], _).
        walk([_|T], K) :- atom(K), walk(T, K).
    """
    assert len(defined(residual(text, "p(A, B)", "p([1], [2])"))) == 2
    assert len(defined(residual(text, "p(A, B)", strategy=without("merge")))) == 3


def test_a_pure_computation_is_done_once_and_a_random_one_is_not():
    text = "p(X, A-B) :- Y is X + 0.5, A is sqrt(Y), write(A), B is sqrt(Y)."
    assert code(residual(text, "p(X, R)", "p(4, R)")).count("sqrt") == 1
    text = "p(N) :- A is random(1), B is random(1), N is A + B."
    assert code(residual(text, "p(N)", "p(N)")).count("random") == 2


def test_arithmetic_is_merged_only_where_the_error_stays_the_same():
    text = "p(X, Y, Z) :- A is X * 2, B is A // 3, Z is B - Y."
    result = residual(text, "p(X, Y, Z)", "p(foo, bar, Z)", "p(1, bar, Z)")
    assert called(result).count("is") == 2


def test_the_switching_argument_comes_first_and_the_last_call_stays_last():
    text = """
        p(L, M) :- scale(2, M0, L), write(M0), M = M0.
        scale(_, [], []).
        scale(K, R, [X|Xs]) :- Y is K * X, scale(K, Ys, Xs), R = [Y|Ys].
    """
    clauses = residual(text, "p(L, M)", "p([1, 2], M)").outcome.generated[1].clauses
    assert [clause.head.args[0].name for clause in clauses] == ["[]", "[|]"]
    assert "scale_1(Xs, Ys)." in code(residual(text, "p(L, M)"))


def test_nested_choices_become_one_table():
    text = """
        p(X, Y) :- a(X, K), b(K, Y).
        a(1, one). a(2, two).
        b(one, u). b(two, Y) :- c(Y). b(two, Y) :- d(Y).
        c(v). d(w).
    """
    assert code(residual(text, "p(X, Y)")) == "p(1, u). p(2, v). p(2, w)."


def test_clauses_that_a_cut_separates_keep_their_index():
    text = """
        p(L, M) :- once_each(L, M).
        once_each([], []).
        once_each([X|Xs], Ys) :- memberchk(X, Xs), !, once_each(Xs, Ys).
        once_each([X|Xs], [X|Ys]) :- once_each(Xs, Ys).
    """
    clauses = residual(text, "p(L, M)", "p([a, b, a], M)").outcome.generated[0].clauses
    assert [clause.head.args[0].name for clause in clauses] == ["[]", "[|]"]


def test_inlining_does_not_make_a_last_call_that_loses_a_variable():
    text = """
        :- dynamic d/2, pair/2.
        pair(b, a). pair(b, c). pair(c, c).
        probe(X) :- ( d(Z, Z) -> d(a, X) ; d(a, b) ).
        maybe(X) :- ( probe(X) ; true ).
        p :- maybe(X), pair(X, X).
    """
    residual(text, "p", "p")


def test_a_large_residual_gets_every_pass():
    steps = "".join(
        f"write(X), A{i} is X * 2, B{i} is A{i} // 3, write(B{i}), " for i in range(1300)
    )
    result = lpe.specialize(lpe.parse_program(f"p(X) :- {steps} nl."), "p(X)")
    assert called(result).count("is") == 1300


WORDS = "word(the). word(a). word(an). word(some). word(any)."


def test_an_equation_goes_ahead_of_a_goal_that_only_unifies():
    result = residual(f"{WORDS} p(S0, S) :- word(W), word(V), S0 = [W, V|S].", "p(A, B)", "p(A, B)")
    assert result.outcome.generated[0].clauses[0].head.args[0].name == "[|]"


@pytest.mark.parametrize("word", ["word(X) :- var(X), !, X = no.", "word(X) :- write(X)."])
def test_an_equation_stays_behind_a_goal_that_could_notice(word):
    text = f"{WORDS} {word} p(S0, S) :- ( word(W) ; word(W) ), word(V), S0 = [W, V|S]."
    residual(text, "p(A, B)", "p([a, b], B)", "p([], B)")


def test_a_quick_path_asks_no_question_twice():
    text = "u(X, Y) :- var(X), Y = free.  u(X, Y) :- nonvar(X), write(X), Y = bound."
    assert code(residual(text, "u(X, Y)", "u(a, Y)")).count("write") <= 2


def test_a_word_and_its_leaf_in_the_tree_share_one_test():
    text = "p(s(N, V)) --> n(N), v(V).  n(dog) --> [dog].  n(cat) --> [cat].  v(0) --> [sits]."
    result = residual(text, "p(T, L, [])", "p(T, [dog, sits], [])", "p(s(cat, V), L, [])")
    assert len(result.outcome.generated) == 1


def test_no_pass_takes_modes_that_another_has_outdated():
    fresh = False
    for each in (*IMPROVING, *FINISHING):
        if name_of(each.run) == name_of(under_modes(Simplifier)):
            assert fresh, each
        else:
            fresh = each.run is simplify
