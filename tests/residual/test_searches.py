"""Backtracking that becomes a loop or a chain of tests, and built-ins that get a quick path."""

import pytest

from tests.residual.observing import no_worse, observed
from tests.specializing import called, code, residual

LISTS = [
    "[]",
    "[1, 7, 9]",
    "[7, a]",
    "[1, _]",
    "[1, 7|foo]",
    "[p(a, 1), p(b, 7), q, p(f(_), 8), p(c, 9)]",
    "[p(a, 7), p(X, X), _]",
    "[p(a, 0.1), p(b, 0.2), p(b, 1+1), p(c, 0.3)]",
]


def on_lists(body, more=""):
    text = f"{more} p(L, R) :- {body}."
    queries = [f"p({items}, R)" for items in LISTS]
    no_worse(text, "p(L, R)", *queries)
    return residual(text, "p(L, R)", *queries)


@pytest.mark.parametrize(
    "body",
    [
        "( member(X, L), X > 5 -> R = X ; R = none )",
        "( member(p(R, N), L), N > 5 -> true ; R = none )",
        "( forall(member(X, L), X > 0) -> R = yes ; R = no )",
        "forall(member(X, L), ( write(<), write(X) )), R = L",
        "( member(X, L), member(Y, L), X @< Y -> R = X-Y ; R = none )",
        "( skip(L, [X|T]), X == 7 -> R = T ; R = none )",
    ],
)
def test_a_search_for_one_answer_has_no_clauses_to_retry(body):
    result = on_lists(body, "skip(L, L). skip([_|T], R) :- skip(T, R).")
    assert all(len(each.clauses) == 1 for each in result.outcome.generated)


def test_what_a_turn_binds_is_still_seen_by_the_next():
    walk = "walk(L, _, L). walk([K|T], K, R) :- walk(T, K, R)."
    on_lists("( walk(L, K, T), T = [_] -> R = K ; R = none )", walk)
    on_lists("( walk(L, _, T), T = [] -> R = same ; R = mixed )", walk)


def test_a_loop_in_a_condition_still_needs_no_stack():
    text = """
        walk(N, go) :- N > 0, M is N-1, ( M =:= 0 -> K = stop ; K = go ), step(K, M).
        step(_, N) :- N > 0, walk(N, go).
        step(stop, _).
        p(N, R) :- ( walk(N, go) -> R = yes ; R = no ).
    """
    no_worse(text, "p(N, R)", "p(200000, R)")


def test_a_search_for_all_answers_keeps_them():
    on_lists("member(R, L), R \\== 1")
    on_lists("( member(R, L), R \\== 1 *-> true ; R = none )")


@pytest.mark.parametrize(
    "body",
    [
        "findall(X, ( member(X, L), X > 5 ), R)",
        "findall(K, ( member(p(K, N), L), N > 5 ), R)",
        "findall(N-M, ( member(p(b, N), L), M is 2*N ), R)",
        "findall(K, member(p(K, K), L), R)",
        "findall(f(_), ( member(X, L), X = p(_, 7) ), Found), R = L-Found",
        "aggregate_all(count, member(_, L), R)",
        "aggregate_all(count, member(p(b, _), L), N), R = L-N",
        "aggregate_all(sum(N), member(p(_, N), L), R)",
    ],
)
def test_collecting_from_a_list_is_a_loop(body):
    assert "== []" in code(on_lists(body))


@pytest.mark.parametrize(
    "body",
    [
        "findall(N, ( member(X, L), arg(2, X, N) ), R)",
        "findall(N, ( member(X, L), between(1, X, N) ), R)",
        "findall(L-X, member(X, L), R)",
        "findall(R-X, ( member(X, L), R = X ), _)",
    ],
)
def test_collecting_what_a_test_finds_or_binds(body):
    on_lists(body)


def test_sums_that_share_a_variable_are_each_a_loop():
    total = "aggregate_all(sum({}), member(p(_, N), L), {})"
    result = on_lists(f"{total.format('N', 'A')}, {total.format('N*N', 'B')}, R = A-B")
    assert code(result).count("atomic(") == 2


def test_no_loop_is_made_that_would_never_turn():
    text = "p(L, N, R) :- findall(N, member(_-N, L), R)."
    assert "==" not in code(residual(text, "p(L, N, R)", "p([a-1, b-2], N, R)", "p([a-1], 1, R)"))


