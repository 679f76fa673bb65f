import pickle
import random
from contextlib import suppress

import pytest

from lpe.syntax import PrologSyntaxError, Syntax, read_term, read_terms, write_term
from lpe.syntax.reader import MAX_NESTING
from lpe.terms import Atom, Int, list_items, variables
from tests.syntax.judge import dump, lpe_reads, swi_reads

CORNERS = r"""
- 1 ¦ -(1) ¦ - (1) ¦ -1^2 ¦ -(1)^2 ¦ a- -1 ¦ a-1 ¦ a - -1 ¦ +1 ¦ - - a ¦ \+a,b ¦ \+ (a,b) ¦ [-]
- = a ¦ f(:- a, b) ¦ f(a:-b,c) ¦ [a:-b|c] ¦ a= \+b ¦ a=b=c ¦ (a|b) ¦ f(a|b) ¦ [a|b|c] ¦ {a|b}
dynamic a,b ¦ f(dynamic a,b) ¦ a= dynamic ¦ dynamic = a ¦ 2** -1 ¦ 2** - a ¦ a =(b) ¦ a-{b} ¦ -{a}
X.b ¦ X(a) ¦ f() ¦ [](a) ¦ '[]'(a) ¦ {}(a) ¦ [ ] ¦ { } ¦ '[]' ¦ a '=' b ¦ a ',' b ¦ f(;) ¦ f(|)
a{b:1} ¦ _{b:X, 1:X}.b ¦ a{} ¦ a{b} ¦ a{b:1, b:2} ¦ a{dynamic:a:b} ¦ a{b: -1} ¦ a{b:1,}
1.0e ¦ 1e10 ¦ 1E5 ¦ 1.0Inf ¦ -1.0Inf ¦ 1.5NaN ¦ 2r4 ¦ 4r2 ¦ 1r0 ¦ 1_000 ¦ 1 000 ¦ 1.0e400 ¦ -0.0
0'a ¦ 0''' ¦ 0'\n ¦ 0'\x41\ ¦ 0'. ¦ 0'% ¦ 16'ff ¦ 2'102 ¦ 0xFF ¦ 0o17 ¦ 0b11 ¦ 0xg
123456789012345678901234567890 ¦ "a\zb" ¦ "a""b" ¦ `ab` ¦ 'a''b' ¦ '\e\s\0\\101\\u00e9'
'a\c   b' ¦ '\x110000\' ¦ a /* b /* c */ d */ ¦ /*/ */ a ¦ /**/ a ¦ a /* b ¦ 'a ¦ f(X, _, _, X)
é(Été, 中文, привет, Привет) ¦ a→b ¦ "😀"
"""
TOKENS = r"""a X _ 1 2.0 -1 - - + * ^ ** = \+ :- dynamic is , , | ; -> ( ) ( ) [ ] f( 'q' "s" []
! : $ 0'a"""
QUOTED_TOKENS = (
    "a ¦ a ¦ X ¦ 1 ¦ '-o' ¦ '-o' ¦ 'my op' ¦ 'Post' ¦ 'in' ¦ '-' ¦ ',' ¦ '|' ¦ - ¦ = ¦ , ¦ ) ¦ f("
)


def agree(texts):
    assert {text: lpe_reads(text) for text in texts} == dict(
        zip(texts, swi_reads(texts), strict=True)
    )


def test_corners_of_the_syntax_read_as_in_swi_prolog():
    agree([text + " ." for line in CORNERS.strip().splitlines() for text in line.split(" ¦ ")])


def test_random_tokens_read_as_in_swi_prolog():
    tokens = TOKENS.split()
    chance = random.Random(1)
    texts = [" ".join(chance.choices(tokens, k=chance.randint(1, 6))) + " ." for _ in range(8000)]
    assert sum(lpe_reads(text) != "error" for text in texts) > 1000
    agree(texts)


