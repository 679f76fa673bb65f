from pathlib import Path

import pytest
from click.testing import CliRunner

import lpe
from lpe.cli import main

POWER = "power(0, _, 1) :- !.\npower(N, X, Y) :- M is N - 1, power(M, X, Z), Y is X*Z.\n"
PATTERN = "--pattern", "power(s, d, d)"


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("power.pl").write_text(POWER)


def run(*words, **options):
    return CliRunner().invoke(main, words, **options)


def test_annotate_shows_actions_and_colours_only_a_terminal():
    plain = run("annotate", "power.pl", *PATTERN, env={"FORCE_COLOR": None})
    assert "evaluate        M is N-1," in plain.stdout
    assert "\x1b" not in plain.stdout
    coloured = run("annotate", "power.pl", *PATTERN, env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert "\x1b[32mN\x1b[0m" in coloured.stdout
    assert "\x1b[31mX\x1b[0m" in coloured.stdout


def test_saved_annotations_steer_the_other_commands():
    assert run("annotate", "power.pl", *PATTERN, "-o", "notes.pl").exit_code == 0
    saved = "power.pl", "--annotations", "notes.pl"
    assert run("annotate", *saved).stdout == run("annotate", "power.pl", *PATTERN).stdout
    assert run("cogen", *saved).stdout == run("cogen", "power.pl", *PATTERN).stdout
    assert "power(2, X, Y) =>" in run("specialize", *saved, "--goal", "power(2, X, Y)").stdout
    assert "overwrite the input" in run("cogen", *saved, "-o", "notes.pl").stderr
    assert "another pattern" in run("cogen", *saved, "--pattern", "power(d, d, d)").stderr


@pytest.mark.parametrize(("command", "name"), [("cogen", "power_gen"), ("split", "power_load/2")])
def test_it_writes_a_file_and_reports_break_even(command, name):
    result = run(command, "power.pl", *PATTERN, "-o", "out.pl", "--query", "power(20, 2, Y)")
    assert result.exit_code == 0
    assert name in result.stderr
    assert "Specialising takes" in result.stderr
    assert Path("out.pl").read_text() == run(command, "power.pl", *PATTERN).stdout


@pytest.mark.parametrize("command", ["annotate", "cogen", "split"])
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["power.pl", *PATTERN, "-o", "power.pl"], "overwrite the input"),
        (["power.pl", "--pattern", "power(s, d, 3)"], "3 is not a binding type"),
        (["missing.pl", *PATTERN], "missing.pl"),
        (["power.pl"], "pattern"),
    ],
)
def test_bad_input_is_refused(command, words, message):
    result = run(command, *words)
    assert result.exit_code == 2
    assert message in result.stderr
    assert Path("power.pl").read_text() == POWER


@pytest.mark.parametrize("command", ["cogen", "split"])
@pytest.mark.parametrize("output", [[], ["-o", "out.pl"]])
def test_a_bad_query_leaves_no_output(command, output):
    result = run(command, "power.pl", *PATTERN, *output, "--query", "power(N, 2, Y)")
    assert (result.exit_code, result.stdout) == (2, "")
    assert not Path("out.pl").exists()


def test_what_follows_annotations_is_not_saved_over_them():
    lpe.annotate("power.pl", PATTERN[1]).save("notes.pl")
    annotated = lpe.annotate("power.pl", annotations="notes.pl")
    for result in annotated.specialize("power(2, X, Y)"), lpe.cogen("power.pl", None, annotated):
        with pytest.raises(lpe.LpeError, match="overwrite the input"):
            result.save("notes.pl")
