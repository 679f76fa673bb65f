import pytest

import lpe
from benchmarks import scale
from lpe.errors import LpeError
from lpe.offline.patterns import patterns_of, shown
from lpe.offline.termination import recursions, unsafe_loops
from lpe.syntax import read_term

MATCH = """
match(Pattern, Text) :- try(Pattern, Text, Pattern, Text).
try([], _, _, _).
try([A|_], [B|_], Pattern, [_|Text]) :- A \\== B, try(Pattern, Text, Pattern, Text).
try([A|As], [A|Bs], Pattern, Text) :- try(As, Bs, Pattern, Text).
"""


def variants(text, pattern):
    found = lpe.annotate(lpe.parse_program(text), pattern).annotations.variants
    return {variant.shown(): variant for variant in found}


def actions(variant):
    return [note.action for note in variant.notes.values()]


def test_a_call_that_shrinks_static_data_is_unfolded_and_a_restart_is_memoised():
    variant = variants(MATCH, "match(s, d)")["try(s, d, s, d)"]
    assert actions(variant) == ["keep", "memo", "unfold"]
    assert variant.bounded == (0, 2)
    assert not variant.watched


def test_a_predicate_has_a_variant_for_each_pattern():
    text = "p(S, D, A, B) :- twice(S, T), A = T, twice(D, B). twice(X, Y) :- Y is 2*X."
    found = variants(text, "p(s, d, d, d)")
    assert actions(found["twice(s, f)"]) == ["evaluate"]
    assert actions(found["twice(d, d)"]) == ["keep"]


def test_what_a_call_returns_is_tracked():
    text = """
    p(Keys, Values, V) :- zip(Keys, Values, Pairs), find(Pairs, V).
    zip([], [], []).
    zip([K|Ks], [V|Vs], [K-V|Ps]) :- zip(Ks, Vs, Ps).
    find([a-V|_], V).
    """
    assert "find(list(s-d), d)" in variants(text, "p(s, d, d)")


def test_a_difference_list_is_as_static_as_its_tail():
    text = "p(A, R) :- append(A, T, L), T = [end], q(L, R). q(L, L)."
    assert "q(s, d)" in variants(text, "p(s, d)")


def test_a_counter_is_static_under_static_control_and_dynamic_otherwise():
    text = """
    count(N, X, L) :- up(0, N, X, L).
    up(I, N, _, []) :- I >= N, !.
    up(I, N, X, [X|L]) :- J is I + 1, up(J, N, X, L).
    """
    assert actions(variants(text, "count(s, d, d)")["up(s, s, d, d)"])[-1] == "unfold"
    variant = variants(text, "count(d, d, d)")["up(d, d, d, d)"]
    assert actions(variant)[-1] == "memo"
    assert "argument 1 of up/4 grows in a loop" in variant.why[0]


def test_a_counter_stays_static_while_a_static_list_shrinks():
    text = """
    find(X, L, I) :- at(L, X, 0, I).
    at([X|_], X, I, I).
    at([_|L], X, I, J) :- K is I + 1, at(L, X, K, J).
    """
    assert actions(variants(text, "find(d, s, d)")["at(s, d, s, d)"]) == ["evaluate", "unfold"]


def test_a_part_that_the_head_itself_builds_is_no_descent():
    text = "p(X) :- r([X|X]). r([_]). r([_, Y|T]) :- r([Y|T])."
    assert actions(variants(text, "p(d)")["r([d|d])"]) == ["memo"]


def test_a_program_counter_stays_static_across_a_run_time_test():
    text = """
    run(Code, X) :- run(0, Code, X).
    run(PC, Code, X) :-
        nth0(PC, Code, Op),
        (   Op = halt -> true
        ;   Op = if(Yes, No), ( X > 0 -> Skip = Yes ; Skip = No ),
            Next is PC + Skip, Y is X - 1, run(Next, Code, Y)
        ).
    """
    variant = variants(text, "run(s, d)")["run(s, s, d)"]
    assert actions(variant)[-1] == "memo"
    assert 0 in variant.bounded


def test_effects_and_random_numbers_are_kept():
    text = "p(S, R) :- write(S), X is random(S), R is X + S."
    assert actions(variants(text, "p(s, d)")["p(s, d)"]) == ["keep"] * 3


def test_a_deep_expression_is_as_static_as_its_variables():
    text = "p(S, D) :- A is 1+(2+(3+(4+(5+S)))), A > 0, B is 1+(2+(3+(4+(5+D)))), B > 0."
    assert actions(variants(text, "p(s, d)")["p(s, d)"]) == ["evaluate", "evaluate", "keep", "keep"]


def test_a_static_closure_is_followed():
    text = "p(K, Xs, Ys) :- maplist(scale(K), Xs, Ys). scale(K, X, Y) :- Y is K*X."
    assert "scale(s, d, d)" in variants(text, "p(s, d, d)")


@pytest.mark.parametrize(
    ("goal", "pattern"),
    [
        ("p([a, b], X)", "p(s, d)"),
        ("p([X, Y], f(a, X))", "p(list(d), f(s, d))"),
        ("p([a-X, b-1])", "p(list(s-d))"),
        ("p([g(X, a), 3])", "p(p)"),
    ],
)
def test_a_goal_gives_a_pattern(goal, pattern):
    assert shown(patterns_of([read_term(goal)])[0]) == pattern


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("match(s, x)", "x is not a binding type"),
        ("match(s, X)", "X is not a binding type"),
        ("match(s)", "did you mean match/2"),
        ("append(s, d, d)", "one of the program's predicates"),
        ("match(s, ", "syntax error"),
    ],
)
def test_a_bad_pattern_is_refused(pattern, message):
    with pytest.raises(LpeError, match=message):
        lpe.annotate(lpe.parse_program(MATCH), pattern)


def test_the_listing_says_why_and_escapes_the_source():
    program = lpe.parse_program("p(S, D) :- q('<b>', S, D). q(A, S, D) :- S > 0, write(A-D).")
    annotated = lpe.annotate(program, "p(s, d)")
    assert "argument 3: the pattern leaves argument 2 of p/2 to run time" in str(annotated)
    assert "write/1 may have effects" in str(annotated)
    html = annotated._repr_mimebundle_()["text/html"]
    assert "&lt;b&gt;" in html
    assert "<b>" not in html


def test_a_recursion_too_large_for_size_change_analysis_is_still_compiled():
    text, goal, query = scale.grammar(60)
    annotated = lpe.annotate(lpe.parse_program(text), "parse(s, d)")
    assert not any(map(unsafe_loops, recursions(annotated.annotations)))
    report = lpe.cogen(annotated.program, annotations=annotated).check(
        goal, query, generated=0, measured=False
    )
    assert report.verdict == "same", str(report)


def test_every_accumulator_of_a_long_chain_of_loops_is_dynamic():
    found = variants(scale.many_loops(14)[0], "count(s, d, d)")
    loops = [name for name, variant in found.items() if variant.loops and name.startswith("l13(")]
    assert loops == ["l13(d, d, d, d)"]
