"""How a command starts: without Unix, under Ctrl-C, and on standard input."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from lpe.cli import main

PROGRAM = ":- include(part).\np(K, X) :- q(Y), X is K + Y.\n"
GOAL, PATTERN = ("--goal", "p(1, X)"), ("--pattern", "p(s, d)")

LIKE_WINDOWS = """
import os, select, selectors, signal, subprocess, sys
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "termios"]))
del os.fork, os.register_at_fork, os.killpg, os.setsid, select.poll, selectors.PollSelector
del signal.SIGPIPE, signal.SIGKILL, signal.SIGPROF, signal.SIGALRM, signal.setitimer
"""
CTRL_C_AT_IMPORT = """
import signal, sys
sys.addaudithook(
    lambda event, args: event == "import" and args[0] == {!r} and signal.raise_signal(signal.SIGINT)
)
"""


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.pl").write_text(PROGRAM)
    Path("part.pl").write_text("q(41).\n")


def start(prelude, *words):
    script = f"{prelude}\nfrom lpe.__main__ import start\nstart()"
    return subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)


@pytest.mark.parametrize(
    "words", [["--help"], ["specialize", "p.pl", *GOAL], ["cogen", "p.pl", *PATTERN]]
)
def test_what_runs_no_prolog_needs_no_unix(words):
    result = start(LIKE_WINDOWS, *words)
    assert result.returncode == 0, result.stderr
    assert result.stdout


@pytest.mark.parametrize(
    "words",
    [
        ["check", "p.pl", "p.pl", *GOAL],
        ["grade", "classics"],
        ["adapt", "p.pl", "--query", "p(1, X)"],
        ["specialize", "p.pl", *GOAL, "--tune", "--query", "p(1, X)"],
    ],
)
def test_what_runs_prolog_says_that_it_needs_unix(words):
    result = start(LIKE_WINDOWS, *words)
    assert result.returncode == 2
    assert result.stderr == "error: running programs needs Linux or macOS; on Windows, use WSL\n"


@pytest.mark.parametrize("module", ["click", "lpe.terms"])
def test_ctrl_c_during_imports_ends_quietly(module):
    result = start(CTRL_C_AT_IMPORT.format(module), "specialize", "p.pl", *GOAL)
    assert (result.returncode, result.stderr) == (-signal.SIGINT, "")


def test_ctrl_c_during_a_command_unwinds_it():
    result = start(CTRL_C_AT_IMPORT.format("statistics"), "specialize", "p.pl", *GOAL, "--check")
    assert result.returncode == 130
    assert result.stderr.endswith("interrupted\n")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["specialize", "-", *GOAL, "--check"], "42"),
        (["tree", "-", *GOAL], "p(1, X)"),
        (["annotate", "-", *PATTERN], "q(Y)"),
        (["cogen", "-", *PATTERN], "p_gen"),
        (["split", "-", *PATTERN], "p_load"),
        (["check", "-", "p.pl", *GOAL, "--no-time"], "same"),
        (["check", "p.pl", "-", *GOAL, "--no-time"], "same"),
    ],
)
def test_a_dash_is_standard_input(words, said):
    result = CliRunner().invoke(main, words, input=PROGRAM)
    assert result.exit_code == 0, result.output
    assert said in result.stdout


def test_standard_input_is_not_compared_with_itself():
    result = CliRunner().invoke(main, ["check", "-", "-", *GOAL], input=PROGRAM)
    assert result.exit_code == 2
    assert "only one" in result.stderr


@pytest.mark.parametrize("words", [["annotate", *PATTERN], ["specialize", *GOAL], ["tree", *GOAL]])
def test_a_program_is_printed_as_utf8_in_any_locale(words, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    Path("p.pl").write_text("p(K, X) :- X = é(K), p(K, X).\n", "utf-8")
    result = subprocess.run([sys.executable, "-m", "lpe", *words, "p.pl"], capture_output=True)
    assert result.returncode == 0, result.stderr
    assert "é".encode() in result.stdout
