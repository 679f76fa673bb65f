"""A guard that looks up the shape of a run-time term gives each shape its own branch."""

import pytest

from tests.specializing import called, residual

GATES = """gate(not(_)). gate(and(_, _)). gate(or(_, _)). gate(off).
    dual(not, not). dual(and, or). dual(or, and). dual(off, on).
    flip(T, U) :- T =.. [F|As], dual(F, G), U =.. [G|As]."""


@pytest.mark.parametrize(
    "clauses",
    [
        "p(T, N) :- gate(T), !, T =.. [_|As], length(As, N). p(_, none).",
        "p(T, N) :- ( gate(T) -> functor(T, _, N) ; N = none ).",
        "p(T, U) :- ( nonvar(T), gate(T) -> flip(T, V), U = V ; U = T ).",
        "p(T, U) :- compound(T), gate(T), T \\= or(a, _), !, flip(T, V), U = V. p(T, T).",
    ],
)
def test_each_shape_is_known_in_its_branch(clauses):
    queries = "p(T, R)", "p(and(a, X), R)", "p(or(a, b), R)", "p(off, R)", "p(xor(a, b), R)"
    result = residual(f"{GATES} {clauses}", "p(T, R)", *queries)
    assert not {"=..", "functor"} & set(called(result))


def test_nested_guards_do_not_multiply_their_shapes():
    table = " ".join(f"node(op{at}(_))." for at in range(20))
    text = f"""{table} p(A, B, C, R) :- node(A), !, q(A, B, C, R).
        q(A, B, C, R) :- node(B), !, r(A, B, C, R).
        r(A, B, C, F-G-H) :- node(C), !, A =.. [F|_], B =.. [G|_], C =.. [H|_]."""
    result = residual(text, "p(A, B, C, R)", "p(op0(a), op1(b), op2(c), R)", "p(op19(a), B, C, R)")
    assert len(result.residual) < 50 * len(text)
