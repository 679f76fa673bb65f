import subprocess
import sys

import pytest
from click.testing import CliRunner

from lpe.cli import main
from tests.views.samples import REVERSE


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "rev.pl", "rev.txt":
        (tmp_path / name).write_text(REVERSE)
    return lambda *options: CliRunner().invoke(main, ["tree", *options])


GOAL = ("rev.pl", "--goal", "rev(L, [], R)")


def test_it_prints_each_kind_of_tree(tree):
    assert "↩ node 1" in tree(*GOAL, "-s", "classic").stdout
    assert "stopped: generalised to node 1" in tree(*GOAL, "-s", "classic", "--node", "0").stdout
    assert "L = [], R = []   ✓ success" in tree(*GOAL, "--sld").stdout
    assert "depth 2 reached" in tree(*GOAL, "--depth", "2").stdout


@pytest.mark.parametrize("ending", ["svg", "dot", "tex", "txt", "html"])
def test_it_writes_the_format_that_the_name_asks_for(tree, tmp_path, ending):
    result = tree(*GOAL, "-o", f"out.{ending}")
    assert (result.exit_code, result.stdout) == (0, "")
    sign = "<title>Global tree" if ending == "html" else "rev("  # A page is compressed.
    assert sign in (tmp_path / f"out.{ending}").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((*GOAL, "-o", "out.gif"), "must end in"),
        ((*GOAL, "--node", "99"), "no node 99"),
        ((*GOAL, "--sld", "--node", "0"), "plain query"),
        (("rev.pl", "-g", "reverse_it(X)"), "does not define"),
        (("rev.txt", *GOAL[1:], "-o", "rev.txt"), "overwrite the input"),
    ],
)
def test_bad_input_is_refused(tree, tmp_path, options, cause):
    result = tree(*options)
    assert result.exit_code == 2 and cause in result.stderr
    assert (tmp_path / "rev.txt").read_text() == REVERSE


def test_text_and_svg_need_no_plotting_or_notebook_library(tree):
    command = [sys.executable, "-X", "importtime", "-m", "lpe", "tree", *GOAL, "-o", "out.svg"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "lpe.views.svg" in imports
    assert not any(name in imports for name in ("matplotlib", "ipywidgets", "IPython", "pandas"))
