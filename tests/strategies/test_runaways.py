"""Programs on which the work of a weak strategy once grew exponentially."""

import pytest

import lpe
from lpe.strategies import PRESETS
from lpe.swi import Session

LEVELS = 60
DOUBLING = {
    "arguments": "".join(f"p{n}(X, R) :- p{n + 1}(f(X, X), R).\n" for n in range(LEVELS)),
    "results": "".join(f"p{n}(X, f(S, S)) :- p{n + 1}(X, S).\n" for n in range(LEVELS)),
    "calls": "".join(f"p{n}(X, R) :- p{n + 1}(X, S), p{n + 1}(S, R).\n" for n in range(LEVELS)),
    "loop": f"""p0(X, R) :- twice({LEVELS}, X, R).
                twice(0, T, T) :- !.
                twice(N, X, T) :- M is N - 1, twice(M, f(X, X), T).""",
}
DEPTH = """
depth(N) :- p0(a, R), left(R, N).
left(a, 0).
left(f(T, _), N) :- left(T, M), N is M + 1.
"""


@pytest.fixture(scope="module")
def session():
    with Session() as opened:
        yield opened


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("shape", DOUBLING)
def test_doubling_gives_a_residual_of_at_most_quadratic_size(shape, preset, session):
    program = lpe.parse_program(f"{DOUBLING[shape]}\np{LEVELS}(X, X).")
    result = lpe.specialize(program, "p0(X, R)", preset, lpe.Budget(steps=5_000))
    assert result.figures["size"] <= 2 * LEVELS**2
    if shape != "calls":  # That program makes 2**60 calls, and so may its residual.
        session.load(result.residual + DEPTH)
        (answer,) = session.query("depth(N)").answers
        assert answer.terms["N"].value == LEVELS
