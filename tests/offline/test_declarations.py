import pytest

import lpe
from lpe.api.offline import specialize_offline
from lpe.errors import LpeError
from lpe.program.analysis.effects import Purity
from lpe.program.database import Database
from lpe.swi import Session
from lpe.syntax import read_term

CALLER = "p(X) :- q(X, a).\nq(X, a) :- edge(X).\nq(_, b) :- unused.\nunused.\n"


@pytest.mark.parametrize("specialize", [lpe.specialize, specialize_offline])
def test_what_is_defined_elsewhere_may_call_anything_unless_it_is_declared(specialize):
    assert "unused" in specialize(lpe.parse_program(CALLER), "p(X)").residual
    for behaviour in "logical", "effects":
        residual = specialize(lpe.parse_program(f"% lpe: {behaviour} edge/1\n{CALLER}"), "p(X)")
        assert "unused" not in residual.residual
        assert "edge(X)" in residual.residual


@pytest.mark.parametrize(("behaviour", "logical"), [("logical", True), ("effects", False)])
def test_a_caller_of_a_logical_predicate_is_logical(behaviour, logical):
    database = Database(lpe.parse_program(f"% lpe: {behaviour} edge/1, other//2\n{CALLER}"))
    assert Purity(database).is_logical(read_term("p(X)")) is logical


def test_a_kept_predicate_stays_a_call_everywhere():
    program = lpe.parse_program("% lpe: keep rate/1\np(X, Y) :- rate(R), Y is R*X.\nrate(3).\n")
    first = lpe.specialize(program, "p(X, Y)").residual
    for residual in (
        first,
        lpe.specialize(lpe.parse_program(first), "p(2, Y)").residual,
        specialize_offline(program, "p(2, Y)").residual,
        lpe.cogen(program, "p(s, d)").residual("p(2, Y)"),
    ):
        assert "3*" not in residual
        assert "6" not in residual
        assert "rate(3)." in residual
    assert lpe.split(program, "p(s, d)").kept


def test_a_declared_library_predicate_is_not_evaluated():
    program = lpe.parse_program("% lpe: keep last/2\np(X) :- last([a, b], X).")
    assert "last([a, b], X)" in lpe.specialize(program, "p(X)").residual


def test_the_file_still_loads_without_a_warning():
    with Session() as session:
        assert session.load(f"% lpe: logical edge/1\n{CALLER}").complaints == ()


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("% lpe: logical edge", "<text>:1: expected name/arity"),
        ("% lpe: keep", "expected name/arity"),
        ("% lpe: logical (=)/2", "is built in"),
        ("% lpe: logical edge/1\n% lpe: effects edge/1", ":2: edge/1 is already declared logical"),
    ],
)
def test_a_bad_declaration_is_refused(comment, message):
    with pytest.raises(LpeError, match=message):
        lpe.specialize(lpe.parse_program(f"{comment}\n{CALLER}"), "p(X)")
