"""What the application around a residual may do, unseen by lpe."""

import pytest

import lpe
from tests.specializing import output


@pytest.fixture
def beside(tmp_path):
    """What a query prints, once `app` is loaded after the original or after its residual."""

    def answers(main, goal, app, query):
        for name, text in ("main", main), ("app", app):
            (tmp_path / f"{name}.pl").write_text(text)
        result = lpe.specialize(tmp_path / "main.pl", goal)
        result.save(tmp_path / "r.pl")
        assert result.outcome.kept is None
        old, new = (
            output(f"consult([{name}, app]), forall(({query}), print(R))", cwd=tmp_path)
            for name in ("main", "r")
        )
        assert old == new, result.residual
        return old

    return answers


@pytest.mark.parametrize(
    "body",
    [
        "must_be(integer, X), ( integer(X) -> R = no ; R = yes )",
        "must_be(list(integer), [1, X]), R = yes",
        "L = [X|_], length(L, 1), must_be(list(integer), L), R = yes",
        "( is_of_type(integer, X) -> R = yes ; R = no )",
        "( is_of_type(integer, big) -> R = yes ; R = X )",
    ],
)
def test_the_application_may_extend_a_type(beside, body):
    app = ":- multifile error:has_type/2. error:has_type(integer, big)."
    assert beside(f"p(X, R) :- {body}.", "p(X, R)", app, "p(big, R)") == "yes"


def test_a_type_is_checked_by_the_library_where_the_main_file_has_its_own_must_be(same):
    m = ":- module(m, [q/1]). :- use_module(library(error)). q(X) :- must_be(integer, X)."
    same(":- use_module(m). must_be(_, _). p(X) :- q(X).", "p(X)", "p(1)", "p(a)", m=m)
