from tests.specializing import called, residual


def test_an_unknown_key_is_tried_against_those_of_a_static_dict():
    text = "p(K, A, R) :- get_dict(K, _{eur: r(2), usd: r(1)}, r(F)), R is A*F."
    queries = [f"p({key}, 3, R)" for key in ("usd", "gbp", "1", '"usd"', "f(a)")]
    assert called(residual(text, "p(K, A, R)", *queries)).count("==") == 2
