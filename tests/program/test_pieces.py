"""Choices too long to specialise in one piece."""

import re

import pytest

import lpe
from lpe.engine.budget import Budget
from lpe.program import pieces
from tests.specializing import code, residual

SHAPES = {
    "tests": ("p(K, X, Y) :- ( ", "X =:= {0} -> Y is K + {0} ; ", "Y = none )."),
    "no else": ("p(K, X, Y) :- ( ", "X == {0} -> Y is K + {0} ; ", "X == a -> Y = a )."),
    "soft": ("p(K, X, Y) :- ( ", "X = {0} *-> Y is K + {0} ; ", "fail )."),
    "inside": ("p(K, X, Y) :- J = K, ( ", "X < {0} -> Z is J + {0} ; ", "Z = 0 ), Y = Z."),
    "branches": ("p(K, X, Y) :- ( ", "X = {0}, Z = {0}, Y is K + Z ; ", "fail )."),
    "cuts": ("p(K, X, Y) :- ( ", "X =:= {0}, !, Y is K + {0} ; ", "Y = none )."),
    "clauses": ("", "p(K, X, Y) :- X =:= {0}, !, Y is K + {0}.\n", "p(_, _, none)."),
}
QUERIES = [f"p(3, {x}, Y)" for x in (0, 3, 4, 5, 11, 12, 99, "a", "X")]


def text(shape, length):
    start, link, end = shape
    return start + "".join(link.format(n) for n in range(length)) + end


@pytest.fixture
def short_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "LONGEST", 6)
    monkeypatch.setattr(pieces, "PIECE", 4)


def is_cut(result):
    return any("_more" in name for name, _ in result.outcome.database.linked_keys())


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("steps", [12, 400_000])
def test_pieces_do_what_the_whole_does(short_pieces, name, steps):
    result = residual(text(SHAPES[name], 13), "p(3, X, Y)", *QUERIES, budget=Budget(steps=steps))
    assert is_cut(result)


@pytest.mark.parametrize(
    "shape",
    [
        ("p(K, X, Y) :- ( ", "X == {0}, !, Y is K + {0} ; ", "fail ). p(_, _, next)."),
        ("p(K, X, Y) :- member(J, [K, 7]), ( ", "X == {0} -> !, Y is J + {0} ; ", "Y = J )."),
        ("", "p(K, {0}, Y) :- Y is K + {0}.\n", ""),
        ("", "p(K, f({0}), Y) :- Y is K + {0}.\n", ""),
        ("", "p(K, X, Y) :- X = {0}, Y is K + {0}.\n", ""),
    ],
)
def test_cuts_and_indexes_keep_a_choice_whole(short_pieces, shape):
    assert not is_cut(residual(text(shape, 13), "p(3, X, Y)", *QUERIES))


@pytest.mark.parametrize("name", ["tests", "branches", "clauses"])
def test_a_static_selector_leaves_one_branch(name):
    result = lpe.specialize(lpe.parse_program(text(SHAPES[name], 600)), "p(K, 590, Y)")
    assert re.findall(r"\d\d+", code(result)) == ["590", "590"]


def test_static_guards_pick_one_of_many_indexed_clauses():
    program = (
        "".join(f"q(X, c{n}) :- X < {n}, !.\n" for n in range(600)) + "p(Y) :- q(590, C), Y = C."
    )
    assert code(lpe.specialize(lpe.parse_program(program), "p(Y)")) == "p(c591)."


def test_a_long_chain_is_specialised():
    result = residual(text(SHAPES["tests"], 320), "p(3, X, Y)", "p(3, 319, Y)", "p(3, 64, Y)")
    assert "Y=322" in code(result).replace(" ", "")


def test_a_long_chain_is_specialised_beside_a_term_that_is_changed():
    ways = " ; ".join(f"X < {n} -> Y is K * {n}" for n in range(320))
    program = f"""p(K, X, R) :- C = c(0), pick(K, X, Y), setarg(1, C, Y), arg(1, C, R).
        pick(K, X, Y) :- ( {ways} ; Y = 0 )."""
    result = residual(program, "p(3, X, R)", "p(3, 318, R)", "p(3, 64, R)")
    assert "957" in code(result)
