from lpe.adaptive.patterns import PatternFinder, Sample
from lpe.syntax import read_term, write_term
from lpe.terms import variables

FINDER = PatternFinder({"cat", "dog", "road", "air", "obj"})


def common(calls):
    return FINDER.common([Sample(at, read_term(call)) for at, call in enumerate(calls)])


def texts(*patterns):
    return [write_term(p.goal, names=dict.fromkeys(variables(p.goal), "_")) for p in patterns]


def test_data_is_generalised_and_no_variable_repeats():
    pattern = common(['p(cat, 3, "s", felix, X, X)'])
    assert texts(pattern) == ["p(cat, _, _, _, _, _)"]
    assert len(variables(pattern.goal)) == 5


def test_the_outermost_places_are_split_together_and_the_frequent_come_first():
    calls = [f"p([obj({a}, f({c})), obj({b})])" for a, b, c in [
        ("cat", "air", "cat"), ("cat", "air", "dog"), ("cat", "air", "dog"),
        ("dog", "air", "cat"), ("dog", "air", "dog"), ("cat", "road", "cat"),
    ]]  # fmt: skip
    assert texts(*FINDER.refinements(common(calls), 2)) == [
        "p([obj(cat, f(_)), obj(air)])",
        "p([obj(dog, f(_)), obj(air)])",
    ]


def test_a_constant_number_needs_evidence():
    assert texts(*FINDER.refinements(common(f"power(3, {n})" for n in range(9)), 4)) == [
        "power(3, _)"
    ]
    assert FINDER.refinements(common(["power(3, 2)"] * 9), 4) == []


def test_many_symbols_are_no_pattern():
    assert FINDER.refinements(common(f"p(f{n}(cat))" for n in range(100)), 8) == []
