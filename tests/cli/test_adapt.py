import subprocess
from pathlib import Path

import pytest

from tests.specializing import output

SHIPPING = Path(__file__).parents[2] / "examples" / "generic_functions.pl"
ORDER = "[obj(artwork, [grams=4200, value=250000]), obj(air, [rate=610])]"


def run(*arguments):
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True)


def test_the_goals_are_printed_and_the_file_needs_only_swipl(tmp_path):
    out = tmp_path / "out.pl"
    quote = f"send(quote, {ORDER}, _)"
    done = run("lpe", "adapt", SHIPPING, "--query", quote, quote, "-o", out, "--max-versions", 1)
    assert done.returncode == 0 and "Kept 1 version." in done.stderr
    (goal,) = [line for line in done.stdout.splitlines() if not line.lstrip().startswith("%")]
    assert goal == "send(quote, [obj(artwork, [grams = _, value = _]), obj(air, [rate = _])], _)"
    assert run("lpe", "specialize", SHIPPING, "--goal", goal).returncode == 0

    show = f"send(quote, {ORDER}, {{0}}), writeln({{0}})".format
    query = f"{show('A')}, retract(method(quote, _, packing)), {show('B')}"
    old, new = output(query, SHIPPING), output(query, out)
    assert new == old and len(set(old.split())) == 2


def test_without_a_file_the_program_goes_to_standard_output(tmp_path):
    (tmp_path / "p.pl").write_text("p(1).\n")
    done = run("lpe", "adapt", tmp_path / "p.pl", "-q", "p(_)")
    assert (done.returncode, done.stdout) == (0, "p(1).\n")
    assert "Kept the original program" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-q", "revenu(1, _)"], "Unknown procedure: revenu/2"),
        (["-q", "true", "-o", SHIPPING], "would overwrite the input"),
        (["-q", "true", "true", "-q", "true"], "give --query once"),
        ([], "--query"),
    ],
)
def test_bad_input(arguments, message):
    done = run("lpe", "adapt", SHIPPING, *arguments)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
