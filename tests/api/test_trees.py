"""The SLD tree of a plain query, judged by SWI-Prolog."""

from random import Random

import pytest

import lpe
from lpe.swi import Session
from lpe.syntax import read_term
from lpe.terms import Struct, Var, arguments, is_variant, make_list

PROGRAM = r"""
:- dynamic seen/1.
seen(old).
n(1). n(2). n(3).
max(X, Y, X) :- X >= Y, !.
max(_, Y, Y).
first(X) :- n(X), !.
late(X) :- ( n(X), X > 1, ! ; X = none ).
late(never).
opaque(X) :- call((n(X), !)).
opaque(again).
nat(0).
nat(s(N)) :- nat(N).
left(X) :- left(X).
left(a).
doubtful(X) :- left(X), !.
doubtful(b).
boom(1).
boom(_) :- throw(ball(2)).
boom(3).
double(X, Y) :- Y is 2 * X.
ab --> [].
ab --> [a], ab, [b].
kind(f(_), K) => K = f.
kind(g, K) => K = g.
"""


@pytest.fixture(scope="module")
def session():
    with Session() as running:
        yield running


def agrees(session, program, query):
    """False if the tree is not complete, though what it has is right."""
    tree = lpe.sld_tree(program, query, depth=60)
    outcome = session.query(f"Whole = ({query}), catch(Whole, Ball, true)", 500)
    found = [answer.terms for answer in outcome.answers]
    thrown = found.pop()["Ball"] if found and type(found[-1]["Ball"]) is not Var else None
    expected = [terms["Whole"] for terms in found]
    assert all(map(is_variant, tree.answers, expected)) and len(tree.answers) <= len(expected), (
        query
    )
    if tree.complete:
        assert len(tree.answers) == len(expected), query
        assert (tree.raised is None) == (thrown is None), query
        if thrown is not None:
            assert is_variant(formal(tree.raised), formal(thrown)), query
    return tree.complete


def formal(ball):
    return (arguments(ball, "error", 2) or [ball])[0]


@pytest.mark.parametrize(
    "query",
    [
        "n(X), max(X, 2, M)",
        "n(X), first(Y)",
        "late(X)",
        "opaque(X)",
        r"n(X), \+ X = 2",
        "( n(X) -> Y = yes ; Y = no )",
        "( n(X) *-> Y = yes ; Y = no )",
        "( n(4) *-> Y = yes ; Y = no )",
        "( n(X), !, X > 1 -> Y = yes ; Y = no )",
        "findall(X-Y, (n(X), first(Y)), L)",
        "forall(n(X), X < 3)",
        "aggregate_all(count, n(_), N), aggregate_all(max(X), n(X), M)",
        "setof(X, n(X), L)",
        "boom(X)",
        "catch(boom(X), ball(Y), true)",
        "catch(boom(X), other, true)",
        "catch(n(X), _, true), X > 1, throw(late)",
        "catch(X is foo + 1, error(E, _), true)",
        "X is Y + 1",
        "call(X)",
        "member(X, [a, b]), append(A, B, [X])",
        "between(1, 3, X), atom_length(X, N)",
        "maplist(double, [1, 2], L)",
        "once(nat(X))",
        "phrase(ab, [a, a, b, b])",
        "seen(X)",
        "kind(f(1), K)",
        "kind(X, K)",
        'n(X), write(X), nl, format("~w", [X])',
        'format("~d", [a])',
        "G = missing(1), call(G)",
        "G = n(X), G",
        "G, G = n(X)",
    ],
)
def test_a_complete_tree_has_the_answers_of_swi_prolog(session, query):
    session.load(PROGRAM)
    assert agrees(session, lpe.parse_program(PROGRAM), query)


def random_body(random, callees, depth):
    if depth == 0 or random.random() < 0.3:
        x, y = random.choice("XYZ"), random.choice(["X", "Y", "1", "2"])
        simple = ["!", "!", "fail", f"{x} = {y}", f"{x} == {y}", f"n({x})", f"n({x})", f"{x} > 1"]
        return random.choice(simple + [f"{name}({x}, {y})" for name in callees] * 2)
    shapes = ["A, B"] * 5 + ["A ; B", "A -> B ; C", "A *-> B ; C", "A -> B", r"\+ A", "call(A)"]
    shape = random.choice([*shapes, "catch(A, error(_, _), B)", "findall(X, A, [Y|_])"])
    return (
        "("
        + "".join(
            f"({random_body(random, callees, depth - 1)})" if c in "ABC" else c for c in shape
        )
        + ")"
    )


