"""What the passes make of tests and sums, with NaN, errors and expressions as operands."""

import pytest

from tests.specializing import called, code, residual

ODD_VALUES = "0", "5", "6", "-3", "5.5", "1.5NaN", "1.0Inf", "-0.0", "11r2", "2+4", "a", "_"


def checked(text, goal="p(X, R)"):
    return residual(text, goal, *(f"p({value}, R)" for value in ODD_VALUES))


@pytest.mark.parametrize(
    ("tests", "left"),
    [
        ("X > 5 -> ( X < 0 -> R = a ; R = b )", [">"]),
        ("5 < X -> ( X >= 5 -> R = a ; R = b )", ["<"]),
        ("X > 5 -> ( X >= 6 -> R = a ; R = b )", [">", ">="]),  # 5.5 lies between.
        ("X > 5 -> R = a ; X > 7 -> R = b", [">"]),
        ("X > 5 -> R = a ; X < 7 -> R = b", [">", "<"]),  # A NaN fails both.
        ("X =:= 5 -> ( X =\\= 6 -> R = a ; R = b )", ["=:="]),
    ],
)
def test_a_comparison_of_a_number_decides_those_that_it_implies(tests, left):
    result = checked(f"p(X, R) :- number(X), ( {tests} ; R = c ).")
    assert [name for name in called(result) if name in ("<", ">", ">=", "=:=", "=\\=")] == left


def test_no_integer_lies_between_five_and_six():
    assert ">=" not in called(checked("p(X, R) :- X > 5, integer(X), X >= 6, R = a."))


def test_an_operand_that_may_be_an_expression_is_evaluated_again():
    query = "p(random(2) * 20 - 10, R)"
    text = "p(X, R) :- between(1, 200, _), X > 5, X < 0, !, R = both."
    assert "<" in called(residual(text, "p(X, R)", query))


def test_bounds_remove_masks_and_shifts():
    text = "p(X, R) :- N is X mod 200, A is N >> 8, B is N /\\ 255, C is N /\\ 127, R = [A, B, C]."
    assert code(checked(text)) == "p(X, R) :- N is X mod 200, C is N/\\127, R = [0, N, C]."


def test_the_bounds_of_branches_are_joined():
    text = (
        "p(X, R) :- ( X > 1 -> N = 3 ; N is X /\\ 7 ), write(N), ( N > 7 -> R = a ; N > 3, R = b )."
    )
    assert called(checked(text)).count(">") == 2


def test_integers_get_a_path_without_needless_operations():
    text = "p(X, R) :- A is 0 + 1 * X, B is A + 0 * X, C is B + 1 * X, R is C * 2."
    assert "integer(X) -> R is (X+X)*2 ;" in code(checked(text))


def test_a_remainder_is_compared_without_a_variable():
    assert "X mod 2 =:= 0" in code(
        checked("p(X, R) :- M is X mod 2, ( M =:= 0 -> R = e ; R = o ).")
    )


def test_a_list_is_built_in_one_piece_only_past_arithmetic_that_cannot_raise():
    text = "p(X, R) :- {}, R = [A|S], A is X * 3, S = [B|T], B is X * 5, T = [C], C is X * 7."
    for start in "nl", "integer(X)":
        residual(text.format(start), "p(X, R)", "p(a, [])", "p(a, [_])", "p(1, [3, 5, 7])")
    text = "p(X, R) :- {}, A is X * 3, R = [A|S], B is X * 5, S = [B]."
    assert "R = [A, B]" in code(checked(text.format("integer(X)")))
    assert "R = [A, B]" not in code(checked(text.format("nl")))


def test_a_key_is_looked_up_once():
    text = "p(L, A-B-C) :- memberchk(k=X, L), memberchk(j=Y, L), memberchk(k=Z, L), A-B-C = X-Y-Z."
    queries = "p([j=1, k=2, k=3], R)", "p(L, R)", "p([X, Y], R)", "p([j=1|a], R)"
    assert called(residual(text, "p(L, R)", *queries)).count("memberchk") == 2


def test_a_lookup_with_a_given_value_may_find_a_later_element():
    text = "p(L, V) :- memberchk(k=_, L), memberchk(k=V, L)."
    assert called(residual(text, "p(L, V)", "p([k=1, k=2], 2)")).count("memberchk") == 2


def test_sums_that_can_only_overflow_are_merged():
    text = "p(X, R) :- A is X*2.0, B is A*1.0e308, C is A*0.5, R is B+C."
    assert called(checked(text)).count("is") == 2
    text = "p(X, R) :- A is X*2.0, B is A*1.0e308, C is 1/A, R is B+C."
    assert called(checked(text)).count("is") == 3


def test_a_value_that_nothing_uses_is_computed_only_if_that_may_raise():
    text = "p(X, Y) :- integer(X), _ is X*7, _ is 9/X, _ is Y+5."
    result = residual(text, "p(X, Y)", "p(1, 1)", "p(0, 1)", "p(1, a)")
    assert "7" not in code(result)


@pytest.mark.parametrize(
    "lookup", ["price(K, X, E)", "once(price(K, X, E))", "( K == a -> E = X*2 ; E = 7/X )"]
)
def test_a_formula_is_evaluated_in_the_row_that_gives_it(lookup):
    text = "price(a, X, X*2). price(b, X, 7/X). price(b, X, X). price(c, _, foo+1). price(d, _, _)."
    text += f" p(K, X, V) :- {lookup}, W is E+1, V = v(W)."
    queries = [f"p({k}, {x}, V)" for k in "abcdK" for x in ("3", "0", "1+1", "X")]
    assert "*2+1" in code(residual(text, "p(K, X, V)", *queries))