def test_a_flag_goes_with_its_test():
    text = """
        less(X, Y, F) :- ( X < Y -> F = 1 ; F = 0 ).
        p(X, R) :- ( less(X, 5, F) -> true ; throw(no) ), ( F =\\= 0 -> R = low ; R = high ).
    """
    result = residual(text, "p(X, R)", "p(1, R)", "p(9, R)", "p(a, R)", "p(1, high)")
    assert code(result) == "p(X, R) :- ( X < 5 -> R = low ; R = high )."


def test_output_needs_no_negation_around_it():
    text = "p(X) :- forall(member(T, [a, X, b]), ( T == a -> nl ; writeq(T) ))."
    assert "\\+" not in code(residual(text, "p(X)", "p(a)", "p(f(_))"))
    residual("p(G, R) :- ( format('~@', [G]) -> R = yes ; R = no ).", "p(G, R)", "p(fail, R)")


def test_what_a_failed_condition_has_bound_is_undone():
    text = """
        row(b, V) :- !, V = z.   row(_, z).
        pick(K, V) :- row(K, V), V = y, !.   pick(_, x).
        p(K, R) :- ( pick(K, V), var(K) -> R = V ; R = bound ).
        q(K, R) :- ( ( K = b -> write(b) ; nl ), fail -> true ; R = K ).
    """
    residual(text, "p(K, R)", "p(K, R)", "p(b, R)")
    residual(text, "q(K, R)", "q(K, R)", "q(b, R)")


def test_a_chain_of_keys_binds_an_unbound_one_as_before():
    text = "p(K, R) :- write(K), ( K = a -> R = 1 ; K = b -> R = 2 ; K = 3 -> R = 3 ; R = K )."
    assert "K == b" in code(residual(text, "p(K, R)", "p(b, R)", "p(3.0, R)", "p(K, R)"))
    constraints = "dif(K, a)", "dif(K, a), dif(K, b), dif(K, 3)"
    text = text.replace("write(K)", "tab(0)")
    no_worse(text, "p(K, R)", *[f"{each}, p(K, R)" for each in constraints])


def test_a_chain_of_keys_with_tests_has_a_copy_for_a_bound_key():
    text = (
        "p(K, N, R) :- ( K = a, N > 5 -> R = 1 ; K = b, N > 0 -> R = 2 ; K = a -> R = 3 ; R = K )."
    )
    queries = [f"p({key}, {n}, R)" for key in "abcK" for n in (0, 1, 9)]
    assert "K == b" in code(residual(text, "p(K, N, R)", *queries))


def test_tests_that_must_all_hold_need_no_negation():
    text = "p(X, Y) :- forall(member(V-N, [X-1, Y-2, X-0]), ( N == 0 -> X \\== Y ; V >= N ))."
    assert "\\+" not in code(residual(text, "p(X, Y)", "p(1, 2)", "p(2, 2)", "p(1, 1)", "p(0, a)"))


def test_a_loop_passes_on_what_a_branch_only_copies():
    more = "n([], N, N). n([X|T], M, N) :- ( X == 7 -> K is M+1 ; K = M ), n(T, K, N)."
    assert called(on_lists("n(L, 0, R)", more)).count("=") == 0


def test_a_large_tree_is_indexed_and_binds_no_key():
    pairs = ", ".join(f"{at}-v({at})" for at in range(40))
    text = f"p(K, V) :- list_to_assoc([{pairs}], T), get_assoc(K, T, V)."
    result = no_worse(text, "p(K, V)", "p(3, R)", "p(3.0, R)", "p(R, v(7))", "p(39, v(R))")
    assert not {"memberchk", "get_assoc"} & set(called(result))


def test_a_long_list_of_constants_is_indexed():
    pairs = ", ".join(f"k{at % 20}-{at}" for at in range(30))
    queries = "p(k3, R)", "p(k3, 23)", "p(R, 7)", "p(none, R)", "p(R, _)"
    result = no_worse(f"p(K, V) :- memberchk(K-V, [{pairs}]).", "p(K, V)", *queries)
    assert "memberchk" not in called(result)


