from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpe.errors import LpeError
from lpe.syntax import Syntax, read_term, variable_names, write_clause, write_term
from lpe.terms import CONS, NIL, Atom, Float, Int, Rational, String, Struct, Var, make_list
from tests.syntax.judge import dump, swi_reads
from tests.terms.strategies import VARIABLES, compounds, seeded

NAMES = r"""a f A - - + * ^ ** = \+ :- ?- --> => dynamic is mod , | ; -> *-> : $ \ . ! {} [] /* @ é
    É → foo"""
names = st.sampled_from([*NAMES.split(), CONS, "", "a b"])
constants = st.one_of(
    st.sampled_from([*VARIABLES, NIL]),
    names.map(Atom),
    st.integers(-2, 2).map(Int),
    st.text().map(Atom),
    st.text().map(String),
    st.integers().map(Int),
    st.floats().map(Float),
    st.sampled_from([Rational(Fraction(-1, 3)), Rational(Fraction(10**30, 7))]),
)
terms = st.recursive(constants, lambda parts: compounds(names, parts, (0, 3)), max_leaves=8)

FEW = ["a", "foo", "-", "@", "é", "a b", "{}"]
operators = st.tuples(
    st.sampled_from([0, 200, 201, 700, 999, 1000, 1200]),
    st.sampled_from(["fy", "fx", "xfx", "xfy", "yfx", "xf", "yf"]),
    st.sampled_from(FEW[:-1]),
)
operator_terms = st.recursive(
    st.sampled_from([VARIABLES[0], Int(1), Int(-1), Atom("b"), *map(Atom, FEW)]),
    lambda parts: compounds(st.sampled_from([*FEW, ",", "^", CONS]), parts),
    max_leaves=5,
)


def drawn(strategy, count):
    """Hypothesis's examples as a list, so that one SWI-Prolog process can judge them all."""
    found = []
    seeded(count)(given(strategy)(lambda example: found.append(example)))()
    return found


def test_swi_prolog_reads_back_what_is_written():
    examples = drawn(terms, 800)
    texts = [write_term(term) + " ." for term in examples]
    for term, text, theirs in zip(examples, texts, swi_reads(texts), strict=True):
        assert dump(term) == theirs == dump(read_term(text)), text


def test_swi_prolog_reads_it_back_under_any_operators():
    cases = []
    for declared, some in drawn(
        st.tuples(st.lists(operators), st.tuples(*[operator_terms] * 4)), 300
    ):
        syntax = Syntax()
        for op in declared:
            syntax = syntax.with_operator(*op)
        prelude = make_list(Struct("op", (Int(p), Atom(t), Atom(n))) for p, t, n in declared)
        for term in some:
            text = write_term(term, syntax)
            assert dump(read_term(text, syntax)) == dump(term), (declared, text)
            cases.append((term, f"{write_term(prelude)}. {text} ."))
    for (term, text), theirs in zip(
        cases, swi_reads([t for _, t in cases], "operators"), strict=True
    ):
        assert theirs == dump(term), text


@pytest.mark.parametrize(
    "text",
    [
        "foo(a, b)",
        "[a, b|T]",
        "X is A+1",
        "X is -Y*(2-Z) mod 3",
        "a-(b-c)",
        "-(1)",
        "1- -1",
        "- (a+b)^2",
        "- (2^X)",
        "\\+ a",
        "f((a, b), -, 'A b', \"s\", 1.0e22, {x})",
        "p :- a, (b -> c ; d)",
        "X = point{x: 1}",
        "X = Point.x",
        "[](a)",
    ],
)
def test_spacing(text):
    assert write_term(read_term(text)) == text


def test_priority_and_names():
    term = read_term("X = Y")
    assert (
        write_term(term, names=dict(zip(term.args, "AB", strict=True)), priority=699) == "(A = B)"
    )


def test_names_are_distinct_and_near_the_source():
    term = make_list(map(Var, ["X", "X", "X1", "_", "A", "_Y", "X", "_", "_g", "_1"]))
    assert " ".join(variable_names(term).values()) == "X X2 X1 B A Y X3 C G D"


def test_large_terms_are_read_back():
    deep = Atom("z")
    for _ in range(10_000):
        deep = Struct("s", (deep,))
    examples = [deep, make_list(map(Int, range(100_000))), Int(-(7**20_000))]
    assert swi_reads([write_clause(term) for term in examples]) == [*map(dump, examples)]


def test_a_term_that_is_too_large_is_refused():
    term = Atom("a")
    for _ in range(60):
        term = Struct("f", (term, term))
    for write in (write_term, write_clause):
        with pytest.raises(LpeError, match="symbols"):
            write(term)


def test_a_clause_too_deep_for_swi_prolog_is_refused():
    term = Atom("z")
    for _ in range(50_000):
        term = Struct("s", (term,))
    with pytest.raises(LpeError, match="nests more than"):
        write_clause(term)
