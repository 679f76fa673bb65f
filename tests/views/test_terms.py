import pytest

from lpe.syntax import Syntax, read_term
from lpe.terms import Var, is_variant
from lpe.views.contrast import WIDTH, contrast, mark_differences
from lpe.views.diagram import plain
from lpe.views.terms import Printer
from tests.views.samples import marked


def written(text, width):
    return plain(Printer(Syntax()).spans(read_term(text), width, 1200))


@pytest.mark.parametrize(
    "text",
    [
        "f(X, [a, b|T], 'A b', \"s\", {x, y}, [])",
        "a - (b - c) - -1 - (- 1) - (-(x)) * (1 + 2)",
        r"(a, b -> \+ c ; \+ (d, e))",
        "f((a :- b), (a, b), [(x ; y)], X is 2 ** -1, -(-(a)), -(-(1)), -(a + b))",
        "f(+, (+) + (+), [-|-], a = \\+)",
    ],
)
def test_a_term_with_room_reads_back_as_itself(text):
    assert is_variant(read_term(written(text, 500)), read_term(text))


def test_a_long_term_keeps_its_outline():
    items = ", ".join(f"key{i}-value{i}" for i in range(50))
    short = written(f"lookup(name, [{items}], Value)", 50)
    assert short == "lookup(name, [key0-value0, key1-value1, …], Value)"


def test_an_if_then_else_keeps_its_condition_and_its_shape():
    long = "f(" + ", ".join(["g(aaaa, bbbb)"] * 8) + ")"
    short = written(f"( X > 100 -> yes({long}) ; no({long}) )", 40)
    assert short.startswith("X > 100 -> yes(") and " ; no(" in short and len(short) <= 44


def test_names_are_distinct_and_lapse_with_their_branch():
    printer = Printer(Syntax())
    assert printer.name(Var("X")) == "X"
    mark = printer.mark()
    assert [printer.name(Var(name)) for name in ("X", "X1", "_", "_")] == ["X1", "X2", "A", "B"]
    printer.undo(mark)
    assert printer.name(Var("X")) == "X1"


def compared(first, second):
    pair = read_term(f"pair({first}, {second})").args
    return contrast(Printer(Syntax()), pair[:1], pair[1:])


def test_the_embedding_is_marked_in_both_terms():
    before, after, embedded = compared("p(a, X)", "p(f(a, b), g(X))")
    assert embedded
    assert marked(before, "embedded") == marked(after, "embedded") == "p(a, X)"
    assert marked(after, "differs") == "f(, b)g()"


@pytest.mark.parametrize("length", [200, 2_000])
def test_a_difference_far_inside_long_terms_stays_visible(length):
    filler = "same, " * length
    before, after, embedded = compared(f"p([{filler}old, z])", f"p([{filler}new, z])")
    assert not embedded
    assert (marked(before, "differs"), marked(after, "differs")) == ("old", "new")
    assert len(plain(after)) < 200


def test_terms_that_differ_all_along_are_compared_only_as_far_as_a_line_shows():
    printer = Printer(Syntax())
    left, right = (printer.part(read_term(str(list(range(n, n + 1000))))) for n in (0, 1))
    mark_differences(printer, left, right)
    assert all(span.mark for span in printer.spans(left, WIDTH) if span.text.isdigit())
    cells = 0
    while left.args:
        left, cells = left.args[1], cells + 1
    assert cells < 100
