"""What results show in a notebook, in a real kernel."""

import html
import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.views.samples import HOSTILE

CELLS = {
    "program": f"import lpe; program = lpe.parse_program({HOSTILE!r}); program",
    "residual": "result = lpe.specialize(program, 'p(X)'); result",
    "report": "lpe.check(program, 'p(1).', 'p(X)', ['p(X)'])",
    "tree": "result.local_tree()",
    "explorer": "result.explore()",
    "comparison": "lpe.compare(program, 'p(X)')",
}


@pytest.fixture(scope="module")
def shown():
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS.values())))
    NotebookClient(notebook, kernel_name="python3").execute()
    return {name: cell.outputs[-1].data for name, cell in zip(CELLS, notebook.cells, strict=True)}


@pytest.mark.parametrize("name", ["program", "residual", "report"])
def test_source_is_html_in_which_text_stays_text(shown, name):
    markup = shown[name]["text/html"]
    assert set(re.findall(r"<(\w+)", markup)) <= {"div", "pre", "span", "b", "code"}
    assert "</script><script>alert(1)" in html.unescape(re.sub("<.*?>", "", markup))
    assert "</script><script>alert(1)" in shown[name]["text/plain"]


@pytest.mark.parametrize("name", ["tree", "explorer", "comparison"])
def test_trees_and_widgets_carry_pictures_for_viewers_without_a_kernel(shown, name):
    assert {"image/svg+xml" if name == "tree" else "text/html", "image/png"} <= shown[name].keys()