@pytest.mark.parametrize(
    ("goal", "quick"),
    [
        ("succ(X, Y)", "X+1"),
        ("succ(Y, X)", "X-1"),
        ("plus(2, Y, X)", "X-2"),
        ("between(1, 3, X), Y = X", "X =< 3"),
        ("atom_codes(X, [43]), Y = X", "X = (+)"),
        ("atom_concat('', a, X), Y = X", "atom(X)"),
        ("atom_string(+, X), Y = X", "string(X)"),
        ("atom_concat(3, '', X), Y = X", "atom(X)"),
        ("Y = X.a", "get_dict"),
        ("Y = X.get(b)", "get_dict"),
        ("Y = X.get(b, none)", "get_dict"),
        ("Y = t{a: 1, b: 2}.get(X, X)", "get_dict"),
        ("D = t{a: 1}, print(D), Y = D.put(X, 2)", "put_dict"),
        ("Y = X.put(b, 2)", "put_dict"),
    ],
)
def test_a_quick_path_leaves_the_odd_cases_to_the_built_in(goal, quick):
    values = "0", "3", "-1", "1.0", "_", "a", '"+"', "t{a: 1}", "t{b: 1}", "[a=1]", "[]", "f(x)"
    text = f"p(X, R) :- {goal}, R = Y."
    assert quick in code(residual(text, "p(X, R)", *[f"p({each}, R)" for each in values]))


def test_a_quick_path_for_an_unbound_result_allows_for_constraints():
    items = [f"k{each}" for each in range(30)]
    text = f"p(X) :- memberchk(X, [{', '.join(items)}, f({', '.join(items)})])."
    no_worse(text, "p(X)", "p(R)", "dif(R, k0), p(R)")


def test_a_part_is_looked_up_once():
    text = (
        "p(T, A-B-N) :- arg(1, T, A), functor(T, f, _), write(A), arg(1, T, B), functor(T, N, _)."
    )
    names = called(residual(text, "p(T, R)", "p(f(_), R)", "p(g(a), R)", "p(_, R)"))
    assert names.count("arg") == names.count("functor") == 1


@pytest.mark.parametrize("limits", [(10, 20), (10.5, 20.0), (10, 20.5)])
def test_brackets_leave_no_choice_point_for_integers_or_floats(limits):
    text = "p(X, low) :- X < {0}. p(X, mid) :- X >= {0}, X < {1}. p(X, high) :- X >= {1}."
    text, numbers = text.format(*limits), ["3", "10", "10.0", "10.5", "11", "20", "20.25", "21"]
    others = "1.5NaN", "1.0Inf", "21r2", "5+5", "a", "_"
    result = no_worse(text, "p(X, R)", *[f"p({x}, R)" for x in (*numbers, *others)])
    answers = observed(result.residual, [f"p({x}, R)" for x in numbers])
    assert all(each[0].endswith("!") for each in answers)


def test_a_choice_is_not_copied_for_a_test_that_leaves_most_of_it():
    text = """p(X, a) :- X > 3.  p(X, b) :- X =< 3.  p(X, c) :- X mod 2 =:= 1.  p(_, d)."""
    assert "integer" not in code(residual(text, "p(X, R)", "p(5, R)"))


def test_a_truth_table_is_tested_and_not_indexed():
    rows = ", ".join(f"t({at >> 2}, {at >> 1 & 1}, {at & 1})-v({at})" for at in range(8))
    text = f"p(A, B, C, R) :- memberchk(t(A, B, C)-V, [{rows}]), R = V."
    queries = "p(1, 0, 1, R)", "p(A, 1, A, R)", "p(0, 2, 0, R)"
    assert "!" not in code(no_worse(text, "p(A, B, C, R)", *queries))


def test_a_short_table_in_a_condition_becomes_tests():
    text = "p(T, R) :- ( forall(member(I, [1, 2, 3]), ( arg(I, T, V), V > I )) -> R = V ; R = no )."
    result = residual(text, "p(T, R)", "p(f(2, 3, 4), R)", "p(f(2, 1, a), R)", "p(f(2, _), R)")
    assert len(result.outcome.generated) == 1


def test_a_lambda_need_not_copy_a_number():
    text = "p(X, R) :- ( X > 0 -> K is X*2 ; K = 1 ), maplist([Y, Z]>>(Z = K-Y), [a, b], R)."
    assert "copy_term" not in code(residual(text, "p(X, R)", "p(1, R)", "p(0, R)"))
    text = "p(K, R) :- maplist([Y, Z]>>(Z = K-Y), [a, b], R)."
    residual(text, "p(K, R)", "p(1, R)", "p(K, R)", "p(f(_), R)")


