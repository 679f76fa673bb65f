"""The course runs in real kernels, and is stored fit to be read without one."""

import re
from pathlib import Path

import nbformat
import pytest

from scripts.store_notebooks import COURSE, WIDGET, execute

each_notebook = pytest.mark.parametrize("path", COURSE, ids=lambda path: path.stem)

CLAIMS = {
    "01_tour": [
        ("%specialize power(X, 3, P)", r"power\(X, 3, P\) =>", r" > |-1|, power\("),
        ("lpe.specialize(validator", r"X =< 100", r"\n +valid\("),
    ],
    "02_sld_trees": [("%specialize colour(C)", r"(?s)write\(C\).*C = red", r"write\(red\)")],
    "03_whistles": [('known, "classic")', r"\[c, b, a\]", r"Acc")],
    "04_interpreters": [
        ("compiled = ", r"N < 2", r"\b(eval|lookup|bind|apply|var|num)\("),
        ('"run(power, [X, 3], V)"', r"is X\*", r" < "),
        ("loops solve(path", r"\(b, d\)\.", r"\btrue\b|\brule\("),
        ("changeable = ", r"rule/2 is dynamic", r"No static data was lost"),
    ],
    "05_your_own_whistle": [
        ("grades = ", r"no_lighter .* 5/5", r"grows .* 5/5"),
        ("grades.feedback", r"static_accumulator \(precision\)", r"termination"),
        ("third = ", r"since_the_last +2 .* 5/5 +terms", r"no_lighter .* terms"),
        ("found = ", r"p\(Y, X\)", r"None"),
        ("mended = ", r"nothing_lighter +1 .* 5/5 +none found", r"since_the_last +[12] "),
    ],
    "06_prolog_kernel": [("%specialize verdict", r"Port =< 8999", r"passes\(|both\(")],
    "07_four_ways": [
        ("annotated = ", r"(?s)(\nkeep .*){3}\n +turbulence\(0", r"(?s)(\nkeep .*){4}"),
        ("resized = ", r"keep +Left is", r"evaluate.* corner"),
    ],
    "08_specialising_by_watching": [
        ("ORDER = ", r"Before = 6920, After = 8165", r"inherits.*changed"),
        ("plain.query", r"^(Total = \d+\n)\1$", r"false"),
    ],
    "09_a_library_call": [
        ("%specialize express", r"parcel\(Grams, false, air\)", r"make_parcel|set_"),
        ("%residual catch", r"type_error\(integer, heavy\)", r"false"),
        ("titles = ", r"english_title\(", r"xpath\(|//book"),
    ],
    "10_resultants": [
        ("stages.independence", r"Independence", r"No two"),
        ("def fewest_choices", r"(?s)inboth\(a, .*inboth\(b, ", r"inboth\(X"),
        ("fused = ", r"applast\(\[\], a\)", r"fail\."),
        ("proof = ", r"reach\(", r"\[\w+, \w+, s\(s\(0"),
    ],
}
"""What the prose says of the first cell with some source: its output has one pattern, and lacks
another. Prolog's comments are left out."""


def printed(cells, source):
    cell = next(c for c in cells if c.cell_type == "code" and source in c.source)
    texts = [output.get("text") or output.data["text/plain"] for output in cell.outputs]
    return re.sub(r"(?m)^%.*", "", "\n".join(texts))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def test_the_course_is_there():
    assert CLAIMS.keys() <= {path.stem for path in COURSE}


@each_notebook
def test_it_bears_out_its_prose_and_again_backwards(path, tmp_path, monkeypatch):
    for name in "XDG_CACHE_HOME", "IPYTHONDIR":
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(path, as_version=4)
    forwards = [cell for cell in notebook.cells if cell.cell_type == "code"]
    notebook.cells = forwards + [nbformat.v4.new_code_cell(cell.source) for cell in forwards[::-1]]
    cells = execute(notebook, path.parent).cells
    for run in cells[: len(forwards)], cells[len(forwards) :][::-1]:
        for source, present, absent in CLAIMS.get(path.stem, ()):
            assert re.search(present, printed(run, source))
            assert not re.search(absent, printed(run, source))
    shown = outputs(notebook)
    assert [output.text for output in shown if output.get("name") == "stderr"] == []
    texts = [output.get("data", {}).get("text/plain", "") for output in shown]
    assert [text for text in texts if text.startswith(("different:", "inconclusive:"))] == []


@each_notebook
def test_it_is_stored_as_one_run_from_the_top(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    for output in outputs(notebook):
        assert output.output_type != "error"
        assert WIDGET not in output.get("data", {})


@each_notebook
def test_it_names_no_path_of_the_machine_that_ran_it(path):
    assert not re.findall(
        r"(?<![\w/+.])/(?:home|Users|root|tmp|work|usr)/\w+", path.read_text("utf-8")
    )
    assert f"{Path(__file__).parents[1]}/" not in path.read_text("utf-8")


@each_notebook
def test_its_links_lead_somewhere(path):
    prose = [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == "markdown"]
    links = re.findall(r"\]\((?!https?:)([^)#]+)", "\n".join(prose))
    assert [link for link in links if not (path.parent / link).exists()] == []
