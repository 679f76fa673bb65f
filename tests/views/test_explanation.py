"""`--explain` names each place where static data stops, with the reason and what would help."""

import re

import pytest

import lpe


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("q(K, X). :- dynamic q/2.", r"q\(a, X\) stays, because q/2 is dynamic.\n.*lpe adapt"),
        ("q(_, X). :- table q/2. q(a, 1).", r"q/2 is tabled.\n  would help"),
        ("q(K, X). :- table q/2. q(_, X) :- read(X).", r"q/2 is tabled, and it may call read/1"),
        ("q(K, X).", r"no definition of q/2.\n.*--load"),
        ("call(X, K).", r"known only at run time.\n  would help"),
        ("setup_call_cleanup(true, q(K, X), true). q(a, 1).", r"does not enter setup_call_cleanup"),
        (
            "occurrences_of_term(K, X, _).",
            r"occurrences_of_term/3 is at work on a term that is changed in place",
        ),
        ("term_to_atom(f(K), A), X = A.", r"does not evaluate term_to_atom/2 on these arguments"),
        ("format(atom(A), '~w~t~9|', [K]), X = A.", r"does not evaluate format/3 on these"),
        ("N is K + 1, X = N.", r"does not evaluate \(is\)/2 on these arguments"),
        ("C = c(K), setarg(1, C, X), q(C). q(_).", r"setarg.* changed in place"),
        ("C = c(K), call(X, C), C = c(a).", r"c\(a\).* code out of sight may change in place"),
        ("freeze(X, true), q(K, X). q(a, 1).", r"freeze.* may suspend goals"),
        ("arg(X, f(K, b), Y), q(Y). q(a).", r"by a run-time index"),
        (
            """pick(X, Op), q(K, Op). q(a, add(_)). q(a, mul(_)).
            pick([], add(X)) :- read(X). pick([x], mul(X)) :- read(X).
            pick([_, _|T], Op) :- nl, pick(T, Op).""",
            r"pick\(X, Op\) chooses at run time .* branches are joined.*\n  would help",
        ),
        (
            "q(K, X). " + " ".join(f"q(a, {n})." for n in range(501)),
            r"more clauses than the budget allows.\n.*--budget choices=501",
        ),
    ],
)
def test_a_place_has_its_line_and_its_reason(rest, said):
    program = lpe.parse_program(f"\np(K, X) :- {rest}", "p.pl")
    assert re.search(rf"(?m)^p\.pl:2: .*{said}", lpe.specialize(program, "p(a, X)").explain())


def test_a_hazard_that_costs_everything_has_its_line():
    program = lpe.parse_program("p(H) :- q(H).\nq(H) :- clause(H, _).", "p.pl")
    assert (
        "own clauses or frames at run time, at p.pl:2" in lpe.specialize(program, "p/1").explain()
    )


def test_nothing_is_said_where_nothing_is_lost():
    program = lpe.parse_program("p(K, X, Y) :- Y is X+K, format('~w', [Y]).")
    assert lpe.specialize(program, "p(1, X, Y)").explain() == "No static data was lost.\n"
