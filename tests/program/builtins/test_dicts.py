import pytest

from tests.specializing import called, residual


def test_an_unknown_key_is_tried_against_those_of_a_static_dict():
    text = "p(K, A, R) :- get_dict(K, _{eur: r(2), usd: r(1)}, r(F)), R is A*F."
    queries = [f"p({key}, 3, R)" for key in ("usd", "gbp", "1", '"usd"', "f(a)")]
    assert called(residual(text, "p(K, A, R)", *queries)).count("==") == 2


@pytest.mark.parametrize("header", ["", ":- module(m, [p/2])."])
@pytest.mark.parametrize("lookup", ["get_dict(K, D, V)", "V = D.K", "V = D.get(K)"])
def test_an_unbound_key_finds_them_in_the_same_order(header, lookup):
    text = f"""{header} p(K, V) :- rates(D), {lookup}.
        rates(_{{zloty: 1, 'New peso': 2, rupee: 3, baht: 4}})."""
    residual(text, "p(K, V)", "p(K, V)")


@pytest.mark.parametrize(
    "making",
    [
        "findall(C-R, rate(C, R), Pairs), dict_pairs(D, t, Pairs)",
        """atom_json_dict('{"zloty": 1, "rupee": 3, "baht": 4}', D, [])""",
    ],
)
def test_so_it_does_in_a_dict_that_the_program_makes(making):
    text = f""":- use_module(library(http/json)).
        unused(rupee). unused(baht).
        p(K, V) :- {making}, get_dict(K, D, V), rate(K, V).
        rate(zloty, 1). rate(baht, 4). rate(rupee, 3)."""
    residual(text, "p(K, V)", "p(K, V)")
