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


BUMP = "bump(S) :- nb_setarg(1, S, 1)."


@pytest.mark.parametrize(
    "main",
    [
        "p(G, R) :- S = count(0), call(G, S), arg(1, S, R).",
        "p(G, R) :- new(S), each([a], G, S), S = count(R). new(count(0)).\n"
        "each([], _, _). each([_|T], G, S) :- call(G, S), each(T, G, S).",
        "p(G, R) :- A = count(0), B = count(0), maplist(G, [A, B]), B = count(R).",
        "p(G, R) :- A = count(0), L = [A], maplist(G, L), A = count(R).",
        "p(G, R) :- C = c(0), setarg(1, C, 2), S = count(0), call(G, S), S = count(R).",
        "p(_, R) :- S = count(0), bump(S), S = count(R).",
    ],
)
def test_a_goal_that_lpe_cannot_see_may_change_a_record(beside, main):
    assert beside(main, "p(G, R)", BUMP, "p(bump, R)") == "1"


@pytest.mark.parametrize(
    ("declaration", "app"),
    [
        (":- multifile bump/1.", f":- multifile bump/1. {BUMP}"),
        (":- dynamic bump/1.", f":- assertz(({BUMP[:-1]}))."),
    ],
)
def test_a_plug_in_may_change_a_record_beside_static_data(beside, tmp_path, declaration, app):
    main = f"""{declaration}
        p(X, Y-R) :- S = count(0), run([add(1), hook, add(2)], S, X, Y), arg(1, S, R).
        run([], _, X, X).
        run([add(K)|T], S, X, Z) :- Y is X+K, run(T, S, Y, Z).
        run([hook|T], S, X, Y) :- bump(S), run(T, S, X, Y)."""
    assert beside(main, "p(X, R)", app, "p(0, R)") == "3-1"
    assert "add(1)" not in (tmp_path / "r.pl").read_text()


def test_a_record_that_answers_share_stays_one_if_the_program_can_change_it(beside):
    main = f""":- module(nodes, [make/2, bump/1]). {BUMP}
        make(N, Nodes) :- fill(N, count(0), Nodes).
        fill(N, C, L) :- ( N =:= 0 -> L = [] ; L = [C|T], M is N-1, fill(M, C, T) )."""
    assert beside(main, "make(N, L)", "", "make(2, [A, R]), bump(A)") == "count(1)"


@pytest.mark.parametrize(
    "text",
    [
        "p(G, X) :- E = add(n(1), n(2)), q(E, G, X).\n"
        "q(n(X), _, X). q(add(A, B), G, X) :- call(G, A), q(A, G, U), q(B, G, V), X is U+V.",
        ":- dynamic seen/1. p(_, X) :- P = at(1), \\+ seen(P), assertz(seen(P)), P = at(X).",
    ],
)
def test_other_terms_stay_static(same, text):
    assert not same(text, "p(G, X)", "p(nonvar, X)").outcome.hazards.lent
