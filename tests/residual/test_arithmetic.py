"""What the passes make of tests and sums, with NaN, errors and expressions as operands."""

import random

import pytest

from lpe.residual.passes.operands import OperandPaths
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
    text = "p(X, R) :- A is X*2.0, B is A*1.0e308, C is 1/A, R is B-C."
    assert called(checked(text)).count("is") == 3


def test_a_sum_is_turned_round_so_that_its_errors_come_in_the_same_order():
    text = "p(X, Y, R) :- A is 0.5/X, B is A+0.5*Y, R is B*2."
    result = residual(text, "p(X, Y, R)", "p(0, a, R)", "p(2, a, R)", "p(2, 3, R)")
    assert code(result) == "p(X, Y, R) :- R is (0.5*Y+0.5/X)*2."


@pytest.mark.parametrize("use", ["R is A-0.5*Y", "R is A/X+0.5*Y", "Y < A, R = y"])
def test_a_value_is_not_moved_behind_another_error(use):
    result = residual(f"p(X, Y, R) :- A is 0.5/X, {use}.", "p(X, Y, R)", "p(0, a, R)")
    assert "A is 0.5/X" in code(result)


@pytest.mark.parametrize("seed", range(8))
def test_merged_arithmetic_raises_the_same_error(seed):
    chance = random.Random(seed)

    def formula(leaves):
        if len(leaves) == 1:
            return leaves[0]
        at = chance.randrange(1, len(leaves))
        operator = chance.choice(["+", "+", "*", "*", "-", "/", "mod"])
        return f"({formula(leaves[:at])} {operator} {formula(leaves[at:])})"

    goals, last = [], "X"
    for result in "A", "B", "C", "D":
        leaves = [last, *chance.choices(["X", "Y", "Z", "2", "1.0e308"], k=chance.randint(1, 2))]
        goals.append(f"{result} is {formula(chance.sample(leaves, len(leaves)))}")
        last = result
    end = chance.choice(["R is D + Z", "( D > Z -> R = y ; R = n )", "( Z < D -> R = y ; R = n )"])
    values = "0", "3", "7", "2.5", "1.0Inf", "a", "b", "_"
    queries = [f"p({', '.join(chance.choices(values, k=3))}, R)" for _ in range(60)]
    result = residual(f"p(X, Y, Z, R) :- {', '.join(goals)}, {end}.", "p(X, Y, Z, R)", *queries)
    assert result.outcome.generated


def test_conditions_share_a_value_behind_a_test_of_its_operand():
    text = """p(X, R) :- member(K-S, [1-a, 2-b, 3-c, 5-d]), field(X, K), !, R = S.
        field(X, K) :- F is (X >> 2) /\\ 7, F = K."""
    quick, slow = code(checked(text)).split(" ) ; ", 1)
    assert quick.count(">>") == 1
    assert slow.count(">>") == 4


def test_implied_comparisons_go_behind_a_test_of_their_operand():
    text = """p(X, R) :- ( X > 5 -> ( X < 0 -> R = a ; X > 1 -> R = b ; R = c )
        ; X > 7 -> R = d ; R = e )."""
    assert "( number(X) -> ( X > 5 -> R = b ; R = e ) ;" in code(checked(text))


def test_a_long_chain_that_gains_nothing_is_not_judged_at_each_link(monkeypatch):
    judged, judge = [], OperandPaths._best_tests

    def counted(self, stretch, *args):
        judged.append(stretch)
        return judge(self, stretch, *args)

    monkeypatch.setattr(OperandPaths, "_best_tests", counted)
    links = " ; ".join(f"X < {3 * n} -> R = r{n}" for n in range(60))
    assert "number" not in code(checked(f"p(X, R) :- ( {links} ; R = none )."))
    assert 0 < len(judged) < 20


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
