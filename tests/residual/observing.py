"""Runs queries as a caller would: with constraints, in a small stack, watching for choices."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import lpe
from tests.specializing import SWIPL

DRIVER = Path(__file__).with_suffix(".pl")


def observed(text, queries):
    """For each query, the values of `R` in its answers. One that ends in `!` left no choice."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "program.pl")).write_text(text, "utf-8")
        goal = f"observe({json.dumps(list(queries))})"
        command = [*SWIPL, "--stack-limit=4m", "-g", goal, "-t", "halt"]
        done = subprocess.run([*command, DRIVER, path], capture_output=True, text=True, check=True)
    assert "ERROR" not in done.stderr, f"{done.stderr}\n{text}"
    return [line.split("\t")[:-1] for line in done.stdout.splitlines()]


def no_worse(text, goal, *queries, **options):
    """The specialisation, once it has given the same answers and left no new choice point."""
    result = lpe.specialize(lpe.parse_program(text), goal, **options)
    assert result.outcome.kept is None
    before, after = observed(text, queries), observed(result.residual, queries)
    for query, old, new in zip(queries, before, after, strict=True):
        where = f"{query}\n{old}\n{new}\n{result.residual}"
        assert not any("resource_error" in answer for answer in old), where
        assert [answer[:-1] for answer in new] == [answer[:-1] for answer in old], where
        assert not any(a[-1] + b[-1] == "!?" for a, b in zip(old, new, strict=True)), where
    return result
