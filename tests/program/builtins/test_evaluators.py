from itertools import product

import pytest

from lpe.program.builtins import RESERVED, aggregate_solutions, lookup
from lpe.program.builtins.table import EVALUATORS
from lpe.syntax import read_term, write_term
from lpe.terms import FAIL, TRUE, Atom, Int, String, Struct, Var, indicator, is_variant, make_list
from tests.program.builtins.oracle import KNOWLEDGE, Call, calls, faults
from tests.program.builtins.samples import SIGNATURES


def evaluate(goal):
    return lookup(indicator(goal)).evaluate(goal.args, KNOWLEDGE)


def same(call, goal):
    other = call.show(goal).replace(f"'{RESERVED}", f"captive:'{RESERVED}")
    return f"same({call.setups},{call.show(call.goal)},{other})"


def evaluator_cases(key, count):
    for call in calls(key[0], SIGNATURES[key], count * max(1, key[1] - 1) ** 2):
        if (goal := evaluate(call.goal)) is not None:
            yield same(call, goal)


def test_evaluators_agree_with_swi_prolog_in_every_instance(tmp_path):
    cases = []
    for key in EVALUATORS:
        # The lambdas of higher arity share their evaluators with the lower ones.
        if (key[0] not in (">>", "/") or key in SIGNATURES) and not lookup(key).hazard:
            decided = list(evaluator_cases(key, 80))
            assert decided, key
            cases += decided
    assert faults(cases, tmp_path) == []


def test_character_classes_agree_on_all_of_ascii(tmp_path):
    classes = """
        alnum alpha csym csymf digit lower upper space white punct graph cntrl ascii end_of_line
        newline period quote digit(F) xdigit(F) upper(F) lower(F) digit(7) xdigit(11)
        to_lower(F) to_upper(F) prolog_var_start prolog_atom_start prolog_identifier_continue
        prolog_symbol
    """
    goals = [
        Struct(name, (char, read_term(wanted)))
        for code in range(1, 128)
        for name, char in (("code_type", Int(code)), ("char_type", Atom(chr(code))))
        for wanted in classes.split()
    ]
    given = [f"{case}({n})" for case in ("upper", "lower") for n in range(1, 128)]
    given += [f"to_{each}" for each in given] + [f"xdigit({n})" for n in range(16)]
    goals += [read_term(f"{name}_type(F, {each})") for name in ("char", "code") for each in given]
    assert faults([same(Call(goal, "[true]"), evaluate(goal)) for goal in goals], tmp_path) == []


def test_text_is_taken_for_a_number_exactly_where_swi_prolog_does(tmp_path):
    pieces = ["", "12", ".5", "e3", "inf", *"0-+exr_ 'a#%[(,)"]
    texts = sorted({"".join(parts) for parts in product(pieces, repeat=3)} - {""})
    number = read_term("F")
    goals = [
        goal
        for text in texts
        for goal in (
            Struct("atom_number", (Atom(text), number)),
            Struct("number_string", (number, String(text))),
            Struct("name", (number, make_list(Int(ord(char)) for char in text))),
        )
    ]
    decided = [same(Call(g, "[true]"), found) for g in goals if (found := evaluate(g)) is not None]
    assert len(decided) > len(goals) / 2
    assert faults(decided, tmp_path) == []


def test_the_first_of_equal_extremes_is_the_witness(tmp_path):
    cases = []
    for name in ("max", "min"):
        goal = read_term(f"aggregate_all({name}(F, G), member(F-G, [1-a, 2-b, 2-c, 1-d]), V)")
        solutions = [read_term(f"{name}({pair})") for pair in ("1,a", "2,b", "2,c", "1,d")]
        cases.append(
            same(Call(goal, "[true]"), aggregate_solutions(goal.args, solutions, KNOWLEDGE))
        )
    assert faults(cases, tmp_path) == []


