import json
import os
import subprocess
import sys

import pytest

REVERSE = "rev([], Acc, Acc).\nrev([X|Xs], Acc, R) :- rev(Xs, [X|Acc], R).\n"
GOAL = "rev(L, [start], R)"


@pytest.fixture
def program(tmp_path):
    (tmp_path / "rev.pl").write_text(REVERSE)
    return tmp_path / "rev.pl"


def specialize(*args, python=(), **environment):
    command = [sys.executable, *python, "-m", "lpe", "specialize", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_the_residual_goes_to_stdout_and_the_summary_to_stderr(program):
    done = specialize(program, "--goal", f"{GOAL}.")
    assert done.returncode == 0
    assert "rev(L, [start], R) =>" in done.stdout
    assert "% Stands for rev(" in done.stdout
    assert "3 clauses in 2 predicates" in done.stderr


def test_the_output_is_the_same_on_every_run_and_however_the_file_was_saved(program):
    outputs = {specialize(program, "-g", GOAL, PYTHONHASHSEED=seed).stdout for seed in "12"}
    saved = (
        b"\xef\xbb\xbf#!/usr/bin/swipl\r% caf\xe9\r" + REVERSE.strip().replace("\n", "\r").encode()
    )
    program.write_bytes(saved)
    first_lines = "#!/usr/bin/swipl\n:- encoding(utf8).\n% caf\ufffd\n"
    assert {first_lines + each for each in outputs} == {specialize(program, "-g", GOAL).stdout}


def test_json_has_the_residual_the_figures_and_the_check(program):
    done = specialize(program, "-g", GOAL, "--json", "--check", "--explain")
    shown = json.loads(done.stdout)
    assert (shown["status"], shown["check"]["verdict"], done.returncode) == ("finished", "same", 0)
    assert shown["generalizations"] >= 1
    assert "rev(L, [start], R) =>" in shown["residual"]


def test_explain_names_the_goal_the_ancestor_and_what_was_lost(program):
    said = specialize(program, "-g", GOAL, "--explain").stderr
    assert "rev.pl:2: a goal was generalised" in said
    assert "ancestor:    rev(L, [start], R)" in said
    assert "start" in said.partition("lost:")[2]


def test_no_file_of_the_program_is_overwritten(program):
    main = program.with_name("main.pl")
    main.write_text(":- include(rev).\n")
    for out in main, program:
        done = specialize(main, "-g", GOAL, "-o", out)
        assert (done.returncode, "overwrite" in done.stderr) == (2, True)
    assert program.read_text() == REVERSE


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-g", "revs(L, [], R)"], "did you mean rev/3?"),
        (["-g", "rev(L, R)"], "does not define rev/2; did you mean rev/3?"),
        (["-g", "rev(L, [, R)"], "^"),
        (["-g", "X"], "must call a predicate"),
        (["-g", GOAL, "--assume", "ground(Q)"], "no variable Q"),
        (["-g", GOAL, "--assume", "halt"], "cannot assume halt"),
    ],
)
def test_bad_input_gets_one_message(program, arguments, message):
    done = specialize(program, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_specialising_runs_no_directive_and_imports_nothing_heavy(program):
    marker = program.with_name("ran")
    program.write_text(f"{REVERSE}:- open('{marker}', write, S), close(S).\n")
    imports = specialize(program, "-g", GOAL, python=["-X", "importtime"]).stderr
    assert not marker.exists()
    assert not any(
        name in imports for name in ("pyswip", "matplotlib", "pandas", "ipywidgets", "rich")
    )