def test_the_base_case_of_a_recursion_needs_no_call():
    text = """p(E, R) :- value(E, A), value(E, B), R is A*B.
        value(X, X) :- integer(X), !. value(A+B, V) :- value(A, X), value(B, Y), V is X+Y."""
    result = residual(text, "p(E, R)", "p(2, R)", "p(1+2+3, R)", "p(1+a, R)")
    assert result.check("p(2, R)", timed=False, generated=0).inferences[1] <= 2


def test_the_codes_of_a_text_need_no_test_for_variables():
    text = """p(A, R) :- atom_chars(A, Cs), maplist(escaped, Cs, L), R = r(L).
        escaped(<, lt) :- !. escaped(>, gt) :- !. escaped(&, amp) :- !. escaped(C, C)."""
    result = residual(text, "p(A, R)", "p('a<&', R)", "p(A, r([lt]))", "p(12, r([_|R]))")
    assert "nonvar" not in code(result)


def test_a_default_is_not_checked():
    text = """p(L, R) :- ( memberchk(n=N, L) -> true ; N = 4 ),
        ( integer(N), N > 0 -> R = ok(N) ; throw(bad) )."""
    found = code(residual(text, "p(L, R)", "p([], R)", "p([n=1], R)", "p([n=a], R)"))
    assert found.index("integer") < found.index("= 4")


@pytest.mark.parametrize(
    "body",
    [
        "findall(K-N, ( member(P, L), compound(P), arg(1, P, K), arg(2, P, N), N > 0 ), R)",
        "aggregate_all(sum(N), ( member(P, L), compound(P), arg(2, P, N), N > 0 ), R)",
    ],
)
def test_a_test_that_finds_the_item_runs_in_a_loop_too(body):
    result = on_lists(body)
    assert "==" in called(result)


def test_a_list_in_a_grammar_body_is_not_translated():
    text = "p(B, S0, S) :- phrase(B, S0, S). append(_, _, mine). ab --> [a, b]."
    calls = "[a], R, [z]", "[a], [a, b], R", "[], R, R", "ab, R, []", "[a], x, R", "[a], R, x"
    assert "is_list" in called(no_worse(text, "p(B, S0, S)", *(f"p({each})" for each in calls)))


@pytest.mark.parametrize("name", ["row", "'[|]'", "'.'"])
def test_a_record_is_matched_by_its_pattern(name):
    text = f"p(T, R) :- T =.. [{name}|Vs], maplist(call, [say, say], Vs), R = Vs."
    text += " say(V) :- ( var(V) -> write(new) ; write(V) )."
    terms = "row(1, 2)", "row(_, a)", "row(1)", "row(1, 2, 3)", "row", "row()", "[1|2]", "T"
    result = residual(text, "p(T, R)", *(f"p({term}, R)" for term in terms))
    assert ("nonvar" in called(result)) == (name != "'.'")


def test_a_record_still_raises_for_fields_that_are_no_list():
    residual("p(T, L) :- T =.. [f|L], L = [a].", "p(T, L)", "p(f(a), b)", "p(f(a), [a])")


@pytest.mark.parametrize(
    "body",
    [
        "aggregate_all(max(N), member(p(_, N), L), R)",
        "aggregate_all(min(M), ( member(p(_, N), L), N > 1, M is N/2 ), R)",
        "( aggregate_all(max(N), member(p(z, N), L), 5) -> R = yes ; R = no )",
        "aggregate_all(max(M, K), ( member(p(K, N), L), M is N // 4 ), max(V, W)), R = V-W",
    ],
)
def test_an_extreme_over_a_list_is_a_loop(body):
    assert "==" in called(on_lists(body))


@pytest.mark.parametrize("collect", ["findall(I-J", "aggregate_all(sum(J)", "aggregate_all(max(J)"])
def test_so_is_a_collection_over_a_range(collect):
    text = f"p(L, H, R) :- {collect}, ( between(L, H, I), I mod 2 =:= 1, J is I*I ), R)."
    queries = [f"p({ends}, R)" for ends in ("1, 6", "3, 3", "2, 1", "1, 2.0", "a, 2", "1, H")]
    result = no_worse(text, "p(L, H, R)", *queries)
    assert result.check("p(1, 100, R)", timed=False, generated=0).inferences[1] < 110


