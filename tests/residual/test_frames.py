"""The branches of a clause use the same variables, so that no call pays for the others' slots."""

from lpe.terms import variables
from tests.specializing import residual


def variables_of(result):
    clauses = [clause for each in result.outcome.generated for clause in each.clauses]
    return max(len(variables(clause.term)) for clause in clauses)


def chain(count):
    way = "N < {0} -> atom_length(A, L{0}), plus(L{0}, {0}, M{0}), print(M{0}-R)"
    text = f"p(N, A, R) :- ( {' ; '.join(map(way.format, range(count)))} ; R = none )."
    return residual(text, "p(N, A, R)", "p(0, ab, r)", "p(2, abc, r)", "p(99, a, R)")


def test_a_longer_choice_needs_no_more_variables():
    assert variables_of(chain(12)) == variables_of(chain(3))


def test_choices_in_a_row_keep_their_own_variables():
    text = """p(A, B) :-
        ( A == a -> atom_length(B, L), print(L) ; atom_codes(B, L1), print(L1) ),
        ( B == b -> atom_chars(A, L2), print(L2) ; upcase_atom(A, L3), print(L3) )."""
    result = residual(text, "p(A, B)", "p(a, b)", "p(a, c)", "p(c, b)", "p(c, c)")
    assert variables_of(result) == 4
