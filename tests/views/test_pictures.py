import re
from itertools import pairwise
from random import Random
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from PIL import Image

import lpe
from lpe.strategies import PRESETS, vary
from lpe.views.diagram import TextSpan, Vertex, plain
from lpe.views.layout import GAP, Layout
from tests.views.samples import HOSTILE, MATCH, PERMUTATIONS, REVERSE, marked, specialized


def random_forest(random, size):
    return [
        Vertex(
            random.randrange(max(0, at - 8), at) if at > 1 else None,
            lines=[[TextSpan("x" * random.randint(1, 40))]] * random.randint(1, 4),
            label=[[TextSpan("y" * random.randint(1, 30))]] * random.randint(0, 2),
        )
        for at in range(size)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_the_layout_is_tidy(seed):
    random = Random(seed)
    vertices = random_forest(random, 80)
    layout = Layout(vertices)
    boxes = layout.boxes
    for row in layout.rows:
        for a, b in pairwise(row):
            assert b.x - a.x >= (a.reach + b.reach) / 2 + GAP - 1e-6
    for at, box in enumerate(boxes):
        if below := [boxes[i] for i, vertex in enumerate(vertices) if vertex.parent == at]:
            assert box.x == pytest.approx((below[0].x + below[-1].x) / 2)
            assert all(a.x < b.x for a, b in pairwise(below))
            assert all(child.y - child.label > box.y + box.height for child in below)
    for _ in range(30):
        for (x0, y0), (x1, y1) in pairwise(layout.link(*random.sample(boxes, 2))):
            for box in boxes:
                across = (
                    min(x0, x1) < box.x + box.width / 2 - 1
                    and max(x0, x1) > box.x - box.width / 2 + 1
                )
                assert not (across and min(y0, y1) < box.y + box.height and max(y0, y1) > box.y)


def test_a_chain_deeper_than_the_stack_is_laid_out():
    chain = [Vertex(at - 1 if at else None, lines=[[TextSpan("p")]]) for at in range(20_000)]
    assert {box.x for box in Layout(chain).boxes} == {0}


def test_a_local_tree_has_clauses_unifiers_and_the_selected_literal():
    assert str(specialized(REVERSE, "rev(L, [], R)").local_tree()) == (
        "«rev(L, [], R)»\n"
        "├─ clause 1: L = [], R = []\n"
        "│  L = [], R = []   ✓ success\n"
        "└─ clause 2: L = [H|T]\n"
        "   «rev(T, [H], R)»   ■ stopped: generalised to node 1\n"
    )


def test_a_stopped_leaf_explains_itself():
    leaf = specialized(REVERSE, "rev(L, [], R)").local_tree(1).vertices[-1]
    facts = dict(leaf.facts)
    assert plain(facts["Ancestor (node 1)"]) == marked(facts["Ancestor (node 1)"], "embedded")
    assert marked(facts["This goal"], "differs") == "[H|]"
    assert plain(facts["Forgotten"]).endswith(" was [H|Acc]")


def test_the_global_tree_has_generalisation_and_folding_edges():
    vertices = specialized(REVERSE, "rev(L, [], R)").global_tree.vertices
    assert [v.kind for v in vertices[:3]] == ["version", "whistle", "version"]
    assert (vertices[2].edge, vertices[-1].kind, vertices[-1].link) == ("general", "fold", 2)
    assert marked(vertices[1].lines[0], "differs") == "[H]"


def test_a_rollback_shows_on_the_node_that_it_replaced():
    strategy = vary(PRESETS["classic"], generalize="rollback")
    first, second, *_ = specialized(REVERSE, "rev(L, [], R)", strategy).global_tree.vertices
    assert (first.caption, second.parent, second.edge) == ("node 0, rolled back", 0, "general")
    assert plain(dict(first.facts)["Forgotten"]).endswith(" was []")


def test_a_spent_budget_shows_where_it_ran_out():
    result = lpe.specialize(
        lpe.parse_program(REVERSE), "rev(L, [], R)", "none", lpe.Budget(nodes=4)
    )
    *finished, last = result.global_tree.vertices
    assert {v.kind for v in finished} == {"version"} and "original" in last.caption


def test_the_top_of_a_tree_counts_all_the_rest():
    tree = lpe.sld_tree(lpe.parse_program(PERMUTATIONS), "perm([a, b, c, d], P)")
    top = tree.top(25, 4).vertices
    hidden = [int(v.caption.split()[0].replace(",", "")) for v in top if v.kind == "more"]
    assert len(top) < 50 and len(top) - len(hidden) + sum(hidden) == len(tree)
    for nodes in range(1, len(tree)):
        assert "1 more" not in [vertex.caption for vertex in tree.top(nodes, 30).vertices]


@pytest.fixture(scope="module")
def hostile():
    return lpe.sld_tree(lpe.parse_program(HOSTILE), "p(X)")


def test_text_stays_text_in_svg(hostile):
    root = ElementTree.fromstring(hostile.svg())
    assert {e.tag.partition("}")[2] for e in root.iter()} == {
        "svg",
        "title",
        "rect",
        "path",
        "text",
    }
    assert "'</script><script>alert(1)'" in "".join(root.itertext())


def test_text_stays_text_in_dot(hostile):
    dot = hostile.dot()
    assert set(re.findall(r"</?(\w+)", dot.replace("label=<", ""))) == {"font", "br", "u"}
    assert r"&amp; \\\\N &quot;q&quot;" in dot


def test_text_stays_text_in_latex(hostile):
    texts = re.findall(r"\\node\[.*?\] at \(.*?\) \{(.*)\};", hostile.latex())
    bare = "".join(re.sub(r"\{\\char\d+\}|\\ |\\text\w+\{\}|\$\\checkmark\$", "", t) for t in texts)
    assert "input" in bare and not set(bare) & set("\\{}$&%^_#")


def test_text_stays_text_in_the_page(hostile):
    page = hostile.html()
    assert page.count("<script") == 1 and "<img" not in page and "alert(" not in page


def test_a_tree_plots_on_given_axes_and_leaves_the_others_alone(hostile, tmp_path):
    figure = Figure((8, 3))
    left, right = figure.subplots(1, 2)
    assert hostile.plot(left) is left and not right.collections
    right.set_axis_off()
    figure.savefig(tmp_path / "both.png")
    image = Image.open(tmp_path / "both.png").convert("L")
    assert image.crop((0, 0, 400, 300)).getextrema()[0] < 150
    assert image.crop((420, 0, 800, 300)).getextrema() == (255, 255)


@pytest.mark.parametrize(
    ("ending", "start"),
    [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<svg"), ("dot", b"digraph"), ("tex", b"%")],
)
def test_files_are_the_same_on_every_run(tmp_path, ending, start):
    paths = [tmp_path / f"{name}.{ending}" for name in "ab"]
    for path in paths:
        specialized(MATCH, "match([a, b], T)").global_tree.save(path, theme="dark")
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert paths[0].read_bytes().startswith(start)