def test_aggregates_of_known_solutions(tmp_path):
    cases = []
    for items in ("[]", "[1]", "[3,1,2]", "[1.5,2]", "[1+1]", "[1,2*3]", "[a]", "[1,1.0]"):
        for spec in ("count", "sum(F)", "max(F)", "min(F)", "sum(F*2)", "max(F*2)", "min(F,w(F))"):
            goal = read_term(f"aggregate_all({spec}, member(F, {items}), U)")
            elements = items[1:-1].split(",") if items != "[]" else []
            solutions = [read_term(spec.replace("F", f"({item})")) for item in elements]
            if (answer := aggregate_solutions(goal.args, solutions, KNOWLEDGE)) is not None:
                cases.append(same(Call(goal, "[true, U = 3, U = a]"), answer))
    assert len(cases) > 30
    assert faults(cases, tmp_path) == []


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("U is 1+2", "U = 3"),
        ("U is I*1+0", "U = I"),
        ("F == U", "fail"),
        ("I \\= a", "true"),
        ("f(F) \\= f(U)", "fail"),
        ("I @< a", "true"),
        ("compare(F, t(1, U), t(2, W))", "F = (<)"),
        ("is_list([a|F])", "fail"),
        ("ground(f(I, A))", "true"),
        ("length([U, W], F)", "F = 2"),
        ("length([a, b], U)", "U = 2 -> true ; length([a, b], U), fail"),
        ("length(F, 2)", "F = [_, _]"),
        ("length(U, 2)", "U = [_, _] -> true ; length(U, 2), fail"),
        ("U =.. [tag, F, G]", "U = tag(F, G) -> true ; U =.. [tag, F, G], fail"),
        ("f(U, W) =.. [F, G, V]", "[F, G, V] = [f, U, W]"),
        ("a =.. [F|F]", "[F|F] = [a] -> true ; a =.. [F|F], fail"),
        ("functor(U, f, 2)", "U = f(_, _) -> true ; functor(U, f, 2), fail"),
        ("atom_length(abc, U)", "U = 3 -> true ; atom_length(abc, U), fail"),
        ("nth0(2, U, W)", "U = [_, _, W|_]"),
        ("memberchk(b-F, [a-U, b-W, b-1])", "b-F = b-W"),
        ("memberchk(U, [a, b])", "U = a -> true ; U = b"),
        ("keysort([b-U, a-W], F)", "F = [a-W, b-U]"),
        ("between(1, 2, F)", "F = 1 ; F = 2"),
        ("must_be(integer, U)", "integer(U) -> true ; must_be(integer, U)"),
        ("'lpe$must_be'(atom, U)", "atom(U) -> true ; 'lpe$must_be'(atom, U)"),
        (
            "must_be(list(integer), [U, I, W])",
            "integer(U), integer(W) -> true ; must_be(list(integer), [U, I, W])",
        ),
        ("format(atom(F), '~w_~d', [a, 1])", "F = a_1"),
        ("forall(U, W)", "\\+ (call(U), \\+ call(W))"),
        ("phrase(letter, [a|U], F)", "call(letter([a|U], F))"),
        (">>([F], p(F, I), U)", "F1 = U, call(p(F1, I))"),
        (">>({U}/[F], p(F, U), W)", "F1 = W, call(p(F1, U))"),
        (">>([], p(U))", "'lpe$copy_term_nat'(v({}, U), v({}, U1)), call(p(U1))"),
    ],
)
def test_how_calls_are_rewritten(call, expected):
    pair = read_term(f"({call}) - ({expected})")
    found = evaluate(pair.args[0])
    assert found is not None
    written = write_term(Struct("-", (pair.args[0], found)))
    assert is_variant(read_term(written), pair), written


@pytest.mark.parametrize(
    "call",
    [
        "U == W",
        "U \\= a",
        "V @< Y",
        "arg(3, U, F)",
        "atom_length(F, G)",
        "atom_codes(abc, U)",
        "copy_term(U, F)",
        "format(atom(F), '~a', [12])",
        "length(F, 100000000)",
        "numlist(1, 100000000, F)",
        "bagof(F, pair(F, U), G)",
        "aggregate_all(count, two(F), G)",
        "phrase((letter, U), F)",
    ],
)
def test_what_is_left_to_run_time(call):
    assert evaluate(read_term(call)) is None


def test_long_lists_and_shared_terms():
    def tower(leaf):
        for _ in range(60):
            leaf = Struct("f", (leaf, leaf))
        return leaf

    numbers = [Int(i) for i in range(100_000)]
    long, out = make_list(numbers), Var("F")
    assert evaluate(Struct("sum_list", (long, out))).args[1] == Int(sum(range(100_000)))
    assert evaluate(Struct("@<", (long, make_list([*numbers, Int(0)])))) is TRUE
    assert evaluate(Struct("nth1", (Int(100_000), long, out))).args[1] == numbers[-1]
    assert evaluate(Struct("==", (tower(Var("U")), tower(out)))) is FAIL
    assert evaluate(Struct("\\=", (tower(Var("U")), tower(out)))) is FAIL
    assert evaluate(Struct("@<", (tower(Int(1)), tower(Int(2))))) is TRUE
