"""Conditions that look at the fields of one record open it once."""

import pytest

from tests.residual.observing import no_worse
from tests.specializing import code

RULES = """p(X, Y, R) :-
    ( X = r(A, _), A == 1 -> {first} ; true ),
    ( X = r(_, B), B == 2 -> S = two ; S = other ),
    ( X = r(C, D), C == D -> R = same(S, X) ; R = apart(S, X) )."""
RECORDS = "r(1, 1)", "r(1, 2)", "r(2, 2)", "r(1, Y)", "r(Z, Z)", "r(1)", "a", "_"


def opens_once(first):
    queries = [f"p({record}, Y, R)" for record in RECORDS]
    queries += "X = r(1, 1), p(X, X, R)", "dif(X, r(_, _)), p(X, Y, R)"
    return "nonvar(X), X = r(" in code(no_worse(RULES.format(first=first), "p(X, Y, R)", *queries))


@pytest.mark.parametrize("first", ["true", "Y = 2", "( Y = 1 ; Y = 2 ), !"])
def test_a_record_is_opened_once(first):
    assert opens_once(first)


@pytest.mark.parametrize("first", ["setarg(2, Y, 2)", "G =.. [setarg, 2, Y, 2], G"])
def test_a_field_that_may_change_is_read_again(first):
    assert not opens_once(first)