def test_a_chain_of_functor_tests_gets_an_index():
    text = "p(T, R) :- sig(R, N), functor(T, R, N), !. sig(a, 0). sig(f, 1). sig(g, 2). sig(h, 1)."
    queries = [f"p({term}, R)" for term in ("a", "h(1)", "g(1)", "f()", "T", "7")]
    result = no_worse(text, "p(T, R)", *queries, "dif(T, a), p(T, R)", "R = g, p(_, g)")
    assert result.check("p(h(1), R)", timed=False, generated=0).inferences[1] <= 3


DIGITS = """
    digits([D|Ds]) --> [D], { D >= 0 }, digits(Ds).
    digits([]) --> [].
"""


def test_a_greedy_loop_commits_at_each_turn():
    result = on_lists("( digits(Ds, L, S) -> R = Ds-S ; R = none )", DIGITS)
    assert all(len(each.clauses) == 1 for each in result.outcome.generated)
    text = DIGITS + "p(N, R) :- numlist(1, N, L), ( digits(_, L, S) -> R = S ; R = none )."
    assert observed(residual(text, "p(N, R)").residual, ["p(30000, R)"]) == [["[]!"]]


@pytest.mark.parametrize(
    "body",
    [
        "R = [1], ( digits(R, L, _) -> true ; fail )",
        "( digits(_, L, R) -> true ; fail ), digits(_, L, [9|_])",
        "( digits(Ds, L, Ds) -> R = Ds ; R = none )",
        "( digits(R, L, S), S = [_, _] -> true ; R = none )",
        "( digits(Ds, L, _) -> true ; fail ), digits(Es, L, _), R = Ds-Es",
    ],
)
def test_a_greedy_loop_still_gives_back_what_it_must(body):
    on_lists(body, DIGITS)


RULES = """
    rule(low, below(5)).   rule(odd, either(odd, key(b))).   rule(own, not(key(a))).
    holds(below(K), p(_, N)) :- N < K.
    holds(odd, p(_, N)) :- integer(N), N mod 2 =:= 1.
    holds(key(K), p(K, _)).
    holds(not(C), P) :- \\+ holds(C, P).
    holds(either(A, B), P) :- ( holds(A, P) -> true ; holds(B, P) ).
    fires(P, Name) :- rule(Name, C), holds(C, P).
"""


@pytest.mark.parametrize(
    "body",
    [
        "L = [P|_], findall(N, fires(P, N), Ns), R = L-Ns",
        "L = [_, P|_], aggregate_all(count, fires(P, _), N), R = L-N",
        "findall(N, ( member(P, L), fires(P, N) ), Ns), R = L-Ns",
        "findall(K-N, ( member(P, L), P = p(K, _), fires(P, N), write(N) ), Ns), R = L-Ns",
        "aggregate_all(max(W), ( member(P, L), ( fires(P, low), W = 2 ; P = q, W = 3 ) ), R)",
    ],
)
def test_rules_with_choices_inside_are_tested_in_turn(body):
    text = f"{RULES} p(L, R) :- {body}."
    odd = "[p(_, 1), p(_, 9)]", "[p(f(X), 3), p(X, X)]", "[q, _]"
    result = no_worse(text, "p(L, R)", *[f"p({items}, R)" for items in (*LISTS, *odd)])
    query = "p([p(b, 1), p(a, 8), p(c, 3)], R)"
    assert result.check(query, timed=False, generated=0).inferences[1] < 15


LIMITS = "over(X, a) :- X > 1.  over(X, b) :- X > 6.  over(X, c) :- X > 8."


@pytest.mark.parametrize("tests", ["number(Y), X = Y", "Y \\== q, arg(2, Y, X)"])
def test_each_rule_repeats_a_quick_test(tests):
    result = on_lists(f"findall(K, ( member(Y, L), {tests}, over(X, K) ), R)", LIMITS)
    assert "== []" in code(result)


@pytest.mark.parametrize("test", ["ground(L)", "ord_memberchk(X, L)", "X > 0"])
def test_no_rule_repeats_a_walk_or_an_evaluation(test):
    text = f"p(X, L, R) :- findall(K, ( {test}, over(X, K) ), R).  {LIMITS}"
    result = residual(text, "p(X, L, R)", "p(7, [1, 7], R)")
    assert code(result).count(test) == 1


def test_rules_that_an_index_picks_stay_clauses():
    rows = " ".join(f"kind(k{at}, v{at})." for at in range(12))
    text = f"{rows} p(L, R) :- findall(V, ( member(K, L), kind(K, V) ), R)."
    assert "\\+" not in code(residual(text, "p(L, R)", "p([k3, k9], R)"))
