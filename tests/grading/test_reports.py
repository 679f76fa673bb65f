import csv
import io
import json
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

from lpe.api.grading import Grades
from lpe.errors import LpeError
from lpe.grading.results import ProblemNote, Results, StrategyNote
from lpe.grading.rows import Row, SweepSettings
from lpe.grading.tables import MEASURES, matrix_table, means_table
from lpe.grading.termination.verdicts import EndlessRun, Termination
from lpe.strategies import PRESETS
from lpe.views.grades.plots import pareto_front

MARKUP = '<script>alert("x")</script>'
FORMULA = "=1+1"
TEX = r"_a&b$\frac$#{%}"


def table(rows):
    problems = {row.problem: ProblemNote("", "", [], MARKUP) for row in rows}
    strategies = {row.strategy: StrategyNote("", {}, False, "") for row in rows}
    defeat = Termination(9, counterexample=EndlessRun("terms", MARKUP, MARKUP, MARKUP))
    found = {MARKUP: defeat} if MARKUP in strategies else {}
    return Grades(
        Results(rows, problems, strategies, SweepSettings(), {"lpe": "1.2.3"}, [MARKUP], 0, found)
    )


@pytest.fixture
def grades():
    good = Row(FORMULA, TEX, "finished", "same", 10, 5, 0, 1, 50, 100, 0.1, 25, 100, 3.0)
    return table(
        [
            good,
            Row(FORMULA, MARKUP, "crashed", detail=f"@{MARKUP}"),
            replace(good, problem="[b]", steps=700, size=200),
            replace(good, problem="[b]", strategy=MARKUP, verdict="inconclusive"),
        ]
    )


def test_the_frame_keeps_failures_as_rows_with_missing_figures(grades):
    frame = grades.frame
    assert list(frame.status) == ["finished", "crashed", "finished", "finished"]
    assert (
        list(frame.steps.isna()) == list(frame.time_speedup.isna()) == [False, True] + [False] * 2
    )
    assert (frame.steps.sum(), frame.inference_speedup[0], frame.score[1]) == (720, 4, 0.1)
    assert list(grades.ranking.strategy) == [TEX, MARKUP]


def test_names_stay_text_in_csv(grades):
    first, second, *_ = csv.DictReader(io.StringIO(grades.to_csv()))
    assert (first["problem"], first["strategy"], first["steps"]) == ("'=1+1", TEX, "10")
    assert (second["detail"], second["steps"]) == (f"'@{MARKUP}", "")


def test_names_stay_text_in_latex(grades):
    latex = grades.to_latex(measure="inference_speedup")
    assert r"\_a\&b\$\textbackslash{}frac\$\#\{\%\} & 1 &" in latex
    assert "=1+1 & 4.00 & crashed \\\\\n{[}b] & 4.00 & 4.00? \\\\" in latex
    assert "% lpe: 1.2.3" in latex


def test_names_stay_text_in_html_which_asks_for_nothing_outside(grades):
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "link")
            assert dict(attributes).get("src", "data:").startswith("data:")
            tags.append(tag)

        def handle_data(self, data):
            texts.append(data)

    for html, images in (grades._repr_html_(), 0), (grades.to_html(), 3):
        tags, texts = [], []
        Page().feed(html)
        assert MARKUP in texts and TEX in texts and tags.count("img") == images
    assert "1.2.3" in texts and any("steps 100,000" in text for text in texts)


def test_plots_show_the_figures(grades):
    cells = [text.get_text() for text in grades.heat_map("inference_speedup").axes[0].texts]
    assert cells == ["4.00", "crashed", "4.00", "4.00?"]
    costs = [list(line.get_ydata()) for line in grades.cactus().axes[0].lines]
    assert costs == [[15, 705], [15]]
    plot = grades.pareto()
    assert list(plot.axes[0].lines[0].get_xydata()[0]) == pytest.approx([1, 4])
    labels = [text.get_text() for text in plot.legends[0].texts]
    assert len(labels) == 5  # A leading underscore must not hide a name.
    assert labels[1].endswith("(1 failed)") and "failed" not in labels[0]
    _, failing, cross, *_ = plot.axes[0].lines
    assert cross.get_xydata().tolist() == failing.get_xydata().tolist()
    assert plot._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(LpeError, match="cannot show speed; give one of"):
        grades.cactus("speed")