def test_random_programs_with_cuts_and_exceptions(session):
    random, complete = Random(5), 0
    for _ in range(20):
        text = (
            ":- style_check(-singleton).\n:- set_prolog_flag(optimise_unify, false).\nn(1). n(2).\n"
        )
        for name, callees in ("r", ""), ("q", "r"), ("p", "qr"):
            text += "".join(
                f"{name}(X, Y) :- {random_body(random, callees, 2)}.\n" for _ in range(3)
            )
        session.load(text)
        program = lpe.parse_program(text)
        complete += sum(agrees(session, program, query) for query in ("p(A, B)", "q(2, B)"))
    assert complete > 35


TABLED = r"""
:- table to/2, cost(_, _, min), noisy/1.
to(A, B) :- to(A, C), hop(C, B).
to(A, B) :- hop(A, B).
cost(A, B, 1) :- hop(A, B).
cost(A, B, N) :- cost(A, C, M), hop(C, B), \+ A == B, N is M + 1.
hop(a, b). hop(b, c). hop(c, a). hop(a, c).
noisy(F) :- hop(a, _), once(tell(F)).
"""


@pytest.mark.parametrize("query", ["to(a, X), hop(X, c)", "cost(b, X, N)", "\\+ to(a, d)"])
def test_a_tree_goes_on_past_a_tabled_call(session, query):
    tree = lpe.sld_tree(lpe.parse_program(TABLED), query)
    session.load(TABLED)
    expected = {
        answer.terms["Whole"] for answer in session.query(f"Whole = ({query}), Whole").answers
    }
    assert (
        tree.complete and set(tree.answers) == expected and len(tree.answers) == len(expected) > 0
    )


def test_a_tabled_call_with_an_effect_is_not_run(tmp_path):
    tree = lpe.sld_tree(lpe.parse_program(TABLED), f"noisy('{tmp_path}/made')")
    assert not tree.complete and not (tmp_path / "made").exists()


def captions(tree):
    return [vertex.caption for vertex in tree.vertices if vertex.caption]


def test_a_cut_shows_what_it_prunes():
    tree = lpe.sld_tree(lpe.parse_program(PROGRAM), "first(X)")
    assert captions(tree) == ["success", "pruned", "pruned"]


def test_the_depth_bound_claims_no_answer_that_prolog_may_not_reach():
    program = lpe.parse_program(PROGRAM)
    numbers = lpe.sld_tree(program, "nat(X)", depth=3)
    assert (len(numbers.answers), numbers.complete) == (3, False)
    looping = lpe.sld_tree(program, "left(X)", depth=3)
    assert looping.answers == [] and "success, if Prolog gets here" in captions(looping)
    assert captions(lpe.sld_tree(program, "doubtful(X)", depth=3))[-1] == "a cut might prune it"


@pytest.mark.parametrize(
    "goal",
    [
        "open(F, write, S), close(S)",
        "tell(F)",
        'format("~@", [tell(F)])',
        "forall(tell(F), true)",
        "setof(X, tell(F), _)",
        "maplist(tell, [F])",
    ],
)
def test_no_side_effect_is_run(tmp_path, goal):
    target = tmp_path / "made"
    text = f":- tell('{target}').\np(F) :- {goal}.\np(_)."
    tree = lpe.sld_tree(lpe.parse_program(text), f"p('{target}')")
    assert not target.exists()
    assert (tree.answers, tree.complete, captions(tree)[-1]) == ([], False, "not explored")


def test_arithmetic_under_another_flag_is_not_guessed():
    program = lpe.parse_program(":- set_prolog_flag(prefer_rationals, true).\np(X) :- X is 1/3.")
    tree = lpe.sld_tree(program, "p(X)")
    assert (tree.answers, tree.complete) == ([], False)


def test_an_endless_query_ends_at_the_limit_on_nodes():
    tree = lpe.sld_tree(lpe.parse_program("p :- p.\np :- p."), "p", depth=100, max_nodes=300)
    assert 300 <= len(tree) < 450 and not tree.complete


def test_long_and_shared_terms_stay_small():
    shared = read_term("x")
    for _ in range(60):
        shared = Struct("f", (shared, shared))
    query = Struct("p", (make_list([read_term("a")] * 100_000), shared))
    text = str(lpe.sld_tree(lpe.parse_program("p([_|T], X) :- p(T, f(X, X))."), query))
    assert "depth 20 reached" in text and max(map(len, text.splitlines())) < 160


def test_bad_limits_are_refused():
    with pytest.raises(lpe.LpeError, match="depth must be from 1"):
        lpe.sld_tree(lpe.parse_program("p."), "p", depth=0)
