import itertools
import random

import pytest

from lpe.program.builtins import expression_kind, may_raise, partial_evaluate
from lpe.program.builtins.arithmetic import FUNCTIONS
from lpe.program.knowledge import FLOAT, INTEGER, NUMBER, kind_of
from lpe.syntax import read_term, write_term
from lpe.terms import Int, Number, Struct, Var, is_variant, struct
from tests.program.builtins.oracle import KINDS, KNOWLEDGE, Call, faults, instances
from tests.program.builtins.samples import SORTS, VALUES

NUMBERS = """
    0 1 -1 2 -2 3 -7 10 63 64 -64 9007199254740993 9223372036854775807 -9223372036854775808
    18446744073709551616 -100000000000000000001 0.0 -0.0 1.0 -1.0 0.5 -0.5 2.5 -2.5 0.1 3.0
    0.49999999999999994 4503599627370497.0 1.0e19 1.0e308 1.0e-308 5.0e-324 1r2 -7r2 1r3 1.0Inf
"""
LEAVES = "I I I J J R N U 0 0 1 1 -1 2 1.0 0.0 1r2 F a"
GROWING = ("**", "^", "<<", ">>")
"""With a big integer on the right, these would take all memory."""


def test_every_function_on_every_pair_of_awkward_numbers(tmp_path):
    numbers = [read_term(text) for text in NUMBERS.split()]
    cases = []
    for name, arity in FUNCTIONS:
        expressions = [struct(name, *args) for args in itertools.product(numbers, repeat=arity)]
        values = [(each, partial_evaluate(each, KNOWLEDGE)) for each in expressions]
        folded = [
            f"holds([true], (X is {write_term(expression)}, X == {write_term(value)}))"
            for expression, value in values
            if isinstance(value, Number)
        ]
        assert folded, name
        cases += folded
    assert faults(cases, tmp_path) == []


def test_kinds_and_identities_on_every_pair_of_awkward_numbers(tmp_path):
    numbers = {text: kind_of(read_term(text)) for text in [*NUMBERS.split(), "1.5NaN"]}
    del numbers["-9223372036854775808"]  # Dividing it by -1 can crash SWI-Prolog.
    of_kind = {
        letter: [text for text, kind in numbers.items() if kind & KINDS[letter]] for letter in "IRN"
    }
    constants = ["0", "1", "-1", "1.0", "2", "0.5"]
    cases = []
    for name, arity in FUNCTIONS:
        for shape in itertools.product([*of_kind, *constants], repeat=arity):
            args = [f"{arg}{i}" if arg in of_kind else arg for i, arg in enumerate(shape)]
            choices = [
                [f"{arg}=({text})" for text in of_kind[arg[0]]] for arg in args if arg[0] in of_kind
            ]
            if name in GROWING and shape[1] in of_kind:
                choices[-1] = [choice for choice in choices[-1] if len(choice) < 10]
            setups = ",".join(f"({','.join(each)})" for each in itertools.product(*choices))
            plain = applied(name, args)
            rounded = [f"round({plain})"] if name in ("+", "-", "*", "/", "float", "sqrt") else []
            for text in [plain, *rounded] if choices else []:
                cases += predictions(Call(read_term(f"X is {text}"), f"[{setups}]"))
    assert faults(cases, tmp_path) == []


def applied(name, args):
    quoted = name.replace("\\", "\\\\")
    return f"'{quoted}'({','.join(args)})" if args else name


def predictions(call):
    output, original = call.goal.args
    simpler = partial_evaluate(original, KNOWLEDGE)
    if simpler is not original:
        other = call.show(Struct("is", (output, simpler)))
        yield f"same({call.setups},{call.show(call.goal)},{other})"
    kind, raises = expression_kind(original, KNOWLEDGE), may_raise(original, KNOWLEDGE)
    yield f"holds({call.setups},yields({call.show(original)},{kind},{str(raises).lower()}))"


def expression_cases(count):
    chance = random.Random(1)
    common = [key for key in FUNCTIONS if key[0] in ("+", "-", "*", "/")] * 5

    def expression(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice(LEAVES.split())
        name, arity = chance.choice([*FUNCTIONS, *common])
        args = [expression(depth - 1) for _ in range(arity)]
        if name in GROWING:
            args[1] = chance.choice(["0", "1", "2", "-1", "1.0", "J"])
        return applied(name, args)

    # No cyclic terms: their error quotes the whole expression, folded or not.
    pools = VALUES | {"J": ["0", "1", "2", "-5"], "U": [*SORTS["expression"][:12], "a", "_", '"a"']}
    for _ in range(count):
        text = f"X is {expression(chance.randint(1, 3))}"
        yield from predictions(Call(read_term(text), instances(text, pools, chance, 8)))


def test_partly_known_expressions_keep_their_values_kinds_and_errors(tmp_path):
    assert faults(list(expression_cases(4000)), tmp_path) == []


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("U + 2*3", "U + 6"),
        ("(I >> (8*0)) /\\ 255", "I /\\ 255"),
        ("0 + 1*I", "I"),
        ("I*0 + J", "J"),
        ("(I + 1) - 3", "I - 2"),
        ("1.0*(R + U)", "R + U"),
        ("1.0*R", "1.0*R"),
        ("1.0*float(R)", "1.0*float(R)"),
        ("U + 0", "U + 0"),
        ("R*0", "R*0"),
        ("(I // J)*0", "(I // J)*0"),
        ("random(5 + 1) + cputime", "random(5 + 1) + cputime"),
        ("1/0 + 2**3", "1/0 + 8"),
        ("7**(7**(7**2))", f"7**{7**49}"),
        ("1 << (1 << 40)", f"1 << {1 << 40}"),
        ("roundtoward(1/3.0, to_positive)", "roundtoward(1/3.0, to_positive)"),
    ],
)
def test_simpler_forms(expression, expected):
    pair = read_term(f"({expression}) = ({expected})")
    found = partial_evaluate(pair.args[0], KNOWLEDGE)
    assert is_variant(Struct("=", (pair.args[0], found)), pair), write_term(found)


@pytest.mark.parametrize(
    ("expression", "kind", "raises"),
    [
        ("I*J + (I /\\ 255)", INTEGER, False),
        ("I // 2", INTEGER, False),
        ("I // J", INTEGER, True),
        ("U >> 1", INTEGER, True),
        ("I / 2", NUMBER, True),
        ("U * 0.5", FLOAT, True),
        ("U + 1", NUMBER, True),
    ],
)
def test_kinds_and_errors(expression, kind, raises):
    term = read_term(expression)
    assert (expression_kind(term, KNOWLEDGE), may_raise(term, KNOWLEDGE)) == (kind, raises)


def test_deep_and_shared_expressions():
    deep, shared = Var("I"), Int(1)
    for _ in range(100_000):
        deep = Struct("+", (deep, Int(1)))
    for _ in range(60):
        shared = Struct("+", (shared, shared))
    assert partial_evaluate(deep, KNOWLEDGE).args[1] == Int(100_000)
    assert partial_evaluate(shared, KNOWLEDGE) == Int(2**60)
