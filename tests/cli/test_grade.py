import csv
import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from lpe.cli import main

QUICKLY = ["--generated", "0", "--no-time", "--no-counterexamples"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def grade(*arguments):
    return CliRunner().invoke(main, ["grade", *arguments], catch_exceptions=False)


def test_a_grid_gives_the_table_and_every_report():
    reports = [word for kind in ("csv", "html", "json", "latex") for word in (f"--{kind}", kind)]
    result = grade("count_up", "--grid", "whistle=-,size", "--budget", "nodes=40", *reports,
                   "--plots", "plots", *QUICKLY)  # fmt: skip
    assert result.exit_code == 0
    assert "count_up (termination): the budget of nodes ran out" in result.stdout
    rows = list(csv.DictReader(Path("csv").read_text().splitlines()))
    assert [(row["strategy"], row["status"], row["verdict"]) for row in rows] == [
        ("classic", "budget", "same"),
        ("classic whistle=size", "finished", "same"),
    ]
    saved = json.loads(Path("json").read_text())
    assert saved["ranking"][0]["strategy"] == "classic whistle=size"
    assert saved["settings"]["budget"]["nodes"] == 40
    assert saved["versions"]["SWI-Prolog"] in Path("html").read_text()
    assert r"count\_up & budget &" in Path("latex").read_text()
    assert len([*Path("plots").glob("*.pdf")]) == len([*Path("plots").glob("*.png")]) == 3


def test_a_counterexample_is_printed_and_spends_the_budget_of_lpe_specialize():
    Path("mine.py").write_text(
        "def grows(earlier, later): return earlier.term.size < later.term.size"
    )
    result = grade("count_down", "-s", "mine.py:grows", "--budget", "nodes=40", *QUICKLY[:3])
    goal, program = re.search(
        r"(?s)% Specialise for (.*?)\n(.*?)\n  count_down", result.stdout
    ).groups()
    Path("endless.pl").write_text(program)
    again = CliRunner().invoke(
        main, ["specialize", "endless.pl", "-g", goal, "-s", "mine.py:grows"]
    )
    assert "ran out" in again.stderr


def test_a_different_verdict_gives_status_1():
    Path("empty.pl").write_text("power(_, _, _) :- fail.\n")
    result = grade("power", "-s", "depth", "--external", "bad=cp empty.pl {out}", *QUICKLY)
    assert result.exit_code == 1
    assert "power (correctness)" in result.stdout


def test_an_interrupted_run_resumes():
    Path("mine.py").write_text(
        "import os, time\n"
        "if not os.path.exists('started'):\n"
        "    os.mkdir('started')\n"
        "    time.sleep(600)\n"
        "def w(goal): return goal.repeats > 2\n"
    )
    words = [sys.executable, "-m", "lpe", "grade", "power", "-s", "depth", "-s", "mine.py:w", "-j1"]
    with subprocess.Popen([*words, *QUICKLY], stderr=subprocess.PIPE, text=True) as run:
        while not Path("started").exists():
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        assert (run.stderr.read(), run.wait()) == ("interrupted\n", 130)
    again = subprocess.run([*words, *QUICKLY], capture_output=True, text=True, check=True)
    assert "1 of 2 rows were kept" in again.stderr
    assert again.stdout.count("1/1") == 2


def test_the_suite_is_listed_by_tag():
    lines = grade("--list", "patience").stdout.splitlines()
    assert len(lines) >= 3 and all("[stress, " in line for line in lines)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-s", "clasic"], "there is no strategy clasic"),
        (["-s", "absent.py:w"], "cannot read absent.py"),
        (["--grid", "whistle"], "takes NAME=VALUE"),
        (["--grid", "colour=red"], "there is no axis colour"),
        (["--grid", "whistle=loud"], "has no part loud"),
        (["--grid", "whistle=size", "-s", "offline"], "has no axes"),
        (["--external", "x=cp {program}"], "must write its residual to {out}"),
        (["--external", "x=cp '{out}"], "No closing quotation"),
        (["--external", "x=no-such-tool {out}"], "there is no command no-such-tool"),
        (["--external", "depth=cp {out}"], "names both"),
        (["--budget", "fuel=1"], "a budget is KIND=N"),
        (["--timeout", "nan"], "must be positive"),
        (["--csv", "absent/out.csv"], "there is no such folder"),
        (["--csv", "out", "--html", "./out"], "two reports"),
        (["-s", "mine.py:w", "--csv", "mine.py"], "would overwrite the input"),
    ],
)
def test_bad_input_is_refused_before_any_run(arguments, message):
    Path("mine.py").write_text("open('ran', 'w')")
    result = grade("power", *arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert not Path("ran").exists() and not list(Path("cache").rglob("*.json"))


def test_a_cell_imports_no_table_or_plotting_library():
    code = "import sys, lpe.grading.cell, lpe.grading.process; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "matplotlib", "numpy", "rich", "distributed"} & set(modules)
