"""What a notebook shows once its kernel is gone."""

from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.browser.looking import is_across, least_contrast
from tests.views.samples import PERMUTATIONS, REVERSE

SETUP = f"""import lpe
from IPython.display import display
program = lpe.parse_program({REVERSE + 'note("text", 1). % A comment.'!r})
result = lpe.specialize(program, 'rev(L, [], R)', 'classic')
"""
LISTINGS = "display(program, result, result.check(generated=5, timed=False))"
GONE = "No kernel is behind this widget"


def test_widgets_give_way_to_what_they_last_showed(lab):
    lab.page.set_viewport_size({"width": 1280, "height": 4000})
    lab.open(
        SETUP + "result.explore()",
        "lpe.workbench(program, 'rev(L, [], R)')",
        "lpe.grade(['power'], ['none'], cache=None, progress=True);",
        LISTINGS,
        f"lpe.sld_tree(lpe.parse_program({PERMUTATIONS!r}), 'perm([a, b], P), perm([c], Q)')",
    )
    explorer, bench, _, listings, tree = (lab.run(at) for at in range(5))
    assert is_across(tree, tree.locator("img"))
    bench.get_by_label("goal").fill("rev([first, second], [], R)")
    bench.get_by_label("goal").press("Enter")
    expect(bench.locator(".lpe-still")).to_contain_text("R = [second, first]")
    for widget in explorer, bench:
        expect(widget.get_by_text(GONE)).to_be_hidden()

    lab.restart()
    for widget in explorer, bench:
        expect(widget.get_by_text(GONE)).to_be_visible()
    expect(bench.locator("textarea")).to_be_hidden()

    lab.reopen()
    expect(bench.locator("img")).to_be_visible()
    explorer.locator("[data-kind=version]").nth(1).click()
    expect(explorer.locator(".lpe-crumbs")).to_contain_text("Local tree of node 1")
    expect(lab.page.get_by_text("model not found")).to_have_count(2)
    expect(lab.page.get_by_text("model not found").locator("visible=true")).to_have_count(0)

    for trusted in True, False:
        if not trusted:
            lab.reopen(trusted)
            expect(explorer.locator("img")).to_be_visible()
            expect(lab.page.get_by_text("model not found")).to_have_count(0)
        expect(listings).to_contain_text("Same")
        for theme in "Dark", "Light":
            lab.theme(theme)
            assert 4.5 <= least_contrast(listings) <= 21


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_listings_can_be_read_in_an_exported_page(page, stored, theme):
    exporter = HTMLExporter(theme=theme, require_js_url="", mathjax_url="", mermaid_js_url="")
    page.set_content(exporter.from_notebook_node(stored)[0])
    shown = page.locator(".jp-RenderedHTMLCommon")
    expect(shown).to_have_count(3)
    assert all(4.5 <= least_contrast(each) <= 21 for each in shown.all())
    assert "monospace" in shown.locator("pre").first.evaluate("e => getComputedStyle(e).fontFamily")


@pytest.fixture(scope="module")
def stored():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SETUP + LISTINGS)])
    # Playwright runs an event loop in this thread, and nbclient needs one of its own.
    with ThreadPoolExecutor() as pool:
        return pool.submit(NotebookClient(notebook, kernel_name="python3").execute).result()
