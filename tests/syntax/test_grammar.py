import random

import pytest

import lpe
from lpe.syntax import (
    GrammarError,
    PrologSyntaxError,
    Syntax,
    read_term,
    translate_body,
    translate_rule,
    write_term,
)
from lpe.terms import Struct, Var
from tests.syntax.judge import dump, swi_major, swi_reads

ELEMENTS = ["[]", "[x]", "[x, Y]", '"ab"', '""', "[x|Y]", "Y", "!", "{}", "{g(Y)}", "{Y}", "b"]
ELEMENTS += ["b(Y)", "call(g, 1)", "f()"] * 2 + ["1", "[x|y]"]
SHAPES = ["({}, {})", "({}, {})", "({} ; {})", "({} | {})", "({} -> {})", "({} *-> {})"]
SHAPES += ["(\\+ {})", "(m: {})"]
HEADS = ["a", "a(Y)"] * 5 + ["m:a", "a, [p]", 'a, "p"', "a, b", "Y", "[a]", "1", "!"]


def ours(text):
    try:
        return dump(read_term(text) if "==>" in text else translate_rule(read_term(text)))
    except (GrammarError, PrologSyntaxError):
        return "error"


def test_rules_are_translated_as_swi_prolog_translates_them():
    chance = random.Random(3)

    def body(depth):
        if depth == 0:
            return chance.choice(ELEMENTS)
        return chance.choice(SHAPES).format(*[body(chance.randrange(depth)) for _ in range(2)])

    texts = [f"{chance.choice(HEADS)} --> {body(chance.randrange(5))} ." for _ in range(2000)]
    if swi_major() >= 10:  # It refuses a partial list of terminals, and has single-sided rules.
        texts = [text for text in texts if "[x|Y]" not in text]
        texts += [text.replace("-->", "==>") for text in texts]
    assert {text: ours(text) for text in texts} == dict(
        zip(texts, swi_reads(texts, "grammar"), strict=True)
    )


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("a(X) ==> [X], b", "a(X, S0, S) => S0 = [X|S1], b(S1, S)"),
        ("a(X), X > 0 ==> b", "a(X, S0, S), X > 0 => b(S0, S)"),
        ("a, [p] ==> b", "a(S0, S) => b(S0, S1), S = [p|S1]"),
        ("'==>'(a, b)", "==>(a, b)"),
        ("f((a ==> b), ==>)", "f(==>(a, b), ==>)"),
    ],
)
def test_a_single_sided_rule_is_translated_as_it_is_read(text, rule):
    assert write_term(read_term(text)) == rule


def test_a_program_keeps_its_own_long_arrow():
    assert read_term("a ==> b", Syntax().with_operator(1200, "xfx", "==>")) == read_term(
        "==>(a, b)"
    )


def test_single_sided_rules_are_specialised():
    program = lpe.parse_program("say([]) ==> []. say([W|Ws]), atom(W) ==> [W], say(Ws).")
    result = lpe.specialize(program, "say([a, b], Words, [])")
    rules = "say([], A, B) => A = B. say([W|Ws], A, B), atom(W) => A = [W|C], say(Ws, C, B)."
    original = program if swi_major() >= 10 else rules
    assert "[a, b]" in result.residual.partition("=>")[2]
    assert lpe.check(
        original, result.residual, "say([a, b], W, [])", generated=20, timed=False
    ).same


def test_a_body_between_any_two_terms():
    def translated(text):
        return write_term(translate_body(read_term(text), read_term("[a]"), Var("Rest")))

    assert translated("[x], b") == "[a] = [x|S1], b(S1, Rest)"
    assert translated("{}") == "true, [a] = Rest"


def test_a_long_body():
    rule = translate_rule(read_term("a --> " + ", ".join(["b", "{}"] * 5000)))
    assert type(rule) is Struct and write_term(rule).count("b(") == 5000