def test_operators_that_need_quotes_read_as_in_swi_prolog():
    operators = (900, "xfy", "-o"), (200, "fy", "my op"), (200, "yf", "Post"), (700, "xfx", "in")
    syntax = Syntax()
    for operator in operators:
        syntax = syntax.with_operator(*operator)

    def read(text):
        with suppress(PrologSyntaxError):
            term = read_term(text, syntax)
            assert dump(read_term(write_term(term, syntax), syntax)) == dump(term)
            return dump(term)
        return "error"

    tokens = QUOTED_TOKENS.split(" ¦ ")
    chance = random.Random(1)
    texts = [" ".join(chance.choices(tokens, k=chance.randint(1, 5))) + " ." for _ in range(3000)]
    declared = ", ".join(f"op{operator}" for operator in operators)
    expected = swi_reads([f"[{declared}]. {text}" for text in texts], "operators")
    assert read("a '-o' 'my op' b") == read("'-o'(a, 'my op'(b))") != "error"
    assert {text: read(text) for text in texts} == dict(zip(texts, expected, strict=True))


def test_variables_carry_their_names():
    assert [var.name for var in variables(read_term("f(X, _, _Y, X, _)"))] == ["X", "_", "_Y", "_"]


@pytest.mark.parametrize(
    ("flag", "value", "text", "same"),
    [
        ("double_quotes", "codes", '"ab"', "[97, 98]"),
        ("double_quotes", "chars", '"ab"', "[a, b]"),
        ("double_quotes", "atom", '"ab"', "ab"),
        ("back_quotes", "string", "`ab`", '"ab"'),
        ("back_quotes", "symbol_char", "`+", "'`+'"),
        ("character_escapes", "false", r"'a\n'", r"'a\\n'"),
        ("var_prefix", "true", "f(X, _X)", "f('X', Y)"),
        ("rational_syntax", "natural", "1/3", "1r3"),
    ],
)
def test_flags(flag, value, text, same):
    assert dump(read_term(text, Syntax().with_flag(flag, value))) == dump(read_term(same))


def test_a_syntax_is_a_value():
    syntax = Syntax().with_operator(200, "yf", "!").with_flag("double_quotes", "codes")
    assert read_term("3!", pickle.loads(pickle.dumps(syntax))) == read_term("!(3)")
    assert eval(repr(syntax)) == syntax != Syntax()


def test_positions_cut_out_the_source():
    text = "#!/usr/bin/env swipl\n% one\na. /* two */ b :-\n    c.\n"
    positions = [position for _, position in read_terms(text, file="p.pl")]
    assert [(str(p), p.end_line, text[p.start : p.end]) for p in positions] == [
        ("p.pl:3:1", 3, "a."),
        ("p.pl:3:14", 4, "b :-\n    c."),
    ]


def test_an_error_shows_its_place():
    with pytest.raises(PrologSyntaxError) as raised:
        list(read_terms("a.\nb :- c(1 x).\n", file="p.pl"))
    assert str(pickle.loads(pickle.dumps(raised.value))) == (
        "p.pl:2:10: syntax error: expected an operator, a comma or `)`\n"
        "    b :- c(1 x).\n"
        "             ^"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a :- b\n", "1:7: .*full stop"),
        ("a('b).\n", "1:3: .*quote is never closed"),
        ("a. /* b", "1:4: .*comment is never closed"),
        ("a([b).", "1:5: .*unexpected `\\)`"),
        ("a({|html||b|}).", "1:3: .*quasi-quotation"),
        ("a(\x00).", "1:3: .*illegal character U\\+0000"),
    ],
)
def test_errors_name_their_cause(text, cause):
    with pytest.raises(PrologSyntaxError, match=cause):
        list(read_terms(text))


def test_read_term_takes_exactly_one_term():
    assert read_term("a") is read_term(" a. % b") is Atom("a")
    for text in ("", "a. b", "a. b."):
        with pytest.raises(PrologSyntaxError):
            read_term(text)


def test_large_terms():
    assert len(list_items(read_term(str(list(range(100_000)))))[0]) == 100_000
    assert read_term("1" + "0" * 10_000) == Int(10**10_000)
    assert read_term("[" * MAX_NESTING + "a" + "]" * MAX_NESTING).size == 2 * MAX_NESTING + 1
    with pytest.raises(PrologSyntaxError, match="nest at most") as raised:
        read_term("f(" * 1_000_000)
    assert len(str(raised.value)) < 400
