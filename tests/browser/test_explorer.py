"""The explorer as one page, with no kernel behind it."""

import re

import pytest
from playwright.sync_api import expect

import lpe
from lpe.views.drawing import Drawing, Stroke
from lpe.views.layout import Layout
from lpe.views.theme import EDGES
from tests.browser.looking import is_across
from tests.views.samples import HOSTILE, MATCH, PERMUTATIONS, REVERSE, specialized


@pytest.fixture
def show(page, tmp_path):
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def opened(tree, theme=None):
        tree.save(tmp_path / "tree.html", theme)
        page.goto((tmp_path / "tree.html").as_uri())
        page.wait_for_selector(".lpe-vertex")
        return page.locator(".lpe-vertex")

    yield opened
    assert not faults


def test_the_browser_lays_a_tree_out_as_python_does(page, show):
    tree = lpe.sld_tree(lpe.parse_program(PERMUTATIONS), "perm([a, b], P)")
    expect(show(tree)).to_have_count(len(tree))
    corners = "all => all.flatMap(box => [box.x.baseVal.value, box.y.baseVal.value])"
    expected = [v for box in Layout(tree.vertices).boxes for v in (box.x - box.width / 2, box.y)]
    assert page.locator(".lpe-box").evaluate_all(corners) == pytest.approx(expected, abs=0.01)


def test_the_browser_draws_edges_as_python_does(page, show):
    tree = specialized(MATCH, "match([a, a, b], T)", "default").global_tree
    expect(show(tree)).to_have_count(len(tree))
    paths = page.locator(".lpe-canvas path").evaluate_all(
        "all => all.map(p => p.getAttribute('d'))"
    )
    drawn = [[float(number) for number in re.findall(r"[-\d.e]+", path)] for path in paths]
    strokes = [shape for shape in Drawing(tree.vertices).shapes if isinstance(shape, Stroke)]
    edges = [stroke for stroke in strokes if stroke.look in EDGES.values()]
    assert EDGES["fold"] in [edge.look for edge in edges]
    for edge in edges:
        points = [edge.start, *(point for segment in edge.segments for point in segment)]
        assert pytest.approx([value for point in points for value in point], abs=0.01) in drawn


def test_pan_zoom_and_collapse(page, show):
    vertices = show(specialized(MATCH, "match([a, a, b], T)", "default").global_tree)
    count, root = vertices.count(), vertices.first.locator(".lpe-box")
    before = root.bounding_box()
    page.mouse.move(60, 100)
    page.mouse.down()
    page.mouse.move(100, 130, steps=3)
    page.mouse.up()
    after = root.bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((40, 30), abs=1)
    page.get_by_title("Zoom in").click()
    assert root.bounding_box()["width"] == pytest.approx(1.25 * before["width"], abs=2)
    vertices.nth(1).locator(".lpe-handle").click()
    expect(vertices).to_have_count(2)
    expect(page.locator(".lpe-closed text")).to_have_text(f"+{count - 2}")
    page.locator(".lpe-closed").click()
    expect(vertices).to_have_count(count)


def test_the_keyboard_walks_into_a_local_tree(page, show):
    show(specialized(REVERSE, "rev(L, [], R)").global_tree)
    page.locator(".lpe-canvas").focus()
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".lpe-crumbs")).to_contain_text("Local tree of node 1")


def test_the_slider_replays_a_rollback(page, show):
    result = specialized(REVERSE, "rev(L, [], R)", "conjunctive")
    kinds = [decision.kind for decision in result.run.decisions]
    vertices, slider = show(result.global_tree), page.get_by_role("slider")
    slider.fill("0")
    expect(vertices).to_have_count(1)
    expect(vertices).to_have_attribute("data-kind", "version")
    slider.fill(str(kinds.index("rollback")))
    expect(vertices).to_have_count(kinds.index("rollback") + 1)
    expect(page.locator(".lpe-narration")).to_contain_text("is rolled back and generalised")
    page.get_by_title("Next decision").click()
    assert page.locator(".lpe-vertex.lpe-faded").count() > 0
    slider.fill(str(len(kinds)))
    expect(vertices).to_have_count(len(result.global_tree))


def test_a_large_tree_puts_only_what_is_in_view_into_the_page(page, show):
    tree = lpe.sld_tree(lpe.parse_program(PERMUTATIONS), "perm([1, 2, 3, 4, 5, 6], P)", 60, 9000)
    assert len(tree) > 5000
    vertices, elements = show(tree), page.locator(".lpe-surface *")
    assert 0 < vertices.count() < 40
    page.get_by_role("button", name="Expand all").click()
    page.get_by_role("button", name="Fit").click()
    assert vertices.count() == 0 and 0 < elements.count() < 10
    page.locator(".lpe-surface").click(position={"x": 400, "y": 500})
    assert 0 < vertices.count() < 200
    canvas, chart = (page.locator(name).bounding_box() for name in (".lpe-canvas", ".lpe-map"))
    assert chart["x"] >= canvas["x"] + canvas["width"]
    assert len(tree.html()) < 100 * len(tree)


def test_a_small_tree_shows_its_whole_width_in_the_theme_asked_for(page, show):
    tree = lpe.sld_tree(lpe.parse_program(PERMUTATIONS), "perm([a, b], P), perm([c], Q)")
    show(tree, "dark")
    assert is_across(page.locator(".lpe-canvas"), page.locator(".lpe-box"))
    expect(page.locator(".lpe-explorer")).to_have_css("background-color", "rgb(20, 23, 28)")


def test_search_opens_collapsed_parts(page, show):
    show(lpe.sld_tree(lpe.parse_program(PERMUTATIONS), "perm([1, 2, 3, 4], P)"))
    page.get_by_label("Find").fill("P = [4,3,")
    expect(page.locator(".lpe-count")).to_have_text("1 of 2 matches")
    expect(page.locator(".lpe-selected")).to_contain_text("[4, 3, 1, 2]")
    page.get_by_label("Find").press("Enter")
    expect(page.locator(".lpe-selected")).to_contain_text("[4, 3, 2, 1]")
    expect(page.locator(".lpe-selected")).to_be_in_viewport()
    page.get_by_title("Previous match").click()
    expect(page.locator(".lpe-selected")).to_contain_text("[4, 3, 1, 2]")
    page.get_by_label("Find").fill("perm/3")
    expect(page.locator(".lpe-count")).to_have_text("no matches")


def test_search_and_a_source_clause_lead_into_local_trees(page, show):
    show(specialized(MATCH, "match([a, a, b], T)").global_tree)
    page.get_by_label("Find").fill("\\==/2")
    expect(page.locator(".lpe-crumbs")).to_contain_text("Local tree of node 1")
    expect(page.locator(".lpe-selected")).to_contain_text("a \\== B")
    page.locator(".lpe-source .lpe-clause").nth(1).click()
    expect(page.locator(".lpe-count")).to_have_text("1 of 1 use")
    expect(page.locator(".lpe-crumbs")).to_contain_text("Local tree of node 3")
    expect(page.locator(".lpe-selected")).to_have_attribute("data-kind", "success")


def test_text_from_a_program_stays_text(page, show):
    vertices = show(specialized(HOSTILE, "p(X)").local_tree())
    vertices.nth(1).click()
    expect(page.locator(".lpe-details")).to_contain_text("'</script><script>alert(1)'")
    expect(page.locator(".lpe-source pre")).to_have_text(HOSTILE)
    expect(page.locator(".lpe-explorer :is(img, script)")).to_have_count(0)
