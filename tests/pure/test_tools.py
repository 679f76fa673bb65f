"""The check, the stages, the grades and the widgets, with the pure local control."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import lpe
from lpe.cli import check, specialize, tree
from lpe.swi import Limits
from tests.specializing import code

PATH = Path(__file__).parents[2] / "examples" / "textbook.pl"


def verdict(original, residual, *queries, generated=0):
    options = {"pure": True, "generated": generated, "measured": False}
    return lpe.check(original, residual, "p(X)", queries, limits=Limits(50, 20_000), **options)


@pytest.mark.parametrize(
    ("residual", "expected", "shown"),
    [
        ("p(b). p(a). p(b).", "same", "sets of answers"),
        ("p(b).", "different", "original: answers X = a"),
        ("p(c). p(a). p(b).", "different", "residual: answers X = c"),
        ("p(_).", "different", "extra answer"),
        ("p(a). p(b). p(_) :- throw(oops).", "different", "raises oops"),
    ],
)
def test_a_check_compares_sets(residual, expected, shown):
    report = verdict("p(a). p(b).", residual, "p(X)")
    assert report.verdict == expected
    assert shown in str(report)


def test_a_report_shows_that_the_residual_ends_where_the_original_does_not():
    report = verdict("p(X) :- p(X), true.", "p(_) :- fail.", "p(X)")
    assert report.verdict == "inconclusive"
    assert "residual: fails" in str(report)


def test_an_error_of_the_original_need_not_be_kept():
    report = verdict("p(X) :- X > 0, X = 1.", "p(1).", "p(1)", "p(a)")
    assert (report.verdict, report.cut_off) == ("same", 1)


def test_a_test_that_is_called_too_early_is_no_difference():
    original = "p(X) :- X \\== a, q(X). q(a). q(b)."
    assert verdict(original, "p(b).", generated=30).verdict == "same"
    assert verdict(original, "p(c).", "p(X)").verdict == "different"


def test_the_stages_of_the_textbook():
    stages = lpe.specialize(PATH, "app([a|X], Y, Z)", "classic", pure=True).stages
    assert stages.atoms.text == "app([a|X], Y, Z)  % node 0\napp(X, Y, Z)  % node 1"
    assert "app([a|X], Y, [a|Z]) :-\n    app(X, Y, Z)." in stages.resultants.text
    assert stages.closedness.text == "app(X, Y, Z)  % node 1"
    assert "Nodes 0 and 1 have a common instance" in stages.independence.text
    assert "app([a|X], Y, Z)  ~>  app3__app_1(X, Y, Z)" in stages.renaming.text
    assert stages._repr_html_().count("<img") == 2


def test_only_a_pure_run_has_stages():
    with pytest.raises(lpe.LpeError, match="--pure"):
        print(lpe.specialize(PATH, "app(X, Y, Z)").stages)


def test_the_commands(tmp_path):
    def run(command, *words):
        done = CliRunner().invoke(command.command, [*map(str, words), "-g", "inboth(X, L, [a])"])
        assert done.exit_code == 0, done.output
        return done.output

    out = tmp_path / "out.pl"
    assert "== Independence ==" in run(specialize, PATH, "--stages", "--explain", "-o", out)
    assert "sets of answers agree" in run(
        check, PATH, out, "--pure", "--generated", 20, "--no-time"
    )
    assert "app([], L, L)" not in run(specialize, PATH, "--slice")
    assert "mem(X, L), «mem(X, [a])»" in run(tree, PATH, "--pure", "--node", 0)
    assert "«mem(X, L)», mem(X, [a])" in run(tree, PATH, "--select", "leftmost", "--node", 0)
    run(tree, PATH, "--pure", "-o", tmp_path / "explorer.html")


def test_grading_leaves_out_what_is_not_pure():
    grades = lpe.grade(
        ["double_append", "vanilla_cut"], ["default", "classic"], pure=True,
        timed=False, generated=10, counterexamples=False, cache=False, progress=False,
    )  # fmt: skip
    rows = {row.strategy: row for row in grades.results.rows}
    assert {(row.problem, row.verdict) for row in rows.values()} == {("double_append", "same")}
    assert rows["default"].inferences < rows["classic"].inferences
    assert "vanilla_cut" in grades.results.warnings[-1]


def test_in_manual_mode_the_student_picks_the_literal():
    hand = lpe.manual(PATH, "inboth(X, L, [a])", pure=True)
    assert "mem_copy(X, L)" in code(hand.result)
    hand.unfold(0, 2)
    assert "mem(X, L), «mem(X, [a])»" in str(hand.result.local_tree(0))
    assert "inboth_1(a, L)" in code(hand.result)
    hand.stop(0, 2)
    assert len(hand.result.nodes) == 2
    assert hand.result.check(generated=20, measured=False).verdict == "same"
    hand.undo(), hand.undo()
    hand.unfold(0, 1)
    assert "«mem(X, L)», mem(X, [a])" in str(hand.result.local_tree(0))


def test_the_workbench_has_a_switch():
    bench = lpe.workbench(PATH, "app([a, b], Y, Z)", pure=True)
    assert code(bench.result) == "app([a, b], Y, [a, b|Y])."
    assert bench.reports[0].verdict == "same"
    bench.menus.pure.value = False
    assert "=>" in bench.result.residual


@pytest.mark.parametrize("words", ["--pure --select faithful", "--slice --explain"])
def test_options_that_contradict_are_refused(words):
    done = CliRunner().invoke(specialize.command, [str(PATH), "-g", "both(X)", *words.split()])
    assert isinstance(done.exception, lpe.LpeError)


def test_an_explanation_shows_what_was_generalised():
    lines = lpe.specialize(PATH, "unsafe(X)", pure=True).explain().splitlines()
    assert "fires([X, s(0), 0, s(s(s(0)))], Next)" in lines[1]