def test_a_table_of_failures_alone_can_be_reported():
    assert "timeout" in table([Row("p", "s", "timeout")]).to_html()


def test_the_pareto_front_drops_what_is_larger_and_no_faster():
    points = [(3, 5), (1, 1), (2, 4), (2, 3), (4, 5), (5, 2)]
    assert pareto_front(points) == [(1, 1), (2, 4), (3, 5)]


def test_saved_grades_come_back_the_same(grades):
    grades.save("grades.json")
    assert Grades.load("grades.json").results == grades.results
    assert json.loads(Path("grades.json").read_text())["format"] == 2


def test_grades_of_format_1_open_whole_with_the_scores_that_they_had():
    path = Path(__file__).with_name("format1.json")
    old, grades = json.loads(path.read_text()), Grades.load(path)
    assert grades.results.records() == old["rows"]
    for new, saved in zip(grades.results.standings, old["ranking"], strict=True):
        assert new[:3] == (saved["rank"], saved["strategy"], saved["score"])
    assert "counterexample" not in repr(grades) and "count_up" in grades.to_html()
    assert grades.rerun("power", "size").outcome.strategy == PRESETS["size"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 2', '"format": 3', "has format 3, and this lpe reads 1 to 2"),
        ('"format"', '"form"', "is not a file of saved grades: it names no format"),
        ('"rows"', '"lines"', 'are damaged: there is no "rows"'),
        ('"steps": 700', '"steps": "many"', '"steps" in item 3 of "rows" should be a whole number'),
        ('"steps": 700', '"steps": -7000', "0 or more, but is -7000"),
        ('"steps": 700', '"steps": true', "but is true"),
        ('"seconds": 0.1', '"seconds": NaN', "should be a number, 0 or more, but is NaN"),
        ('"problem": "[b]"', '"problem": "c"', "no row for the problem [b] and the strategy"),
        ('"nodes"', '"knots"', 'there is no "nodes" in "budget" in "settings"'),
        ('"tags": []', '"tags": 3', '"tags" in "=1+1" in "problems" should be a list, but is 3'),
        ('"timeout": 60.0', '"timeout": 0', "are damaged: the timeout"),
        ('"kind": "terms"', '"kind": "odd"', "is of no known kind"),
        ("}\n", "", "it is cut short, or not JSON, at line"),
    ],
)
def test_a_damaged_file_is_refused_in_the_words_of_the_file(grades, old, new, message):
    Path("grades.json").write_text(grades.to_json().replace(old, new))
    with pytest.raises(LpeError, match=re.escape(message)):
        Grades.load("grades.json")


@pytest.mark.parametrize("data", [b"", b"[]", b"3", b"\x89PNG\xff", b"[" * 100_000])
def test_what_is_no_file_of_grades_is_refused(data):
    Path("grades.json").write_bytes(data)
    with pytest.raises(LpeError, match="is not a file of saved grades"):
        Grades.load("grades.json")


@pytest.mark.parametrize("measure", MEASURES)
def test_every_view_has_the_same_figures(grades, measure):
    lines = matrix_table(grades.results, measure).lines
    widget = grades.explore()
    widget.measure.value = measure
    shown = widget.children[1].table
    assert shown["footer"] == lines[3:] != []
    assert [[c["text"].lstrip("✗ ") for c in line] for line in shown["body"]] == lines[1:3]
    assert " & ".join(lines[3]) in grades.to_latex(measure=measure)


def test_the_footer_has_the_scores_of_the_ranking(grades):
    scores = [f"{score:.2f}" for score in grades.ranking.score]
    assert matrix_table(grades.results).footer[-1][1:] == scores
    for html in grades._repr_html_(), grades.to_html():
        assert "".join(f"<td>{score}</td>" for score in scores) in html


def test_the_mean_of_work_is_whole_on_either_side_of_a_hundred(grades):
    means = means_table(grades.results)
    work = [line[means.header.index("work")].text for line in means.body]
    assert work == matrix_table(grades.results, "work").footer[0][1:] == ["105", "15"]


def test_mathjax_is_kept_away_from_names(grades):
    assert re.match(r'\s*<div class="[^"]*tex2jax_ignore mathjax_ignore">', grades._repr_html_())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(grades):
    grades.to_latex("tables.tex")
    page = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "-jobname=page", page], check=True)
    assert Path("page.pdf").read_bytes().startswith(b"%PDF")
